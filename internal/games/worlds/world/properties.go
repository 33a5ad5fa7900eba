package world

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

var errManyProperties = errors.New("too many properties; see --worlds-max-properties")

// properties are one object's, in the order of their ids, and never binary.
type properties []worlds.Property

func (list properties) search(id worlds.PropertyID) (index int, found bool) {
	return slices.BinarySearchFunc(list, id, func(p worlds.Property, id worlds.PropertyID) int {
		return cmp.Compare(p.ID, id)
	})
}

func (list properties) with(p worlds.Property) properties {
	i, found := list.search(p.ID)
	if found {
		list[i] = p
		return list
	}
	return slices.Insert(list, i, p)
}

func (list properties) without(id worlds.PropertyID) properties {
	return slices.DeleteFunc(list, func(p worlds.Property) bool { return p.ID == id })
}

// size is about what the properties take on the wire.
func (list properties) size() (bytes int) {
	const header = 4
	for _, p := range list {
		bytes += header + len(p.Value)
	}
	return bytes
}

// Select returns the properties that a PropReq asks for. One that names none asks for all.
func Select(list []worlds.Property, wanted []worlds.PropertyID) []worlds.Property {
	if len(wanted) == 0 {
		return list
	}
	return except(list, func(p worlds.Property) bool { return !slices.Contains(wanted, p.ID) })
}

// public returns those of a user's properties that others may see.
func public(list []worlds.Property) []worlds.Property {
	return except(list, func(p worlds.Property) bool { return p.Access&worlds.PropertyAccessPrivate != 0 })
}

func except(list []worlds.Property, unwanted func(worlds.Property) bool) []worlds.Property {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// asText turns binary values, which disconnect build 1900, into one character a
// byte. The client makes the same bytes of that.
func asText(list []worlds.Property) []worlds.Property {
	for i, p := range list {
		if p.Flags&worlds.PropertyFlagsBinary != 0 {
			text, _ := wire.Latin1.Decode(p.Data) // Every byte is a character.
			flags := p.Flags &^ worlds.PropertyFlagsBinary
			list[i] = worlds.Property{ID: p.ID, Flags: flags, Access: p.Access, Value: text}
		}
	}
	return list
}

func fromOldList(old []worlds.OldProperty) (list []worlds.Property) {
	for _, p := range old {
		list = append(list, worlds.Property{ID: p.ID, Flags: worlds.PropertyFlagsAutoUpdate, Value: p.Value})
	}
	return list
}

// breaksClients reports whether a value would disconnect those who are sent it. The client
// skips two characters of an avatar's URL that begins with NUL, and fails if it has only one.
func breaksClients(p worlds.Property) bool {
	return p.ID == worlds.PropertyIDBitmap && p.Value == "\x00"
}

// object finds what a user's packet is about: a user, a room's name, or neither.
// A full room name counts even if nobody has asked for its number since the start.
func (w *World) object(asker *user, id worlds.ObjID) (u *user, room string) {
	switch {
	case id.Short == worlds.SelfID:
		return asker, ""
	case id.Short == worlds.CurrentRoomID && asker.room != nil:
		return nil, asker.room.name
	case id.Short != worlds.LongID:
		return nil, ""
	}
	if strings.Contains(id.Name, "#") {
		return nil, id.Name
	}
	if u := w.find(id.Name); u != nil {
		return u, ""
	}
	if w.rooms.byName[id.Name] != nil {
		return nil, id.Name
	}
	return nil, ""
}

func (w *World) setProperties(u *user, about worlds.ObjID, list properties) (cost int, err error) {
	list = slices.DeleteFunc(list, breaksClients)
	switch owner, room := w.object(u, about); {
	case owner == u:
		err = w.setOwnProperties(u, list)
	case room != "":
		err = w.setValues(u, room, list)
	}
	return 2 * list.size(), err // The factor allows for the room's name.
}

func (w *World) setOwnProperties(u *user, list properties) (err error) {
	var taken properties
	for _, p := range list {
		_, known := u.properties.search(p.ID)
		if known || p.ID == worlds.PropertyIDBitmap || len(u.properties) < w.options.MaxProperties {
			u.properties, taken = u.properties.with(p), taken.with(p)
		} else {
			err = errManyProperties
		}
	}
	if u.room != nil {
		taken = public(taken)
		for viewer := range u.room.viewers {
			if d, shown := viewer.drones[u]; shown {
				viewer.send(appendProperties(nil, d.id, taken))
			}
		}
	}
	return err
}

// setValues relays the values to their sender too, whose client ignores all others under
// the same id until its own comes back.
func (w *World) setValues(u *user, name string, list properties) error {
	r, err := w.rooms.holdNamed(name)
	if err != nil {
		return err
	}
	defer w.rooms.release(r)
	for _, p := range list {
		if w.values.set(r.name, p, u.account) {
			err = ErrValueEvicted
		}
	}
	packet := appendProperties(nil, longID(r.name), list)
	if _, subscribed := u.subscriptions[r]; !subscribed {
		u.latest().sendAboutRoom(r.name, packet)
	}
	for viewer := range r.viewers {
		viewer.latest().sendAboutRoom(r.name, packet)
	}
	return err
}

// answerPropertyRequest never tells users of themselves, which would disconnect them.
func (w *World) answerPropertyRequest(s *Session, about worlds.ObjID, wanted []worlds.PropertyID) {
	u := s.user
	switch other, room := w.object(u, about); {
	case other == u:
	case other != nil:
		id := longID(other.name)
		if s == u.latest() { // Short ids are registered on that connection alone.
			id = u.idOf(other)
		}
		s.client.Send(propertyAnswer(id, Select(public(other.properties), wanted)))
	case room != "":
		s.sendAboutRoom(room, propertyAnswer(longID(room), Select(w.values.byRoom[room], wanted)))
	}
}

// propertyAnswer returns an object's properties, or an empty list if there are none.
func propertyAnswer(about worlds.ObjID, list []worlds.Property) []byte {
	if frames := appendProperties(nil, about, list); frames != nil {
		return frames
	}
	return frame(&worlds.PropUpd{ObjID: about})
}

// sendAboutRoom sends nothing about a room that has the user's name. The client keeps both
// kinds of name in one table, and would take the packet to be about its own user.
func (s *Session) sendAboutRoom(name string, packet []byte) {
	if name != s.user.name {
		s.client.Send(packet)
	}
}

// finger answers with as many of a user's finger properties as one frame holds.
func (w *World) finger(s *Session, name string) {
	reply := &worlds.FingRep{ObjID: selfID, Name: name}
	packet := frame(reply)
	if other := w.find(name); other != nil {
		notForFinger := func(p worlds.Property) bool { return p.Flags&worlds.PropertyFlagsFinger == 0 }
		for _, p := range except(public(other.properties), notForFinger) {
			reply.Properties = append(reply.Properties, p)
			if longer, fits := appendFrame(nil, reply); fits {
				packet = longer
			}
		}
	}
	s.client.Send(packet)
}

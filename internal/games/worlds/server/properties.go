package server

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
	return slices.BinarySearchFunc(list, id, func(p worlds.Property, id worlds.PropertyID) int { return cmp.Compare(p.ID, id) })
}

func (list properties) with(p worlds.Property) properties {
	i, found := list.search(p.ID)
	if found {
		list[i] = p
		return list
	}
	return slices.Insert(list, i, p)
}

// size is about what the properties take on the wire.
func (list properties) size() (bytes int) {
	const header = 4
	for _, p := range list {
		bytes += header + len(p.Value)
	}
	return bytes
}

// only returns the wanted properties. To want none is to want all.
func only(list []worlds.Property, wanted []worlds.PropertyID) []worlds.Property {
	if len(wanted) == 0 {
		return list
	}
	return without(list, func(p worlds.Property) bool { return !slices.Contains(wanted, p.ID) })
}

// public returns those of a user's properties that others may see.
func public(list []worlds.Property) []worlds.Property {
	return without(list, func(p worlds.Property) bool { return p.Access&worlds.PropertyAccessPrivate != 0 })
}

func without(list []worlds.Property, unwanted func(worlds.Property) bool) []worlds.Property {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// asText turns binary values, which disconnect build 1900, into one character a
// byte. The client makes the same bytes of that.
func asText(list []worlds.Property) []worlds.Property {
	for i, p := range list {
		if p.Flags&worlds.PropertyFlagsBinary != 0 {
			text, _ := wire.Latin1.Decode(p.Data) // Every byte is a character.
			list[i] = worlds.Property{ID: p.ID, Flags: p.Flags &^ worlds.PropertyFlagsBinary, Access: p.Access, Value: text}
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

// harmful knows one value: the client skips two characters of an avatar's URL
// that begins with NUL, and disconnects if there is only the one.
func harmful(p worlds.Property) bool { return p.ID == worlds.PropertyIDBitmap && p.Value == "\x00" }

// object finds what a user's packet is about: a user, a room's name, or neither.
// A full room name counts even if nobody has asked for its number since the start.
func (w *world) object(asker *user, id worlds.ObjID) (u *user, room string) {
	switch {
	case id.Short == worlds.SelfID:
		return asker, ""
	case id.Short == worlds.CurrentRoomID && asker.room != nil:
		return nil, asker.room.name
	case id.Short != worlds.LongID:
		return nil, ""
	}
	if u := w.byName[strings.ToLower(id.Name)]; u != nil {
		return u, ""
	}
	if strings.Contains(id.Name, "#") || w.rooms.byName[id.Name] != nil {
		return nil, id.Name
	}
	return nil, ""
}

func (w *world) setProperties(u *user, about worlds.ObjID, list properties) (reach int, err error) {
	list = slices.DeleteFunc(list, harmful)
	switch owner, room := w.object(u, about); {
	case owner == u:
		err = w.setOwnProperties(u, list)
	case room != "":
		err = w.setRoomState(u, room, list)
	}
	return 2 * list.size(), err // A room's name comes with them.
}

func (w *world) setOwnProperties(u *user, list properties) (err error) {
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
				viewer.Send(appendProperties(nil, d.id, taken))
			}
		}
	}
	return err
}

// setRoomState relays even a value that it cannot keep, and to its sender too,
// whose client ignores all others under that id until its own comes back.
func (w *world) setRoomState(u *user, name string, list properties) error {
	r, err := w.rooms.holdNamed(name)
	if err != nil {
		return err
	}
	defer w.rooms.release(r)
	for _, p := range list {
		err = cmp.Or(w.state.set(r.name, p, u.account), err)
	}
	packet := appendProperties(nil, longID(r.name), list)
	if _, subscribed := u.subscriptions[r]; !subscribed {
		u.sendAboutRoom(r.name, packet)
	}
	for viewer := range r.viewers {
		viewer.sendAboutRoom(r.name, packet)
	}
	return err
}

// tellProperties never tells users of themselves, which would disconnect them.
func (w *world) tellProperties(u *user, about worlds.ObjID, wanted []worlds.PropertyID) {
	switch other, room := w.object(u, about); {
	case other == u:
	case other != nil:
		u.Send(answer(u.idOf(other), only(public(other.properties), wanted)))
	case room != "":
		u.sendAboutRoom(room, answer(longID(room), only(w.state.of(room), wanted)))
	}
}

// answer is an empty list when there is nothing to tell.
func answer(about worlds.ObjID, list []worlds.Property) []byte {
	if frames := appendProperties(nil, about, list); frames != nil {
		return frames
	}
	return frame(&worlds.PropUpd{ObjID: about})
}

// sendAboutRoom allows for a room that has the user's name, since the client
// keeps both kinds of name in one table.
func (u *user) sendAboutRoom(name string, packet []byte) {
	if name != u.name {
		u.Send(packet)
	}
}

// finger answers with as many of a user's finger properties as one frame holds.
func (w *world) finger(u *user, name string) {
	reply := &worlds.FingRep{ObjID: selfID, Name: name}
	packet := frame(reply)
	if other := w.byName[strings.ToLower(name)]; other != nil {
		for _, p := range without(public(other.properties), func(p worlds.Property) bool { return p.Flags&worlds.PropertyFlagsFinger == 0 }) {
			reply.Properties = append(reply.Properties, p)
			if longer, fits := appendFrame(nil, reply); fits {
				packet = longer
			}
		}
	}
	u.Send(packet)
}

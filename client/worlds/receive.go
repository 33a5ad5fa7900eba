package worlds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// A drone is a user in view, with the server that shows them.
type drone struct {
	User
	link *link
}

// events are the callbacks that a change has called for. They run once the client is unlocked.
type events []func()

func (e *events) add(f func()) { *e = append(*e, f) }

// InView returns the other users whom the server shows, by name.
func (c *Client) InView() []User {
	c.mu.Lock()
	defer c.mu.Unlock()
	users := make([]User, 0, len(c.inView))
	for _, d := range c.inView {
		users = append(users, d.User)
	}
	slices.SortFunc(users, func(a, b User) int { return cmp.Compare(a.Name, b.Name) })
	return users
}

// dispatch makes a change with c.mu held, and then runs its events.
func (c *Client) dispatch(change func(*events)) {
	c.dispatching.Lock()
	defer c.dispatching.Unlock()
	var pending events
	c.mu.Lock()
	change(&pending)
	c.mu.Unlock()
	for _, event := range pending {
		event()
	}
}

func (c *Client) receive(l *link, m wire.Message) {
	c.session.Deliver(m, func() {
		c.dispatch(func(events *events) {
			if c.config.OnMessage != nil {
				events.add(func() { c.config.OnMessage(c, m) })
			}
			c.apply(l, m, events)
		})
	})
}

func (c *Client) apply(l *link, m wire.Message, events *events) {
	switch m := m.(type) {
	case *worlds.Combined:
		for _, entry := range m.Entries {
			c.apply(l, entry, events)
		}
	case *worlds.SessInit:
		name, _ := m.Lookup(worlds.SessionIDUsername)
		channel, _ := m.Lookup(worlds.SessionIDChannel)
		c.name, c.channel = cmp.Or(name, c.name), cmp.Or(channel, c.channel)
	case *worlds.RegObjID:
		l.setName(uint8(m.ShortID), m.Name)
	case *worlds.RoomID:
		c.learn(m.RoomName, m.Room)
	case *worlds.RedirID:
		c.learn(m.RoomName, m.Room)
	case *worlds.Text:
		c.hear(Line{From: l.nameOf(m.Sender), Text: m.Text}, events)
	case *worlds.Whisper:
		c.hear(Line{From: l.nameOf(m.Sender), Text: m.Text, Whispered: true}, events)
	case *worlds.BuddyListNotify:
		c.hearOfBuddy(l, m, events)
	case *worlds.ApprActr:
		c.appear(l, l.nameOf(m.ObjID), m.Room, m.Place, events)
	case *worlds.Teleport:
		if m.Entry == 0 {
			c.applyToDrone(l, &worlds.Disappr{ObjID: m.ObjID}, events)
		} else {
			c.appear(l, l.nameOf(m.ObjID), m.Room, m.Place, events)
		}
	case worlds.Packet:
		c.applyToDrone(l, m, events)
	}
}

// appear puts a user in a room, and out of view if that room is not known.
func (c *Client) appear(l *link, name string, number worlds.Room, place worlds.Place, events *events) {
	d := c.inView[name]
	switch room, known := c.rooms[number]; {
	case d != nil && known:
		d.Room, d.link = room, l
		c.move(d, place, events)
	case d != nil && d.link == l:
		c.vanish(d, events)
	case d == nil && known && name != "" && name != c.name:
		u := User{Name: name, Room: room, Place: place}
		c.inView[name] = &drone{u, l}
		if c.config.OnAppear != nil {
			events.add(func() { c.config.OnAppear(c, u) })
		}
	}
}

func (c *Client) move(d *drone, to worlds.Place, events *events) {
	d.Place = to
	if c.config.OnMove != nil {
		u := d.User
		events.add(func() { c.config.OnMove(c, u) })
	}
}

func (c *Client) vanish(d *drone, events *events) {
	delete(c.inView, d.Name)
	if c.config.OnVanish != nil {
		events.add(func() { c.config.OnVanish(c, d.User) })
	}
}

// applyToDrone applies a packet about a user in view.
func (c *Client) applyToDrone(l *link, m worlds.Packet, events *events) {
	d := c.inView[l.nameOf(m.GetObjID())]
	if d == nil || d.link != l {
		return
	}
	switch m := m.(type) {
	case *worlds.Disappr:
		c.vanish(d, events)
	case *worlds.RoomChng:
		c.appear(l, d.Name, m.Room, m.Place, events)
	case *worlds.LongLoc:
		c.move(d, m.Place, events)
	case *worlds.ShortLoc:
		to := d.Place
		to.X += int16(m.Dx)
		to.Y += int16(m.Dy)
		to.Direction = (to.Direction%360 + int16(m.Turn) + 720) % 360
		c.move(d, to, events)
	case *worlds.PropUpd:
		for _, p := range m.Properties {
			d.set(p.ID, p.Value)
		}
	case *worlds.Prop:
		for _, p := range m.Properties {
			d.set(p.ID, p.Value)
		}
	}
}

func (u *User) set(id worlds.PropertyID, value string) {
	switch id {
	case worlds.PropertyIDBitmap:
		u.Avatar = value
	case worlds.PropertyIDAsleep:
		u.Asleep = value != ""
	}
}

func (c *Client) hear(line Line, events *events) {
	if c.config.OnLine != nil {
		events.add(func() { c.config.OnLine(c, line) })
	}
}

func (c *Client) hearOfBuddy(l *link, m *worlds.BuddyListNotify, events *events) {
	if m.Status == worlds.BuddyStatusResend {
		list := c.buddyList()
		events.add(func() { _ = c.send(l, list...) }) // The reader meets a failure too.
		return
	}
	key, online := strings.ToLower(m.Name), m.Status == worlds.BuddyStatusOnline
	b, listed := c.buddies[key]
	if !listed || b.online == online {
		return
	}
	c.buddies[key] = buddy{b.name, online}
	if c.config.OnBuddy != nil {
		events.add(func() { c.config.OnBuddy(c, b.name, online) })
	}
}

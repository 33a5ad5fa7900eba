package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// ownRoomDistance is the distance of a subscription to the room that one is in.
const ownRoomDistance = -100

// ErrNoRoom means that the user has yet to enter a room.
var ErrNoRoom = errors.New("the user is in no room")

// A room is on a link or, until that is made, at an address.
type room struct {
	number  worlds.Room
	address string
	link    *link
}

// Enter leaves the room that the user is in, for a place in the named one, such
// as "GroundZero#Reception". Unless the name ends in a channel of its own, as in
// "GroundZero#Reception<staff>", it gets the one that the server starts users in.
// Those who are there come into view soon after.
func (c *Client) Enter(ctx context.Context, name string, place worlds.Place) error {
	if err := c.enter(ctx, name, place); err != nil {
		return fmt.Errorf("enter %s: %w", name, err)
	}
	return nil
}

func (c *Client) enter(ctx context.Context, name string, place worlds.Place) error {
	c.entering.Lock()
	defer c.entering.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.session.Context(), func() { cancel(c.session.Err()) })()

	to, err := c.find(ctx, name)
	if err == nil && to.link == nil {
		to.link, err = c.connect(ctx, to.address)
	}
	if err != nil {
		return err
	}
	c.mu.Lock()
	from := c.here
	c.here, c.place = &to, place
	c.mu.Unlock()

	subscribe := &worlds.Subscrib{ObjID: selfID, Room: to.number, Distance: ownRoomDistance}
	var arrive wire.Message = &worlds.Teleport{ObjID: selfID, Room: to.number, Entry: 1, Place: place}
	if from != nil && from.link == to.link {
		arrive = &worlds.RoomChng{ObjID: selfID, Room: to.number, Place: place}
	}
	if err := c.send(to.link, subscribe, arrive); err != nil || from == nil || from.number == to.number {
		return err
	}
	// A server that has gone has forgotten the user already.
	if from.link != to.link {
		_ = c.send(from.link, &worlds.Teleport{ObjID: selfID, Exit: 1})
	}
	_ = c.send(from.link, &worlds.Unsubscr{ObjID: selfID, Room: from.number})
	c.dispatch(func(events *events) { c.forget(from.number, events) })
	return nil
}

// find asks where a room is.
func (c *Client) find(ctx context.Context, name string) (room, error) {
	c.mu.Lock()
	if c.channel != "" && !strings.HasSuffix(name, ">") {
		name += "<" + c.channel + ">"
	}
	asked := c.latest
	c.mu.Unlock()

	ask := func() error { return c.send(asked, &worlds.RoomIDRq{ObjID: selfID, RoomName: name}) }
	answer, err := c.await(ctx, ask, func(m wire.Message) bool {
		_, answers := roomIn(m, name)
		return answers
	})
	if err != nil {
		return room{}, err
	}
	found, _ := roomIn(answer, name)
	if found.number == 0 {
		return room{}, errors.New("the server has no such room")
	}
	found.address = cmp.Or(found.address, asked.address)
	c.mu.Lock()
	defer c.mu.Unlock()
	found.link = c.links[found.address]
	return found, nil
}

// roomIn reads a message, if it answers a request for the named room. The address is empty
// unless the answer is a redirect.
func roomIn(m wire.Message, name string) (_ room, answers bool) {
	switch m := m.(type) {
	case *worlds.RoomID:
		return room{number: m.Room}, m.RoomName == name
	case *worlds.RedirID:
		return room{number: m.Room, address: netip.AddrPortFrom(m.IP, m.Port).String()}, m.RoomName == name
	}
	return room{}, false
}

// learn takes in a room's number. The caller holds c.mu.
func (c *Client) learn(name string, number worlds.Room) {
	if number != 0 {
		c.rooms[number] = name
	}
}

// forget empties a room that was left, which not every server does. The caller
// holds c.mu.
func (c *Client) forget(number worlds.Room, events *events) {
	for _, d := range c.inView {
		if d.Room == c.rooms[number] {
			c.vanish(d, events)
		}
	}
	delete(c.rooms, number)
}

// Move goes to a place in the same room. WorldsPlayer does it at most twice a
// second.
func (c *Client) Move(place worlds.Place) error {
	c.mu.Lock()
	here := c.here
	c.place = place
	c.mu.Unlock()
	if here == nil {
		return ErrNoRoom
	}
	return c.send(here.link, &worlds.LongLoc{ObjID: selfID, Place: place})
}

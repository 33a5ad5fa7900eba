package uo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// ErrPutBack means that the server did not let an item be dropped or worn there, and
// has put it back or at the player's feet. Its reason, if it gave one, came as speech.
var ErrPutBack = errors.New("the server put the item back")

var errNotHolding = errors.New("no item is held: lift one first")

// actionTime is the half second that servers want between lifts and double clicks, and a little for the network.
const actionTime = 550 * time.Millisecond

// anywhere is the spot of a drop that leaves the choice to the server.
const anywhere = 0xffff

// A drag is the state of the item on the player's cursor.
type drag struct {
	item    Item // as it was before the lift; zero while none is held
	dropped bool // The request to let go is out.
}

func (d *drag) answered() {
	if d.dropped {
		*d = drag{}
	}
}

// Lift takes an item, or so many of a pile, onto the cursor. It first waits out the
// half second since the last lift or double click. A refusal is a [*RefusedError].
func (c *Client) Lift(ctx context.Context, serial uo.Serial, amount int) error {
	if amount < 1 || amount > math.MaxUint16 {
		return fmt.Errorf("cannot lift an amount of %d", amount)
	}
	return c.actions.do(ctx, func() (time.Duration, error) {
		item, known := c.Item(serial)
		if !known {
			return 0, fmt.Errorf("the client knows no item %#x", uint32(serial))
		}
		answer, err := c.ask(ctx, &uo.LiftRequest{Serial: serial, Amount: uint16(amount)}, func(m wire.Message) bool {
			removal, removed := m.(*uo.RemoveEntity)
			_, refused := m.(*uo.LiftReject)
			return refused || removed && removal.Serial == serial
		})
		if err != nil {
			return actionTime, err
		}
		c.shared.Lock()
		defer c.shared.Unlock()
		if reject, refused := answer.(*uo.LiftReject); refused {
			c.shared.drag = drag{}
			return actionTime, &RefusedError{reject.Reason}
		}
		c.shared.drag = drag{item: item}
		return actionTime, nil
	})
}

// DropIn drops the held item on a container, a pile or a mobile, and waits for the
// server. On the player it goes into the backpack, and on another player into a trade.
func (c *Client) DropIn(ctx context.Context, target uo.Serial) error {
	if backpack, worn := c.Worn(uo.LayerBackpack); worn && target == backpack.Container {
		target = backpack.Serial
	}
	request := func(held Item) wire.Message {
		return &uo.DropRequest{Serial: held.Serial, X: anywhere, Y: anywhere, Container: target}
	}
	return c.letGo(ctx, request, func(was, now Item) bool {
		return now.Container == target || now.Container != was.Container && now.Container != Ground
	})
}

// DropAt drops the held item on a tile, and waits for the server.
func (c *Client) DropAt(ctx context.Context, at Position) error {
	request := func(held Item) wire.Message {
		return &uo.DropRequest{Serial: held.Serial, X: uint16(at.X), Y: uint16(at.Y), Z: int8(at.Z), Container: Ground}
	}
	return c.letGo(ctx, request, func(_, now Item) bool { return now.Container == Ground && now.Distance(at) == 0 })
}

// Wear puts the held item on, and waits for the server, which knows its layer.
func (c *Client) Wear(ctx context.Context) error {
	self := c.Self().Serial
	request := func(held Item) wire.Message { return &uo.EquipRequest{Serial: held.Serial, Mobile: self} }
	return c.letGo(ctx, request, func(_, now Item) bool { return now.Container == self })
}

// letGo ends a drag. An item that the server does not show again has been taken, as into a pile.
func (c *Client) letGo(ctx context.Context, request func(held Item) wire.Message, arrived func(was, now Item) bool) error {
	held := inView(c, func(v *view) Item {
		v.drag.dropped = v.drag.item.Serial != 0
		return v.drag.item
	})
	if held.Serial == 0 {
		return errNotHolding
	}
	if err := c.Send(request(held)); err != nil {
		return err
	}
	return c.await(ctx, func(v *view) (bool, error) {
		if now, shown := v.items.bySerial[held.Serial]; shown && !arrived(held, now) {
			return true, ErrPutBack
		}
		return v.drag.item.Serial != held.Serial, nil
	})
}

// ask sends a request from within the world, and returns the first message that answers it.
func (c *Client) ask(ctx context.Context, request wire.Message, answers func(wire.Message) bool) (wire.Message, error) {
	return c.session.Await(ctx, func() error { return c.sendInWorld(request) }, answers)
}

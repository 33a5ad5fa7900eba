package uo

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Use double-clicks an item or a mobile. It first waits out the half second since the
// last lift or double click, but does not wait for what the server makes of it.
func (c *Client) Use(ctx context.Context, serial uo.Serial) error {
	return c.actions.do(ctx, func() (time.Duration, error) {
		return actionTime, c.sendInWorld(&uo.UseRequest{Serial: serial})
	})
}

// Open uses a container, and returns what is in it. A server that will not open it
// says so only in words, so Open then waits until the context ends.
func (c *Client) Open(ctx context.Context, container uo.Serial) ([]Item, error) {
	displayed := false
	_, err := c.session.Await(ctx, func() error { return c.Use(ctx, container) }, func(m wire.Message) bool {
		if window, ok := m.(*uo.DisplayContainer); ok {
			displayed = window.Serial == container
		}
		_, filled := m.(*uo.ContainerContent)
		return displayed && filled
	})
	if err != nil {
		return nil, err
	}
	return c.Items(container), nil
}

// SetWarMode asks for war or peace. Peace ends a fight.
func (c *Client) SetWarMode(war bool) error {
	m := uo.NewSetWarMode()
	m.WarMode = war
	return c.sendInWorld(m)
}

// Attack enters war mode and picks a fight. The player strikes whenever the foe is in range.
func (c *Client) Attack(foe uo.Serial) error {
	if !c.Status().WarMode {
		if err := c.SetWarMode(true); err != nil {
			return err
		}
	}
	return c.sendInWorld(&uo.AttackRequest{Serial: foe})
}

// firstCastPacket is the first version that has a packet for casting, and not only a macro's text.
var firstCastPacket = wire.NewVersion(6, 0, 14, 2)

// Cast begins a spell, by its number from 1. Most spells then want [Client.Target].
func (c *Client) Cast(spell int) error {
	if spell < 1 || spell != int(uint16(spell)) {
		return fmt.Errorf("there is no spell %d", spell)
	}
	if c.config.Version < firstCastPacket {
		return c.sendInWorld(&uo.TextCommand{Action: uo.TextActionCastSpell, Text: strconv.Itoa(spell)})
	}
	const fromAnyBook = 2
	return c.sendInWorld(&uo.CastSpell{Source: fromAnyBook, Spell: uint16(spell)})
}

// Target waits until the server has given the player a cursor, and picks a mobile or an item with it.
func (c *Client) Target(ctx context.Context, serial uo.Serial) error {
	return c.answerCursor(ctx, func(v *view) *uo.TargetResponse {
		at, graphic := v.items.bySerial[serial].Position, v.items.bySerial[serial].Graphic
		v.change(serial, func(m *Mobile) { at, graphic = m.Position, m.Body })
		response := targetAt(at)
		response.Kind, response.Serial, response.Graphic = uo.TargetKindObject, serial, graphic
		return response
	})
}

// TargetPlace is [Client.Target] for the land of a tile.
func (c *Client) TargetPlace(ctx context.Context, at Position) error {
	return c.answerCursor(ctx, func(*view) *uo.TargetResponse { return targetAt(at) })
}

func targetAt(at Position) *uo.TargetResponse {
	return &uo.TargetResponse{Kind: uo.TargetKindPlace, X: uint16(at.X), Y: uint16(at.Y), ZHigh: int8(at.Z >> 8), Z: int8(at.Z)}
}

func (c *Client) answerCursor(ctx context.Context, pick func(*view) *uo.TargetResponse) error {
	var response *uo.TargetResponse
	err := c.await(ctx, func(v *view) (bool, error) {
		if !v.playing {
			return false, errNotPlaying
		}
		if v.cursor != nil {
			response = pick(v)
			response.Cursor, response.Intent = v.cursor.Cursor, v.cursor.Intent
			v.cursor = nil
		}
		return response != nil, nil
	})
	if err != nil {
		return err
	}
	return c.Send(response)
}

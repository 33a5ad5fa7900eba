package lu

import (
	"context"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Build finishes a quickbuild that is near, which takes time and imagination. Its loot, if it
// has any, drops a moment later.
func (c *Client) Build(ctx context.Context, quickbuild lu.ObjectID) error {
	self := c.Self().ID
	answer, err := c.useAndAwait(ctx, quickbuild, func(m wire.Message) bool {
		end, ok := m.(*lu.EnableRebuild)
		return ok && end.User == self && (end.Success || end.Fail)
	})
	if err != nil {
		return err
	}
	if end, ok := answer.(*lu.EnableRebuild); ok && end.Fail {
		return &RefusedError{Reason: end.FailReason}
	}
	return nil
}

// useAndAwait uses an object, and waits for an answer or for the server to end the interaction.
func (c *Client) useAndAwait(ctx context.Context, object lu.ObjectID, answers func(wire.Message) bool) (wire.Message, error) {
	answer, err := c.session.Await(ctx, func() error { return c.Use(object) }, func(m wire.Message) bool {
		end, ok := m.(*lu.TerminateInteraction)
		return answers(m) || ok && end.Terminator == object
	})
	if session.Is[*lu.TerminateInteraction](answer) {
		return nil, new(RefusedError)
	}
	return answer, err
}

// BuildRocket puts three of the player's parts together at a build border that is near, and
// returns the rocket. The player needs a thinking hat.
func (c *Client) BuildRocket(ctx context.Context, border lu.ObjectID, nose, cockpit, engine lu.LOT) (Item, error) {
	lots := []lu.LOT{nose, cockpit, engine}
	var steps []wire.Message
	for _, lot := range lots {
		part, owned := c.Item(lot)
		if !owned {
			return Item{}, fmt.Errorf("the player has no part of LOT %d", lot)
		}
		move := lu.NewMoveItemBetweenInventoryTypes()
		move.FromBag, move.ToBag, move.ItemID, move.Item, move.Count = part.Bag, lu.BagModulesInUse, part.ID, lot, 1
		steps = append(steps, move)
	}
	steps = append(steps, &lu.ModularBuildFinish{Subject: border, Parts: lots}, new(lu.PopEquippedItemsState))

	before := c.Items()
	if _, err := c.useAndAwait(ctx, border, session.Is[*lu.StartArrangingWithItem]); err != nil {
		return Item{}, err
	}
	for _, step := range steps {
		if err := c.act(step); err != nil {
			return Item{}, err
		}
	}
	if err := c.Sync(ctx); err != nil {
		return Item{}, err
	}
	const rocketLOT = 6416
	for _, it := range c.Items() {
		if it.LOT == rocketLOT && !slices.Contains(before, it) {
			return it, nil
		}
	}
	return Item{}, new(RefusedError)
}

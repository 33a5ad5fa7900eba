package lu

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An Object is something in the zone that is no player.
type Object struct {
	ID  lu.ObjectID
	LOT lu.LOT
	// Components are those of its construction, its position among them. One who knows
	// which the LOT has can read them with [lu.Components.Unpack].
	Components wire.Bits
}

// Objects returns what is in the zone besides players, by id.
func (c *Client) Objects() []Object {
	return read(c, func(v *view) []Object {
		return slices.SortedFunc(maps.Values(v.objects), func(a, b Object) int { return cmp.Compare(a.ID, b.ID) })
	})
}

// Use talks to an object that is near. A vendor answers with a [lu.VendorStatusUpdate],
// and one who has a mission with a [lu.OfferMission]; [Expect] waits for either.
func (c *Client) Use(object lu.ObjectID) error { return c.act(&lu.RequestUse{Object: object}) }

// Buy buys from a vendor's stock.
func (c *Client) Buy(ctx context.Context, vendor lu.ObjectID, item lu.LOT, count int32) error {
	return c.deal(ctx, &lu.BuyFromVendor{Subject: vendor, Confirmed: true, Count: count, Item: item}, lu.VendorResultBought)
}

// Sell sells from one of the player's stacks. What is sold comes back under a new id,
// in a [lu.AddItemToInventoryClientSync] for [lu.BagBuyback].
func (c *Client) Sell(ctx context.Context, vendor, stack lu.ObjectID, count int32) error {
	return c.deal(ctx, &lu.SellToVendor{Subject: vendor, Count: count, Item: stack}, lu.VendorResultSold)
}

// BuyBack buys from a stack that the player has sold.
func (c *Client) BuyBack(ctx context.Context, vendor, stack lu.ObjectID, count int32) error {
	return c.deal(ctx, &lu.BuybackFromVendor{Subject: vendor, Confirmed: true, Count: count, Item: stack}, lu.VendorResultBought)
}

func (c *Client) deal(ctx context.Context, request wire.Message, done lu.VendorResult) error {
	answer, err := askInZone[*lu.VendorTransactionResult](ctx, c, request)
	if err != nil {
		return err
	}
	return unless(answer.Result, done)
}

// AcceptMission accepts what a giver offers. The answer, if any, is a [lu.NotifyMission].
func (c *Client) AcceptMission(giver lu.ObjectID, mission int32) error {
	return c.act(&lu.MissionDialogueOK{Subject: giver, MissionState: lu.MissionStateAvailable, MissionID: mission, Responder: c.Self().ID})
}

// CompleteMission hands in a mission whose tasks are done, and is answered as
// [Client.AcceptMission] is.
func (c *Client) CompleteMission(receiver lu.ObjectID, mission int32) error {
	return c.act(&lu.MissionDialogueOK{
		Subject: receiver, IsComplete: true, MissionState: lu.MissionStateReadyToComplete, MissionID: mission, Responder: c.Self().ID,
	})
}

// Launch flies a rocket of those parts from a launchpad, and returns in the next zone.
// The game has no refusal: without a rocket, or far from the pad, it waits for ctx.
func (c *Client) Launch(ctx context.Context, pad lu.ObjectID, build string) error {
	if _, err := Expect[*lu.FireEventClientSide](ctx, c, func() error { return c.Use(pad) }); err != nil {
		return err
	} else if err := c.Send(&lu.SetLastCustomBuild{TokenizedLOTList: build}); err != nil {
		return err
	}
	m := lu.NewFireEventServerSide()
	m.Subject, m.Args, m.Sender = pad, "ZonePlayer", c.Self().ID
	_, err := ask[*lu.PlayerReady](ctx, c, m)
	return err
}

package lu

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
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

	// Understood says that [Config.Files] told its layout. Only then are the rest known.
	Understood bool
	Position   lu.Vec3
	Health     int32

	set lu.ComponentSet
}

// update takes in the components that are present.
func (o *Object) update(bits wire.Bits, constructing bool) {
	var c lu.Components
	if o.set == 0 || cdclient.Unpack(&c, bits, o.set, constructing) == 0 {
		return
	}
	o.Understood = true
	if motion := c.ControllablePhysics.Motion; motion.Present {
		o.Position = motion.Value.Frame.Position
	}
	for _, placement := range []wire.Optional[lu.Placement]{c.SimplePhysics.Placement, c.RigidPhantom, c.Phantom.Placement} {
		if placement.Present {
			o.Position = placement.Value.Position
		}
	}
	if d := c.DestroyableIn(o.set); d != nil && d.Stats.Present {
		o.Health = d.Stats.Value.Health
	}
}

// Objects returns what the player sees besides players, by id. One that is smashed is gone.
func (c *Client) Objects() []Object {
	return read(c, func(v *view) []Object {
		objects := slices.Grow([]Object(nil), len(v.keys))
		for _, id := range slices.Sorted(maps.Keys(v.keys)) {
			objects = append(objects, *v.objects[v.keys[id]])
		}
		return objects
	})
}

// Nearest returns the object of a LOT that is closest to the player, or without
// [Config.Files] any.
func (c *Client) Nearest(lot lu.LOT) (nearest Object, found bool) {
	here := c.Self().Position
	distance := func(o Object) float64 {
		return math.Hypot(math.Hypot(float64(o.Position.X-here.X), float64(o.Position.Z-here.Z)), float64(o.Position.Y-here.Y))
	}
	for _, o := range c.Objects() {
		if o.LOT == lot && (!found || distance(o) < distance(nearest)) {
			nearest, found = o, true
		}
	}
	return nearest, found
}

// Collect touches a collectible that is near. If it counts, a [lu.NotifyMissionTask] follows.
func (c *Client) Collect(object lu.ObjectID) error {
	return c.act(&lu.HasBeenCollected{Subject: object, PlayerID: c.Self().ID})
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
	return refusedUnless(answer.Result, done)
}

// Mission returns the state of one of the player's missions or achievements, which is
// unavailable for one that they have never begun. One from an earlier visit that is under way
// counts as active, until the server says more.
func (c *Client) Mission(id int32) lu.MissionState {
	return read(c, func(v *view) lu.MissionState { return v.missions[id] })
}

// AcceptMission accepts what a giver offers. The answer, if any, is a [lu.NotifyMission].
func (c *Client) AcceptMission(giver lu.ObjectID, mission int32) error {
	return c.act(&lu.MissionDialogueOK{
		Subject: giver, MissionState: lu.MissionStateAvailable, MissionID: mission, Responder: c.Self().ID,
	})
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
	}
	if err := c.Send(&lu.SetLastCustomBuild{TokenizedLOTList: build}); err != nil {
		return err
	}
	m := lu.NewFireEventServerSide()
	m.Subject, m.Args, m.Sender = pad, "ZonePlayer", c.Self().ID
	_, err := ask[*lu.PlayerReady](ctx, c, m)
	return err
}

package bot

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	client "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	// huntingRange is how far from its inn a bot looks for prey. Dangerous creatures live farther out.
	huntingRange = 40
	// innRange is how far from the inn a bot looks for a vendor or a healer.
	innRange = 6
	// killsPerTrip is how many kills a bot makes before it goes shopping again.
	killsPerTrip = 5
	// thinkTime is how long a bot that has nothing to do but wait lets pass.
	thinkTime = 500 * time.Millisecond
	// pursuitTime is how long it spends on reaching one vendor, foe or corpse, or on one fight.
	pursuitTime = 45 * time.Second
	// dealTime bounds a purchase or the looting of a corpse, which a server may refuse in words alone.
	dealTime = 5 * time.Second
)

const (
	bandageGraphic = 0x0e21
	katanaGraphic  = 0x13ff
	goldGraphic    = 0x0eed
	firstHumanBody = 400
)

// An adventurer shops in town, hunts nearby and loots what it kills. Others may take
// its prey or its loot, so only a step that gets no answer is a fault.
type adventurer struct {
	*client.Client
	*bot.Bot
	fleet *fleet

	inn         tile
	goal        tile // of its roaming
	detour      int  // steps left on the way round a wall
	heading     uo.Direction
	killsLeft   int // before it shops again
	pursued     uo.Serial
	giveUp      time.Time          // on the one pursued
	passed      map[uo.Serial]bool // whom it has tried since it last shopped
	nextBandage time.Time

	mu      sync.Mutex
	blocked bool      // the last step was refused
	foe     uo.Serial // whom it has attacked
	corpse  uo.Serial // of its last foe, until that is looted
}

func (f *fleet) joinAdventurer(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	a := &adventurer{Bot: b, fleet: f, passed: make(map[uo.Serial]bool)}
	c, err := logIn(ctx, b, client.Config{OnMessage: a.receive})
	if err != nil {
		return nil, err
	}
	a.Client = c
	f.adventurers.Store(c.Self().Serial, true)
	return a, nil
}

func (a *adventurer) receive(c *client.Client, m wire.Message) {
	a.Received()
	a.mu.Lock()
	defer a.mu.Unlock()
	switch m := m.(type) {
	case *uo.MovementAcknowledgment:
		a.Got(lastStep)
	case *uo.MovementRejection:
		a.blocked = true
		a.GotAs("step_refused", lastStep)
	case *uo.DeathAnimation:
		if m.Serial == a.foe {
			a.corpse = m.Corpse
		}
	case *uo.Gump:
		acceptLife(c, m.Serial, m.TypeID)
	case *uo.CompressedGump:
		acceptLife(c, m.Serial, m.TypeID)
	}
}

// acceptLife says yes to a dialog if the bot is a ghost, since a healer's is the one that ghosts are shown.
func acceptLife(c *client.Client, serial uo.Serial, typeID uint32) {
	if c.Self().Dead() {
		_ = c.Send(&uo.GumpResponse{Serial: serial, TypeID: typeID, Button: 1}) // A failure ends the session.
	}
}

// Settle looks into the backpack, and takes out the sword that a fighter starts with.
func (a *adventurer) Settle(ctx context.Context) error {
	a.goal = placeOf(a.Self().Position).tile
	a.inn = nearestInn(a.Cities(), a.goal)
	return a.deal(ctx, func(ctx context.Context) error {
		backpack, _ := a.Worn(uo.LayerBackpack)
		items, err := a.Open(ctx, backpack.Serial)
		sword, packed := withGraphic(items, katanaGraphic)
		if _, armed := a.Worn(uo.LayerOneHanded); err != nil || armed || !packed {
			return err
		}
		return errors.Join(a.Lift(ctx, sword.Serial, 1), a.Wear(ctx))
	})
}

func (a *adventurer) Act(ctx context.Context, due time.Time) (time.Time, error) {
	if err := a.Await(ctx, lastStep); err != nil {
		return due, err
	}
	if text, ok := a.Line(due, phrases); ok {
		a.Sent()
		if err := a.Say(text); err != nil {
			return due, err
		}
	}
	a.mu.Lock()
	corpse, known := a.Item(a.corpse)
	a.mu.Unlock()
	self, wanted := a.Self(), isPrey
	if a.killsLeft == 0 {
		wanted = a.mayBeVendor
	}
	nearest, sees := a.nearest(wanted)

	switch {
	case self.Dead():
		return a.roam(ctx, due, innRange)
	case self.Hits < self.MaxHits/2 && due.After(a.nextBandage):
		return a.atOnce(ctx, a.bandage)
	case known && !a.passed[corpse.Serial]:
		return a.pursue(ctx, due, corpse.Serial, corpse.Position, a.loot)
	case a.killsLeft == 0 && sees:
		return a.pursue(ctx, due, nearest.Serial, nearest.Position, a.shop)
	case a.killsLeft == 0 && placeOf(self.Position).distance(a.inn) > innRange:
		return a.roam(ctx, due, innRange)
	case a.killsLeft == 0: // It has tried every vendor, or there is none.
		a.beginTrip()
		return due, nil
	case sees:
		return a.pursue(ctx, due, nearest.Serial, nearest.Position, a.fight)
	}
	return a.roam(ctx, due, huntingRange)
}

// Check has nothing to compare, since adventurers do not keep together.
func (a *adventurer) Check(context.Context) error { return nil }

func isPrey(m client.Mobile) bool {
	return m.Notoriety == uo.NotorietyAttackable && m.Body < firstHumanBody
}

// mayBeVendor goes by the body, since not every server marks its vendors as invulnerable.
func (a *adventurer) mayBeVendor(m client.Mobile) bool {
	_, isBot := a.fleet.adventurers.Load(m.Serial)
	return m.Body >= firstHumanBody && !isBot
}

// nearest keeps to the one that is being pursued while that is in sight.
func (a *adventurer) nearest(wanted func(client.Mobile) bool) (nearest client.Mobile, found bool) {
	at := a.Self().Position
	for _, m := range a.Mobiles() {
		switch {
		case !wanted(m) || a.passed[m.Serial]:
		case m.Serial == a.pursued:
			return m, true
		case !found || at.Distance(m.Position) < at.Distance(nearest.Position):
			nearest, found = m, true
		}
	}
	return nearest, found
}

// pursue takes a step towards a mobile or an item, or acts on it once it is beside it.
func (a *adventurer) pursue(
	ctx context.Context, due time.Time, serial uo.Serial, at client.Position, act func(context.Context, uo.Serial) error,
) (time.Time, error) {
	if serial != a.pursued {
		a.pursued, a.giveUp = serial, due.Add(pursuitTime)
	}
	if due.After(a.giveUp) {
		a.passed[serial] = true
	}
	if a.Self().Distance(at) > 1 {
		return a.stepTowards(ctx, due, placeOf(at).tile)
	}
	return a.atOnce(ctx, func(ctx context.Context) error { return act(ctx, serial) })
}

// roam heads for one tile after another within a range of the inn.
func (a *adventurer) roam(ctx context.Context, due time.Time, within int) (time.Time, error) {
	const stepsPerGoal = 100 // on average, so that a goal in a wall is given up
	if placeOf(a.Self().Position).tile == a.goal || a.goal.distance(a.inn) > within || rand.N(stepsPerGoal) == 0 {
		a.goal = tile{a.inn.x - within + rand.N(2*within+1), a.inn.y - within + rand.N(2*within+1)}
	}
	return a.stepTowards(ctx, due, a.goal)
}

// stepTowards tries a few steps aside at a wall.
func (a *adventurer) stepTowards(ctx context.Context, due time.Time, goal tile) (time.Time, error) {
	at := placeOf(a.Self().Position)
	a.mu.Lock()
	if a.blocked {
		a.blocked, a.heading, a.detour = false, rand.N[uo.Direction](directions), 4
	}
	a.mu.Unlock()
	if a.detour > 0 {
		a.detour--
	} else {
		a.heading = at.towards(goal)
	}
	_, takes := at.after(a.heading | uo.DirectionRunning)
	a.Expect(stepAnswer, lastStep, due)
	a.Sent()
	err := a.Step(ctx, a.heading|uo.DirectionRunning)
	return time.Now().Add(takes), err
}

// atOnce does something on the spot, and returns when the next thing is due.
func (a *adventurer) atOnce(ctx context.Context, act func(context.Context) error) (time.Time, error) {
	err := a.deal(ctx, act)
	return time.Now().Add(thinkTime), err
}

// deal runs act for a limited time. It passes over a refusal, and fails only if the visit has ended.
func (a *adventurer) deal(ctx context.Context, act func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, dealTime)
	defer cancel()
	_ = act(limited) // If the connection is lost, ctx ends too.
	return context.Cause(ctx)
}

func (a *adventurer) beginTrip() {
	a.killsLeft = killsPerTrip
	clear(a.passed)
}

// shop buys bandages if the vendor has them, and otherwise the cheapest thing that it sells.
func (a *adventurer) shop(ctx context.Context, vendor uo.Serial) error {
	a.passed[vendor] = true
	a.Sent()
	offers, err := a.Shop(ctx, vendor)
	if err != nil || len(offers) == 0 {
		return err
	}
	choice := slices.MinFunc(offers, func(x, y client.Offer) int { return x.Price - y.Price })
	if i := slices.IndexFunc(offers, func(o client.Offer) bool { return o.Graphic == bandageGraphic }); i >= 0 {
		choice = offers[i]
	}
	const mostPrice = 30
	if choice.Price > mostPrice {
		return nil
	}
	a.beginTrip()
	began := time.Now()
	a.Sent()
	if err := a.Buy(ctx, choice, 1); err != nil {
		return err
	}
	a.Measure("buy", began)
	return nil
}

func (a *adventurer) fight(_ context.Context, foe uo.Serial) error {
	if a.Status().Combatant == foe {
		return nil
	}
	a.mu.Lock()
	a.foe = foe
	a.mu.Unlock()
	a.Sent()
	return a.Attack(foe)
}

// loot opens a corpse, and takes its gold.
func (a *adventurer) loot(ctx context.Context, corpse uo.Serial) error {
	a.passed[corpse] = true
	a.killsLeft = max(a.killsLeft-1, 0)
	began := time.Now()
	a.Sent()
	items, err := a.Open(ctx, corpse)
	if err != nil {
		return err
	}
	if gold, ok := withGraphic(items, goldGraphic); ok {
		a.Sent()
		if err := a.Lift(ctx, gold.Serial, gold.Amount); err != nil {
			return err
		}
		a.Sent()
		if err := a.DropIn(ctx, a.Self().Serial); err != nil {
			return err
		}
	}
	a.Measure("loot", began)
	return nil
}

func (a *adventurer) bandage(ctx context.Context) error {
	const bandageTime = 16 * time.Second // for a fighter who is not nimble
	a.nextBandage = time.Now().Add(bandageTime)
	backpack, _ := a.Worn(uo.LayerBackpack)
	bandages, ok := withGraphic(a.Items(backpack.Serial), bandageGraphic)
	if !ok {
		return nil
	}
	a.Sent()
	return errors.Join(a.Use(ctx, bandages.Serial), a.Target(ctx, a.Self().Serial))
}

func withGraphic(items []client.Item, graphic uint16) (client.Item, bool) {
	i := slices.IndexFunc(items, func(item client.Item) bool { return item.Graphic == graphic })
	if i < 0 {
		return client.Item{}, false
	}
	return items[i], true
}

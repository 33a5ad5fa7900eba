package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// liftDelay is the half second from a lift or a double click to the next lift, less what a network's jitter may take.
const liftDelay = 450 * time.Millisecond

// groundSerial is the container of a drop onto the ground.
const groundSerial uo.Serial = 0xffff_ffff

// anywhere is the coordinate with which a client names no spot in particular.
const anywhere = 0xffff

const (
	errImmovable      refusal = "You cannot pick that up."
	errAlreadyHolding refusal = "You are already holding something."
	errTooSoon        refusal = "You must wait to perform another action."
	errNoRoomThere    refusal = "You cannot put that there."
)

// liftRefusals has the refusals that the client has words of its own for.
var liftRefusals = map[error]uo.LiftRefusal{
	errImmovable:      uo.LiftRefusalImmovable,
	errTooFar:         uo.LiftRefusalOutOfRange,
	errOutOfSight:     uo.LiftRefusalOutOfSight,
	errNotYours:       uo.LiftRefusalBelongsToAnother,
	errAlreadyHolding: uo.LiftRefusalAlreadyHolding,
}

// An origin is where the item on a player's cursor was lifted from.
type origin struct {
	container *item
	layer     uo.Layer
	at        Place
}

// lift shows a refused item again, since the client has taken it off its screen already.
func (p *Player) lift(request *uo.LiftRequest) error {
	it := p.world.items[request.Serial]
	err := p.checkLift(it)
	if err == nil {
		p.takeUp(it, int(request.Amount))
		p.hear(liftSound)
		return nil
	}
	reason, worded := liftRefusals[err]
	if worded {
		err = nil
	} else {
		reason = uo.LiftRefusalUnspecified
	}
	p.confirm(&uo.LiftReject{Reason: reason})
	if it != nil && p.knows(it) {
		p.seeItem(it)
	} else if request.Serial >= firstItemSerial { // The LiftReject has made the client put it back.
		p.confirm(&uo.RemoveEntity{Serial: request.Serial})
	}
	if held := p.wornOn(layerCursor); held != nil { // It has also emptied the cursor.
		p.putBack(held)
	}
	return err
}

func (p *Player) checkLift(it *item) error {
	switch {
	case p.dead():
		return errDead
	case p.wornOn(layerCursor) != nil:
		return errAlreadyHolding
	case it == nil:
		return errOutOfSight
	case p.world.now().Before(p.nextLift):
		return errTooSoon
	}
	if err := p.checkReach(it); err != nil {
		return err
	}
	if it.fixed {
		return errImmovable
	}
	return p.world.mayChange()
}

// takeUp puts an item on the cursor. Of a pile that is split, the lifted part keeps the serial.
func (p *Player) takeUp(it *item, amount int) {
	w, root := p.world, it.root()
	p.nextLift = w.now().Add(liftDelay)
	p.origin = origin{it.container, it.layer, it.at}
	w.putOn(it, p.mobile, layerCursor)
	if amount = max(amount, 1); amount < it.amount && it.kind.Stackable {
		rest := w.newItem(it.kind, it.amount-amount)
		rest.graphic, rest.hue, rest.starting, rest.details = it.graphic, it.hue, it.starting, it.details
		it.amount = amount
		p.putAtOrigin(rest)
	}
	if root.isTreasureChest() && len(root.contents) == 0 {
		w.destroy(root)
	}
	if corpse := root.detail().Corpse; corpse != nil && !p.mayLoot(corpse) {
		p.commitCrime()
	}
}

func (p *Player) putAtOrigin(it *item) {
	switch w, o := p.world, p.origin; {
	case o.container != nil:
		w.putAt(it, o.container, o.at.X, o.at.Y)
	case o.layer != 0:
		w.putOn(it, p.mobile, o.layer)
	default:
		w.putOnGround(it, o.at)
	}
}

// putBack returns the item on the cursor to where it was, if that is still possible.
func (p *Player) putBack(it *item) {
	o := p.origin
	switch {
	case o.container != nil && p.checkReach(o.container) == nil && o.container.checkRoom(it, false) == nil,
		o.layer != 0 && p.wornOn(o.layer) == nil,
		o.container == nil && o.layer == 0 && within(armsReach, p.Place, o.at):
		p.putAtOrigin(it)
	case o.layer != 0, o.container != nil && o.container.kind == tradeBoxKind:
		p.give(it)
	default:
		p.world.putOnGround(it, p.Place)
	}
}

// interruptDrag frees the client's cursor, and returns the item that was on it, or nil. The caller puts that somewhere.
func (p *Player) interruptDrag() *item {
	held := p.wornOn(layerCursor)
	if held != nil {
		p.confirm(&uo.LiftReject{Reason: uo.LiftRefusalUnspecified})
	}
	return held
}

// letGo ends a drag, by place or else by putting the item back. The DropAccepted makes ClassicUO
// forget the item either way, which a later LiftReject would otherwise bring back as a phantom.
func (p *Player) letGo(serial uo.Serial, place func(*item) error) (err error) {
	switch held := p.wornOn(layerCursor); {
	case held == nil: // The lift was refused, and the client has been told so.
	case held.serial != serial:
		p.putBack(held)
	default:
		err = place(held)
		if err != nil {
			p.putBack(held)
		}
	}
	p.confirm(&uo.DropAccepted{})
	return err
}

func (p *Player) drop(request *uo.DropRequest) error {
	return p.letGo(request.Serial, func(it *item) error {
		w := p.world
		x, y := int(request.X), int(request.Y)
		switch target, other := w.items[request.Container], p.mobileInSight(request.Container); {
		case request.Container == groundSerial:
			return p.dropOnGround(it, terrain.Point{X: x, Y: y, Z: int(request.Z)})
		case target != nil:
			return p.dropOnItem(it, target, x, y)
		case other == p.mobile:
			return p.dropInto(it, p.backpack(), anywhere, anywhere)
		case other != nil && other.player != nil:
			return p.offer(it, other.player)
		}
		return errNoRoomThere
	})
}

func (p *Player) dropOnGround(it *item, at terrain.Point) error {
	f := p.facet()
	if p.Distance(at) > armsReach || !f.Contains(at.X, at.Y) {
		return errTooFar
	}
	if !f.IsLevel() { // Without map files only the client knows the height of the ground.
		rest, ok := f.scene.DropPoint(at.X, at.Y, p.Z)
		if !ok || !p.hasLineTo(terrain.Point{X: rest.X, Y: rest.Y, Z: rest.Z + 1}) {
			return errNoRoomThere
		}
		at = rest
	}
	p.world.putOnGround(it, Place{Map: p.Map, Point: at})
	p.hear(groundDropSound)
	return nil
}

func (p *Player) dropOnItem(it, target *item, x, y int) error {
	if target == it || target.inside(it) {
		return errInsideItself
	}
	if err := p.checkReach(target); err != nil {
		return err
	}
	switch {
	case target.root().kind == p.world.kinds.corpse, target.root().isTreasureChest(): // Neither lasts.
		return errNoRoomThere
	case target.kind.Use == content.UseSpellbook && it.kind.Use == content.UseScroll:
		return p.inscribe(it, target)
	case target.kind.Container != nil:
		return p.dropInto(it, target, x, y)
	case it.stacksWith(target):
		return p.dropOnPile(it, target)
	case target.container != nil:
		return p.dropInto(it, target.container, target.at.X, target.at.Y)
	case target.onGround:
		return p.dropOnGround(it, target.at.Point)
	}
	return errNoRoomThere
}

func (p *Player) dropInto(it, container *item, x, y int) error {
	var err error
	if x == anywhere || y == anywhere {
		err = p.world.store(it, container)
	} else {
		err = container.checkRoom(it, false)
		if err == nil {
			p.world.putAt(it, container, x, y)
		}
	}
	if err == nil {
		p.hear(container.asContainer().DropSound)
	}
	return err
}

func (p *Player) dropOnPile(it, pile *item) error {
	if pile.container != nil {
		if err := pile.container.checkRoom(it, true); err != nil {
			return err
		}
	}
	p.world.merge(it, pile)
	p.hear(groundDropSound)
	return nil
}

// equip takes the layer from the item's kind, whatever the request says.
func (p *Player) equip(request *uo.EquipRequest) error {
	return p.letGo(request.Serial, func(it *item) error {
		if request.Mobile != p.serial {
			return refusal("You can dress only yourself.")
		}
		if err := p.checkWear(it.kind); err != nil {
			return err
		}
		p.world.putOn(it, p.mobile, it.kind.Layer)
		if it.kind.Weapon != nil {
			p.restartSwing()
		}
		return nil
	})
}

func (m *mobile) checkWear(kind *content.Item) error {
	right, left := m.wornOn(uo.LayerOneHanded), m.wornOn(uo.LayerTwoHanded)
	switch {
	case kind.Layer == 0 || kind.Layer >= uo.LayerMount || kind.Layer == uo.LayerBackpack:
		return refusal("That cannot be worn.")
	case m.wornOn(kind.Layer) != nil:
		return refusal("You are already wearing something there.")
	case m.strength() < kind.Strength:
		return refusal("You are not strong enough to equip that.")
	case needsBothHands(kind) && right != nil,
		kind.Layer == uo.LayerOneHanded && left != nil && needsBothHands(left.kind):
		return refusal("You do not have a hand free for that.")
	}
	return nil
}

func needsBothHands(kind *content.Item) bool {
	return kind.Layer == uo.LayerTwoHanded && !kind.Light && (kind.Armor == nil || !kind.Armor.Shield)
}

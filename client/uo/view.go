package uo

import (
	"cmp"
	"image"
	"slices"

	"github.com/retrowire/retrowire/internal/hot"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// wantedRange is how far the client asks to see, and sees until it is answered.
const wantedRange = 24

// A Position is a tile, a height and a facing.
type Position struct {
	X, Y, Z   int
	Direction uo.Direction // with the running flag of the last step
}

func position(x, y uint16, z int8, d uo.Direction) Position {
	return Position{int(x), int(y), int(z), d}
}

// Distance counts the steps between two tiles, whatever their heights.
func (p Position) Distance(q Position) int { return max(p.X-q.X, q.X-p.X, p.Y-q.Y, q.Y-p.Y) }

func (p Position) tile() image.Rectangle { return image.Rect(p.X, p.Y, p.X+1, p.Y+1) }

// A Mobile is a player or a creature.
type Mobile struct {
	Serial uo.Serial
	// Name is empty until the server tells it, as it does in answer to a
	// [uo.MobileQuery] for the status.
	Name string
	Position
	Body, Hue uint16
	Flags     uo.MobileFlags
	Notoriety uo.Notoriety
	// Hits and MaxHits are 0 until the server tells them. It scales those of others.
	Hits, MaxHits int
}

// Dead reports whether the mobile has the body of a ghost.
func (m Mobile) Dead() bool { return slices.Contains(ghostBodies, m.Body) }

// ghostBodies are those of humans, elves and gargoyles, male and female.
var ghostBodies = []uint16{402, 403, 607, 608, 694, 695}

// Self returns the player, where the steps sent so far lead if the server accepts
// them. Its Z is the last that the server has told.
func (c *Client) Self() Mobile {
	c.shared.Lock()
	defer c.shared.Unlock()
	self := c.shared.self
	self.Position = c.shared.predicted()
	return self
}

// Mobiles returns the others that are in sight, by serial.
func (c *Client) Mobiles() []Mobile {
	c.shared.Lock()
	defer c.shared.Unlock()
	var mobiles []Mobile
	for m := range c.shared.others.Values() {
		mobiles = append(mobiles, *m)
	}
	slices.SortFunc(mobiles, func(a, b Mobile) int { return cmp.Compare(a.Serial, b.Serial) })
	return mobiles
}

func (c *Client) playing() bool { return inView(c, entered) }

// A view is what the server's messages have told. It has no socket and no clock.
type view struct {
	slots   []uo.CharacterSlot
	cities  []uo.City
	refused error // the answer to the last request at the list of characters, if no
	playing bool

	self   Mobile // where the server has confirmed it
	facet  uo.Map
	sight  int
	extent image.Rectangle // holds the tiles of all others and of all items on the ground, and maybe more
	walker

	others hot.Map[uo.Serial, *Mobile]
	status Status
	items  itemTree
	mount  uo.Serial // the last that the player was shown to wear
	drag   drag
	cursor *uo.TargetRequest // nil unless the server waits for a target
	shop   shopWindow
}

func newView() view {
	return view{sight: wantedRange, items: newItemTree()}
}

// apply takes in m, and returns what the client sends in answer.
func (v *view) apply(m wire.Message) []wire.Message {
	switch m := m.(type) {
	case *uo.CharacterList:
		v.slots, v.cities = slices.Clone(m.Slots), slices.Clone(m.Cities)
	case *uo.CharacterListUpdate:
		v.slots = slices.Clone(m.Slots)
	case *uo.AccountLoginRejected, *uo.PopupMessage, *uo.CharacterDeleteResult:
		v.refused = cmp.Or(refusal(m), v.refused)
	case *uo.LoginConfirmation:
		v.self.Serial, v.self.Body = m.Serial, m.Body
		v.place(Position{int(m.X), int(m.Y), int(m.Z), m.Direction})
	case *uo.LoginComplete:
		v.playing = true
		status := uo.NewMobileQuery()
		status.Type, status.Serial = uo.QueryTypeStatus, v.self.Serial
		return []wire.Message{status, &uo.SetUpdateRange{Range: wantedRange}}
	case *uo.MovementAcknowledgment:
		return v.acknowledge(m)
	case *uo.MovementRejection:
		v.place(position(m.X, m.Y, m.Z, m.Direction.Facing()))
		v.corrections++
	case *uo.MobileUpdate:
		if m.Serial == v.self.Serial {
			v.self.Body, v.self.Hue, v.self.Flags = m.Body, m.Hue, m.Flags
			v.place(position(m.X, m.Y, m.Z, m.Direction))
		}
	case *uo.SpeedControl:
		v.speed = m.Mode
	case *uo.TargetRequest:
		v.cursor = nil
		if m.Intent != uo.TargetIntentCancel {
			v.cursor = new(*m)
		}
	case *uo.MobileMoving: // These are most of all messages, and concern nothing else.
		v.applyToMobiles(m)
	default:
		v.applyToMobiles(m)
		v.applyToStatus(m)
		v.applyToItems(m)
		v.applyToShop(m)
	}
	return nil
}

func (v *view) applyToMobiles(m wire.Message) {
	switch m := m.(type) {
	case *uo.MobileIncoming:
		if _, known := v.others.Get(m.Serial); !known && m.Serial != v.self.Serial {
			v.others.Set(m.Serial, &Mobile{Serial: m.Serial})
		}
		v.change(m.Serial, func(it *Mobile) {
			it.Body, it.Hue, it.Flags, it.Notoriety = m.Body, m.Hue, m.Flags, m.Notoriety
			v.move(it, position(m.X, m.Y, m.Z, m.Direction))
		})
	case *uo.MobileMoving:
		to := position(m.X, m.Y, m.Z, m.Direction)
		if m.Serial != v.self.Serial && v.self.Distance(to) > v.sight {
			v.forget(m.Serial)
		}
		v.change(m.Serial, func(it *Mobile) {
			it.Body, it.Hue, it.Flags, it.Notoriety = m.Body, m.Hue, m.Flags, m.Notoriety
			v.move(it, to)
		})
	case *uo.RemoveEntity:
		v.forget(m.Serial)
	case *uo.DeathAnimation:
		v.forget(m.Serial)
	case *uo.MobileName:
		v.change(m.Serial, func(it *Mobile) { it.Name = m.Name })
	case *uo.MapChange:
		if m.Map != v.facet {
			v.facet = m.Map
			v.keepWithin(image.Rectangle{})
		}
	case *uo.ChangeUpdateRange:
		v.sight = int(m.Range)
		v.forgetDistant()
	}
}

// move passes over the player, whose place only the packets of movement change.
func (v *view) move(m *Mobile, to Position) {
	if m != &v.self {
		m.Position = to
		v.extend(to)
	}
}

// change edits the player or a mobile in sight, and does nothing for any other serial.
func (v *view) change(serial uo.Serial, edit func(*Mobile)) {
	if serial == v.self.Serial {
		edit(&v.self)
	} else if m, known := v.others.Get(serial); known {
		edit(m)
	}
}

// forget drops a mobile or an item, with all that it holds.
func (v *view) forget(serial uo.Serial) {
	if serial != v.self.Serial && serial != Ground {
		v.others.Delete(serial)
		v.items.remove(serial)
	}
}

// forgetDistant drops what the player has left behind, since not every server says so. It runs at
// every step, after most of which the extent shows that there is nothing to look for.
func (v *view) forgetDistant() {
	if inSight := v.self.tile().Inset(-v.sight); !v.extent.In(inSight) {
		v.keepWithin(inSight)
	}
}

// keepWithin drops all that is outside an area.
func (v *view) keepWithin(area image.Rectangle) {
	v.extent = image.Rectangle{}
	sift := func(serial uo.Serial, at Position) {
		if at.tile().In(area) {
			v.extend(at)
		} else {
			v.forget(serial)
		}
	}
	for m := range v.others.Values() {
		sift(m.Serial, m.Position)
	}
	for serial := range v.items.children[Ground] {
		sift(serial, v.items.bySerial[serial].Position)
	}
}

func (v *view) extend(to Position) { v.extent = v.extent.Union(to.tile()) }

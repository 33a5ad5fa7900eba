package uo

import (
	"cmp"
	"maps"
	"slices"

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

func (p Position) distance(q Position) int { return max(p.X-q.X, q.X-p.X, p.Y-q.Y, q.Y-p.Y) }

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
}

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
	return slices.SortedFunc(maps.Values(c.shared.others), func(a, b Mobile) int { return cmp.Compare(a.Serial, b.Serial) })
}

func (c *Client) playing() bool {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.playing
}

// A view is what the server's messages have told. It has no socket and no clock.
type view struct {
	slots   []uo.CharacterSlot
	cities  []uo.City
	refused error // the answer to the last request at the list of characters, if no
	playing bool

	self   Mobile // where the server has confirmed it
	others map[uo.Serial]Mobile
	facet  uo.Map
	sight  int
	walker
}

func newView() view { return view{others: make(map[uo.Serial]Mobile), sight: wantedRange} }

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
		v.setbacks++
	case *uo.MobileUpdate:
		if m.Serial == v.self.Serial {
			v.self.Body, v.self.Hue, v.self.Flags = m.Body, m.Hue, m.Flags
			v.place(position(m.X, m.Y, m.Z, m.Direction))
		}
	case *uo.SpeedControl:
		v.speed = m.Mode
	default:
		v.look(m)
	}
	return nil
}

// look takes in what m says of the surroundings.
func (v *view) look(m wire.Message) {
	switch m := m.(type) {
	case *uo.MobileIncoming:
		v.show(Mobile{m.Serial, "", position(m.X, m.Y, m.Z, m.Direction), m.Body, m.Hue, m.Flags, m.Notoriety})
	case *uo.MobileMoving:
		to := position(m.X, m.Y, m.Z, m.Direction)
		if _, known := v.others[m.Serial]; known && v.self.distance(to) <= v.sight || m.Serial == v.self.Serial {
			v.show(Mobile{m.Serial, "", to, m.Body, m.Hue, m.Flags, m.Notoriety})
		} else {
			delete(v.others, m.Serial)
		}
	case *uo.RemoveEntity:
		delete(v.others, m.Serial)
	case *uo.MobileStatus:
		v.name(m.Serial, m.Name)
	case *uo.MobileName:
		v.name(m.Serial, m.Name)
	case *uo.MapChange:
		if m.Map != v.facet {
			v.facet = m.Map
			clear(v.others)
		}
	case *uo.ChangeUpdateRange:
		v.sight = int(m.Range)
		v.forgetDistant()
	}
}

// show takes in a mobile, but for its name and, if it is the player, its place.
func (v *view) show(m Mobile) {
	if m.Serial == v.self.Serial {
		m.Name, m.Position = v.self.Name, v.self.Position
		v.self = m
		return
	}
	m.Name = v.others[m.Serial].Name
	v.others[m.Serial] = m
}

func (v *view) name(serial uo.Serial, name string) {
	if serial == v.self.Serial {
		v.self.Name = name
	} else if m, known := v.others[serial]; known {
		m.Name = name
		v.others[serial] = m
	}
}

// forgetDistant drops whom the player has left behind: not every server says so.
func (v *view) forgetDistant() {
	maps.DeleteFunc(v.others, func(_ uo.Serial, m Mobile) bool { return v.self.distance(m.Position) > v.sight })
}

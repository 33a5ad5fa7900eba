package world

import (
	"cmp"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
)

var errKicked = errors.New("kicked by the operator")

// A Presence is a character as the operator sees it.
type Presence struct {
	Serial        uo.Serial
	Name, Account string
	Place
}

// Present returns the players who are in the world, in no order.
func (w *World) Present() []Presence {
	w.mu.Lock()
	defer w.mu.Unlock()
	present := make([]Presence, 0, len(w.players))
	for _, p := range w.players {
		present = append(present, Presence{p.serial, p.name, p.client.Account().Name, p.Place})
	}
	return present
}

// PlayerCount returns the number of players in the world.
func (w *World) PlayerCount() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.players)
}

// Announce shows every player a line from the system.
func (w *World) Announce(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.announce(text)
}

func (w *World) characterWith(serial uo.Serial) *mobile {
	if m := w.mobiles[serial]; m != nil && m.character != nil {
		return m
	}
	return nil
}

// Kick disconnects a character, and returns its name if it was in the world.
func (w *World) Kick(serial uo.Serial) (name string, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m := w.characterWith(serial)
	if m == nil || m.player == nil {
		return "", false
	}
	m.player.disconnect("The operator has disconnected you.", errKicked)
	return m.name, true
}

// SendToStart moves a character to the first city, whether it is played or not, and returns its name.
func (w *World) SendToStart(serial uo.Serial) (name string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m, start := w.characterWith(serial), w.cities[0]
	if m == nil {
		return "", ErrNoCharacter
	}
	if err := w.config.Journal.Fault(); err != nil {
		return "", err
	}
	if m.player != nil {
		m.player.teleport(start.Place)
		m.tell("The operator has sent you to %s.", start.Name)
	}
	m.Place, m.character.Stranded = start.Place, nil
	m.saveNow()
	return m.name, nil
}

// A Sighting is a creature as the operator sees it.
type Sighting struct {
	Serial uo.Serial
	Name   string
	Role   Role
	Place
}

// A Role is one of "townsperson", "tame", "hostile" and "wild".
type Role string

func (m *mobile) role() Role {
	switch {
	case m.isTownsperson():
		return "townsperson"
	case m.creature.owner != nil:
		return "tame"
	case m.creature.kind.Hostile:
		return "hostile"
	}
	return "wild"
}

// Creatures returns those that are in the world, in no order. A spawner has none until a player has come near it.
func (w *World) Creatures() []Sighting {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := make([]Sighting, 0, len(w.mobiles))
	for _, m := range w.mobiles {
		if m.creature != nil {
			all = append(all, Sighting{m.serial, m.name, m.role(), m.Place})
		}
	}
	return all
}

// A Belonging is one of a character's items, as the operator sees it.
type Belonging struct {
	Serial uo.Serial `json:"serial"`
	Kind   string    `json:"kind"`
	Name   string    `json:"name"`
	Amount int       `json:"amount"`
	// Layer says where it is worn, or that it is on the cursor or in a trade. It is empty in a container.
	Layer    string      `json:"layer,omitempty"`
	Contents []Belonging `json:"contents,omitempty"`
}

// Belongings returns what a character wears, with the backpack and the bank box and all that is in them.
func (w *World) Belongings(serial uo.Serial) (worn []Belonging, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m := w.characterWith(serial)
	if m == nil {
		return nil, false
	}
	return describeItems(m.worn), true
}

var ownLayerNames = map[uo.Layer]string{layerCursor: "cursor", layerTrade: "trade"}

func describeItems(items []*item) []Belonging {
	list := []Belonging{}
	for _, it := range items {
		if it.transient {
			continue
		}
		b := Belonging{
			Serial: it.serial, Kind: it.kind.Name, Name: cmp.Or(it.detail().Label, it.kind.Label), Amount: it.amount,
			Contents: describeItems(it.contents),
		}
		if it.wearer != nil {
			b.Layer = cmp.Or(ownLayerNames[it.layer], it.layer.String())
		}
		list = append(list, b)
	}
	slices.SortFunc(list, func(a, b Belonging) int { return cmp.Compare(a.Serial, b.Serial) })
	return list
}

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

// Present returns those who are in the world, in no order.
func (w *World) Present() []Presence {
	w.mu.Lock()
	defer w.mu.Unlock()
	present := make([]Presence, 0, len(w.players))
	for _, p := range w.players {
		c := &p.character
		present = append(present, Presence{c.Serial, c.Name, p.client.Account().Name, c.Place})
	}
	return present
}

// Kick disconnects a character, and returns its name if it was in the world.
func (w *World) Kick(serial uo.Serial) (name string, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.playerWith(serial)
	if p == nil {
		return "", false
	}
	p.tell("The operator has disconnected you.")
	p.client.Close(errKicked)
	return p.character.Name, true
}

// SendToStart moves a character to the first city, if the world holds it or changes
// of it. The caller saves the place that it returns, and lets nobody enter meanwhile.
func (w *World) SendToStart(serial uo.Serial) Place {
	w.mu.Lock()
	defer w.mu.Unlock()
	start := w.cities[0].place()
	if p := w.playerWith(serial); p != nil {
		p.teleport(start)
		p.tell("The operator has sent you to %s.", w.cities[0].name)
	} else if c := w.unsaved[serial]; c != nil {
		c.Place = start
	}
	return start
}

func (w *World) playerWith(serial uo.Serial) *Player {
	for _, p := range w.players {
		if p.character.Serial == serial {
			return p
		}
	}
	return nil
}

// NearestCity returns its name, or "" on a map that has none of the cities.
func (p Place) NearestCity() string {
	if p.Map != uo.MapFelucca && p.Map != uo.MapTrammel {
		return ""
	}
	return slices.MinFunc(startingCities, func(a, b city) int {
		return cmp.Compare(a.at.Distance(p.Point), b.at.Distance(p.Point))
	}).name
}

package world

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
)

// A disk stores changes in order. While it is stalled they wait, and a crash loses those.
type disk struct {
	characters map[uo.Serial]Character
	creatures  map[uo.Serial]CreatureRecord
	items      map[uo.Serial]ItemRecord
	serials    Serials
	waiting    []entry
	stalled    bool
	fault      error
	entries    int
	appended   func(*Change) // if it is set
}

type entry struct {
	change  *Change
	confirm func()
	delayed func(error)
}

func (d *disk) Fault() error { return d.fault }

func (d *disk) Append(change *Change, confirm func(), delayed func(error)) {
	d.entries++
	if d.appended != nil {
		d.appended(change)
	}
	d.waiting = append(d.waiting, entry{change, confirm, delayed})
}

// commit stores up to so many of the entries that wait.
func (d *disk) commit(count int) {
	for ; count > 0 && len(d.waiting) > 0; count-- {
		e := d.waiting[0]
		d.waiting = d.waiting[1:]
		for _, c := range e.change.Characters {
			d.characters[c.Serial] = c
		}
		for _, m := range e.change.Moves {
			c := d.characters[m.Serial]
			c.Place, c.Facing = m.Place, m.Facing
			d.characters[m.Serial] = c
		}
		for _, c := range e.change.Creatures {
			d.creatures[c.Serial] = c
		}
		for _, it := range e.change.Items {
			d.items[it.Serial] = it
		}
		for _, serial := range slices.Concat(e.change.DeletedCharacters, e.change.DeletedCreatures,
			e.change.DeletedItems) {
			delete(d.characters, serial)
			delete(d.creatures, serial)
			delete(d.items, serial)
		}
		d.serials = e.change.Serials
		e.confirm()
	}
}

func inOrder[T any](rows map[uo.Serial]T) (list []T) {
	for _, serial := range slices.Sorted(maps.Keys(rows)) {
		list = append(list, rows[serial])
	}
	return list
}

func (d *disk) records() *Records {
	return &Records{inOrder(d.characters), inOrder(d.creatures), inOrder(d.items), d.serials}
}

package world

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/protocol/lu"
)

// placedIDs is added to a placed object's number. The live game's ids began so.
const placedIDs lu.ObjectID = 0x0400_4000_0000_0000

var errNoFiles = errors.New("that needs the game's database; start the server with --lu-files")

// A PlacedObject is one that an admin has placed. It stands in every instance of its map,
// and comes back if it is smashed.
type PlacedObject struct {
	Number    int64
	Map       uint16
	LOT       lu.LOT
	Placement lu.Placement
}

func (o PlacedObject) id() lu.ObjectID { return placedIDs + lu.ObjectID(o.Number) }

// checkPlaceable returns why objects of a LOT cannot be placed, or nil.
func (w *World) checkPlaceable(lot lu.LOT) error {
	if w.config.Files == nil {
		return errNoFiles
	}
	_, err := w.newTemplate(new(zone), level.Object{LOT: lot})
	return err
}

// restorePlaced takes the stored objects. Those that this database does not allow stay
// stored, for a start with another.
func (w *World) restorePlaced(stored []PlacedObject) {
	leftOut := make(map[string]int)
	for _, o := range stored {
		w.lastPlace = max(w.lastPlace, o.Number)
		if err := w.checkPlaceable(o.LOT); err != nil {
			leftOut[err.Error()]++
		} else {
			w.placed[o.Map] = append(w.placed[o.Map], o)
		}
	}
	for reason, count := range leftOut {
		w.log.Warn("saved objects are left out of their zones", "count", count, "reason", reason)
	}
}

func (w *World) placedIn(mapID uint16) []PlacedObject {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.placed[mapID]
}

// syncPlaced brings the instance in line with what admins have placed in its map.
func (in *instance) syncPlaced() {
	if in.control == nil { // It will look when it is populated.
		return
	}
	wanted := in.world.placedIn(in.id.Map)
	var kept []*spawner
	for _, s := range in.placed { // Both lists are in the order of their numbers.
		if len(kept) < len(wanted) && wanted[len(kept)] == *s.placed {
			kept = append(kept, s)
		} else {
			in.deactivate(s)
			in.removeObjectsOf(s)
		}
	}
	for _, o := range wanted[len(kept):] {
		t, _ := in.world.newTemplate(in.zone, level.Object{LOT: o.LOT, Placement: o.Placement}) // It has been checked.
		t.ghosted = false
		plan := &spawnerPlan{id: o.id(), nodes: []*template{t}, keep: 1, respawn: usualRespawn, placed: &o}
		kept = append(kept, &spawner{spawnerPlan: plan})
		in.activate(kept[len(kept)-1])
	}
	in.placed = kept
}

// A placing works out an admin's change to the list of their zone's placed objects, and the line
// that confirms it. It runs under the locks of the instance and of the world.
type placing func(list []PlacedObject) (change Change, report string, err error)

// changePlaced stores a placing, and then shows it in each instance. The caller holds no lock.
func (p *Player) changePlaced(plan placing) (err error) {
	w, z := p.world, p.instance.zone
	p.whileHere(func() { err = p.storePlacing(plan) })
	if err != nil {
		return err
	}
	w.loadDestinations(z)
	w.eachInstance(func(in *instance) {
		if in.zone == z {
			in.syncPlaced()
		}
	})
	return nil
}

func (p *Player) storePlacing(plan placing) error {
	if fault := p.instance.journal.Fault(); fault != nil {
		return fault
	}
	w := p.world
	w.mu.Lock()
	defer w.mu.Unlock()
	list := w.placed[p.Place.Map]
	change, report, err := plan(list)
	if err != nil {
		return err
	}
	if change.Placed != nil {
		list = append(slices.Clip(list), *change.Placed)
	} else {
		list = slices.DeleteFunc(slices.Clone(list), func(o PlacedObject) bool { return o == *change.Removed })
	}
	w.placed[p.Place.Map] = list
	p.store(change)
	p.send(Notice(report))
	return nil
}

func (p *Player) spawnCommand(args string) error {
	lot, err := parseInt(args, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	w := p.world
	if err := w.checkPlaceable(lu.LOT(lot)); err != nil {
		return err
	}
	return p.changePlaced(func(list []PlacedObject) (Change, string, error) {
		if len(list) >= w.config.MaxObjects {
			return Change{}, "", fmt.Errorf("a zone holds at most %d objects; see --lu-max-objects", w.config.MaxObjects)
		}
		w.lastPlace++
		at := lu.Placement{Position: p.frame.Position, Rotation: p.frame.Rotation}
		o := PlacedObject{Number: w.lastPlace, Map: p.Place.Map, LOT: lu.LOT(lot), Placement: at}
		return Change{Placed: &o}, fmt.Sprintf("Placed LOT %d as object %d.", o.LOT, o.id()), nil
	})
}

func (p *Player) despawnCommand(args string) error {
	which, err := strconv.ParseUint(args, 10, 64)
	if args != "" && err != nil {
		return command.ErrUsage
	}
	return p.changePlaced(func(list []PlacedObject) (Change, string, error) {
		var nearest *PlacedObject
		distance := func(o *PlacedObject) float32 { return geometry.Distance(p.frame.Position, o.Placement.Position) }
		for _, o := range list {
			isWanted := args == "" || which == uint64(o.id()) || which == uint64(o.LOT)
			if isWanted && (nearest == nil || distance(&o) <= distance(nearest)) {
				nearest = &o
			}
		}
		if nearest == nil {
			return Change{}, "", errors.New("there is no such object in this zone that an admin has placed")
		}
		at := nearest.Placement.Position
		return Change{Removed: nearest}, fmt.Sprintf("Removed LOT %d from %g %g %g.", nearest.LOT, at.X, at.Y, at.Z), nil
	})
}

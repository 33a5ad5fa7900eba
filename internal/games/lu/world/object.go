package world

import (
	"math"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// An object is one thing in one instance that is no player. A zone has many thousands, so
// what only some of them need is behind pointers.
type object struct {
	*template
	id            lu.ObjectID
	spawner       *spawner
	parent, child *object // a quickbuild and its activator
	build         *quickbuild
	enemy         *enemy
	force         *lu.Force // of a volume that pushes
	damage        Vitals    // what it has lost of its template's most

	networkID lu.NetworkID // 0 for a fixture
	dead      bool
	gone      bool // It is no longer in the instance.
	on        bool // A switch is pressed, or a lift has set off.
	forceOff  bool
}

func (o *object) position() lu.Vec3 {
	if o.enemy != nil {
		return o.enemy.frame.Position
	}
	return o.at.Position
}

func (o *object) vitals() Vitals {
	return Vitals{o.most.Health - o.damage.Health, o.most.Armor - o.damage.Armor, o.most.Imagination}
}

func (o *object) setVitals(v Vitals) {
	o.damage = Vitals{Health: o.most.Health - v.Health, Armor: o.most.Armor - v.Armor}
}

// networkIDs hands out the ids by which clients know the players and objects of an instance.
type networkIDs struct {
	objects []*object      // by id, less 1; nil for a player's and a free one
	free    []lu.NetworkID // oldest first
}

const (
	// restingIDs is how many ids stay unused after their objects have gone, so that a late
	// update is not taken for one of a newer object.
	restingIDs = 256
	// playersIDs is how many are kept from objects, so that a full zone can still be entered.
	playersIDs = 2000
)

// take returns an id for an object, or for a player if that is nil.
func (n *networkIDs) take(o *object) (id lu.NetworkID, free bool) {
	inUse, most := len(n.objects)-len(n.free), math.MaxUint16-restingIDs
	if o != nil {
		most -= playersIDs
	}
	switch {
	case inUse >= most:
		return 0, false
	case len(n.free) >= restingIDs:
		id, n.free = n.free[0], n.free[1:]
		n.objects[id-1] = o
	default:
		n.objects = append(n.objects, o)
		id = lu.NetworkID(len(n.objects))
	}
	return id, true
}

func (n *networkIDs) release(id lu.NetworkID) {
	n.objects[id-1] = nil
	n.free = append(n.free, id)
}

// add puts an object into the instance, and shows it to those who can see it. It returns
// nil if clients could tell no more objects apart.
func (in *instance) add(o *object) *object {
	id, free := in.networkIDs.take(o)
	if !free {
		return nil
	}
	o.networkID = id
	in.register(o)
	if o.parent != nil { // It is shown with its parent.
		return o
	}
	if o.has(lu.ComponentSetQuickbuild) {
		in.setUpQuickbuild(o)
	}
	if o.has(lu.ComponentSetCombatAI) {
		in.setUpEnemy(o)
	}
	if o.ghosted || o.enemy != nil {
		in.grid.Add(o, o.at.Position)
	}
	in.start(o)
	for _, p := range in.present {
		if !o.gone {
			p.consider(o)
		}
	}
	return o
}

// register makes an object known to the rules.
func (in *instance) register(o *object) {
	in.objects[o.id] = o
	for _, name := range o.groups {
		in.groups[name] = append(in.groups[name], o)
	}
	if o.shape != nil {
		in.volumes = append(in.volumes, volume{o.shape.Bounds(), o})
	}
	if files := in.world.files; files.Has(o.lot, cdclient.LaunchpadType) || files.Has(o.lot, cdclient.BuildBorderType) {
		in.landmarks = append(in.landmarks, o)
	}
}

func (in *instance) start(o *object) {
	if o.script.start != nil {
		o.script.start(in, o)
	}
	in.fire(o, onCreate, nil)
}

// addForAWhile adds an object that belongs to no spawner, and removes it again after life.
// It returns nil if the LOT cannot be sent.
func (in *instance) addForAWhile(lot lu.LOT, at lu.Placement, life time.Duration) *object {
	t, err := in.world.newTemplate(in.zone, level.Object{LOT: lot, Placement: at})
	if err != nil {
		return nil
	}
	o := in.add(&object{template: t, id: in.newObjectID()})
	if o != nil {
		in.timers.After(life, func() { in.remove(o) })
	}
	return o
}

// remove takes an object out of the instance, if it is still there.
func (in *instance) remove(o *object) {
	if o.gone || o == in.control {
		return
	}
	o.gone = true
	if o.build != nil {
		in.tearDownQuickbuild(o)
	}
	if o.enemy != nil {
		o.enemy.thinking.Stop()
	}
	if o.parent != nil {
		o.parent.child = nil
	}
	isIt := func(other *object) bool { return other == o }
	delete(in.objects, o.id)
	for _, name := range o.groups {
		in.groups[name] = slices.DeleteFunc(in.groups[name], isIt)
	}
	if o.shape != nil {
		in.volumes = slices.DeleteFunc(in.volumes, func(v volume) bool { return v.object == o })
	}
	in.landmarks = slices.DeleteFunc(in.landmarks, isIt)
	in.grid.Remove(o, o.at.Position)
	if o.networkID != 0 {
		for _, p := range in.present {
			p.hide(o)
		}
		in.networkIDs.release(o.networkID)
	}
	if o.spawner != nil {
		in.replace(o)
	}
}

// group returns the objects of a group, in a slice that is the caller's own.
func (in *instance) group(name string) []*object { return slices.Clone(in.groups[name]) }

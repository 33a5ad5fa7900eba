package world

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	// maxNetworkSize bounds the objects that one spawner keeps at once.
	maxNetworkSize = 1000
	// leastRespawn keeps an object that a trigger removes at once from coming back without pause.
	leastRespawn = time.Second
)

// A spawnerPlan is a spawner as its zone describes it: one object of a level, or a network
// of nodes along a path.
type spawnerPlan struct {
	id            lu.ObjectID
	name          string
	nodes         []*template
	respawn       time.Duration
	keep          int32 // how many objects there are at once
	limit         int32 // how many it makes in all, if that is above 0
	activeAtStart bool
	onlyOnSmash   bool          // It spawns when another spawner's object is smashed, and not by time.
	placed        *PlacedObject // if an admin placed it
}

// A spawner is a plan's state in one instance.
type spawner struct {
	*spawnerPlan
	objects []*object
	made    int32
	waiting int32 // for their time to respawn
	round   int32 // rises with each reset, and voids the timers of earlier rounds
	active  bool
}

// fill spawns all the objects that are due.
func (in *instance) fill(s *spawner) {
	// Counting first bounds the work, even if a trigger removes each new object at once.
	for range s.keep - int32(len(s.objects)) - s.waiting {
		if s.active && !s.onlyOnSmash {
			in.spawn(s)
		}
	}
}

// spawn makes one object, if the spawner has room for it.
func (in *instance) spawn(s *spawner) {
	if len(s.objects) >= int(s.keep) || s.limit > 0 && s.made >= s.limit {
		return
	}
	node := in.drawNode(s)
	if node == nil {
		return
	}
	o := &object{template: node, id: in.newObjectID(), spawner: s}
	if s.placed != nil {
		o.id = s.id
	}
	s.made++
	s.objects = append(s.objects, o)
	if in.add(o) == nil {
		s.objects = s.objects[:len(s.objects)-1]
	}
}

// drawNode picks by weight among the nodes that have room, or returns nil.
func (in *instance) drawNode(s *spawner) (drawn *template) {
	if len(s.nodes) == 1 && len(s.objects) == 0 {
		return s.nodes[0]
	}
	occupied := make(map[*template]int32, len(s.objects))
	for _, o := range s.objects {
		occupied[o.template]++
	}
	var total int64
	for _, node := range s.nodes {
		if occupied[node] < node.room && in.replaces(&total, node.weight) {
			drawn = node
		}
	}
	return drawn
}

// replace has the spawner of an object that has gone make another, in its time.
func (in *instance) replace(gone *object) {
	s := gone.spawner
	s.objects = slices.DeleteFunc(s.objects, func(o *object) bool { return o == gone })
	if !s.active || s.onlyOnSmash {
		return
	}
	s.waiting++
	round := s.round
	in.timers.After(max(s.respawn, leastRespawn), func() {
		if s.round == round {
			s.waiting--
			in.fill(s)
		}
	})
}

// spawnAfterSmash sets off the spawners that wait for an object to be smashed.
func (in *instance) spawnAfterSmash(o *object) {
	if o.spawner != nil {
		for _, i := range in.zone.onSmashOf[o.spawner.name] {
			in.spawn(&in.spawners[i])
		}
	}
	for _, name := range o.config.List("grpNameQBShowBricks") {
		in.eachSpawner(name, in.spawn)
	}
}

func (in *instance) eachSpawner(name string, act func(*spawner)) {
	for _, i := range in.zone.named[name] {
		act(&in.spawners[i])
	}
}

func (in *instance) activate(s *spawner) {
	s.active = true
	in.fill(s)
}

func (in *instance) deactivate(s *spawner) { s.active = false }

func (in *instance) removeObjectsOf(s *spawner) {
	for _, o := range slices.Clone(s.objects) {
		in.remove(o)
	}
}

// reset has a spawner start afresh.
func (in *instance) reset(s *spawner) {
	in.removeObjectsOf(s)
	s.made, s.waiting = 0, 0
	s.round++
	in.fill(s)
}

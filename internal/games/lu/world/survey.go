package world

import (
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

// An InstanceStatus is a running instance, as the operator sees it.
type InstanceStatus struct {
	Map      uint16 `json:"map"`
	Instance uint16 `json:"instance"`
	Name     string `json:"name"`
	Players  int    `json:"players"`
}

// Instances returns those that run, in the order of their maps and numbers.
func (w *World) Instances() []InstanceStatus {
	all := []InstanceStatus{}
	w.eachInstance(func(in *instance) {
		all = append(all, InstanceStatus{in.id.Map, in.id.Instance, MapName(in.id.Map), len(in.players)})
	})
	return all
}

// An ObjectStatus is a spawned or placed object, as the operator sees it.
type ObjectStatus struct {
	ID  lu.ObjectID `json:"id,string"`
	LOT lu.LOT      `json:"lot"`
	// Kind is enemy, vendor, giver, launchpad, quickbuild, collectible, smashable or other.
	Kind   string  `json:"kind"`
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Z      float32 `json:"z"`
	Health int32   `json:"health,omitempty"` // of what players can attack
}

// Objects returns what stands in an instance now, or false if that does not run.
func (w *World) Objects(mapID, number uint16) (all []ObjectStatus, running bool) {
	w.eachInstance(func(in *instance) {
		if in.id.Map != mapID || in.id.Instance != number {
			return
		}
		all, running = []ObjectStatus{}, true
		for _, o := range in.networkIDs.objects {
			if o == nil || o == in.control || o.parent != nil || o.dead {
				continue
			}
			at := o.position()
			status := ObjectStatus{ID: o.id, LOT: o.lot, Kind: w.kindName(o), X: at.X, Y: at.Y, Z: at.Z}
			if o.attackable {
				status.Health = o.vitals().Health
			}
			all = append(all, status)
		}
	})
	return all, running
}

func (w *World) kindName(o *object) string {
	switch {
	case o.enemy != nil:
		return "enemy"
	case o.has(lu.ComponentSetVendor):
		return "vendor"
	case w.files.Has(o.lot, cdclient.MissionNPCType):
		return "giver"
	case w.isLaunchpad(o.lot):
		return "launchpad"
	case o.build != nil:
		return "quickbuild"
	case o.has(lu.ComponentSetCollectible):
		return "collectible"
	case o.attackable:
		return "smashable"
	}
	return "other"
}

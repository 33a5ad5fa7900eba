package world

import (
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// climbingKinds are the values of a config's key climbable.
var climbingKinds = map[string]uint32{"ladder": 1, "wall": 2, "wallstick": 3}

// construction shows an object to a client. It fills in more than is sent: the object's set
// decides which components are. The message is good until the next call.
func (in *instance) construction(o *object) *lu.ReplicaConstruction {
	m := &in.constructed
	*m = lu.ReplicaConstruction{
		NetworkID: o.networkID, ObjectID: o.id, LOT: o.lot, ComponentSet: o.set, Trigger: o.trigger != nil,
		Scale: wire.Optional[float32]{Value: o.scale, Present: o.scale != 1}, Family: wire.Some(o.family()),
	}
	if s := o.spawner; s != nil && s.placed == nil { // By these the client finds the config in its own files.
		m.Spawner, m.SpawnerNode = wire.Some(s.id), wire.Some(o.node)
	} else if o.parent != nil {
		m.Spawner = wire.Some(o.parent.id)
	}

	c := &m.Components
	frame := lu.Frame{Position: o.at.Position, Rotation: o.at.Rotation, OnGround: true}
	if o.enemy != nil {
		frame, c.CombatAI = o.enemy.frame, o.enemy.component()
	}
	c.ControllablePhysics.Motion = wire.Some(lu.Motion{Frame: frame})
	climbing := climbingKinds[o.config.Text("climbable")]
	c.SimplePhysics = lu.SimplePhysics{
		Climbable: climbing != 0, ClimbingKind: climbing, MotionType: wire.Some(o.motionType()),
		Placement: wire.Some(o.at),
	}
	c.RigidPhantom, c.Phantom.Placement = wire.Some(o.at), wire.Some(o.at)
	if o.force != nil {
		c.Phantom.Change = o.forceChange()
	}
	if destroyable := c.DestroyableIn(o.set); destroyable != nil {
		destroyable.Stats = o.stats()
	}
	c.CollectibleID, c.SwitchOn = uint16(o.config.Int("collectible_id", 0)), o.on
	if o.has(lu.ComponentSetInventory) {
		c.Inventory.Items = wire.Some(in.wornBy(o))
	}
	if o.build != nil {
		c.Quickbuild = o.build.component(in.timers.Now())
	}
	if o.has(lu.ComponentSetVendor | lu.ComponentSetDonationVendor) {
		c.Vendor = wire.Some(in.vendorComponent(o.lot))
	}
	return m
}

func (o *object) family() (family lu.Family) {
	if o.parent != nil {
		family.Parent = wire.Some(lu.Parent{ID: o.parent.id})
	}
	if o.child != nil {
		family.Children = wire.Some([]lu.ObjectID{o.child.id})
	}
	return family
}

func (o *object) motionType() lu.MotionType {
	kind := lu.MotionType(o.config.Int("motionType", 0))
	switch {
	case kind >= lu.MotionTypeDynamic && kind <= lu.MotionTypeThinBoxInertia:
		return kind
	case o.has(lu.ComponentSetPlatform):
		return lu.MotionTypeKeyframed
	}
	return lu.MotionTypeFixed
}

func (o *object) stats() wire.Optional[lu.Stats] {
	stats := statsOf(o.vitals(), o.most)
	stats.Factions, stats.Smashable, stats.Dead = o.factions, o.smashable, o.dead
	return wire.Some(stats)
}

func (o *object) forceChange() wire.Optional[lu.ForceChange] {
	return wire.Some(lu.ForceChange{Force: wire.Optional[lu.Force]{Value: *o.force, Present: !o.forceOff}})
}

func (in *instance) wornBy(o *object) (worn []lu.WornItem) {
	for _, it := range in.world.files.Carried(o.lot) {
		if it.Worn {
			worn = append(worn,
				lu.WornItem{ID: in.newTransientID(), LOT: it.Item, Count: wire.Some[uint32](1), Bound: true})
		}
	}
	return worn
}

// update shows those who see an object the components that change sets.
func (in *instance) update(o *object, change func(*lu.Components)) {
	if !in.isSeen(o) {
		return
	}
	m := &in.objectUpdate
	m.NetworkID, m.LOT, m.ComponentSet = o.networkID, o.lot, o.set
	// These two have no bit for "unchanged".
	m.Components = lu.Components{CollectibleID: uint16(o.config.Int("collectible_id", 0)), SwitchOn: o.on}
	change(&m.Components)
	in.sendToViewers(o, m)
}

func (in *instance) showStats(o *object) {
	in.update(o, func(c *lu.Components) {
		if destroyable := c.DestroyableIn(o.set); destroyable != nil {
			destroyable.Stats = o.stats()
		}
	})
}

// setForce makes a volume push those inside it, whose clients do the pushing.
func (in *instance) setForce(o *object, force lu.Force) {
	o.force = &force
	in.switchForce(o, true)
}

func (in *instance) switchForce(o *object, on bool) {
	o.forceOff = !on
	if o.force != nil && o.has(lu.ComponentSetPhantom) {
		in.update(o, func(c *lu.Components) { c.Phantom.Change = o.forceChange() })
	}
}

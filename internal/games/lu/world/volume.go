package world

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	// checkpointLOT is a volume that is a checkpoint at its own place.
	checkpointLOT lu.LOT = 4945
	cubeLOT       lu.LOT = 5652
	// switchRadius is how near a switch is stepped on, where its LOT has no known box.
	switchRadius = 2.5
)

// boxSizes stand in for the true shapes, which are in files of the physics engine.
var boxSizes = map[lu.LOT]lu.Vec3{
	5633:    {X: 1638.4, Y: 13.52, Z: 1638.4}, // the plane under a zone
	cubeLOT: {X: 5, Y: 5, Z: 5},
	4734:    {X: 10, Y: 5, Z: 1}, // two walls
	8419:    {X: 10, Y: 5, Z: 1},
	12384:   {X: 1, Y: 13, Z: 20.45}, // the wall at which a place is discovered
	4956:    {X: 4, Y: 4, Z: 4},      // two switches
	5650:    {X: 4, Y: 4, Z: 4},
}

// A volume is an object that reacts to players who pass through it. Every move is tested against
// all of a zone's, so their bounds lie side by side in memory.
type volume struct {
	bounds geometry.Ball
	object *object
}

// isVolume reports whether anything happens when a player enters or leaves the object.
func (t *template) isVolume() bool {
	return t.lot == checkpointLOT || t.config.Bool("respawnVol", false) || t.config.Text("POI") != "" ||
		t.script.enter != nil || t.has(lu.ComponentSetSwitch) || t.reactsTo(onEnter) || t.reactsTo(onExit)
}

// findShape returns nil if the shape is not known.
func (t *template) findShape() *geometry.Shape {
	size, known := boxSizes[t.lot]
	primitive := lu.Vec3{
		X: t.config.Float("primitiveModelValueX", 0),
		Y: t.config.Float("primitiveModelValueY", 0),
		Z: t.config.Float("primitiveModelValueZ", 0),
	}
	switch {
	case t.config.Int("primitiveModelType", 0) > 0 && min(primitive.X, primitive.Y, primitive.Z) > 0:
		return new(geometry.Box(t.at, geometry.Scale(primitive, t.scale)))
	case t.script.radius > 0:
		return new(geometry.Sphere(t.at.Position, t.script.radius))
	case t.lot == cubeLOT:
		return new(geometry.CenteredBox(t.at, geometry.Scale(size, t.scale)))
	case known:
		return new(geometry.Box(t.at, geometry.Scale(size, t.scale)))
	case t.has(lu.ComponentSetSwitch):
		return new(geometry.Sphere(t.at.Position, switchRadius*t.scale))
	}
	return nil
}

// A jump is a change of place that passes through nothing on its way: a teleport, or the
// return to a checkpoint after a death. The client makes it in its own time, and may first
// report the old place again.
type jump struct {
	from  lu.Vec3
	until time.Time
}

const (
	jumpTimeout = 6 * time.Second // longer than it takes to rebuild a player
	jumpLength  = 10              // A move that stays this near to the old place is not the jump.
)

func (p *Player) expectJump() {
	p.jump = jump{from: p.frame.Position, until: p.instance.timers.Now().Add(jumpTimeout)}
}

// followMove sets off all that the player has passed through.
func (p *Player) followMove(from, to lu.Vec3) {
	if p.dead {
		return
	}
	fallen := to.Y < p.instance.zone.floor
	if !p.jump.until.IsZero() {
		isOldPlace := fallen || geometry.Distance(to, p.jump.from) <= jumpLength
		if isOldPlace && p.instance.timers.Now().Before(p.jump.until) {
			return
		}
		from, p.jump = to, jump{}
	}
	p.crossVolumes(from, to)
	if fallen {
		p.die(lu.DeathCause{Killer: zoneControlID})
	}
}

func (p *Player) crossVolumes(from, to lu.Vec3) {
	var entered []*object
	move := geometry.Ball{Center: to, Radius: geometry.Distance(from, to)}
	for _, v := range p.instance.volumes {
		if v.bounds.Overlaps(move) && v.object.shape.Meets(from, to) && !slices.Contains(p.inside, v.object) {
			entered = append(entered, v.object)
		}
	}
	for _, v := range entered {
		if !p.dead && !v.gone {
			p.inside = append(p.inside, v)
			p.enterVolume(v)
		}
	}
	for i := len(p.inside) - 1; i >= 0; i-- {
		if i < len(p.inside) && (p.inside[i].gone || !p.inside[i].shape.Contains(to)) { // A trigger may empty the list.
			p.exitVolume(i)
		}
	}
}

func (p *Player) enterVolume(v *object) {
	if v.lot == checkpointLOT || v.config.Bool("respawnVol", false) {
		at := v.at
		if position, found := v.config.Vec3("rspPos"); found {
			at.Position = position
			at.Rotation, _ = v.config.Rotation("rspRot")
		}
		_ = p.setCheckpoint(at) // The player has been told if the disk fails.
	}
	if name := v.config.Text("POI"); name != "" {
		p.raise(event{kind: exploreTask, name: name})
	}
	if v.has(lu.ComponentSetSwitch) {
		p.pressSwitch(v)
	}
	p.instance.fire(v, onEnter, p)
	if v.script.enter != nil {
		v.script.enter(p, v)
	}
}

func (p *Player) exitVolume(i int) {
	v := p.inside[i]
	p.inside = slices.Delete(p.inside, i, i+1)
	if !v.gone {
		p.instance.fire(v, onExit, p)
	}
}

func (p *Player) leaveVolumes() {
	for len(p.inside) > 0 {
		p.exitVolume(len(p.inside) - 1)
	}
}

// setCheckpoint makes a place the one where the player arrives in this zone, and is rebuilt.
func (p *Player) setCheckpoint(at lu.Placement) error {
	return p.transact(func() error {
		if former, found := p.Progress.Checkpoints[p.Place.Map]; !found || former != at.Position {
			p.edit()
			p.Progress.Checkpoints = with(p.Progress.Checkpoints, p.Place.Map, at.Position)
		}
		p.tellCheckpoint(at)
		return nil
	})
}

func (p *Player) tellCheckpoint(at lu.Placement) {
	p.tell(&lu.PlayerReachedRespawnCheckpoint{Position: at.Position, Rotation: quat(at.Rotation)})
}

// quat returns a rotation as game messages have it.
func quat(r lu.Rotation) lu.Quat { return lu.Quat{W: r.W, X: r.X, Y: r.Y, Z: r.Z} }

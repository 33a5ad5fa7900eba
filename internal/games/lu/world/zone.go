package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	zoneControlID lu.ObjectID = 0x3FFF_FFFF_FFFE
	// A player below the floor is smashed, so that no fall lasts for ever. It lies floorDepth
	// under the level's lowest object, and never above highestFloor.
	highestFloor, floorDepth = -500, 200
	// usualRespawn is for a spawner that names no time.
	usualRespawn = 10 * time.Second
)

// A zone is what all the instances of a map share. It never changes once it is loaded.
type zone struct {
	id       uint16
	row      cdclient.Zone
	level    *level.Zone // nil if there is none, or it could not be read
	checksum uint32
	floor    float32

	hasSpawn     bool // by its level
	spawn        lu.Placement
	landings     map[string]lu.Placement
	destinations []destination

	control  *template
	fixtures []*template // what the client loads by itself, and is never sent
	spawners []spawnerPlan
	// These are indexes into spawners: by their name, and by the name of the spawner whose
	// objects set them off by being smashed.
	named, onSmashOf map[string][]int

	report ZoneReport
}

func (w *World) loadZone(id uint16) *zone {
	z := &zone{
		id: id, checksum: knownMaps[id].checksum, floor: highestFloor,
		landings: make(map[string]lu.Placement), named: make(map[string][]int), onSmashOf: make(map[string][]int),
		report: newZoneReport(id),
	}
	z.row, _ = w.files.Zone(id)
	if z.row.File != "" {
		z.level, z.report.Err = w.config.LoadZone(id)
	}
	if z.report.Err != nil {
		z.level = nil
		w.log.Warn("a zone is empty, since its files cannot be read", "zone", id, "err", z.report.Err)
	}
	z.control = w.controlOf(z)
	if z.level != nil {
		w.planLevel(z)
		z.report.log(w.log)
	}
	return z
}

// controlOf returns the object that stands for the zone. A client needs one, so the usual
// LOT serves if the zone's own cannot be written.
func (w *World) controlOf(z *zone) *template {
	for _, lot := range []lu.LOT{z.row.ControlLOT(), cdclient.DefaultControlLOT} {
		t, err := w.newTemplate(z, level.Object{LOT: lot, Placement: lu.Placement{Rotation: upright}, Scale: 1})
		if err == nil {
			t.set |= lu.ComponentSetScript
			t.ghosted, t.attackable = false, false
			return t
		}
		z.report.LeftOut[lot]++
	}
	panic("the usual control's components are built in")
}

func (w *World) planLevel(z *zone) {
	z.report.Level, z.hasSpawn, z.spawn = z.level, z.level.HasSpawn, z.level.Spawn
	if z.level.Checksum != 0 {
		z.checksum = z.level.Checksum
	}
	if z.hasSpawn {
		z.floor = min(z.floor, z.spawn.Position.Y-floorDepth)
	}
	for _, o := range z.level.Objects {
		z.floor = min(z.floor, o.Position.Y-floorDepth)
		if name := o.Config.Text("respawnname"); name != "" {
			z.landings[name] = o.Placement
		}
		if o.LOT == level.SpawnerLOT {
			w.planSpawner(z, o)
			continue
		}
		// It is never sent, so it does not matter if its components could not be written.
		t, _ := w.newTemplate(z, o)
		t.levelID, t.attackable = o.ID, false
		z.fixtures = append(z.fixtures, t)
		w.noteTemplate(z, t)
	}
	for i := range z.level.Paths {
		if path := &z.level.Paths[i]; path.Kind == level.SpawnerPath {
			w.planNetwork(z, path)
		}
	}
	z.report.Fixtures, z.report.Spawners = len(z.fixtures), len(z.spawners)
}

func (w *World) planSpawner(z *zone, o level.Object) {
	config := o.Config
	plan := spawnerPlan{
		id: o.ID, name: config.Text("spawner_name"), keep: 1,
		limit: config.Int("max_to_spawn", 0), respawn: config.Seconds("respawn", usualRespawn),
		activeAtStart: config.Bool("spawner_active_on_load", true) && config.Bool("active_on_load", true) &&
			config.Bool("spawnActivator", true),
	}
	o.LOT = lu.LOT(config.Int("spawntemplate", int32(lu.NoLOT)))
	w.addSpawner(z, plan, o)
}

func (w *World) planNetwork(z *zone, path *level.Path) {
	s := path.Spawner
	plan := spawnerPlan{
		id: s.ID, name: path.Name, keep: int32(min(s.Keep, maxNetworkSize)), limit: int32(s.Limit),
		respawn: s.Respawn, activeAtStart: s.Active,
	}
	nodes := make([]level.Object, len(path.Points))
	for i, point := range path.Points {
		z.floor = min(z.floor, point.Position.Y-floorDepth)
		nodes[i] = level.Object{LOT: s.LOT, Placement: point.Placement, Scale: 1, Config: point.Config}
	}
	w.addSpawner(z, plan, nodes...)
}

// addSpawner leaves out the nodes whose objects cannot be sent, and a spawner with none left.
func (w *World) addSpawner(z *zone, plan spawnerPlan, nodes ...level.Object) {
	for i, node := range nodes {
		t, err := w.newTemplate(z, node)
		if err != nil {
			z.report.LeftOut[node.LOT]++
			continue
		}
		t.node = node.Config.Int("spawner_node_id", int32(i))
		t.weight, t.room = node.Config.Int("weight", 1), max(node.Config.Int("spawner_max_per_node", 1), 1)
		plan.nodes = append(plan.nodes, t)
		w.noteTemplate(z, t)
	}
	if plan.nodes == nil {
		return
	}
	if config := plan.nodes[0].config; config.Bool("spawnsGroupOnSmash", false) {
		if name := config.Text("spawnNetNameForSpawnGroupOnSmash"); name != "" {
			plan.onlyOnSmash = true
			z.onSmashOf[name] = append(z.onSmashOf[name], len(z.spawners))
		}
	}
	if plan.name != "" {
		z.named[plan.name] = append(z.named[plan.name], len(z.spawners))
	}
	z.spawners = append(z.spawners, plan)
}

// noteTemplate keeps what the zone as a whole needs to know of one of its objects.
func (w *World) noteTemplate(z *zone, t *template) {
	if w.isLaunchpad(t.lot) {
		z.destinations = append(z.destinations, w.destinationOf(t.lot, t.config))
	}
	if t.shapeless {
		z.report.ShapelessVolumes[t.lot]++
	}
	if t.script == &unknownScript {
		z.report.UnknownScripts[t.lot]++
	}
	for _, c := range t.commands() {
		if _, known := actionOf(c.Name); !known {
			z.report.UnknownCommands++
		}
	}
}

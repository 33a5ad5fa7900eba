package lu

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// NewTrackerWithFiles is NewTracker for one who has a client's folder. Its files tell which
// components the objects have, and what the bits of skills mean.
func (Game) NewTrackerWithFiles(dir string) (traffic.Tracker, error) {
	files, err := cdclient.Load(dir)
	if err != nil {
		return nil, err
	}
	return &explainer{
		files: files, trees: skill.NewTrees(files), loaded: make(map[uint16]bool), spawners: make(map[spawnPoint]spawned),
		sets: make(recent[lu.ComponentSet]), casts: make(recent[skill.Cast]),
	}, nil
}

// An explainer is a tracker with a client's files. It keeps its own notes on connections,
// since messages from a file of JSON lines pass through no session.
type explainer struct {
	tracker
	files *cdclient.Database
	trees *skill.Trees

	mu       sync.Mutex
	loaded   map[uint16]bool // the zones whose spawners have been looked for
	spawners map[spawnPoint]spawned
	sets     recent[lu.ComponentSet] // by network id
	casts    recent[skill.Cast]      // by caster, skill's handle and behaviour's handle; or by projectile
}

// A spawnPoint is what a construction says of where an object comes from.
type spawnPoint struct {
	spawner lu.ObjectID
	node    int32
}

type spawned struct {
	config level.Config
	zone   *level.Zone
}

// A noteKey names something on one connection.
type noteKey struct {
	client, server netip.AddrPort
	object         lu.ObjectID
	handles        [2]uint32
}

func keyOf(m *traffic.Message, object lu.ObjectID, handles [2]uint32) noteKey {
	return noteKey{m.Connection.Client, m.Connection.Server, object, handles}
}

// recent holds notes, and starts afresh when there are too many.
type recent[Value any] map[noteKey]Value

func (r recent[Value]) put(key noteKey, value Value) {
	const maxNotes = 1 << 17
	if len(r) >= maxNotes {
		clear(r)
	}
	r[key] = value
}

// Explain gives the decoder an object's components, or notes what a skill's bits say.
func (e *explainer) Explain(m *traffic.Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch m.Name {
	case "LoadStaticZone":
		var load lu.LoadStaticZone
		if load.Decode(m.Bytes, m.Context()) == nil {
			e.loadSpawners(load.Zone.Map)
		}
	case "ReplicaConstruction", "ReplicaSerialization":
		e.explainComponents(m)
	case "StartSkill", "EchoStartSkill", "SyncSkill", "EchoSyncSkill",
		"RequestServerProjectileImpact", "DoClientProjectileImpact":
		e.explainSkill(m)
	}
}

// loadSpawners notes the configs in a zone. Without them, objects go by their LOTs alone.
func (e *explainer) loadSpawners(id uint16) {
	if e.loaded[id] {
		return
	}
	e.loaded[id] = true
	zone, err := e.files.LoadZone(id)
	if err != nil {
		return
	}
	paths := &level.Zone{Paths: zone.Paths} // The rest of the zone need not be kept.
	note := func(spawner lu.ObjectID, config level.Config) {
		e.spawners[spawnPoint{spawner, config.Int("spawner_node_id", 0)}] = spawned{config, paths}
	}
	for _, object := range zone.Objects {
		if object.LOT == level.SpawnerLOT {
			note(object.ID, object.Config)
		}
	}
	for _, path := range zone.Paths {
		if path.Kind == level.SpawnerPath {
			for _, point := range path.Points {
				note(path.Spawner.ID, point.Config)
			}
		}
	}
}

// explainComponents leaves the bits as they are unless they can be read as the files say.
func (e *explainer) explainComponents(m *traffic.Message) {
	root := m.Tree().Root
	number := func(name string) (n uint64) {
		if field := root.Field(name); field != nil {
			n, _ = field.Value.(uint64)
		}
		return n
	}
	unknown := root.Field("unknown_components")
	if unknown == nil { // It is a player, or cut short, or explained already.
		return
	}
	bits, _ := unknown.Value.(wire.Bits)
	constructing, networkID := m.Name == "ReplicaConstruction", uint16(number("network_id"))
	key := keyOf(m, lu.ObjectID(networkID), [2]uint32{})
	set, seen := e.sets[key]
	if constructing || !seen {
		from := e.spawners[spawnPoint{lu.ObjectID(number("spawner")), int32(number("spawner_node"))}]
		set, _ = e.files.ComponentSet(lu.LOT(number("lot")), from.config, from.zone)
		e.sets.put(key, set)
	}
	// Not every server ends an object with the trigger's bit.
	for _, set := range []lu.ComponentSet{set, set &^ lu.ComponentSetTrigger} {
		if set != 0 && new(lu.Components).Unpack(bits, set, constructing) == nil {
			fact := dynamic.Fact{Table: "component_sets", Key: networkID, Value: int64(set)}
			m.Amend().Facts = append(slices.Clip(m.Extras().Facts), fact)
			return
		}
	}
}

func (e *explainer) explainSkill(m *traffic.Message) {
	var cast skill.Cast
	var found bool
	var bits []byte
	var handle uint32
	switch p, _ := lu.Decode(m.Bytes, m.Context()); p := p.(type) {
	case *lu.StartSkill:
		cast, found = e.trees.Cast(int32(p.SkillID), p.Subject, p.Target)
		bits, handle = p.Behaviors, p.SkillHandle
	case *lu.EchoStartSkill:
		cast, found = e.trees.Cast(int32(p.SkillID), p.Subject, p.Target)
		bits, handle = p.Behaviors, p.SkillHandle
	case *lu.SyncSkill:
		cast, found = e.casts[keyOf(m, p.Subject, [2]uint32{p.SkillHandle, p.BehaviorHandle})]
		bits, handle = p.Behaviors, p.SkillHandle
	case *lu.EchoSyncSkill:
		cast, found = e.casts[keyOf(m, p.Subject, [2]uint32{p.SkillHandle, p.BehaviorHandle})]
		bits, handle = p.Behaviors, p.SkillHandle
	case *lu.RequestServerProjectileImpact:
		cast, found = e.casts[keyOf(m, p.Projectile, [2]uint32{})]
		bits, cast.Target = p.Behaviors, p.Target
	case *lu.DoClientProjectileImpact:
		cast, found = e.casts[keyOf(m, p.Projectile, [2]uint32{})]
		bits, cast.Target = p.Behaviors, p.Target
	}
	if !found {
		return
	}

	values, result, err := e.trees.Describe(cast, bits)
	for _, pending := range result.Pending {
		if pending.Carrier == skill.ByProjectile {
			e.casts.put(keyOf(m, pending.Projectile, [2]uint32{}), pending.Cast)
		} else if pending.Carrier == skill.BySync {
			e.casts.put(keyOf(m, cast.Caster, [2]uint32{handle, pending.Handle}), pending.Cast)
		}
	}
	note := "behaviors: " + cmp.Or(values, "none")
	if err != nil {
		note += fmt.Sprintf("; the rest cannot be read: %v", err)
	}
	m.Amend().Note = cmp.Or(m.Extras().Note, note)
}

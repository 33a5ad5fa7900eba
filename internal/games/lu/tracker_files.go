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
		files: files, trees: skill.NewTrees(files), layouts: make(map[uint16]*cdclient.Layouts),
		zones: make(recent[*cdclient.Layouts]), sets: make(recent[lu.ComponentSet]), casts: make(recent[skill.Cast]),
	}, nil
}

// An explainer is a tracker with a client's files. It keeps its own notes on connections,
// since messages from a file of JSON lines pass through no session.
type explainer struct {
	tracker
	files *cdclient.Database
	trees *skill.Trees

	mu      sync.Mutex
	layouts map[uint16]*cdclient.Layouts // by map
	zones   recent[*cdclient.Layouts]    // where each connection is
	sets    recent[lu.ComponentSet]      // by network id
	casts   recent[skill.Cast]           // by caster, skill's handle and behaviour's handle; or by projectile
}

// A noteKey names something on one connection.
type noteKey struct {
	client, server netip.AddrPort
	object         lu.ObjectID
	handles        [2]uint32
}

func keyOf(m *traffic.Message, object lu.ObjectID, handles ...uint32) noteKey {
	key := noteKey{client: m.Connection.Client, server: m.Connection.Server, object: object}
	copy(key.handles[:], handles)
	return key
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
			e.enterZone(m, load.Zone.Map)
		}
	case "ReplicaConstruction", "ReplicaSerialization":
		e.explainComponents(m)
	case "StartSkill", "EchoStartSkill", "SyncSkill", "EchoSyncSkill",
		"RequestServerProjectileImpact", "DoClientProjectileImpact":
		e.explainSkill(m)
	}
}

func (e *explainer) enterZone(m *traffic.Message, id uint16) {
	if e.layouts[id] == nil {
		e.layouts[id] = e.files.LoadLayouts(id)
	}
	e.zones.put(keyOf(m, 0), e.layouts[id])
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
	key := keyOf(m, lu.ObjectID(networkID))
	set, seen := e.sets[key]
	if constructing || !seen {
		from := level.SpawnPoint{Spawner: lu.ObjectID(number("spawner")), Node: int32(number("spawner_node"))}
		set = cmp.Or(e.zones[keyOf(m, 0)], e.files.LayoutsByLOT()).ComponentSet(lu.LOT(number("lot")), from)
		e.sets.put(key, set)
	}
	if set := cdclient.Unpack(new(lu.Components), bits, set, constructing); set != 0 {
		fact := dynamic.Fact{Table: "component_sets", Key: networkID, Value: int64(set)}
		m.Amend().Facts = append(slices.Clip(m.Extras().Facts), fact)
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
		cast, found = e.casts[keyOf(m, p.Subject, p.SkillHandle, p.BehaviorHandle)]
		bits, handle = p.Behaviors, p.SkillHandle
	case *lu.EchoSyncSkill:
		cast, found = e.casts[keyOf(m, p.Subject, p.SkillHandle, p.BehaviorHandle)]
		bits, handle = p.Behaviors, p.SkillHandle
	case *lu.RequestServerProjectileImpact:
		cast, found = e.casts[keyOf(m, p.Projectile)]
		bits, cast.Target = p.Behaviors, p.Target
	case *lu.DoClientProjectileImpact:
		cast, found = e.casts[keyOf(m, p.Projectile)]
		bits, cast.Target = p.Behaviors, p.Target
	}
	if !found {
		return
	}

	values, result, err := e.trees.Describe(cast, bits)
	for _, pending := range result.Pending {
		switch pending.Carrier {
		case skill.ByProjectile:
			e.casts.put(keyOf(m, pending.Projectile), pending.Cast)
		case skill.BySync:
			e.casts.put(keyOf(m, cast.Caster, handle, pending.Handle), pending.Cast)
		}
	}
	note := "behaviors: " + cmp.Or(values, "none")
	if err != nil {
		note += fmt.Sprintf("; the rest cannot be read: %v", err)
	}
	m.Amend().Note = cmp.Or(m.Extras().Note, note)
}

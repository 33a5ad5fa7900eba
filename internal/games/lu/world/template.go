package world

import (
	"cmp"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

// smashableFaction is the faction of what is smashable by its config alone.
const smashableFaction = 6

// A template is what an object is like when it is new, and where it stands. All instances
// of a zone share it, so it never changes.
type template struct {
	lot     lu.LOT
	at      lu.Placement
	scale   float32
	config  level.Config
	set     lu.ComponentSet
	levelID lu.ObjectID // of a fixture

	// These are for a node of a spawner: its number, its weight, and how many objects it holds.
	node, weight, room int32

	script    *script // never nil
	trigger   *level.Trigger
	groups    []string
	shape     *geometry.Shape // of a volume
	shapeless bool            // It would be a volume, if its shape were known.

	most       Vitals
	factions   []int32
	smashable  bool // It falls into bricks, and is no creature.
	attackable bool // by players
	ghosted    bool // It is shown only to those who are near.
}

func (t *template) has(component lu.ComponentSet) bool { return t.set&component != 0 }

// newTemplate works out an object from its LOT and config. If it cannot be sent to clients,
// the error says why, and the template serves only for a fixture.
func (w *World) newTemplate(z *zone, o level.Object) (*template, error) {
	set, err := w.files.ComponentSet(o.LOT, o.Config, z.level)
	if o.LOT == lu.PlayerLOT {
		err = errors.New("that LOT is a player's")
	}
	t := &template{
		lot: o.LOT, at: o.Placement, scale: cmp.Or(max(o.Scale, 0), 1), config: o.Config, set: set,
		script: w.scriptOf(o.LOT, o.Config), trigger: z.level.Trigger(o.Config), groups: o.Config.List("groupID"),
	}
	w.setStats(t)
	if t.isVolume() {
		t.shape = t.findShape()
		t.shapeless = t.shape == nil
	}
	const (
		alwaysShown = lu.ComponentSetPlatform | lu.ComponentSetActivity | lu.ComponentSetPhantom
		scenery     = lu.ComponentSetSimplePhysics | lu.ComponentSetRender | lu.ComponentSetTrigger
	)
	isScenery := set == scenery && len(w.files.Components(o.LOT)) == 2
	t.ghosted = z.level != nil && z.id != firstMap && !t.has(alwaysShown) && !isScenery
	return t, err
}

func (w *World) setStats(t *template) {
	row, listed := w.files.Destructible(t.lot)
	t.most = Vitals{Health: max(row.Health, 1)}.plus(Vitals{Armor: int32(min(max(row.Armor, 0), maxVital))})
	t.most.Imagination = max(row.Imagination, 0)
	t.smashable = row.Smashable || t.has(lu.ComponentSetSmashable)
	switch {
	case t.script.faction != 0:
		t.factions = []int32{t.script.faction}
	case listed:
		t.factions = row.Factions()
	case t.smashable:
		t.factions = []int32{smashableFaction}
	}
	for _, faction := range cdclient.Numbers[int32](t.config.Text("set_faction")) {
		if !slices.Contains(t.factions, faction) {
			t.factions = append(t.factions, faction)
		}
	}
	t.attackable = new(lu.Components).DestroyableIn(t.set) != nil &&
		slices.ContainsFunc(t.factions, func(faction int32) bool { return slices.Contains(w.playersFoes, faction) })
}

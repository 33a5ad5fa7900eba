package world

import (
	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

// restore brings back what was saved. Whatever is on a map that is not loaded stays
// on the disk as it is, and so does a creature whose kind the content lacks now.
func (w *World) restore(saved *Records) {
	for _, record := range saved.Characters {
		w.addCharacter(record)
	}
	for _, record := range saved.Creatures {
		w.restoreCreature(record)
	}

	r := restorer{
		world:    w,
		children: make(map[uo.Serial][]*ItemRecord),
		kinds:    make(map[string]*content.Item),
	}
	for i := range saved.Items {
		if record := &saved.Items[i]; record.Parent != 0 {
			r.children[record.Parent] = append(r.children[record.Parent], record)
		}
	}
	w.decay.entries = make([]decayEntry, 0, len(saved.Items))
	for i := range saved.Items {
		if record := &saved.Items[i]; record.Parent == 0 {
			r.restoreOnGround(record)
		}
	}
	for _, record := range saved.Characters {
		r.restoreBelongings(w.mobiles[record.Serial])
	}
	r.deleteOrphans(saved.Items)
}

func (w *World) restoreCreature(record CreatureRecord) {
	kind := w.config.Content.Creature(record.Kind)
	if kind == nil || !w.config.Atlas.Contains(record.Place) {
		return
	}
	m := w.newCreature(record.Serial, kind)
	m.body, m.hue, m.creature.kept = record.Body, record.Hue, true
	if record.Owner != 0 {
		owner := w.mobiles[record.Owner]
		if owner == nil { // The account was removed while the shard was down.
			m.delete()
			return
		}
		owner.adopt(m)
	}
	m.creature.home = record.Place.Point
	m.appearAt(record.Place)
}

// A restorer builds the items from the top down, so that a record which no root leads to cannot make a loop.
type restorer struct {
	world    *World
	children map[uo.Serial][]*ItemRecord // by parent, until they have been taken
	kinds    map[string]*content.Item
}

func (r *restorer) take(parent uo.Serial) []*ItemRecord {
	records := r.children[parent]
	delete(r.children, parent)
	return records
}

func (r *restorer) restoreOnGround(record *ItemRecord) {
	w := r.world
	if !w.config.Atlas.Contains(record.Place) {
		r.leaveOnDisk(record)
		return
	}
	it := r.build(record)
	w.addToGround(it)
	if it.kind != spawnerKind {
		return
	}
	if s := w.attachSpawner(it); s != nil {
		w.facets[it.at.Map].addDormant(s)
	}
}

func (r *restorer) leaveOnDisk(record *ItemRecord) {
	for _, inner := range r.take(record.Serial) {
		r.leaveOnDisk(inner)
	}
}

func (r *restorer) restoreBelongings(m *mobile) {
	for _, record := range r.take(m.serial) {
		it := r.build(record)
		it.wearer = m
		m.worn = append(m.worn, it)
	}
	m.putAwayLooseItems()
}

func (r *restorer) build(record *ItemRecord) *item {
	it := &item{
		serial: record.Serial, kind: r.kind(record.Kind), graphic: record.Graphic, hue: record.Hue,
		amount: record.Amount, at: record.Place, layer: record.Layer, details: record.Details,
		fixed: record.Fixed, starting: record.Starting, onDisk: true,
	}
	r.world.items[it.serial] = it
	for _, innerRecord := range r.take(it.serial) {
		inner := r.build(innerRecord)
		inner.container = it
		it.contents = append(it.contents, inner)
	}
	return it
}

// kind makes a stand-in for a kind that the content lacks, as after a start without the
// operator's tables. The item can be carried about, and is itself again once they are back.
func (r *restorer) kind(name string) *content.Item {
	if r.kinds[name] == nil {
		kind := itemKind(r.world.config.Content, name)
		if kind == nil {
			kind = &content.Item{Name: name, Label: name}
		}
		r.kinds[name] = kind
	}
	return r.kinds[name]
}

// deleteOrphans removes the items of characters whose account was removed while the shard was down.
func (r *restorer) deleteOrphans(records []ItemRecord) {
	var orphans []uo.Serial
	for i := range records {
		if r.children[records[i].Parent] != nil {
			orphans = append(orphans, records[i].Serial)
		}
	}
	if orphans != nil {
		change := &Change{Records: Records{Serials: r.world.serials}, DeletedItems: orphans}
		r.world.config.Journal.Append(change, func() {}, func(error) {})
	}
}

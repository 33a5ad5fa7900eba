package world

import "fmt"

// An action gathers what has happened since the world's lock was taken.
type action struct {
	items    []*item
	mobiles  []*mobile
	moves    []Move
	waiting  []*Player // whose packets about items wait for this action's commit
	releases []func()  // of those packets
	burdened []*Player // whose belongings have changed
}

// lasting reports whether the action has changed anything that must reach the disk.
func (a *action) lasting() bool { return len(a.items) > 0 || len(a.mobiles) > 0 || len(a.moves) > 0 }

// mayChange refuses a request that would change lasting things while the disk fails.
func (w *World) mayChange() error {
	if err := w.config.Journal.Fault(); err != nil {
		return refusal(fmt.Sprintf("The shard cannot save now, so that must wait: %.80v.", err))
	}
	return nil
}

// saveItem makes an item's new state a part of this action's entry. It comes before any
// packet about the change, since only then does that packet wait for the commit.
func (w *World) saveItem(it *item) {
	if !it.inAction && (it.onDisk || it.lasts()) {
		it.inAction = true
		w.action.items = append(w.action.items, it)
	}
}

// saveNow makes a mobile's new state a part of this action's entry.
func (m *mobile) saveNow() {
	if !m.inAction && m.lasts() {
		m.inAction = true
		m.world.action.mobiles = append(m.world.action.mobiles, m)
	}
}

// saveSoon leaves a mobile's new state to the next call of [World.Save].
func (m *mobile) saveSoon() {
	m.changed = true
	m.savePlaceSoon()
}

// savePlaceSoon is saveSoon for a step or a turn. Those are most of what is saved, and take far less to store.
func (m *mobile) savePlaceSoon() {
	if !m.unsaved {
		m.unsaved = true
		m.world.unsaved = append(m.world.unsaved, m)
	}
}

// Save appends to the journal what changes too often for an entry each time, such as places and skills.
func (w *World) Save() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.action.moves = make([]Move, 0, len(w.unsaved))
	for _, m := range w.unsaved {
		switch {
		case m.deleted:
		case m.changed || m.character == nil:
			m.saveNow()
		default:
			w.action.moves = append(w.action.moves, Move{m.serial, m.Place, m.facing})
		}
		m.unsaved, m.changed = false, false
	}
	w.unsaved = nil
}

// endAction hands the action's changes to the journal, with the packets that wait for them.
func (w *World) endAction() {
	for _, p := range w.action.burdened {
		p.updateBurden()
	}
	if w.action.lasting() {
		w.commit(w.action)
	}
	w.action = action{}
}

func (w *World) commit(a action) {
	change := &Change{Records: Records{Serials: w.serials}, Moves: a.moves}
	for _, m := range a.mobiles {
		change.addMobile(m)
	}
	for _, it := range a.items {
		change.addItem(it)
	}
	for _, p := range a.waiting {
		p.waiting = false
	}
	confirm := func() {
		for _, release := range a.releases {
			release()
		}
	}
	delayed := func(error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, p := range a.waiting {
			p.tell("The shard cannot save now. What has happened to items will show as soon as it can.")
		}
	}
	w.config.Journal.Append(change, confirm, delayed)
}

func (c *Change) addMobile(m *mobile) {
	m.inAction = false
	switch {
	case m.character != nil && m.deleted:
		c.DeletedCharacters = append(c.DeletedCharacters, m.serial)
	case m.character != nil:
		record := m.character.Character
		record.Place, record.Facing = m.Place, m.facing
		c.Characters = append(c.Characters, record)
	case m.deleted:
		c.DeletedCreatures = append(c.DeletedCreatures, m.serial)
	default:
		record := CreatureRecord{Serial: m.serial, Kind: m.creature.kind.Name, Body: m.body, Hue: m.hue, Place: m.Place}
		if owner := m.creature.owner; owner != nil {
			record.Owner = owner.serial
		}
		c.Creatures = append(c.Creatures, record)
	}
}

// addItem also adds an item's contents, if they have just begun or ceased to last along with it.
func (c *Change) addItem(it *item) {
	wasOnDisk := it.onDisk
	it.inAction, it.onDisk = false, it.lasts()
	switch {
	case it.onDisk:
		c.Items = append(c.Items, it.record())
	case wasOnDisk:
		c.DeletedItems = append(c.DeletedItems, it.serial)
	}
	if it.onDisk != wasOnDisk {
		for _, inner := range it.contents {
			c.addItem(inner)
		}
	}
}

func (it *item) record() ItemRecord {
	r := ItemRecord{
		Serial: it.serial, Kind: it.kind.Name, Graphic: it.graphic, Hue: it.hue, Amount: it.amount,
		Layer: it.layer, Place: it.at, Fixed: it.fixed, Starting: it.starting, Details: it.details,
	}
	switch {
	case it.container != nil:
		r.Parent = it.container.serial
	case it.wearer != nil:
		r.Parent = it.wearer.serial
	}
	return r
}

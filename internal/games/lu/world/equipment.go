package world

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// When an item's skill is cast, as [cdclient.ObjectSkill.CastOn] says.
const (
	castAsAction  = 0
	castWhileWorn = 1
	castOnConsume = 3
)

// actionSlots are the parts of the body whose items fill the action bar, in its order.
var actionSlots = [...]string{"special_r", "special_l", "clavicle", "hair"}

// gear is what follows from the items that a player wears.
type gear struct {
	shown     []lu.WornItem
	actions   [len(actionSlots)]int32 // skills, or 0
	setSkills []int32                 // the actions that sets of items add
}

// Outfit returns the items that the character wears.
func (ch *Character) Outfit() []Item {
	return slices.DeleteFunc(slices.Clone(ch.Items), func(it Item) bool { return !it.Worn })
}

// findGear returns the player's gear, and the maxima that they have with it.
func (p *Player) findGear() (g gear, most Vitals) {
	files := p.world.files
	most = p.casting.boost.plus(Vitals{Health: firstHealth + p.Progress.ExtraHealth,
		Imagination: p.Progress.ExtraImagination})
	pieces := make(map[int32]int) // by set
	for _, it := range p.Items {
		if it.Worn || it.ID == p.held {
			g.shown = append(g.shown, p.world.shownWith(it)...)
		}
	}
	for _, worn := range g.shown {
		slot := slices.Index(actionSlots[:], p.world.kindOf(worn.LOT).wornAt())
		for _, s := range files.ObjectSkills(worn.LOT) {
			switch {
			case s.CastOn == castAsAction && slot >= 0:
				g.actions[slot] = s.Skill
			case s.CastOn == castWhileWorn:
				most = most.plus(p.world.raisesMaxima(s.Skill))
			}
		}
		for _, set := range files.ItemSets(worn.LOT) {
			pieces[set.ID]++
			for _, s := range files.SetSkills(set.SkillSet(pieces[set.ID])) {
				if s.CastOn == castAsAction {
					g.setSkills = append(g.setSkills, s.Skill)
				} else {
					most = most.plus(p.world.raisesMaxima(s.Skill))
				}
			}
		}
	}
	return g, Vitals{max(most.Health, 1), max(most.Armor, 0), max(most.Imagination, 0)}
}

// shownWith returns an item as others see it, and then those that are worn along with it.
// Every server that the client is known to work with sets the last bit, bound or not.
func (w *World) shownWith(it Item) []lu.WornItem {
	shown := []lu.WornItem{{
		ID: it.ID, LOT: it.LOT, Count: wire.Some(uint32(it.Count)), Slot: wire.Some(it.Slot),
		Bag: wire.Optional[lu.Bag]{Value: it.Bag, Present: it.Bag != lu.BagItems}, Config: it.config(), Bound: true,
	}}
	for i, lot := range cdclient.Numbers[lu.LOT](w.kindOf(it.LOT).SubItems) {
		const unusedBit = 48 // of a stored id, so that these ids are nobody else's
		id := it.ID | lu.ObjectID(i+1)<<unusedBit
		shown = append(shown, lu.WornItem{ID: id, LOT: lot, Count: wire.Some[uint32](1), Bound: true})
	}
	return shown
}

// refreshGear shows whatever has changed about the player's outfit, skills and maxima.
func (p *Player) refreshGear() {
	former, formerMost := p.gear, p.most
	p.gear, p.most = p.findGear()
	if !reflect.DeepEqual(former.shown, p.gear.shown) {
		p.update(lu.Player{Inventory: lu.Inventory{Items: wire.Some(p.gear.shown)}}, nil)
		p.tellSkills(&former)
	}
	if p.most != formerMost {
		p.vitals = p.vitals.within(p.most)
		p.showVitals()
	}
}

// tellSkills tells the client how its skills differ from the former ones, or all if those are nil.
func (p *Player) tellSkills(former *gear) {
	if former == nil {
		former = new(gear)
	}
	add := func(id, slot int32) {
		m := lu.NewAddSkill()
		m.SkillID, m.Slot, m.FromSkillSet = uint32(id), slot, slot < 0
		p.tell(m)
	}
	for slot, id := range p.gear.actions {
		was := former.actions[slot]
		if was != id && was != 0 {
			p.tell(&lu.RemoveSkill{SkillID: uint32(was)})
		}
		switch {
		case was == id:
		case id != 0:
			add(id, int32(slot))
		case slot == 0:
			add(skill.BareHand, 0)
		}
	}
	for _, id := range former.setSkills {
		if !slices.Contains(p.gear.setSkills, id) {
			p.tell(&lu.RemoveSkill{SkillID: uint32(id), FromSkillSet: true})
		}
	}
	for _, id := range p.gear.setSkills {
		if !slices.Contains(former.setSkills, id) {
			add(id, -1)
		}
	}
}

// partsCovered returns the parts of the body that an item and those worn with it take.
func (w *World) partsCovered(it Item) (parts []string) {
	for _, worn := range w.shownWith(it) {
		if part := w.kindOf(worn.LOT).wornAt(); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// equip puts an item on, in the place of what was worn there.
func (p *Player) equip(m *lu.EquipInventory) error {
	if p.launchIfAtPad(m.ItemToEquip) {
		return nil
	}
	return p.transact(func() error {
		it, err := p.editStack(m.ItemToEquip)
		if err != nil {
			return err
		}
		kind := p.world.kindOf(it.LOT)
		if kind.wornAt() == "" || it.Parts != "" {
			return fmt.Errorf("LOT %d cannot be worn", it.LOT)
		}
		parts := p.world.partsCovered(*it)
		isTaken := func(part string) bool { return slices.Contains(parts, part) }
		for i, other := range p.Items {
			p.Items[i].Worn = other.Worn && !slices.ContainsFunc(p.world.partsCovered(other), isTaken)
		}
		it.Worn, it.Bound = true, it.Bound || kind.BindOnEquip
		return nil
	})
}

func (p *Player) unequip(m *lu.UnEquipInventory) error {
	if p.held != 0 && p.held == m.ItemID {
		p.hold(0)
		return nil
	}
	return p.transact(func() error {
		it, err := p.editStack(m.ItemID)
		if err == nil {
			it.Worn = false
		}
		return err
	})
}

// hold shows an item in the player's hands, or none, until they leave the zone.
func (p *Player) hold(item lu.ObjectID) {
	p.held = item
	p.refreshGear()
}

func (p *Player) resyncEquipment(*lu.ResyncEquipment) error {
	m := lu.NewReplicaSerialization()
	m.NetworkID, m.Player.Inventory.Items = p.networkID, wire.Some(p.gear.shown)
	p.sendNow(m)
	return nil
}

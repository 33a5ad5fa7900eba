package world

import (
	"maps"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	// corpseTime is how long a corpse lasts. A player's bones then last as long again.
	corpseTime = 7 * time.Minute
	// Bones have one of these graphics.
	firstBones, lastBones = 0xeca, 0xed2
)

// die kills a creature, or a character that is in play.
func (m *mobile) die() {
	w := m.world
	w.playSound(m.Place, m.sounds().Death)
	m.halt()
	for other := range w.mobilesNear(m.Place, maxFightRange) {
		if other.fight.foe == m {
			other.stopFighting()
		}
	}
	if m.player != nil {
		m.player.becomeGhost()
		return
	}
	corpse := m.newCorpse()
	corpse.transient = true
	for gold := range w.newItems(w.kinds.gold, w.roll(m.creature.kind.Gold)) {
		w.putInto(gold, corpse)
	}
	m.showFall(corpse)
	m.delete()
}

// newCorpse returns a corpse that is nowhere yet, so that it can be filled before anyone sees it.
func (m *mobile) newCorpse() *item {
	corpse := m.world.newItem(m.world.kinds.corpse, 1)
	details := &CorpseDetails{Body: m.body, Facing: m.facing}
	if m.human() {
		details.Worn = make(map[uo.Layer]uo.Serial)
	}
	if m.character != nil {
		details.Owner, details.Innocent = m.serial, !m.outlaw()
	}
	corpse.hue, corpse.fixed = m.hue, true
	corpse.details = &Details{Label: "the corpse of " + m.name, Corpse: details}
	return corpse
}

// showFall lays the corpse down, and has the others see the mobile turn into it.
//
// The packets do not wait for the disk. The fall takes the mobile off the screens, so it must not
// arrive after the next news of its ghost, and a client needs to know the corpse before the fall.
func (m *mobile) showFall(corpse *item) {
	var fall broadcast
	for p := range m.watchers {
		if p.mobile != m {
			p.socket.SendSoon(p.encode(corpse.appearanceAt(m.Place, p.version)))
			p.socket.SendSoon(fall.packet(p, &uo.DeathAnimation{Serial: m.serial, Corpse: corpse.serial}))
		}
	}
	m.world.putOnGround(corpse, m.Place)
}

func (p *Player) becomeGhost() {
	w, c := p.world, p.character
	p.cancelCursor()
	if held := p.interruptDrag(); held != nil {
		w.putInto(held, p.backpack())
	}
	p.cancelTrade()
	p.bandaging.Stop()
	p.bankOpen, p.meditating = false, false
	if p.mounted() {
		p.dismount()
	}

	corpse := p.newCorpse()
	for _, it := range slices.Clone(p.worn) {
		switch {
		case it.fixed:
		case it.kind == w.kinds.deathRobe:
			w.destroy(it)
		case it.keptInDeath():
			w.putInto(it, p.backpack())
		default:
			corpse.details.Corpse.Worn[it.layer] = it.serial
			w.putInto(it, corpse)
		}
	}
	p.sortRemains(p.backpack(), true, corpse)
	p.sortRemains(corpse, false, corpse)
	p.showFall(corpse)

	p.send(uo.NewDeathStatus())
	p.changeBody(func() {
		c.Dead, p.atWar = true, false
		p.wearShroud()
	})
	p.send(p.warMode())
	for kind := range gaugeCount {
		p.setLevel(kind, 0)
	}
	p.tell("You are dead. Find a healer or an ankh, or press Help to be taken to a city.")
	p.offerMurderReport()
	p.seekRevival()
}

// keptInDeath reports whether an item stays with the ghost.
func (it *item) keptInDeath() bool { return it.starting || it.kind.Use == content.UseSpellbook }

// sortRemains moves what is on the wrong side, at any depth of a container, to the backpack or to the corpse.
func (p *Player) sortRemains(container *item, kept bool, corpse *item) {
	for _, it := range slices.Clone(container.contents) {
		switch {
		case it.keptInDeath() && !kept:
			p.world.putInto(it, p.backpack())
		case !it.keptInDeath() && kept:
			p.world.putInto(it, corpse)
		}
		p.sortRemains(it, it.keptInDeath(), corpse)
	}
}

func (m *mobile) wearShroud() {
	shroud := m.world.kinds.deathShroud
	m.wearFixture(shroud, uo.LayerOuterTorso, shroud.Graphic, shroud.Hue)
}

// changeBody runs a change between life and death. A client knows its own death by its body.
func (p *Player) changeBody(change func()) {
	p.changeVisibility(func() {
		change()
		p.body = p.character.Look.body(p.dead())
	})
	p.saveNow()
	if !p.facet().IsLevel() { // There the client knows its height better than the server does.
		p.placeClient()
	}
	p.seeMobile(p.mobile)
}

// rot turns a player's corpse to bones, and takes away any other.
func (w *World) rot(corpse *item) {
	body := corpse.fallenBody()
	if body == nil || body.Owner == 0 || corpse.deleted { // An admin may have removed it.
		w.destroy(corpse)
		return
	}
	corpse.graphic, corpse.hue = uint16(w.between(firstBones, lastBones)), 0
	w.putOnGround(corpse, corpse.at)
}

// fallenBody returns the details of a corpse that is still drawn as a body, or nil.
func (it *item) fallenBody() *CorpseDetails {
	if it.details == nil || it.graphic != it.kind.Graphic {
		return nil
	}
	return it.details.Corpse
}

// drawnOnCorpse reports whether an item in a container is one that a corpse still wears.
func (it *item) drawnOnCorpse() bool {
	body := it.container.fallenBody()
	return body != nil && slices.Contains(slices.Collect(maps.Values(body.Worn)), it.serial)
}

// seeCorpseClothes follows the packet that shows an item, in case it is a person's corpse.
func (p *Player) seeCorpseClothes(corpse *item) {
	body := corpse.fallenBody()
	if body == nil || body.Worn == nil {
		return
	}
	var worn []*item
	equipment := &uo.CorpseEquipment{Serial: corpse.serial}
	for _, layer := range slices.Sorted(maps.Keys(body.Worn)) {
		if it := p.world.items[body.Worn[layer]]; it != nil && it.container == corpse {
			worn = append(worn, it)
			equipment.Items = append(equipment.Items, uo.CorpseItem{Layer: uint8(layer) + 1, Serial: it.serial})
		}
	}
	if p.opened[corpse.serial] { // The list replaces all that the client knows of the contents.
		worn = corpse.contents
	}
	p.confirm(containerContent(worn))
	p.confirm(equipment)
}

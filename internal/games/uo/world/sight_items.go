package world

import (
	"iter"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// movableFlag lets the client drag an item that lies on the ground.
const movableFlag = 0x20

// These mask a graphic to the bits that older clients' packets have for it.
const oldGroundGraphics, oldWornGraphics = 0x3fff, 0x7fff

// canSeeItem decides all but the distance, for an item on the ground. Only admins see spawners.
func (p *Player) canSeeItem(it *item) bool { return it.kind != spawnerKind || p.client.Account().Admin }

// knows reports whether the player's client is kept up to date about an item.
func (p *Player) knows(it *item) bool {
	root := it.root()
	owner := root.wearer
	switch {
	case owner == nil && (!root.onGround || !within(sightRange, p.Place, root.at)):
		return false
	case owner == nil && it == root:
		return p.canSeeItem(it)
	case owner == nil:
		return p.opened[it.container.serial] || it.drawnOnCorpse()
	case it == root:
		return it.shownOnBody() && p.shows(owner)
	case root.layer == layerTrade:
		return owner == p.mobile || p.trade != nil && p.trade.partnerOf(p).mobile == owner
	}
	return owner == p.mobile && root.layer != layerCursor && (root.layer != uo.LayerBank || p.bankOpen)
}

// itemWatchers yields the players who know of an item.
func (w *World) itemWatchers(it *item) iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		root := it.root()
		at, onMap := root.at, root.onGround
		if root.wearer != nil {
			at, onMap = root.wearer.Place, root.wearer.present
		}
		if !onMap {
			return
		}
		for p := range w.playersNear(at, sightRange) {
			if p.knows(it) && !yield(p) {
				return
			}
		}
	}
}

func (w *World) showItem(it *item) {
	var b broadcast
	for p := range w.itemWatchers(it) {
		p.confirmPacket(b.packetFor(p, 0, func() wire.Message { return it.appearance(p.version) }))
		p.seeCorpseClothes(it)
	}
}

func (w *World) hideItem(it *item) {
	var b broadcast
	for p := range w.itemWatchers(it) {
		p.forgetItem(it, &b)
	}
}

func (p *Player) seeItem(it *item) {
	p.confirm(it.appearance(p.version))
	p.seeCorpseClothes(it)
}

// forgetItem takes an item off the player's screen, and with it the windows of all that is in it.
func (p *Player) forgetItem(it *item, gone *broadcast) {
	if p.opened[it.serial] {
		delete(p.opened, it.serial)
		for inner := range it.nested {
			delete(p.opened, inner.serial)
		}
	}
	if p.canSeeItem(it) {
		p.confirmPacket(gone.packet(p, &uo.RemoveEntity{Serial: it.serial}))
	}
}

// appearance returns the message that shows the item where it is.
func (it *item) appearance(version wire.Version) wire.Message {
	switch {
	case it.container != nil:
		c := it.contained()
		return &uo.ContainerContentUpdate{
			Serial: c.Serial, ItemID: c.ItemID, Amount: c.Amount, X: c.X, Y: c.Y, Container: c.Container, Hue: c.Hue,
		}
	case it.wearer != nil:
		return &uo.EquipUpdate{
			Serial: it.serial, ItemID: it.graphic, Layer: it.layer, Mobile: it.wearer.serial, Hue: it.hue,
		}
	}
	return it.appearanceAt(it.at, version)
}

// appearanceAt returns the message that shows the item on the ground.
func (it *item) appearanceAt(at Place, version wire.Version) wire.Message {
	amount, facing, flags := uint16(it.amount), uint8(0), uint8(0)
	if corpse := it.fallenBody(); corpse != nil {
		amount, facing = corpse.Body, uint8(corpse.Facing)
	}
	if !it.fixed {
		flags = movableFlag
	}
	x, y, z := uint16(at.X), uint16(at.Y), int8(at.Z)
	if !version.AtLeast(uo.VersionStygianAbyss) {
		return &uo.WorldItem{
			Serial: uint32(it.serial), ItemID: it.graphic & oldGroundGraphics, X: x, Y: y, Z: z,
			HasAmount: true, Amount: amount, HasDirection: facing != 0, Direction: facing,
			HasHue: it.hue != 0, Hue: it.hue, HasFlags: flags != 0, Flags: flags,
		}
	}
	m := uo.NewWorldEntity()
	m.Serial, m.ItemID, m.Amount, m.AmountAgain = it.serial, it.graphic, amount, amount
	m.X, m.Y, m.Z, m.Light, m.Hue, m.Flags = x, y, z, facing, it.hue, flags
	return m
}

func (it *item) contained() uo.ContainedItem {
	return uo.ContainedItem{
		Serial: it.serial, ItemID: it.graphic, Amount: uint16(it.amount),
		X: uint16(it.at.X), Y: uint16(it.at.Y), Container: it.container.serial, Hue: it.hue,
	}
}

func containerContent(items []*item) *uo.ContainerContent {
	m := &uo.ContainerContent{Items: make([]uo.ContainedItem, len(items))}
	for i, it := range items {
		m.Items[i] = it.contained()
	}
	return m
}

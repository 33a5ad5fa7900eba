package world

import (
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A handler is what the world does about one of the client's messages.
type handler struct {
	name string // the message's
	// toObjects lets a game message's subject be an object in the zone. Otherwise it must
	// be the sender's own player.
	toObjects bool
	run       func(*Player, wire.Message) error
}

func handle[M wire.Message](run func(*Player, M) error) handler {
	var kind M
	return handler{name: kind.WireInfo().Name, run: func(p *Player, m wire.Message) error { return run(p, m.(M)) }}
}

func (h handler) alsoToObjects() handler {
	h.toObjects = true
	return h
}

func newHandlerTable() map[string]handler {
	table := make(map[string]handler)
	for _, h := range []handler{
		handle((*Player).playerLoaded),
		handle((*Player).move),
		handle((*Player).emote),
		handle((*Player).toggleViewpoint),
		handle((*Player).setViewpoint),

		handle((*Player).setTooltip),
		handle((*Player).requestFlag),
		handle((*Player).setRocket),
		handle((*Player).updateStatistic),
		handle((*Player).modifyZoneStatistic),
		handle((*Player).levelUp),
		handle((*Player).showLeaderboard).alsoToObjects(),
		handle((*Player).describeObject).alsoToObjects(),

		handle((*Player).equip),
		handle((*Player).unequip),
		handle((*Player).resyncEquipment),
		handle((*Player).moveItem),
		handle((*Player).discardItem),
		handle((*Player).consumeItem),
		handle((*Player).pickUpCoins),
		handle((*Player).pickUpItem),
		handle((*Player).takeAttachment),

		handle((*Player).requestTrade),
		handle((*Player).updateTrade),
		handle((*Player).acceptTrade),
		handle((*Player).leaveTrade),

		handle((*Player).use),
		handle((*Player).tellStock).alsoToObjects(),
		handle((*Player).buy).alsoToObjects(),
		handle((*Player).sell).alsoToObjects(),
		handle((*Player).buyBack).alsoToObjects(),
		handle((*Player).addDonation).alsoToObjects(),
		handle((*Player).removeDonation).alsoToObjects(),
		handle((*Player).confirmDonation),
		handle((*Player).cancelDonation),
		handle((*Player).offerLinkedMission).alsoToObjects(),
		handle((*Player).chooseReward).alsoToObjects(),
		handle((*Player).confirmMission).alsoToObjects(),
		handle((*Player).collect).alsoToObjects(),
		handle((*Player).cancelBuild).alsoToObjects(),
		handle((*Player).resyncPlatform).alsoToObjects(),
		handle((*Player).fireEvent).alsoToObjects(),

		handle((*Player).setBuildMode).alsoToObjects(),
		handle((*Player).startBuildingWithItem).alsoToObjects(),
		handle((*Player).moveModule),
		handle((*Player).holdModule).alsoToObjects(),
		handle((*Player).takeRocketApart).alsoToObjects(),
		handle((*Player).finishRocket).alsoToObjects(),
		handle((*Player).doneArranging).alsoToObjects(),
		handle((*Player).restoreOutfit),

		handle((*Player).startSkill),
		handle((*Player).syncSkill),
		handle((*Player).projectileImpact),
		handle((*Player).smashSelf),
		handle((*Player).requestDeath),
		handle((*Player).resurrect),
	} {
		table[h.name] = h
	}
	return table
}

// Handles reports whether [Player.Handle] takes the message of that name.
func (w *World) Handles(name string) bool { return w.handlers[name].run != nil }

// Handle carries out a message from the player's client. An error says why it was refused.
func (p *Player) Handle(m wire.Message) error {
	h := p.world.handlers[m.WireInfo().Name]
	in := p.instance
	in.mu.Lock()
	defer in.mu.Unlock()
	if h.run == nil || !p.isPresent() {
		return errors.New("the message is out of turn")
	}
	if m, ok := m.(lu.GameMessage); ok && m.GetSubject() != p.ID {
		if !h.toObjects || in.objects[m.GetSubject()] == nil {
			return fmt.Errorf("its subject, %d, is not the sender's to address", m.GetSubject())
		}
	}
	in.asker = p
	defer func() { in.asker = nil }()
	return h.run(p, m)
}

package world

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const tradeRange = 2

// A trade is a window in which two players each fill a box, and swap when both agree.
// Each box is worn by its owner, and is found by that alone.
type trade struct {
	players  [2]*Player
	accepted map[*Player]bool
}

func (t *trade) partnerOf(p *Player) *Player {
	if t.players[0] == p {
		return t.players[1]
	}
	return t.players[0]
}

func (p *Player) tradeBox() *item { return p.wornOn(layerTrade) }

// offer puts an item into the player's side of a trade with another, which it opens if need be.
func (p *Player) offer(it *item, partner *Player) error {
	switch {
	case !p.reaches(partner.mobile, tradeRange):
		return errTooFar
	case partner.dead():
		return refusal("A ghost cannot take that.")
	case p.trade != nil && p.trade.partnerOf(p) != partner:
		return refusal("You are already trading with someone else.")
	case p.trade == nil && partner.trade != nil:
		return refusal(partner.name + " is already trading with someone else.")
	case p.trade == nil:
		p.openTrade(partner)
	}
	return p.dropInto(it, p.tradeBox(), anywhere, anywhere)
}

// openTrade shows both boxes first, since a client ignores a trade whose containers it does not know.
func (p *Player) openTrade(partner *Player) {
	w := p.world
	t := &trade{players: [2]*Player{p, partner}, accepted: make(map[*Player]bool)}
	for _, side := range t.players {
		box := w.newItem(tradeBoxKind, 1)
		box.fixed = true
		w.putOn(box, side.mobile, layerTrade)
	}
	for _, side := range t.players {
		side.trade = t
		for _, owner := range t.players {
			box := owner.tradeBox()
			side.confirm(&uo.ContainerContentUpdate{
				Serial: box.serial, ItemID: box.graphic, Amount: 1, Container: owner.serial,
			})
		}
		other := t.partnerOf(side)
		window := uo.NewTradeOpen()
		window.Partner, window.Name = other.serial, other.name
		window.Container, window.PartnerContainer = side.tradeBox().serial, other.tradeBox().serial
		side.confirm(window)
	}
	t.showAcceptance()
}

func (t *trade) showAcceptance() {
	tick := func(p *Player) uint32 { return uint32(wire.BoolByte(t.accepted[p])) }
	for _, side := range t.players {
		side.confirm(&uo.TradeAcceptance{
			Container: side.tradeBox().serial, Accepted: tick(side), PartnerAccepted: tick(t.partnerOf(side)),
		})
	}
}

// clearAcceptance follows any change in either box, at any depth.
func (t *trade) clearAcceptance() {
	if len(t.accepted) > 0 {
		clear(t.accepted)
		t.showAcceptance()
	}
}

func (p *Player) acceptTrade(m *uo.TradeAccept) error {
	t := p.trade
	if t == nil || m.Container != p.tradeBox().serial && m.Container != t.partnerOf(p).tradeBox().serial {
		return refusal("That trade is over.")
	}
	err := p.world.mayChange()
	t.accepted[p] = m.Accepted != 0 && err == nil
	if t.accepted[p] && t.accepted[t.partnerOf(p)] {
		t.end(t.partnerOf)
	} else {
		t.showAcceptance()
	}
	return err
}

func (p *Player) cancelTrade() {
	if p.trade != nil {
		p.trade.end(func(owner *Player) *Player { return owner })
	}
}

// end closes both windows, and hands each box's contents to whom receiver names for its owner.
func (t *trade) end(receiver func(owner *Player) *Player) {
	for _, side := range t.players {
		side.trade = nil
	}
	for _, owner := range t.players {
		if to := receiver(owner); to.inPlay() {
			for _, it := range slices.Clone(owner.tradeBox().contents) {
				to.give(it)
			}
		}
	}
	for _, side := range t.players {
		side.confirm(&uo.TradeClose{Container: side.tradeBox().serial})
		for _, owner := range t.players {
			side.confirm(&uo.RemoveEntity{Serial: owner.tradeBox().serial})
		}
	}
	for _, owner := range t.players {
		owner.putAwayTradeBox()
		if !owner.inPlay() {
			continue
		}
		if held := owner.interruptDrag(); held != nil { // ClassicUO empties its cursor as its box goes.
			owner.putBack(held)
		}
	}
}

package world

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// tradeInviteLife is how long a request to trade waits for its answer.
const tradeInviteLife = time.Minute

var errBound = errors.New("the item is bound to its owner")

// A tradeInvite is kept by the player who asked. It binds neither of the two.
type tradeInvite struct {
	to     *Player
	expiry *sched.Timer
}

// An offer is one player's side of a trade. The partner has one too.
type offer struct {
	trade   lu.ObjectID
	partner *Player
	coins   int64
	items   []Item // each with the count that is offered
	agreed  bool
}

// requestTrade invites another player. The trade begins when they request it too.
func (p *Player) requestTrade(m *lu.ClientTradeRequest) error {
	other := p.instance.player(m.Invitee)
	reply := &lu.ServerTradeInitialReply{Invitee: m.Invitee, Result: lu.TradeResultNotFound}
	defer p.tell(reply)
	if other == nil {
		return nil
	}
	reply.Name = other.Name
	switch {
	case other == p:
		reply.Result = lu.TradeResultError
		return nil
	case p.offer != nil && p.offer.partner == other: // It is under way already.
	case p.offer != nil || other.offer != nil:
		reply.Result = lu.TradeResultAlreadyTrading
		return nil
	case other.tradeInvite.to == p:
		p.dropTradeInvite()
		other.dropTradeInvite()
		id := p.instance.newTransientID()
		p.offer, other.offer = &offer{trade: id, partner: other}, &offer{trade: id, partner: p}
	default:
		p.dropTradeInvite()
		p.tradeInvite = tradeInvite{other, p.instance.timers.After(tradeInviteLife, p.endTradeInvite)}
	}
	reply.Result = lu.TradeResultInviteSent
	other.tell(&lu.ServerTradeInvite{NeedPopup: m.NeedPopup, Requestor: p.ID, Name: p.Name})
	return nil
}

func (p *Player) dropTradeInvite() {
	p.tradeInvite.expiry.Stop()
	p.tradeInvite = tradeInvite{}
}

// endTradeInvite tells the player that nothing has come of their invitation.
func (p *Player) endTradeInvite() {
	p.dropTradeInvite()
	p.tell(&lu.ServerTradeCancel{})
}

func (p *Player) updateTrade(m *lu.ClientTradeUpdate) error {
	if p.offer == nil {
		return nil
	}
	other := p.offer.partner
	items, err := p.checkOffer(m)
	if err != nil {
		p.cancelTrade()
		p.tell(&lu.ServerTradeCancel{})
		return err
	}
	p.offer.coins, p.offer.items = int64(m.Coins), items
	p.offer.agreed, other.offer.agreed = false, false
	shown := &lu.ServerTradeUpdate{Coins: m.Coins}
	for _, it := range items {
		shown.Items = append(shown.Items, lu.TradeItem{
			Key: it.ID, ID: it.ID, LOT: it.LOT, Count: wire.Some(uint32(it.Count)), Slot: wire.Some(it.Slot),
			Bag: wire.Some(it.Bag), Config: it.config(),
		})
	}
	other.tell(shown)
	return nil
}

// checkOffer returns the items as the server knows them. Of each, only the id and the
// count are taken from the client.
func (p *Player) checkOffer(m *lu.ClientTradeUpdate) (items []Item, err error) {
	if m.Coins > uint64(p.Coins) {
		return nil, fmt.Errorf("it offers %d coins of %d", m.Coins, p.Coins)
	}
	for _, offered := range m.Items {
		it, owned := p.item(offered.ID)
		n := int32(1)
		if offered.Count.Present {
			n = int32(offered.Count.Value)
		}
		switch {
		case !owned || n < 1 || n > it.Count || slices.ContainsFunc(items, withID(it.ID)):
			return nil, errTooFewItems
		case it.Bound:
			return nil, errBound
		}
		it.Count = n
		items = append(items, it)
	}
	return items, nil
}

func (p *Player) acceptTrade(m *lu.ClientTradeAccept) error {
	if p.offer == nil {
		return nil
	}
	other := p.offer.partner
	p.offer.agreed = !m.First // The first click only locks the offer.
	other.tell(&lu.ServerTradeAccept{First: m.First})
	if !p.offer.agreed || !other.offer.agreed {
		return nil
	}

	mine, theirs := p.offer, other.offer
	p.offer, other.offer = nil, nil
	err := p.transact(func() error {
		if err := p.settleTrade(mine, theirs); err != nil {
			return err
		}
		return other.settleTrade(theirs, mine)
	})
	if err != nil {
		for _, side := range []*Player{p, other} {
			side.refuse(&lu.ServerTradeCancel{Subject: side.ID})
			side.notice("The trade is off: " + err.Error() + ".")
		}
	}
	return err
}

// settleTrade does one player's side of a trade. They give first, which makes room.
func (p *Player) settleTrade(gives, gets *offer) error {
	p.tell(&lu.ServerTradeAccept{})
	if gives.coins > p.Coins {
		return errTooFewCoins
	}
	if err := p.addCoins(gets.coins-gives.coins, coinSource{kind: lu.LootSourceTrade, trade: gives.trade}); err != nil {
		return err
	}
	for _, it := range gives.items {
		taken, err := p.takeItem(it.ID, it.Count, lu.LootSourceTrade)
		if err != nil {
			return err
		}
		if taken.Bound { // It has been worn since it was offered.
			return errBound
		}
	}
	for _, it := range gets.items {
		if err := p.addItem(it, lu.LootSourceTrade); err != nil {
			return err
		}
	}
	return nil
}

func (p *Player) leaveTrade(*lu.ClientTradeCancel) error {
	p.cancelTrade()
	return nil
}

// cancelTrade ends the player's trade, their invitation and those that they were sent,
// and tells the others.
func (p *Player) cancelTrade() {
	p.dropTradeInvite()
	for _, other := range p.instance.players {
		if other.tradeInvite.to == p {
			other.endTradeInvite()
		}
	}
	if p.offer != nil {
		other := p.offer.partner
		p.offer, other.offer = nil, nil
		other.tell(&lu.ServerTradeCancel{})
	}
}

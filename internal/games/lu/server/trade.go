package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var errBound = errors.New("the item is bound to its owner")

// An offer is one player's side of a trade. The partner has one too.
type offer struct {
	trade   lu.ObjectID
	partner *player
	coins   int64
	items   []item // each with the count that is offered
	agreed  bool
}

// requestTrade begins a trade. The invitee agrees by requesting it too.
func (c *connection) requestTrade(m *lu.ClientTradeRequest) error {
	p := c.player
	other := p.instance.player(m.Invitee)
	reply := &lu.ServerTradeInitialReply{Invitee: m.Invitee, Result: lu.TradeResultNotFound}
	defer p.tell(reply)
	if other == nil {
		return nil
	}
	reply.Name = other.name
	switch {
	case other == p:
		reply.Result = lu.TradeResultError
	case p.offer != nil && p.offer.partner != other, other.offer != nil && other.offer.partner != p:
		reply.Result = lu.TradeResultAlreadyTrading
	default:
		if p.offer == nil {
			id := c.newPassingID()
			p.offer, other.offer = &offer{trade: id, partner: other}, &offer{trade: id, partner: p}
		}
		reply.Result = lu.TradeResultInviteSent
		other.tell(&lu.ServerTradeInvite{NeedPopup: m.NeedPopup, Requestor: p.id, Name: p.name})
	}
	return nil
}

func (c *connection) updateTrade(m *lu.ClientTradeUpdate) error {
	p := c.player
	if p.offer == nil {
		return nil
	}
	items, err := p.checkOffer(m)
	if err != nil {
		p.cancelTrade(nil)
		return err
	}
	other := p.offer.partner
	p.offer.coins, p.offer.items = int64(m.Coins), items
	p.offer.agreed, other.offer.agreed = false, false
	shown := &lu.ServerTradeUpdate{Coins: m.Coins}
	for _, it := range items {
		shown.Items = append(shown.Items, lu.TradeItem{
			Key: it.id, ID: it.id, LOT: it.lot, Count: wire.Some(uint32(it.count)), Slot: wire.Some(it.slot),
			Bag: wire.Some(it.bag), Config: it.config(),
		})
	}
	other.tell(shown)
	return nil
}

// checkOffer returns the items as the server knows them. Of each, only the id and the
// count are the client's word.
func (p *player) checkOffer(m *lu.ClientTradeUpdate) (items []item, err error) {
	if m.Coins > uint64(p.coins) {
		return nil, fmt.Errorf("it offers %d coins of %d", m.Coins, p.coins)
	}
	for _, offered := range m.Items {
		it, owned := p.item(offered.ID)
		n := int32(1)
		if offered.Count.Present {
			n = int32(offered.Count.Value)
		}
		switch {
		case !owned || n < 1 || n > it.count || slices.ContainsFunc(items, withID(it.id)):
			return nil, errTooFewItems
		case it.bound:
			return nil, errBound
		}
		it.count = n
		items = append(items, it)
	}
	return items, nil
}

func (c *connection) acceptTrade(m *lu.ClientTradeAccept) error {
	p := c.player
	if p.offer == nil {
		return nil
	}
	other := p.offer.partner
	p.offer.agreed = !m.First // The first click only locks the offer.
	other.tell(&lu.ServerTradeAccept{First: m.First})
	if !p.offer.agreed || !other.offer.agreed {
		return nil
	}

	// Nobody can change the terms while they wait for the disk.
	mine, theirs := p.offer, other.offer
	p.offer, other.offer = nil, nil
	err := c.transact(func(t *transaction) {
		t.settle(p, mine, theirs)
		t.settle(other, theirs, mine)
	})
	if err != nil {
		for _, side := range []*player{p, other} {
			side.tell(&lu.ServerTradeCancel{})
			side.notice("The trade is off: " + err.Error() + ".")
		}
	}
	return err
}

// settle does one player's side of a trade.
func (t *transaction) settle(p *player, gives, gets *offer) {
	t.then(func() { p.tell(&lu.ServerTradeAccept{}) })
	purse := t.purse(p, cause{source: lu.LootSourceTrade, trade: gives.trade})
	purse.pay(gives.coins)
	purse.add(gets.coins)
	for _, it := range gives.items { // First, to make room.
		if t.bags(p).take(it.id, it.count, lu.LootSourceTrade).bound { // It has been worn since.
			t.refuse(errBound)
		}
	}
	for _, it := range gets.items {
		t.bags(p).add(it, lu.LootSourceTrade)
	}
}

func (c *connection) leaveTrade(*lu.ClientTradeCancel) error {
	c.player.cancelTrade(c.player)
	return nil
}

// cancelTrade ends the player's trade, if there is one, and tells both sides but
// the one who left it, who may be nil.
func (p *player) cancelTrade(leaver *player) {
	if p.offer == nil {
		return
	}
	for _, side := range []*player{p, p.offer.partner} {
		side.offer = nil
		if side != leaver {
			side.tell(&lu.ServerTradeCancel{})
		}
	}
}

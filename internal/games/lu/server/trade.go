package server

import (
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/protocol/lu"
)

// An offer is one player's side of a trade. The partner has one too.
type offer struct {
	trade   lu.ObjectID
	partner *player
	coins   int64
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
	switch {
	case p.offer == nil:
		return nil
	case m.Coins > uint64(p.coins):
		p.cancelTrade(nil)
		return fmt.Errorf("it offers %d coins of %d", m.Coins, p.coins)
	case len(m.Items) > 0:
		p.cancelTrade(nil)
		return errors.New("items cannot be traded")
	}
	other := p.offer.partner
	p.offer.coins = int64(m.Coins)
	p.offer.agreed, other.offer.agreed = false, false
	other.tell(&lu.ServerTradeUpdate{Coins: m.Coins})
	return nil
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
		p.tell(&lu.ServerTradeCancel{})
		other.tell(&lu.ServerTradeCancel{})
	}
	return err
}

// settle does one player's side of a trade.
func (t *transaction) settle(p *player, gives, gets *offer) {
	t.then(func() { p.tell(&lu.ServerTradeAccept{}) })
	purse := t.purse(p, cause{source: lu.LootSourceTrade, trade: gives.trade})
	purse.pay(gives.coins)
	purse.add(gets.coins)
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

package world

import (
	"errors"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A donation is made in two steps. The player moves bricks to a bag of their own, which the
// vendor's window shows, and then confirms, which empties that bag.

func (p *Player) addDonation(m *lu.AddDonationItem) error {
	vendor, err := p.usable(m.Subject)
	if err != nil {
		return err
	}
	if it, _ := p.item(m.Item); it.Bag != lu.BagBricks || !vendor.has(lu.ComponentSetDonationVendor) {
		return errors.New("only bricks can be donated, and only to a vendor who asks for them")
	}
	return p.transact(func() error { return p.relocate(m.Item, int32(m.Count), lu.BagDonation) })
}

func (p *Player) removeDonation(m *lu.RemoveDonationItem) error {
	if it, _ := p.item(m.Item); it.Bag != lu.BagDonation {
		return errNoItem
	}
	return p.transact(func() error { return p.relocate(m.Item, int32(m.Count), lu.BagBricks) })
}

func (p *Player) cancelDonation(*lu.CancelDonationOnPlayer) error {
	return p.emptyBag(lu.BagDonation, lu.BagBricks)
}

func (p *Player) confirmDonation(*lu.ConfirmDonationOnPlayer) error {
	return p.transact(func() error {
		for _, it := range p.itemsIn(lu.BagDonation) {
			if _, err := p.takeItem(it.ID, it.Count, lu.LootSourceVendor); err != nil {
				return err
			}
			p.raise(event{kind: donationTask, detail: it.Count})
		}
		return nil
	})
}

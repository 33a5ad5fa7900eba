package uo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// ErrNoShop means that a mobile's context menu does not offer to buy, or not from where the player stands.
var ErrNoShop = errors.New("it offers nothing to buy from here")

const (
	// shopGump is the gump of a DisplayContainer that opens a vendor's list.
	shopGump = 0x30
	// buyText is the client's word "Buy". A context menu for old clients leaves out the three million.
	buyText, shortTextBase uo.Cliloc = 3006103, 3000000
)

// An Offer is one line of a vendor's list. Its Amount is how many are in stock.
type Offer struct {
	Item
	Vendor uo.Serial
	// Name is in words, or is the number of one of the client's own texts.
	Name  string
	Price int
}

// A shopWindow gathers a vendor's list from the packets that come before its DisplayContainer.
type shopWindow struct {
	goods  []uo.ContainedItem // of the last ContainerContent
	offers []Offer
}

// applyToShop pairs prices with goods as ClassicUO does: the first price is that of the last item sent.
func (v *view) applyToShop(m wire.Message) {
	switch m := m.(type) {
	case *uo.ContainerContent:
		v.shop.goods = m.Items
	case *uo.VendorBuyList:
		stock := v.items.bySerial[m.Container]
		v.shop.offers = slices.DeleteFunc(v.shop.offers, func(o Offer) bool {
			return o.Vendor != stock.Container || o.Container == stock.Serial
		})
		for i, line := range m.Items[:min(len(m.Items), len(v.shop.goods))] {
			item := containedItem(v.shop.goods[len(v.shop.goods)-1-i])
			v.shop.offers = append(v.shop.offers, Offer{item, stock.Container, line.Name, int(line.Price)})
		}
	}
}

// Shop picks Buy from a vendor's context menu, and returns the list that opens.
func (c *Client) Shop(ctx context.Context, vendor uo.Serial) ([]Offer, error) {
	answer, err := c.ask(ctx, &uo.ContextMenuRequest{Serial: vendor}, func(m wire.Message) bool {
		menu, ok := m.(*uo.DisplayContextMenu)
		return ok && menu.Serial == vendor
	})
	if err != nil {
		return nil, err
	}
	entries := answer.(*uo.DisplayContextMenu).Entries
	buy := slices.IndexFunc(entries, func(e uo.ContextMenuEntry) bool {
		saysBuy := e.Text == buyText || shortTextBase+uo.Cliloc(e.ShortText) == buyText
		return saysBuy && e.Flags&uo.ContextMenuFlagsDisabled == 0
	})
	if buy < 0 {
		return nil, ErrNoShop
	}
	_, err = c.ask(ctx, &uo.ContextMenuResponse{Serial: vendor, Index: entries[buy].Index}, func(m wire.Message) bool {
		window, ok := m.(*uo.DisplayContainer)
		return ok && window.Serial == vendor && window.Gump == shopGump
	})
	if err != nil {
		return nil, err
	}
	return inView(c, func(v *view) []Offer { return slices.Clone(v.shop.offers) }), nil
}

// Buy orders an amount of one offer, and returns once the server has closed the list. No
// packet says whether the order was filled: the goods show in the backpack if it was.
func (c *Client) Buy(ctx context.Context, offer Offer, amount int) error {
	if amount < 1 || amount > math.MaxUint16 {
		return fmt.Errorf("cannot buy an amount of %d", amount)
	}
	const buying = 2
	stock, _ := c.Item(offer.Container)
	order := &uo.VendorBuyReply{
		Vendor: offer.Vendor, Action: buying,
		Items: []uo.Purchase{{Layer: stock.Layer, Serial: offer.Serial, Amount: uint16(amount)}},
	}
	_, err := c.ask(ctx, order, session.Is[*uo.EndVendorTransaction])
	return err
}

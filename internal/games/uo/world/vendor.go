package world

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	vendorEarshot = 4
	vendorRange   = 10
	restockTime   = time.Hour
	// A vendor has so many of each thing, and more of what comes in piles.
	stockCount, stockPile = 20, 200
	maxOrderLines         = 100
	// minBankPayment is the least total that can be paid out of the bank box.
	minBankPayment = 2000
	// maxSale keeps what one sale pays to a few piles.
	maxSale = 10 * maxPile

	shopGump, shopBoxGraphic = 0x30, 0xe75
	buyAction                = 2
)

// A stock is what one vendor has for sale. Its serials name nothing but lines of the client's list.
type stock struct {
	box, resaleBox uo.Serial
	wares          []ware
	restock        time.Time
}

// A ware is either an item or a creature.
type ware struct {
	serial   uo.Serial
	item     *content.Item
	creature *content.Creature
	left     int
}

func (wr *ware) price() int {
	if wr.item != nil {
		return wr.item.Price
	}
	return wr.creature.Price
}

// currentStock makes the vendor's stock at the first customer, and renews it when that is due.
func (m *mobile) currentStock() *stock {
	w, c := m.world, m.creature
	if c.stock == nil {
		c.stock = &stock{box: w.newItemSerial(), resaleBox: w.newItemSerial()}
		for _, kind := range c.kind.Shop.Items {
			c.stock.wares = append(c.stock.wares, ware{serial: w.newItemSerial(), item: kind})
		}
		for _, kind := range c.kind.Shop.Creatures {
			c.stock.wares = append(c.stock.wares, ware{serial: w.newCreatureSerial(), creature: kind})
		}
	}
	if s := c.stock; !w.now().Before(s.restock) {
		s.restock = w.now().Add(restockTime)
		for i, wr := range s.wares {
			s.wares[i].left = stockCount
			if wr.item != nil && wr.item.Stackable {
				s.wares[i].left = stockPile
			}
		}
	}
	return c.stock
}

// addressVendor has one vendor in earshot answer: the one whose trade is named, as in "mage buy", or else the nearest.
func (p *Player) addressVendor(s speech) error {
	buys := s.has(keywordVendorBuy) || s.has(keywordBuy)
	if !buys && !s.has(keywordVendorSell) && !s.has(keywordSell) {
		return nil
	}
	words := s.words()
	vendor := p.nearest(vendorEarshot, func(m *mobile) bool {
		trade := m.name[strings.LastIndex(m.name, " ")+1:]
		return m.isVendor() && slices.Contains(words, strings.ToLower(trade))
	})
	if vendor == nil && (s.has(keywordVendorBuy) || s.has(keywordVendorSell)) {
		vendor = p.nearest(vendorEarshot, (*mobile).isVendor)
		if vendor == nil {
			return refusal("No vendor is near enough to hear you.")
		}
	}
	switch {
	case vendor == nil:
		return nil
	case buys:
		return p.showWares(vendor)
	}
	return p.showBids(vendor)
}

func (p *Player) checkCustomer(vendor *mobile) error {
	switch {
	case p.dead():
		return errDead
	case vendor == nil || !vendor.isVendor() || !within(vendorRange, p.Place, vendor.Place):
		return errTooFar
	}
	return nil
}

// showWares opens the list for buying. The client pairs goods and prices by position alone,
// and reads the goods from the last to the first. It also needs both boxes, every time.
func (p *Player) showWares(vendor *mobile) error {
	if err := p.checkCustomer(vendor); err != nil {
		return err
	}
	s := vendor.currentStock()
	goods, prices := new(uo.ContainerContent), &uo.VendorBuyList{Container: s.box}
	for _, wr := range s.wares {
		if wr.left == 0 {
			continue
		}
		line := uo.ContainedItem{
			Serial: wr.serial, Amount: uint16(wr.left), X: uint16(len(goods.Items) + 1), Y: 1, Container: s.box,
		}
		var name string
		if wr.item != nil {
			line.ItemID, line.Hue, name = wr.item.Graphic, wr.item.Hue, wr.item.Label
		} else {
			line.ItemID, name = wr.creature.Bodies[0], wr.creature.Label
		}
		goods.Items = append(goods.Items, line)
		prices.Items = append(prices.Items, uo.VendorPrice{Price: uint32(wr.price()), Name: latin1(name, 2*nameLength)})
	}
	if goods.Items == nil {
		vendor.sayTo(p, "I have sold all that I had. Come back in an hour.")
		return nil
	}
	slices.Reverse(goods.Items)
	p.confirm(&uo.EquipUpdate{Serial: s.box, ItemID: shopBoxGraphic, Layer: uo.LayerShopStock, Mobile: vendor.serial})
	p.confirm(&uo.EquipUpdate{
		Serial: s.resaleBox, ItemID: shopBoxGraphic, Layer: uo.LayerShopResale, Mobile: vendor.serial,
	})
	p.confirm(goods)
	p.confirm(prices)
	p.confirm(&uo.DisplayContainer{Serial: vendor.serial, Gump: shopGump})
	p.confirm(p.ownStatus())
	return nil
}

// An order is how many of each ware, by its index, a customer gets.
type order struct {
	amounts []int
	total   int64
	animals int
}

// takeOrder joins the lines that name one ware, and cuts each down to what is left.
func (s *stock) takeOrder(lines []uo.Purchase) order {
	o := order{amounts: make([]int, len(s.wares))}
	for _, line := range lines {
		if i := slices.IndexFunc(s.wares, func(wr ware) bool { return wr.serial == line.Serial }); i >= 0 {
			o.amounts[i] = min(o.amounts[i]+int(line.Amount), s.wares[i].left)
		}
	}
	for i, amount := range o.amounts {
		o.total += int64(amount) * int64(s.wares[i].price())
		if s.wares[i].creature != nil {
			o.animals += amount
		}
	}
	return o
}

func (p *Player) buy(reply *uo.VendorBuyReply) error {
	defer p.confirm(&uo.EndVendorTransaction{Vendor: reply.Vendor})
	w, vendor := p.world, p.mobileInSight(reply.Vendor)
	if reply.Action != buyAction {
		return nil
	}
	if err := cmp.Or(p.checkCustomer(vendor), w.mayChange()); err != nil {
		return err
	}
	if len(reply.Items) > maxOrderLines {
		return refusal("That is too many things for one order.")
	}
	s := vendor.currentStock()
	switch o := s.takeOrder(reply.Items); {
	case o.total == 0:
		vendor.sayTo(p, "You have ordered nothing that I have.")
	case p.petCount()+o.animals > maxPets:
		vendor.sayTo(p, "You cannot look after more than %d animals.", maxPets)
	case !p.pay(o.total):
		vendor.sayTo(p, "That comes to %d gold, which you do not have.", o.total)
	default:
		p.deliver(s, o)
		p.hear(coinSound)
		vendor.sayTo(p, "That comes to %d gold. Thank you!", o.total)
	}
	return nil
}

// pay takes the whole total from the backpack, or a large one from the bank box.
func (p *Player) pay(total int64) bool {
	w := p.world
	return total <= maxContainerItems*maxPile && (w.consume(p.backpack(), w.kinds.gold, int(total)) ||
		total >= minBankPayment && w.consume(p.wornOn(uo.LayerBank), w.kinds.gold, int(total)))
}

func (p *Player) deliver(s *stock, o order) {
	for i, amount := range o.amounts {
		wr := &s.wares[i]
		wr.left -= amount
		if wr.item != nil {
			p.giveNew(wr.item, amount)
			continue
		}
		for range amount {
			p.newPet(wr.creature).settleAt(p.Place)
		}
	}
}

func (p *Player) giveNew(kind *content.Item, amount int) {
	for it := range p.world.newItems(kind, amount) {
		p.give(it)
	}
}

// bid returns what the vendor pays for one of an item in a backpack, or 0. A kind has one
// price in every shop, so nothing can be sold for more than it was bought for.
func (m *mobile) bid(it *item) int {
	if it.starting || len(it.contents) > 0 || !slices.Contains(m.creature.kind.Shop.Items, it.kind) {
		return 0
	}
	return it.kind.Price / 2
}

func (p *Player) showBids(vendor *mobile) error {
	if err := p.checkCustomer(vendor); err != nil {
		return err
	}
	list := &uo.VendorSellList{Vendor: vendor.serial}
	for it := range p.backpack().nested {
		if price := vendor.bid(it); price > 0 && len(list.Items) < maxOrderLines {
			list.Items = append(list.Items, uo.VendorBid{
				Serial: it.serial, ItemID: it.graphic, Hue: it.hue, Amount: uint16(it.amount),
				Price: uint16(price), Name: latin1(it.kind.Label, 2*nameLength),
			})
		}
	}
	if list.Items == nil {
		vendor.sayTo(p, "You have nothing that I would buy.")
	} else {
		p.confirm(list)
	}
	return nil
}

func (p *Player) sell(reply *uo.VendorSellReply) error {
	defer p.confirm(&uo.EndVendorTransaction{Vendor: reply.Vendor})
	w, vendor := p.world, p.mobileInSight(reply.Vendor)
	if len(reply.Items) == 0 {
		return nil
	}
	if err := cmp.Or(p.checkCustomer(vendor), w.mayChange()); err != nil {
		return err
	}
	total := 0
	for _, line := range reply.Items[:min(len(reply.Items), maxOrderLines)] {
		it := w.items[line.Serial]
		if it == nil || !it.inside(p.backpack()) || vendor.bid(it) == 0 {
			continue
		}
		price := vendor.bid(it)
		if amount := min(int(line.Amount), it.amount, (maxSale-total)/price); amount > 0 {
			total += amount * price
			w.reduce(it, amount)
		}
	}
	if total == 0 {
		vendor.sayTo(p, "You have offered nothing that I would buy.")
		return nil
	}
	p.giveNew(w.kinds.gold, total)
	p.hear(coinSound)
	vendor.sayTo(p, "Here is your %d gold.", total)
	return nil
}

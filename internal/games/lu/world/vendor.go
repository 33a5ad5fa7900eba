package world

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	errNoVendor   = errors.New("the object is no vendor")
	errNotInStock = errors.New("the vendor does not sell that")
	errNoValue    = errors.New("the item has no price")
	errHugePrice  = errors.New("the price is too many items")
)

// A soldItem is a stack that the player can buy back, from any vendor, for exactly what
// they were paid for it.
type soldItem struct {
	Item
	coinsEach, tokensEach int64
}

// A shop is a vendor that a player stands at.
type shop struct {
	cdclient.Vendor
	stock  []lu.StockItem
	source coinSource
}

func (p *Player) shopAt(id lu.ObjectID) (shop, error) {
	o, err := p.usable(id)
	if err != nil {
		return shop{}, err
	}
	vendor, sells := p.world.files.Vendor(o.lot)
	if !sells {
		return shop{}, errNoVendor
	}
	vendor.BuyScalar = cmp.Or(vendor.BuyScalar, p.world.files.WorldConfig().VendorBuyMultiplier)
	return shop{vendor, p.instance.stockOf(o.lot), coinSource{kind: lu.LootSourceVendor, vendor: id, vendorLOT: o.lot}},
		nil
}

// stockOf returns what vendors of the LOT sell here. A row of their matrix with both a
// least and a most gives so many of its table's items, by chance; any other gives all.
func (in *instance) stockOf(lot lu.LOT) []lu.StockItem {
	if stock, drawn := in.stocks[lot]; drawn {
		return stock
	}
	files, random := in.world.files, in.timers.Rand
	vendor, _ := files.Vendor(lot)
	var stock []lu.StockItem
	for _, row := range files.LootMatrix(vendor.LootMatrix) {
		table := slices.Clone(files.LootTable(row.LootTable))
		if row.MinToDrop > 0 && row.MaxToDrop > 0 {
			if n := int(in.between(row.MinToDrop, row.MaxToDrop)); n < len(table) {
				random.Shuffle(len(table), func(i, j int) { table[i], table[j] = table[j], table[i] })
				table = table[:n]
			}
		}
		for _, loot := range table {
			if _, isItem := files.Item(loot.Item); isItem && !inStock(stock, loot.Item) {
				stock = append(stock, lu.StockItem{LOT: loot.Item, SortPriority: loot.SortPriority})
			}
		}
	}
	in.stocks[lot] = stock
	return stock
}

func inStock(stock []lu.StockItem, lot lu.LOT) bool {
	return slices.ContainsFunc(stock, func(offered lu.StockItem) bool { return offered.LOT == lot })
}

func (in *instance) vendorComponent(lot lu.LOT) lu.Vendor {
	costsItems := func(offered lu.StockItem) bool { return in.world.kindOf(offered.LOT).ItemCosts != "" }
	return lu.Vendor{HasCoinItems: true, HasMultiCostItems: slices.ContainsFunc(in.stockOf(lot), costsItems)}
}

func (p *Player) openShop(vendor *object) {
	p.send(&lu.VendorOpenWindow{Subject: vendor.id})
	p.send(&lu.VendorStatusUpdate{Subject: vendor.id, Items: p.instance.stockOf(vendor.lot)})
}

func (p *Player) tellStock(m *lu.RequestVendorStatusUpdate) error {
	at, err := p.shopAt(m.Subject)
	if err == nil {
		p.send(&lu.VendorStatusUpdate{Subject: m.Subject, UpdateOnly: true, Items: at.stock})
	}
	return err
}

// deal makes a change at a vendor, and tells the player how it went.
func (p *Player) deal(vendor lu.ObjectID, count int32, done, failed lu.VendorResult, change func(shop) error) error {
	at, err := p.shopAt(vendor)
	if err == nil && count < 1 {
		err = errBadCount
	}
	if err == nil {
		err = p.transact(func() error { return change(at) })
	}
	if err != nil {
		p.refuse(&lu.VendorTransactionResult{Subject: vendor, Result: failed})
		return err
	}
	p.send(&lu.VendorTransactionResult{Subject: vendor, Result: done})
	return nil
}

// priceOfOne is small enough to be multiplied by any count.
func priceOfOne(value int32, scalar float32) int64 {
	return min(scaled(int64(value), scalar), math.MaxUint32)
}

// tokensForOne returns how many of the item's CurrencyLOT go with its price in coins.
func (k itemKind) tokensForOne(scalar float32) int64 {
	if k.CurrencyLOT <= 0 {
		return 0
	}
	return priceOfOne(k.AltCurrencyCost, scalar)
}

func (p *Player) payInItems(lot lu.LOT, each int64, count int32) error {
	total := each * int64(count)
	if total < 0 || total > math.MaxInt32 {
		return errHugePrice
	}
	return p.takeLOT(lot, int32(total), lu.LootSourceVendor)
}

func (p *Player) buy(m *lu.BuyFromVendor) error {
	return p.deal(m.Subject, m.Count, lu.VendorResultBought, lu.VendorResultPurchaseFailed, func(at shop) error {
		kind := p.world.kindOf(m.Item)
		costs, readable := kind.OtherCosts()
		tokens := kind.tokensForOne(at.BuyScalar)
		switch {
		case !inStock(at.stock, m.Item):
			return errNotInStock
		case !readable || kind.BaseValue < 0 && costs == nil && tokens == 0:
			return errNoValue
		}
		if err := p.pay(scaled(int64(kind.BaseValue)*int64(m.Count), at.BuyScalar), at.source); err != nil {
			return err
		}
		if err := p.payInItems(kind.CurrencyLOT, tokens, m.Count); err != nil {
			return err
		}
		for _, cost := range costs {
			if err := p.payInItems(cost.LOT, int64(cost.Count), m.Count); err != nil {
				return err
			}
		}
		return p.addItem(Item{LOT: m.Item, Count: m.Count}, lu.LootSourceVendor)
	})
}

func (p *Player) sell(m *lu.SellToVendor) error {
	return p.deal(m.Subject, m.Count, lu.VendorResultSold, lu.VendorResultSaleFailed, func(at shop) error {
		taken, left, err := p.splitStack(m.Item, m.Count)
		if err != nil {
			return err
		}
		kind := p.world.kindOf(taken.LOT)
		sold := soldItem{taken, priceOfOne(kind.BaseValue, at.SellScalar), kind.tokensForOne(at.SellScalar)}
		tokens := sold.tokensEach * int64(m.Count)
		switch {
		case kind.BaseValue <= 0:
			return errNoValue
		case tokens > math.MaxInt32:
			return errHugePrice
		}
		if err := p.keepForBuyback(sold); err != nil {
			return err
		}
		p.tellRemoved(taken, left, lu.LootSourceVendor)
		if tokens > 0 {
			if err := p.addItem(Item{LOT: kind.CurrencyLOT, Count: int32(tokens)}, lu.LootSourceVendor); err != nil {
				return err
			}
		}
		return p.addCoins(sold.coinsEach*int64(m.Count), at.source)
	})
}

// keepForBuyback puts a stack into the buyback bag, where the oldest makes room.
func (p *Player) keepForBuyback(sold soldItem) error {
	p.edit()
	if len(p.sold) == buybackSlots {
		p.tellRemoved(p.sold[0].Item, 0, lu.LootSourceVendor)
		p.sold = p.sold[1:]
	}
	sold.ID, sold.Bag, sold.Slot, sold.Worn = p.instance.journal.NewID(), lu.BagBuyback, 0, false
	for slices.ContainsFunc(p.sold, func(other soldItem) bool { return other.Slot == sold.Slot }) {
		sold.Slot++
	}
	p.sold = append(slices.Clip(p.sold), sold)
	return p.tellAdded(sold.Item, sold.Count, lu.LootSourceVendor)
}

func (p *Player) buyBack(m *lu.BuybackFromVendor) error {
	return p.deal(m.Subject, m.Count, lu.VendorResultBought, lu.VendorResultPurchaseFailed, func(at shop) error {
		i := slices.IndexFunc(p.sold, func(sold soldItem) bool { return sold.ID == m.Item })
		if i < 0 || p.sold[i].Count < m.Count {
			return errTooFewItems
		}
		p.edit()
		bought, left := p.sold[i], p.sold[i].Count-m.Count
		p.sold = slices.Clone(p.sold)
		bought.Count, p.sold[i].Count = m.Count, left
		if left == 0 {
			p.sold = slices.Delete(p.sold, i, i+1)
		}
		if err := p.payInItems(p.world.kindOf(bought.LOT).CurrencyLOT, bought.tokensEach, m.Count); err != nil {
			return err
		}
		if err := p.addItem(bought.Item, lu.LootSourceVendor); err != nil {
			return err
		}
		p.tellRemoved(bought.Item, left, lu.LootSourceVendor)
		return p.pay(bought.coinsEach*int64(m.Count), at.source)
	})
}

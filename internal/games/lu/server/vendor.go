package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	errNoVendor   = errors.New("the object is no vendor")
	errNotInStock = errors.New("the vendor does not sell that")
	errNoValue    = errors.New("the item has no price")
	errNoStack    = errors.New("the player has no such stack")
)

// drawStock returns what a vendor of the LOT sells. A row of its matrix with both a
// least and a most gives so many of its table's items, by chance; any other gives all.
func (s *Server) drawStock(lot lu.LOT) (stock []lu.StockItem) {
	vendor, sells := s.files.Vendor(lot)
	if !sells {
		return nil
	}
	stocked := make(map[lu.LOT]bool)
	for _, row := range s.files.LootMatrix(vendor.LootMatrix) {
		table := slices.Clone(s.files.LootTable(row.LootTable))
		if least, most := int(row.MinToDrop), int(row.MaxToDrop); least > 0 && most > 0 {
			if n := least + rand.IntN(max(most-least, 0)+1); n < len(table) {
				rand.Shuffle(len(table), func(i, j int) { table[i], table[j] = table[j], table[i] })
				table = table[:n]
			}
		}
		for _, loot := range table {
			if _, isItem := s.files.Item(loot.Item); isItem && !stocked[loot.Item] {
				stocked[loot.Item] = true
				stock = append(stock, lu.StockItem{LOT: loot.Item, SortPriority: loot.SortPriority})
			}
		}
	}
	return stock
}

func (s *Server) hasItemCosts(stock []lu.StockItem) bool {
	return slices.ContainsFunc(stock, func(offered lu.StockItem) bool {
		row, _ := s.files.Item(offered.LOT)
		return row.ItemCosts != ""
	})
}

// A shop is a vendor that a player stands at.
type shop struct {
	*object
	cdclient.Vendor
}

func (p *player) shopAt(id lu.ObjectID) (shop, error) {
	o, err := p.usable(id)
	if err != nil {
		return shop{}, err
	}
	vendor, sells := p.server.files.Vendor(o.lot)
	if !sells {
		return shop{}, errNoVendor
	}
	vendor.BuyScalar = cmp.Or(vendor.BuyScalar, p.server.files.WorldConfig().VendorBuyMultiplier)
	return shop{o, vendor}, nil
}

func (s shop) cause() cause {
	return cause{source: lu.LootSourceVendor, vendor: s.id, vendorLOT: s.lot}
}

// scaledEach rounds the price of one, and multiplies that.
func scaledEach(value int32, scalar float32, count int32) int64 {
	return min(scaled(int64(value), scalar), math.MaxUint32) * int64(count)
}

// tokens returns how many of the item's CurrencyLOT go with its price in coins.
func (t *transaction) tokens(row cdclient.Item, scalar float32, count int32) int32 {
	if row.CurrencyLOT <= 0 {
		return 0
	}
	return t.itemCount(scaledEach(row.AltCurrencyCost, scalar, count))
}

// itemCount refuses a number of items that no stack could hold.
func (t *transaction) itemCount(n int64) int32 {
	if n != int64(int32(n)) {
		t.refuse(errors.New("the price is too many items"))
	}
	return int32(n)
}

func (c *connection) tellStock(m *lu.RequestVendorStatusUpdate) error {
	at, err := c.player.shopAt(m.Subject)
	if err == nil {
		c.send(&lu.VendorStatusUpdate{Subject: at.id, UpdateOnly: true, Items: at.stock})
	}
	return err
}

// deal carries out a plan at a vendor, and tells the player how it went.
func (c *connection) deal(vendor lu.ObjectID, count int32, done, failed lu.VendorResult, plan func(*transaction, shop)) error {
	at, err := c.player.shopAt(vendor)
	if err == nil && count < 1 {
		err = fmt.Errorf("the count is %d", count)
	}
	if err == nil {
		err = c.transact(func(t *transaction) { plan(t, at) })
	}
	result := &lu.VendorTransactionResult{Subject: vendor, Result: done}
	if err != nil {
		result.Result = failed
		c.conn.WarnLimited("refused a deal with a vendor", "reason", err)
	}
	c.send(result)
	return nil
}

func (c *connection) buy(m *lu.BuyFromVendor) error {
	return c.deal(m.Subject, m.Count, lu.VendorResultBought, lu.VendorResultPurchaseFailed, func(t *transaction, at shop) {
		row, _ := c.files.Item(m.Item)
		costs, readable := row.OtherCosts()
		n := t.tokens(row, at.BuyScalar, m.Count)
		if !slices.ContainsFunc(at.stock, func(offered lu.StockItem) bool { return offered.LOT == m.Item }) {
			t.refuse(errNotInStock)
		} else if !readable || row.BaseValue < 0 && costs == nil && n == 0 {
			t.refuse(errNoValue)
		}
		t.purse(c.player, at.cause()).pay(scaled(int64(row.BaseValue)*int64(m.Count), at.BuyScalar))
		b := t.bags(c.player)
		if n > 0 {
			b.takeLOT(row.CurrencyLOT, n, lu.LootSourceVendor)
		}
		for _, cost := range costs {
			b.takeLOT(cost.LOT, t.itemCount(int64(cost.Count)*int64(m.Count)), lu.LootSourceVendor)
		}
		b.add(item{lot: m.Item, count: m.Count}, lu.LootSourceVendor)
	})
}

func (c *connection) sell(m *lu.SellToVendor) error {
	return c.deal(m.Subject, m.Count, lu.VendorResultSold, lu.VendorResultSaleFailed, func(t *transaction, at shop) {
		stack, owned := c.player.item(m.Item)
		row, _ := c.files.Item(stack.lot)
		if !owned {
			t.refuse(errNoStack)
		} else if row.BaseValue <= 0 {
			t.refuse(errNoValue)
		}
		b := t.bags(c.player)
		b.sell(m.Item, m.Count)
		if n := t.tokens(row, at.SellScalar, m.Count); n > 0 {
			b.add(item{lot: row.CurrencyLOT, count: n}, lu.LootSourceVendor)
		}
		t.purse(c.player, at.cause()).add(scaledEach(row.BaseValue, at.SellScalar, m.Count))
	})
}

func (c *connection) buyBack(m *lu.BuybackFromVendor) error {
	return c.deal(m.Subject, m.Count, lu.VendorResultBought, lu.VendorResultPurchaseFailed, func(t *transaction, at shop) {
		stack, sold := c.player.soldItem(m.Item)
		if !sold {
			t.refuse(errNoStack)
		}
		row, _ := c.files.Item(stack.lot)
		b := t.bags(c.player)
		if n := t.tokens(row, at.SellScalar, m.Count); n > 0 {
			b.takeLOT(row.CurrencyLOT, n, lu.LootSourceVendor)
		}
		b.buyBack(m.Item, m.Count)
		t.purse(c.player, at.cause()).pay(scaled(int64(row.BaseValue)*int64(m.Count), at.SellScalar))
	})
}

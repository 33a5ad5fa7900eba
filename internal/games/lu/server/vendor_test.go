package server_test

import (
	"math"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// wantDeal wants the named messages, which end in a result, and among them the exact
// SetCurrency of a deal with the grocer.
func (p *player) wantDeal(vendor lu.ObjectID, names string, coins int64, result lu.VendorResult) []wire.Message {
	p.t.Helper()
	got := p.expectNames(names + " VendorTransactionResult")
	want := lu.NewSetCurrency()
	want.Subject, want.Currency, want.SourceType, want.SourceLOT, want.SourceObject = p.id, coins, lu.LootSourceVendor,
		grocer, vendor
	equal(p.t, "the coins", only[*lu.SetCurrency](got), []*lu.SetCurrency{want})
	equal(p.t, "the result", *only[*lu.VendorTransactionResult](got)[0],
		lu.VendorTransactionResult{Subject: vendor, Result: result})
	return got
}

func TestBuySellAndBuyBack(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	vendor := root.spawn(grocer)
	root.do("coins 200 mail")
	stock := []lu.StockItem{{LOT: cloak, SortPriority: 1}, {LOT: pie}, {LOT: pear, SortPriority: 3}}
	root.use(vendor)
	root.send(&lu.RequestVendorStatusUpdate{Subject: vendor})
	root.expect(&lu.VendorOpenWindow{Subject: vendor}, &lu.VendorStatusUpdate{Subject: vendor, Items: stock},
		&lu.VendorStatusUpdate{Subject: vendor, UpdateOnly: true, Items: stock})

	check(t, root.Buy(w.ctx, vendor, pear, 5)) // floor(25 × 1.5 × 5) = 187
	bought := root.wantDeal(vendor, "SetCurrency AddItemToInventoryClientSync", 13,
		lu.VendorResultBought)[1].(*lu.AddItemToInventoryClientSync)
	equal(t, "what was bought", []any{bought.Item, bought.Count, bought.Source},
		[]any{pear, uint32(5), lu.LootSourceVendor})

	check(t, root.Sell(w.ctx, vendor, bought.ItemID, 4)) // floor(25 × 0.5) × 4 = 48
	got := root.wantDeal(vendor, "AddItemToInventoryClientSync RemoveItemFromInventory SetCurrency UpdatePlayerStatistic",
		61, lu.VendorResultSold)
	sold := got[0].(*lu.AddItemToInventoryClientSync)
	equal(t, "what was sold", []any{sold.Bag, sold.Count, sold.ItemID != bought.ItemID},
		[]any{lu.BagBuyback, uint32(4), true})

	check(t, root.BuyBack(w.ctx, vendor, sold.ItemID, 3)) // three times the 12 that each was sold for
	root.wantDeal(vendor, "AddItemToInventoryClientSync RemoveItemFromInventory SetCurrency", 25, lu.VendorResultBought)

	w = w.restart()
	root = w.join("Root")
	equal(t, "what is kept", []any{root.Coins(), root.inventory()}, []any{int64(25), "207x4@2"})
	wantRefusal(t, root.BuyBack(w.ctx, vendor, sold.ItemID, 1), lu.VendorResultPurchaseFailed)
}

func TestARefusedDealIsItsResultAlone(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	vendor, stranger := root.spawn(grocer), root.spawn(baker)
	pears, tokens := root.give(pear, 5), root.give(token, 1)
	check(t, root.Sell(w.ctx, vendor, root.give(gem, 1), 1))
	soldGem := next[*lu.AddItemToInventoryClientSync](root).ItemID
	root.do("coins -400 mail")
	refused := func(result lu.VendorResult, requests ...lu.GameMessage) {
		t.Helper()
		for _, m := range requests {
			if m.GetSubject() == 0 {
				m.SetSubject(vendor)
			}
			root.send(m)
			root.expect(&lu.VendorTransactionResult{Subject: m.GetSubject(), Result: result})
		}
	}
	refused(lu.VendorResultPurchaseFailed,
		&lu.BuyFromVendor{Item: pear}, &lu.BuyFromVendor{Item: pear, Count: -1}, &lu.BuyFromVendor{Item: pear, Count: 3},
		&lu.BuyFromVendor{Item: pear, Count: math.MaxInt32}, &lu.BuyFromVendor{Item: token, Count: 1},
		&lu.BuyFromVendor{Item: cloak, Count: 1}, &lu.BuyFromVendor{Item: pie, Count: 2},
		&lu.BuyFromVendor{Item: pie, Count: 1431655766}, // Three times as many wrap around to 2.
		&lu.BuyFromVendor{Subject: stranger, Item: pear, Count: 1},
		&lu.BuybackFromVendor{Item: soldGem, Count: 1}, &lu.BuybackFromVendor{Item: pears, Count: 1})
	refused(lu.VendorResultSaleFailed,
		&lu.SellToVendor{Item: pears}, &lu.SellToVendor{Item: pears, Count: 6}, &lu.SellToVendor{Item: tokens, Count: 1},
		&lu.SellToVendor{Item: soldGem, Count: 1}, &lu.SellToVendor{Item: 1, Count: 1})

	root.step(26)
	root.use(vendor)
	root.expect(&lu.TerminateInteraction{Subject: root.Self().ID, Terminator: vendor, Type: lu.TerminateTypeFromInteraction})
	refused(lu.VendorResultPurchaseFailed, &lu.BuyFromVendor{Item: pear, Count: 1})
	refused(lu.VendorResultSaleFailed, &lu.SellToVendor{Item: pears, Count: 1})
	root.step(-2)
	root.give(gem, 16)
	refused(lu.VendorResultPurchaseFailed, &lu.BuyFromVendor{Item: pear, Count: 1})
	check(t, root.Sell(w.ctx, vendor, pears, 1)) // That makes room.
	check(t, root.Buy(w.ctx, vendor, pear, 1))
	equal(t, "the coins", w.join("Root").Coins(), 100+12-37)
}

func TestPricesInItems(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	vendor := root.spawn(grocer)
	root.give(pear, 4)
	root.give(token, 4)
	root.do("coins 15 mail")
	check(t, root.Buy(w.ctx, vendor, pie, 1))
	root.drain()
	check(t, root.Buy(w.ctx, vendor, cloak, 1)) // for 15 coins and 3 tokens
	check(t, root.Sell(w.ctx, vendor, next[*lu.AddItemToInventoryClientSync](root).ItemID, 1))
	root = w.join("Root")
	equal(t, "what is left", []any{root.Coins(), root.inventory()}, []any{int64(5), "207x1@2 209x2@3 210x1@4"})
}

func TestAVendorWithADrawnStockAndTheWorldsScalar(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	root.give(token, 1)
	root.do("coins 100 mail")
	vendor := root.spawn(discounter)
	root.use(vendor)
	stock := next[*lu.VendorStatusUpdate](root).Items
	equal(t, "kinds in stock", len(stock), 2)
	left := int64(100)
	for _, it := range stock {
		if price := map[lu.LOT]int64{pear: 17, cloak: 7}[it.LOT]; price != 0 {
			check(t, root.Buy(w.ctx, vendor, it.LOT, 1))
			left -= price
		}
	}
	equal(t, "the coins", root.Coins(), left)
}

func TestABuybackCostsWhatTheSalePaidAtAnyVendor(t *testing.T) {
	root := start(t, withTown(t)).join("Root")
	generous, mean := root.spawn(grocer), root.spawn(discounter) // They pay half of an item's value, and nothing.
	check(t, root.Sell(root.ctx, generous, root.give(gem, 1), 1))
	sold := next[*lu.AddItemToInventoryClientSync](root).ItemID
	equal(t, "the coins after the sale", root.Coins(), 500)
	check(t, root.BuyBack(root.ctx, mean, sold, 1))
	equal(t, "the coins after the buyback", root.Coins(), 0)
}

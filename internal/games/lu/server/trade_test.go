package server_test

import (
	"slices"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// inTurn has each player's message handled before the next one's.
func inTurn(a *player, first wire.Message, b *player, second wire.Message) (toA, toB []wire.Message) {
	a.t.Helper()
	a.send(first)
	toA = a.drain()
	b.send(second)
	toB = b.drain()
	return append(toA, a.drain()...), toB
}

func beginTrade(a, b *player, fromA, fromB *lu.ClientTradeUpdate) {
	a.t.Helper()
	inTurn(a, &lu.ClientTradeRequest{Invitee: b.id}, b, &lu.ClientTradeRequest{Invitee: a.id})
	inTurn(a, fromA, b, fromB)
}

func agree(a, b *player) (toA, toB []wire.Message) {
	a.t.Helper()
	return inTurn(a, new(lu.ClientTradeAccept), b, new(lu.ClientTradeAccept))
}

func offerOf(coins uint64, id lu.ObjectID, count uint32) *lu.ClientTradeUpdate {
	return &lu.ClientTradeUpdate{Coins: coins, Items: []lu.TradeItem{{Key: id, ID: id, Count: wire.Some(count)}}}
}

func wantCancelled(t *testing.T, toA, toB []wire.Message) {
	t.Helper()
	both := slices.Concat(toA, toB)
	equal(t, "cancels, coin changes and new items",
		[]int{len(only[*lu.ServerTradeCancel](both)), len(only[*lu.SetCurrency](both)),
			len(only[*lu.AddItemToInventoryClientSync](both))}, []int{2, 0, 0})
}

func TestTradingCoins(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	root.do("coins 100 mail")
	root.send(&lu.ClientTradeRequest{NeedPopup: true, Invitee: ann.id})
	root.expect(&lu.ServerTradeInitialReply{Invitee: ann.id, Result: 1, Name: "Ann"})
	ann.expect(&lu.ServerTradeInvite{NeedPopup: true, Requestor: root.id, Name: "Root"})
	inTurn(ann, &lu.ClientTradeRequest{Invitee: root.id}, root, &lu.ClientTradeUpdate{Coins: 90})

	// A new offer takes back Ann's consent, and her first click is none.
	inTurn(ann, new(lu.ClientTradeAccept), root, &lu.ClientTradeUpdate{Coins: 30})
	root.send(new(lu.ClientTradeAccept))
	root.expect()
	ann.send(&lu.ClientTradeAccept{First: true})
	ann.expect(new(lu.ServerTradeAccept))
	root.expect(&lu.ServerTradeAccept{First: true})

	ann.send(new(lu.ClientTradeAccept))
	got := ann.expectNames("ServerTradeAccept SetCurrency UpdatePlayerStatistic")[1].(*lu.SetCurrency)
	trade := got.SourceTradeID
	equal(t, "the trade's id needs 8 bytes", trade > 1<<32, true)
	equal(t, "Ann's coins", got,
		&lu.SetCurrency{Subject: ann.id, Currency: 30, SourceType: 6, SourceLOT: -1, SourceTradeID: trade})
	root.expect(new(lu.ServerTradeAccept), new(lu.ServerTradeAccept),
		&lu.SetCurrency{Currency: 70, SourceType: 6, SourceLOT: -1, SourceTradeID: trade})

	toRoot, toAnn := agree(root, ann)
	equal(t, "answers outside a trade", len(toRoot)+len(toAnn), 0)
	w = w.restart()
	equal(t, "coins", []int64{w.join("Root").Coins(), w.join("Ann").Coins()}, []int64{70, 30})
}

func TestInvitationsThatAreRefused(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	bob, away := w.join("Bob"), w.join("RootAway")
	away.command("zone 1100")
	away.arrive()
	beginTrade(root, ann, new(lu.ClientTradeUpdate), new(lu.ClientTradeUpdate))
	for _, c := range []struct {
		from, to *player
		want     lu.TradeResult
	}{{bob, away, 0}, {bob, ann, 3}, {ann, bob, 3}, {bob, bob, 4}} {
		c.from.send(&lu.ClientTradeRequest{Invitee: c.to.id})
		equal(t, "the result", next[*lu.ServerTradeInitialReply](c.from).Result, c.want)
	}
}

func TestWhatEndsATrade(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(root *player){
		"a cancel":          func(root *player) { root.send(new(lu.ClientTradeCancel)) },
		"a logout":          func(root *player) { _ = root.Close() },
		"a change of zone":  func(root *player) { root.command("zone 1100") },
		"too high an offer": func(root *player) { root.send(&lu.ClientTradeUpdate{Coins: 1}) },
		"another's item":    func(root *player) { root.send(offerOf(0, root.Players()[0].ID+1, 1)) },
		"too many of one":   func(root *player) { root.send(offerOf(0, root.id+1, 2)) },
		"none of one":       func(root *player) { root.send(offerOf(0, root.id+1, 0)) },
		"one item twice": func(root *player) {
			root.send(&lu.ClientTradeUpdate{Items: []lu.TradeItem{{ID: root.id + 1}, {ID: root.id + 1}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			root, ann := start(t).meet()
			beginTrade(root, ann, offerOf(0, root.id+1, 1), new(lu.ClientTradeUpdate)) // The shirt's id follows its owner's.
			ann.send(new(lu.ClientTradeAccept))
			ann.expect()
			end(root)
			next[*lu.ServerTradeCancel](ann)
		})
	}
}

func TestTradingItems(t *testing.T) {
	w := start(t, withItems(t))
	root, ann := w.meet()
	root.do("coins 9 mail")
	apples, hat := root.give(apple, 4), root.give(beret, 1)
	root.send(&lu.EquipInventory{ItemToEquip: hat})
	beginTrade(root, ann, new(lu.ClientTradeUpdate), new(lu.ClientTradeUpdate))
	root.send(&lu.ClientTradeUpdate{Coins: 2,
		Items: []lu.TradeItem{{ID: apples, LOT: 1, Count: wire.Some[uint32](3)}, {ID: hat}}})
	shown := next[*lu.ServerTradeUpdate](ann).Items
	equal(t, "what Ann is shown", []any{shown[0].LOT, shown[0].Count.Value, shown[1].LOT}, []any{apple, uint32(3), beret})

	toRoot, toAnn := agree(root, ann)
	equal(t, "apples left", only[*lu.RemoveItemFromInventory](toRoot)[0].Remaining, 1)
	equal(t, "the source", only[*lu.AddItemToInventoryClientSync](toAnn)[0].Source, lu.LootSourceTrade)
	equal(t, "what Ann sees Root wear", wornIn(toAnn), []lu.LOT{4069, 2508})
	w = w.restart()
	equal(t, "Root's items", w.join("Root").inventory(), "100x1@2")
	ann = w.join("Ann")
	equal(t, "Ann's", []any{ann.inventory(), ann.Coins()}, []any{"100x3@2 101x1@3", int64(2)})
}

func TestATradeIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(giver, taker *player, id lu.ObjectID){
		"the coins are spent": func(giver, _ *player, _ lu.ObjectID) { giver.do("coins -1 mail") },
		"the bag is full":     func(_, taker *player, _ lu.ObjectID) { taker.give(beret, 18) },
		"the item has become bound": func(giver, _ *player, id lu.ObjectID) {
			giver.send(&lu.EquipInventory{ItemToEquip: id})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, withItems(t))
			giver, taker := w.join("Root"), w.join("Root2")
			giver.do("coins 5 mail")
			id := giver.give(crown, 1)
			beginTrade(giver, taker, offerOf(5, id, 1), new(lu.ClientTradeUpdate))
			spoil(giver, taker, id)
			toGiver, toTaker := agree(giver, taker)
			wantCancelled(t, toGiver, toTaker)

			w = w.restart()
			equal(t, "the giver's items", len(w.join("Root").saved("i")), 3)
			equal(t, "the taker's coins", w.join("Root2").Coins(), 0)
		})
	}
}

func TestNoHalfOfATradeThatCannotBeStoredIsKept(t *testing.T) {
	w := start(t, withItems(t))
	giver, taker := w.join("Root"), w.join("Root2")
	giver.do("coins 5 mail")
	beginTrade(giver, taker, offerOf(5, giver.give(crown, 1), 1), new(lu.ClientTradeUpdate))
	w.breakTable("INSERT ON lu_items") // The coins alone could still be stored, as each player leaves.
	giver.send(new(lu.ClientTradeAccept))
	taker.send(new(lu.ClientTradeAccept))
	giver.wantSaveFailure()
	taker.wantSaveFailure()

	w = w.restart()
	giver = w.join("Root")
	equal(t, "the giver's items and coins", []any{len(giver.saved("i")), giver.Coins()}, []any{3, int64(5)})
	equal(t, "the taker's coins", w.join("Root2").Coins(), 0)
}

func TestARequestToTradeBindsNobody(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	bob := w.join("Bob")
	root.send(&lu.ClientTradeRequest{Invitee: ann.id}, new(lu.ClientTradeUpdate))
	root.drain()
	equal(t, "offers shown to Ann", len(only[*lu.ServerTradeUpdate](ann.drain())), 0)

	bob.send(&lu.ClientTradeRequest{Invitee: ann.id})
	equal(t, "the answer to Bob", next[*lu.ServerTradeInitialReply](bob).Result, lu.TradeResultInviteSent)
	inTurn(ann, &lu.ClientTradeRequest{Invitee: bob.id}, ann, new(lu.ClientTradeUpdate))
	next[*lu.ServerTradeUpdate](bob)
}

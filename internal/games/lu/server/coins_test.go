package server_test

import (
	"math"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func gained(n int64) wire.Message { return &lu.UpdatePlayerStatistic{UpdateID: 1, UpdateValue: n} }

// breakTable makes every change of a kind to a table fail, until mend.
func (w *world) breakTable(change string) (mend func()) {
	w.t.Helper()
	exec := func(statement string) {
		_, err := w.Env.Store.DB.ExecContext(w.ctx, statement)
		check(w.t, err)
	}
	exec("CREATE TRIGGER broken BEFORE " + change + " BEGIN SELECT RAISE(ABORT, 'the disk is full'); END")
	return func() { exec("DROP TRIGGER broken") }
}

// wantSaveFailure wants the player to be dropped, since a change of theirs is lost, and to have had
// nothing of it confirmed.
func (p *player) wantSaveFailure() {
	p.t.Helper()
	for {
		switch m := p.receive().(type) {
		case *lu.DisconnectNotify:
			equal(p.t, "why the session ended", m.Reason, lu.DisconnectReasonSaveFailed)
			return
		case *lu.SetCurrency, *lu.AddItemToInventoryClientSync, *lu.NotifyClientFlagChange, *lu.NotifyMission:
			p.t.Fatalf("got the confirmation %T%+v", m, m)
		}
	}
}

func TestEachCauseHasItsSourceFields(t *testing.T) {
	root := start(t).join("Root")
	var total int64
	for _, c := range []struct {
		cause  string
		source lu.LootSource
		lot    lu.LOT
		object lu.ObjectID
	}{
		{"mission", 2, 1, root.id}, {"Achievement", 5, 1, root.id}, {"activity", 10, 1, root.id},
		{"vendor", 9, 1867, 0x0400400000000000}, {"mail", 3, -1, 0}, {"death", 8, -1, 0}, {"level_reward", 20, -1, 0},
		{"none", 0, -1, 0},
	} {
		total += 10
		root.command("coins 10 %s", c.cause)
		root.expect(&lu.SetCurrency{Currency: total, SourceType: c.source, SourceLOT: c.lot, SourceObject: c.object},
			gained(10))
	}
	root.command("coins %d mail", int64(math.MaxInt64))
	root.expectNotice("no wallet holds")
	root.command("coins %d mail", int64(math.MinInt64))
	root.expect(&lu.SetCurrency{SourceType: 3, SourceLOT: -1})
}

func TestOnlyWhatWasDroppedCanBePickedUp(t *testing.T) {
	root, ann := start(t).meet()
	root.command("dropcoins 30")
	loot := next[*lu.DropClientLoot](root)
	equal(t, "the drop", []any{loot.Currency, loot.Item, loot.Owner}, []any{int32(30), lu.LOT(-1), root.id})
	ann.send(&lu.PickupCurrency{Currency: 1})
	ann.expect()

	at := lu.Vec3{X: 1, Y: 2, Z: 3}
	for _, n := range []uint32{0, 31, 20, 11, 10, 1} {
		root.send(&lu.PickupCurrency{Currency: n, Position: at})
	}
	root.expect(&lu.SetCurrency{Currency: 20, Position: at, SourceType: 11, SourceLOT: -1}, gained(20),
		&lu.SetCurrency{Currency: 30, Position: at, SourceType: 11, SourceLOT: -1}, gained(10))
}

func TestWhatCannotBeSavedIsNotAnnounced(t *testing.T) {
	w := start(t)
	root := w.join("Root")
	root.do("dropcoins 5")
	mend := w.breakTable("UPDATE OF coins ON lu_characters")
	root.send(&lu.PickupCurrency{Currency: 5})
	root.wantSaveFailure()
	mend()
	equal(t, "coins", w.join("Root").Coins(), 0)
	w.wantLog("the disk is full")
}

func TestDeath(t *testing.T) {
	root, ann := start(t).meet()
	root.do("coins 1000 mail")
	how := lu.DeathCause{DeathType: "electro", Force: 2, Killer: 7}
	root.send(new(lu.RequestResurrect), &lu.RequestDie{Cause: how}, new(lu.RequestSmashPlayer))
	got := root.expectNames("ReplicaSerialization Die SetCurrency")
	equal(t, "health", got[0].(*lu.ReplicaSerialization).Player.Destroyable.Stats.Value.Health, 0)
	equal(t, "the death", got[1].(*lu.Die), &lu.Die{Subject: root.id, ClientDeath: true, SpawnLoot: true, Cause: how})
	equal(t, "the loss", got[2].(*lu.SetCurrency),
		&lu.SetCurrency{Subject: root.id, Currency: 990, SourceType: 8, SourceLOT: -1})

	root.send(new(lu.RequestResurrect), &lu.PickupCurrency{Currency: 10})
	got = root.expectNames("Resurrect ReplicaSerialization SetCurrency UpdatePlayerStatistic")
	equal(t, "health", got[1].(*lu.ReplicaSerialization).Player.Destroyable.Stats.Value.Health, 4)
	equal(t, "coins that were won back", root.Coins(), 1000)
	ann.expectNames("ReplicaSerialization Die Resurrect ReplicaSerialization")
}

func TestWhatADeathCosts(t *testing.T) {
	t.Parallel()
	files := cdclienttest.Folder(t, cdclient.Tables{
		WorldConfig: []cdclient.WorldConfig{{CoinsLostPercent: 0.1, CoinsLostMin: 5, CoinsLostMax: 50}},
		ZoneTable: []cdclient.Zone{{Map: 1100, LoseCoinsOnDeath: new(false)},
			{Map: 1101, LoseCoinsOnDeath: new(true)}, {Map: 1200}},
	})
	for files, losses := range map[string][]struct{ zone, coins, loss int64 }{
		"":    {{1100, 0, 0}, {1100, 1, 1}, {1100, 199, 1}, {1100, 200, 2}, {1100, 1 << 62, 10_000}, {1101, 500, 0}},
		files: {{1100, 500, 0}, {1101, 4, 0}, {1101, 5, 5}, {1101, 300, 30}, {1101, 9000, 50}, {1200, 300, 30}},
	} {
		root := startIn(t, t.TempDir(), func(o *server.Options) { o.Files = files }).join("Root")
		for _, c := range losses {
			root.command("zone %d", c.zone)
			root.arrive()
			root.command("coins %d mail", c.coins-root.Coins())
			root.send(new(lu.RequestSmashPlayer))
			root.drain()
			if loss := c.coins - root.Coins(); loss != c.loss {
				t.Errorf("%+v lost %d", c, loss)
			}
		}
	}
}

func TestAFlagThatCannotBeSavedIsNotConfirmed(t *testing.T) {
	w := start(t)
	ann := w.join("Ann")
	mend := w.breakTable("UPDATE ON lu_characters")
	check(t, ann.Send(&lu.SetFlag{Flag: true, FlagID: 7}))
	ann.wantSaveFailure()
	mend()
	ann = w.join("Ann")
	check(t, ann.Send(&lu.SetFlag{Flag: true, FlagID: 7}))
	ann.expect(&lu.NotifyClientFlagChange{Subject: ann.id, Flag: true, FlagID: 7})
}

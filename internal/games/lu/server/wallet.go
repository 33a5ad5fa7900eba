package server

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The wallet's refusals.
var (
	errTooFewCoins  = errors.New("there are too few coins")
	errTooManyCoins = errors.New("no wallet holds that many coins")
)

// A purse is one player's coins within a transaction.
type purse struct {
	t     *transaction
	coins int64
}

// purse returns a player's coins, whose new total they will be told with its cause.
// A transaction takes each player's once.
func (t *transaction) purse(p *player, cause cause) *purse {
	t.involve(p)
	u := &purse{t: t, coins: p.coins}
	t.write(func(ctx context.Context, tx *store.Tx) error {
		return mustChange(ctx, tx, errGone, "UPDATE lu_characters SET coins = ? WHERE id = ?", u.coins, p.id)
	})
	t.then(func() {
		gain := u.coins - p.coins
		p.coins = u.coins
		p.tell(cause.announce(p))
		if gain > 0 {
			p.count(lu.StatisticCoinsCollected, gain)
			p.tell(&lu.UpdatePlayerStatistic{UpdateID: lu.StatisticCoinsCollected, UpdateValue: gain})
		}
	})
	return u
}

// add adds n coins, or loses them. A loss stops at 0.
func (u *purse) add(n int64) {
	if n > math.MaxInt64-u.coins {
		u.t.refuse(errTooManyCoins)
		return
	}
	u.coins = max(u.coins+n, 0)
}

// pay takes n coins, which is not negative, or refuses the transaction.
func (u *purse) pay(n int64) {
	if n > u.coins {
		u.t.refuse(errTooFewCoins)
		return
	}
	u.coins -= n
}

// scaled returns floor(n × scalar), within what a wallet holds. The database's scalar
// counts as the decimal that its author typed: as a float32, ten times 0.7 is under 7.
func scaled(n int64, scalar float32) int64 {
	typed, _ := new(big.Rat).SetString(fmt.Sprint(scalar)) // The database has only finite ones.
	product := new(big.Int).Mul(big.NewInt(n), typed.Num())
	switch product.Quo(product, typed.Denom()); {
	case product.Sign() < 0:
		return 0
	case !product.IsInt64():
		return math.MaxInt64
	}
	return product.Int64()
}

// A cause is why coins change. Of its details, only those that go with the source
// are used.
type cause struct {
	source    lu.LootSource
	position  lu.Vec3 // of a pickup
	vendor    lu.ObjectID
	vendorLOT lu.LOT
	trade     lu.ObjectID
}

// announce fills in the source fields as the live game did.
func (c cause) announce(p *player) *lu.SetCurrency {
	m := lu.NewSetCurrency()
	m.Currency, m.SourceType = p.coins, c.source
	switch c.source {
	case lu.LootSourcePickup:
		m.Position = c.position
	case lu.LootSourceMission, lu.LootSourceAchievement, lu.LootSourceActivity:
		m.SourceLOT, m.SourceObject = lu.PlayerLOT, p.id
	case lu.LootSourceVendor:
		m.SourceLOT, m.SourceObject = c.vendorLOT, c.vendor
	case lu.LootSourceTrade:
		m.SourceTradeID = c.trade
	}
	return m
}

// dropCoins scatters coins at the player's feet, for them alone.
func (p *player) dropCoins(n int32) {
	p.dropped += int64(n)
	p.tell(&lu.DropClientLoot{
		Currency: n, Item: lu.NoLOT, LootID: p.server.newPassingID(), Owner: p.id, Source: p.id, SpawnPosition: p.frame.Position,
	})
}

func (c *connection) pickUpCoins(m *lu.PickupCurrency) error {
	p, n := c.player, int64(m.Currency)
	switch {
	case n == 0:
		return nil
	case n > p.dropped:
		return fmt.Errorf("it names %d coins, where %d were dropped", n, p.dropped)
	case !finite(m.Position):
		return errNotANumber
	}
	return c.transact(func(t *transaction) {
		t.purse(p, cause{source: lu.LootSourcePickup, position: m.Position}).add(n)
		t.then(func() { p.dropped -= n })
	})
}

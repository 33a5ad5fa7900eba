package world

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	errTooFewCoins  = errors.New("there are too few coins")
	errTooManyCoins = errors.New("no wallet holds that many coins")
)

// A coinSource says why coins change. Only the details that go with its kind are used.
type coinSource struct {
	kind      lu.LootSource
	position  lu.Vec3 // of a pickup
	vendor    lu.ObjectID
	vendorLOT lu.LOT
	trade     lu.ObjectID
}

// addCoins adds n coins within a transaction, or loses them. A loss stops at 0.
func (p *Player) addCoins(n int64, source coinSource) error {
	if n > math.MaxInt64-p.Coins {
		return errTooManyCoins
	}
	p.edit()
	p.Coins = max(p.Coins+n, 0)
	p.tell(source.message(p))
	if n > 0 {
		p.countAndTell(lu.StatisticCoinsCollected, n)
	}
	return nil
}

// pay takes a price, which is not negative, within a transaction.
func (p *Player) pay(price int64, source coinSource) error {
	if price > p.Coins {
		return errTooFewCoins
	}
	return p.addCoins(-price, source)
}

// message fills in the source fields as the live game did.
func (s coinSource) message(p *Player) *lu.SetCurrency {
	m := lu.NewSetCurrency()
	m.Currency, m.SourceType = p.Coins, s.kind
	switch s.kind {
	case lu.LootSourcePickup:
		m.Position = s.position
	case lu.LootSourceMission, lu.LootSourceAchievement, lu.LootSourceActivity:
		m.SourceLOT, m.SourceObject = lu.PlayerLOT, p.ID
	case lu.LootSourceVendor:
		m.SourceLOT, m.SourceObject = s.vendorLOT, s.vendor
	case lu.LootSourceTrade:
		m.SourceTradeID = s.trade
	}
	return m
}

// scaled returns floor(n × scalar), within what a wallet holds. The database's scalar
// counts as the decimal that its author typed: as a float32, ten times 0.7 is under 7.
func scaled(n int64, scalar float32) int64 {
	if n <= 0 || scalar <= 0 {
		return 0
	}
	// The scalar is digits / unit. Decimals past the 19th are dropped, so that both fit.
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(float64(scalar), 'f', -1, 32), ".")
	fraction = fraction[:min(len(fraction), 19)]
	digits, err := strconv.ParseUint(whole+fraction, 10, 64)
	unit := uint64(math.Pow10(len(fraction)))
	high, low := bits.Mul64(uint64(n), digits)
	if err != nil || high >= unit {
		return math.MaxInt64
	}
	product, _ := bits.Div64(high, low, unit)
	return int64(min(product, math.MaxInt64))
}

func (p *Player) pickUpCoins(m *lu.PickupCurrency) error {
	n := int64(m.Currency)
	switch {
	case n == 0:
		return nil
	case n > p.droppedCoins:
		return fmt.Errorf("it names %d coins, where %d were dropped", n, p.droppedCoins)
	case !geometry.Finite(m.Position):
		return errNotANumber
	}
	return p.transact(func() error {
		p.instance.afterwards(func() { p.droppedCoins -= n })
		return p.addCoins(n, coinSource{kind: lu.LootSourcePickup, position: m.Position})
	})
}

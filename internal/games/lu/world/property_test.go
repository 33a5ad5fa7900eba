package world

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A simulation plays at random, with a disk that lags, fails and is cut off by crashes. Vendors
// pay what they charge and a death costs nothing, so wealth comes only from drops and rewards.
type simulation struct {
	*game
	random  *rand.Rand
	players []*simulated
	drops   []*lu.DropClientLoot // all that anyone was ever shown, to be asked for again and again
	taken   map[lu.ObjectID]bool

	pickedUp     int64   // the worth of the drops whose pickups are stored
	pickedUpWith []int64 // and of those in each change that waits
	counts       map[string]int
}

// A simulated player keeps what their client was told that they own.
type simulated struct {
	*tester
	coins, coinsLying int64
	stacks            map[lu.ObjectID]int32
}

var simulatedMissions = []int32{1, 2, 3}

func market(s *scenario) {
	s.ZoneTable[2].LoseCoinsOnDeath = new(false)
	s.VendorComponent[0].SellScalar = 1
	for _, lot := range []lu.LOT{
		miniature.Greeter, miniature.Vendor, miniature.Crate, miniature.Crate, miniature.Bridge, miniature.Enemy,
	} {
		s.spawner(lot, at(2, 0), "respawn=3:1")
	}
	s.mission(missionRow{ID: 1, RewardCoins: 100, Item1: miniature.Sword, Repeatable: true, RepeatCoins: 30,
		RepeatItem1: miniature.Potion},
		taskRow{Type: smashTask, Target: miniature.Crate, TargetValue: 2})
	s.mission(missionRow{ID: 2, RewardCoins: 200, Item1: miniature.Sword, Count1: 12},
		taskRow{Type: buildTask, Target: 77})
	s.mission(missionRow{ID: 3, RewardCoins: 40},
		taskRow{Type: gatherTask, Target: miniature.Brick, TargetValue: 2, Parameters: "1"})
	s.mission(missionRow{ID: 4, IsMission: achievement, RewardCoins: 7, Item1: miniature.Sword, Count1: 9},
		taskRow{Type: missionTask, Target: 2})
	s.mission(missionRow{ID: 5, IsMission: achievement, RewardCoins: 11, Item1: miniature.Potion},
		taskRow{Type: gatherTask, Target: miniature.Sword})
}

func simulate(t *testing.T, seed uint64, steps int) *simulation {
	s := &simulation{game: newGame(t, market), random: rand.New(rand.NewPCG(seed, 0)), counts: make(map[string]int)}
	s.taken, s.slowDisk = make(map[lu.ObjectID]bool), true
	for range 3 {
		s.players = append(s.players, s.follow(s.join(field)))
	}
	for step := range steps {
		i := s.random.IntN(len(s.players))
		s.disturb(i)
		s.readInboxes()
		s.act(s.players[i], s.players[(i+1)%len(s.players)])
		s.readInboxes()
		s.checkDisk(fmt.Sprintf("seed %d, step %d", seed, step))
	}
	return s
}

// follow starts from what a client is told as it enters.
func (s *simulation) follow(c *tester) *simulated {
	stored := s.disk.stored[c.ID]
	p := &simulated{tester: c, coins: stored.Coins, stacks: make(map[lu.ObjectID]int32)}
	for _, it := range stored.Items {
		p.stacks[it.ID] = it.Count
	}
	return p
}

func pick[T any](random *rand.Rand, from []T) (picked T) {
	if len(from) == 0 {
		return picked
	}
	return from[max(len(from)-1-random.IntN(12), random.IntN(len(from)))] // The newest are the likeliest.
}

func (s *simulation) store(n int) {
	s.pickedUpWith = append(s.pickedUpWith, make([]int64, len(s.disk.waiting)-len(s.pickedUpWith))...)
	for _, worth := range s.pickedUpWith[:n] {
		s.pickedUp += worth
	}
	s.pickedUpWith = s.pickedUpWith[n:]
	s.disk.store(n)
}

// disturb lets time pass and the disk catch up, and now and then does worse.
func (s *simulation) disturb(player int) {
	s.wait(time.Duration(s.random.IntN(400)) * time.Millisecond)
	switch roll := s.random.IntN(200); {
	case roll < 80 && s.disk.fault == nil:
		s.store(s.random.IntN(len(s.disk.waiting) + 1))
	case roll < 110:
		s.disk.fault = nil
		s.SaveChanges()
	case roll < 112:
		s.disk.fault = errors.New("the disk is full")
	case roll < 115 && s.disk.fault == nil:
		s.counts["logouts"]++
		s.players[player].Leave()
		s.store(len(s.disk.waiting))
		s.players[player] = s.follow(s.rejoin(s.players[player].ID))
	case roll == 115:
		s.counts["crashes"]++
		s.counts["changes lost"] += len(s.disk.waiting)
		s.disk.waiting, s.pickedUpWith, s.disk.fault, s.drops = nil, nil, nil, nil
		clear(s.taken) // The new instance counts its ids from the start.
		now := s.clock.Now()
		s.game = startGame(s.t, s.disk, s.config)
		s.slowDisk = true
		s.wait(now.Sub(s.clock.Now()))
		for i, p := range s.players {
			s.players[i] = s.follow(s.rejoin(p.ID))
		}
	}
}

func (s *simulation) act(p, other *simulated) {
	object := func(lot lu.LOT) lu.ObjectID { return pick(s.random, p.shown(lot)) }
	stack, vendor := pick(s.random, p.Items), object(miniature.Vendor)
	var requests []wire.Message
	switch s.random.IntN(14) {
	case 0, 1, 2:
		requests = p.castOf(skill.BareHand, object(pick(s.random, []lu.LOT{miniature.Enemy, miniature.Crate})), noChoices)
	case 3, 4, 5, 6:
		s.pickUp(p)
	case 7:
		requests = []wire.Message{new(lu.RequestResurrect), &lu.RequestUse{Object: object(miniature.Bridge)}}
	case 8, 9:
		mission := &lu.MissionDialogueOK{Subject: object(miniature.Greeter),
			MissionID: simulatedMissions[s.random.IntN(3)]}
		requests = []wire.Message{new(lu.RequestResurrect), mission, mission}
	case 10:
		requests = []wire.Message{&lu.BuyFromVendor{Subject: vendor, Item: miniature.Potion, Count: s.random.Int32N(3)}}
	case 11:
		requests = []wire.Message{&lu.SellToVendor{Subject: vendor, Item: stack.ID, Count: s.random.Int32N(3)}}
	case 12:
		requests = []wire.Message{&lu.BuybackFromVendor{Subject: vendor, Item: pick(s.random, p.sold).ID, Count: 1}}
	case 13:
		_ = other.try(&lu.ClientTradeRequest{Invitee: p.ID})
		_ = p.try(&lu.ClientTradeRequest{Invitee: other.ID})
		_ = p.try(&lu.ClientTradeUpdate{Coins: s.random.Uint64N(9), Items: []lu.TradeItem{{ID: stack.ID}}})
		_ = other.try(new(lu.ClientTradeAccept))
		requests = []wire.Message{new(lu.ClientTradeAccept)}
	}
	for _, m := range requests {
		_ = p.try(m) // Many are refused, which is the point.
	}
}

// pickUp asks for a drop, whoever's it is and whether or not it has been taken.
func (s *simulation) pickUp(p *simulated) {
	d := pick(s.random, s.drops)
	if d == nil {
		return
	}
	before, worth := len(s.disk.waiting), int64(d.Currency)
	if d.Item == lu.NoLOT {
		if p.try(&lu.PickupCurrency{Currency: uint32(d.Currency)}) != nil {
			return
		}
		p.coinsLying -= worth
		equal(s.t, "no more coins are picked up than were dropped", p.coinsLying >= 0, true)
	} else {
		if p.try(&lu.PickupItem{LootID: d.LootID}) != nil {
			return
		}
		equal(s.t, "the item's owner, and whether it was taken before", []any{d.Owner, s.taken[d.LootID]},
			[]any{p.ID, false})
		s.taken[d.LootID], worth = true, s.worth(cdclient.Stack{LOT: d.Item, Count: 1})
	}
	s.counts["pickups"]++
	if worth > 0 {
		s.pickedUpWith = append(append(s.pickedUpWith, make([]int64, before-len(s.pickedUpWith))...), worth)
	}
}

func (s *simulation) worth(stacks ...cdclient.Stack) (total int64) {
	for _, stack := range stacks {
		total += int64(s.kindOf(stack.LOT).BaseValue) * int64(stack.Count)
	}
	return total
}

func (s *simulation) readInboxes() {
	for _, p := range s.players {
		for _, m := range p.inbox {
			switch m := m.(type) {
			case *lu.DropClientLoot:
				s.drops = append(s.drops, m)
				p.coinsLying += int64(m.Currency)
			case *lu.SetCurrency:
				p.coins = m.Currency
				s.counts["coins by "+m.SourceType.String()]++
			case *lu.AddItemToInventoryClientSync:
				if m.Bag != lu.BagBuyback {
					p.stacks[m.ItemID] = int32(m.Total)
				}
			case *lu.RemoveItemFromInventory:
				delete(p.stacks, m.ItemID)
				if m.Bag != lu.BagBuyback && m.Remaining > 0 {
					p.stacks[m.ItemID] = int32(m.Remaining)
				}
			}
		}
		p.inbox = nil
	}
}

// checkDisk holds what a crash would leave, were it to come now.
func (s *simulation) checkDisk(when string) {
	var owned, rewarded int64
	for _, p := range s.players {
		stored := s.disk.stored[p.ID]
		stacks := make(map[lu.ObjectID]int32)
		owned += stored.Coins
		for _, it := range stored.Items {
			stacks[it.ID] = it.Count
			owned += s.worth(cdclient.Stack{LOT: it.LOT, Count: it.Count})
		}
		equal(s.t, when+": what a player was told", []any{p.coins, p.stacks}, []any{stored.Coins, stacks})
		for id, record := range stored.Missions {
			mission, _ := s.files.Mission(id)
			if times := int64(record.timesCompleted()); times > 0 {
				equal(s.t, when+": only a repeatable mission is repeated", times == 1 || mission.Repeatable, true)
				rewarded += mission.RewardCoins + s.worth(mission.RewardItems()...)
				rewarded += (times - 1) * (mission.RepeatCoins + s.worth(mission.RepeatItems()...))
			}
		}
	}
	equal(s.t, when+": all that is owned, against drops and rewards", owned, s.pickedUp+rewarded)
}

func TestLootAndRewardsArePaidOnceThroughLogoutsAndCrashes(t *testing.T) {
	testutil.SkipIfShort(t)
	counts := make(map[string]int)
	for seed := range uint64(8) {
		for what, n := range simulate(t, seed, 1200).counts {
			counts[what] += n
		}
	}
	t.Log(counts)
	for _, what := range []string{
		"logouts", "crashes", "changes lost", "pickups", "coins by mission", "coins by achievement", "coins by vendor",
		"coins by trade",
	} {
		if counts[what] < 20 {
			t.Errorf("the play had only %d %s", counts[what], what)
		}
	}
}

func TestTheSameSeedGivesTheSamePlay(t *testing.T) {
	equal(t, "what is stored", simulate(t, 99, 500).disk.stored, simulate(t, 99, 500).disk.stored)
}

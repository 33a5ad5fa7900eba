package world

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

var (
	firstSeed = flag.Uint64("uo-seed", 1, "seed of the first random evening")
	evenings  = flag.Int("uo-evenings", 3, "number of random evenings")
)

// An evening is several players who do things at random, sensible or not.
type evening struct {
	*shard
	random  *rand.Rand
	serials []uo.Serial
	playing map[uo.Serial]*tester
	// gold is what all the gold on the disk should come to, once the entries that wait are there.
	gold int
	// goldBefore has what it came to before each entry, for a crash that loses those from there on.
	goldBefore map[*Change]int
	done       map[string]int // how often each thing that must not go untried has happened
}

func pick[T any](e *evening, list []T) T { return list[e.random.IntN(len(list))] }

// TestRandomPlayNeitherDoublesNorLosesAnItem holds, after every action, that each item is in exactly one
// place, that the disk says what memory says, that every screen is right, and that gold is conserved
// but for loot, vendors and decay. A crash keeps some of the waiting entries, and loses the rest.
func TestRandomPlayNeitherDoublesNorLosesAnItem(t *testing.T) {
	testutil.SkipIfShort(t)
	const actions = 3000
	done := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*evenings); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e := &evening{
				shard:  newShard(t, withStatics(wall(4, 2, 4)...), withTables(eveningTables)),
				random: rand.New(rand.NewPCG(seed, 0)), playing: map[uo.Serial]*tester{},
				goldBefore: map[*Change]int{}, done: done,
			}
			e.begin()
			for range actions {
				e.act()
				e.check()
			}
		})
	}
	for _, what := range []string{"trade", "purchase", "sale", "loot", "death", "logout", "crash that lost entries",
		"deposit"} {
		if done[what] == 0 {
			t.Errorf("there was no %s, in %v", what, done)
		}
	}
	t.Log(done)
}

const eveningTables = `[spawners]
Bank = { at = [64, 62, 0], creatures = ["Banker"], range = 0, walking_range = 0 }
Shop = { at = [65, 66, 0], creatures = ["Provisioner"], range = 0, walking_range = 0 }
Stable = { at = [62, 66, 0], creatures = ["AnimalTrainer"], range = 0, walking_range = 0 }
Nest = { at = [66, 64, 0], creatures = ["Mongbat"], count = 2, range = 2, walking_range = 2, delay = 5 }
Patch = { at = [63, 64, 0], items = ["Apple", "Bag"], count = 2, range = 1, delay = 20 }`

func (e *evening) begin() {
	for i, draft := range []*uo.CharacterDraft{warrior("Ann"), warrior("Bob"), mage("Cy"), mage("Di")} {
		p := e.joinAs(draft, at(i%2, i/2), []wire.Version{modern, classic}[i%2])
		e.serials, e.playing[p.serial] = append(e.serials, p.serial), p
		e.stow("Gold", 3000, e.stow("Bag", 1, p.backpack()))
	}
	e.gold = 4 * 4000
	e.disk.appended = func(c *Change) { e.goldBefore[c] = e.gold }
}

// someItem returns one that the player's screen shows, and now and then any at all.
func (e *evening) someItem(p *tester) uo.Serial {
	if e.random.IntN(20) == 0 {
		return pick(e, slices.Sorted(maps.Keys(e.items)))
	}
	var near []uo.Serial
	for _, serial := range slices.Sorted(maps.Keys(p.conn.screen.items)) {
		if it := e.items[serial]; it != nil && p.checkReach(it) == nil {
			near = append(near, serial)
			if it.kind == e.kinds.gold || it.kind.Container != nil {
				near = append(near, serial, serial)
			}
		}
	}
	return pick(e, near)
}

func (e *evening) someMobile(p *tester) uo.Serial {
	return pick(e, slices.Sorted(maps.Keys(p.conn.screen.mobiles)))
}

// allGold counts the gold that lasts, in memory.
func (e *evening) allGold() (total int) {
	for _, it := range e.items {
		if it.kind == e.kinds.gold && it.lasts() {
			total += it.amount
		}
	}
	return total
}

// lootGold counts the gold on creatures' corpses, which is not saved.
func (e *evening) lootGold() (total int) {
	for _, it := range e.items {
		if it.kind == e.kinds.gold && it.root().kind == e.kinds.corpse && !it.lasts() {
			total += it.amount
		}
	}
	return total
}

// passTime allows for the gold that rots away meanwhile: that which lay on the ground or on a corpse that is gone.
func (e *evening) passTime(d time.Duration) {
	for ; d > 0; d -= 5 * time.Second { // In steps, so that no corpse is both made and gone within one.
		lying := map[*item]int{}
		for _, it := range e.items {
			if it.kind == e.kinds.gold && it.lasts() && it.root().onGround {
				lying[it] = it.amount
			}
		}
		e.wait(min(d, 5*time.Second))
		for it, amount := range lying {
			if it.deleted {
				e.gold -= amount
			}
		}
	}
}

func (e *evening) act() {
	serial := pick(e, e.serials)
	p := e.playing[serial]
	switch roll := e.random.IntN(1000); {
	case p == nil:
		e.playing[serial] = e.login(serial, Link{Version: pick(e, []wire.Version{modern, classic})})
	case roll < 8:
		e.crashMidway()
	case roll < 20:
		p.logOut()
		delete(e.playing, serial)
		e.done["logout"]++
	case roll < 25:
		e.playing[serial] = p.again()
	case roll < 35 && !p.dead():
		p.kill()
		e.done["death"]++
	case roll < 400 && p.dead():
		e.do(func() { _ = p.revive() })
	case roll < 37:
		e.passTime(8 * time.Minute)
	case roll < 80:
		e.disk.stalled = !e.disk.stalled && roll < 50
		e.settle()
	case roll < 400:
		e.passTime(500 * time.Millisecond)
	}
	if p := e.playing[serial]; p != nil {
		loot := e.lootGold()
		e.play(p)
		if taken := loot - e.lootGold(); taken != 0 {
			e.gold += taken
			e.done["loot"]++
		}
	}
}

func (e *evening) play(p *tester) {
	held := p.wornOn(layerCursor)
	switch roll := e.random.IntN(100); {
	case held != nil && roll < 85:
		e.putDown(p, held)
	case p.trade != nil && roll < 40:
		p.request(&uo.TradeAccept{Container: p.tradeBox().serial, Accepted: 1})
		if p.trade == nil {
			e.done["trade"]++
		}
	case roll < 50:
		p.request(&uo.LiftRequest{Serial: e.someItem(p), Amount: pick(e, []uint16{0, 1, 7, 300, 0xffff, 0xffff})})
	case roll < 65:
		p.doubleClick(e.someItem(p))
	case roll < 68:
		p.doubleClick(e.someMobile(p))
	case roll < 78:
		p.request(&uo.MovementRequest{Direction: pick(e, []uo.Direction{p.facing, p.facing, uo.Direction(roll % 8)})})
	case roll < 80:
		p.jump(at(pick(e, []int{0, 0, 0, 1, 18, 19, 20}), e.random.IntN(2)))
	case roll < 82:
		p.request(&uo.SetWarMode{WarMode: roll%2 == 0})
	case roll < 85:
		p.request(&uo.AttackRequest{Serial: e.someMobile(p)})
	case roll < 90:
		p.say("%s", pick(e, []string{"bank", "bank", "withdraw 200"}))
	case roll < 91:
		p.request(&uo.Resynchronize{})
	default:
		e.shop(p)
	}
}

func (e *evening) putDown(p *tester, held *item) {
	drop := &uo.DropRequest{Serial: held.serial, X: anywhere, Y: anywhere}
	switch roll := e.random.IntN(10); {
	case roll == 0:
		p.request(&uo.EquipRequest{Serial: held.serial, Mobile: p.serial})
		return
	case roll == 1:
		drop.X, drop.Y, drop.Container = uint16(p.X+e.random.IntN(7)-3), uint16(p.Y+e.random.IntN(3)), groundSerial
	case roll < 5:
		drop.Container = pick(e, append(e.serials, p.serial, e.someMobile(p)))
	case roll < 7:
		drop.X, drop.Y, drop.Container = 50, 70, e.someItem(p)
	default:
		drop.Container = e.someItem(p)
	}
	p.request(drop)
	if held.root().layer == uo.LayerBank {
		e.done["deposit"]++
	}
}

// shop reckons the price from the goods that changed hands, and not from what the vendor took or said.
func (e *evening) shop(p *tester) {
	vendor := p.nearest(sightRange, func(m *mobile) bool {
		return m.isVendor() && (m.creature.kind.Shop.Items != nil || e.random.IntN(9) == 0)
	})
	if vendor == nil {
		return
	}
	worth := func(divisor int) (total int) {
		for _, it := range e.items {
			if it.lasts() {
				total += it.amount * (it.kind.Price / divisor)
			}
		}
		return total + 550*p.petCount()
	}
	if e.random.IntN(2) == 0 {
		var wr ware
		e.do(func() { wr = pick(e, vendor.currentStock().wares) })
		before := worth(1)
		line := uo.Purchase{Serial: wr.serial, Amount: pick(e, []uint16{1, 1, 3, 0xffff})}
		p.request(&uo.VendorBuyReply{Vendor: vendor.serial, Action: buyAction, Items: []uo.Purchase{line, line}})
		e.gold -= worth(1) - before
		e.done["purchase"] += min(worth(1)-before, 1)
		return
	}
	before := worth(2)
	line := uo.Sale{Serial: e.someItem(p), Amount: pick(e, []uint16{1, 0xffff})}
	p.request(&uo.VendorSellReply{Vendor: vendor.serial, Items: []uo.Sale{line, line}})
	e.gold += before - worth(2)
	e.done["sale"] += min(before-worth(2), 1)
}

// crashMidway commits only some of the waiting entries. What comes back must be the world as it was after one of them.
func (e *evening) crashMidway() {
	e.disk.commit(e.random.IntN(len(e.disk.waiting) + 1))
	if len(e.disk.waiting) > 0 {
		e.done["crash that lost entries"]++
		e.gold = e.goldBefore[e.disk.waiting[0].change]
	}
	before := amounts(e.disk)
	e.disk.stalled = false
	e.crash()
	clear(e.playing)
	if after := amounts(e.disk); !maps.Equal(before, after) {
		e.t.Fatalf("a start changed the items from\n%v to\n%v", before, after)
	}
}

// amounts returns the amount of each item on the disk, but for the boxes of trades, which a start ends.
func amounts(d *disk) map[uo.Serial]int {
	found := map[uo.Serial]int{}
	for serial, row := range d.items {
		if row.Kind != tradeBoxKind.Name {
			found[serial] = row.Amount
		}
	}
	return found
}

func (e *evening) check() {
	e.checkPlaces()
	if got := e.allGold(); got != e.gold {
		e.t.Fatalf("there is %d gold, want %d", got, e.gold)
	}
	if len(e.disk.waiting) > 0 {
		return
	}
	lasting := map[uo.Serial]ItemRecord{}
	for serial, it := range e.items {
		if it.lasts() {
			lasting[serial] = it.record()
		}
	}
	for serial, row := range e.disk.items {
		if !reflect.DeepEqual(row, lasting[serial]) {
			e.t.Fatalf("the disk has %+v, and memory %+v", row, lasting[serial])
		}
	}
	if len(lasting) != len(e.disk.items) {
		e.t.Fatalf("the disk has %d items, and memory %d", len(e.disk.items), len(lasting))
	}
	for _, p := range e.playing {
		p.checkScreen()
	}
}

// checkPlaces walks down from the ground and the mobiles, and must meet each item exactly once.
func (e *evening) checkPlaces() {
	met := map[*item]bool{}
	var meet func(it *item, placed bool)
	meet = func(it *item, placed bool) {
		if met[it] || !placed || e.items[it.serial] != it || it.amount < 1 || it.amount > maxPile {
			e.t.Fatalf("this item is misplaced: %+v", it)
		}
		met[it] = true
		for _, inner := range it.contents {
			meet(inner, inner.container == it && inner.wearer == nil && !inner.onGround)
		}
	}
	for it := range e.itemsNear(at(0, 0), 64) {
		meet(it, it.onGround && it.container == nil && it.wearer == nil)
	}
	for _, m := range e.mobiles {
		layers := map[uo.Layer]bool{}
		for _, it := range m.worn {
			meet(it, it.wearer == m && it.container == nil && !it.onGround && !layers[it.layer])
			layers[it.layer] = true
		}
	}
	if len(met) != len(e.items) {
		e.t.Fatalf("%d of the %d items are nowhere", len(e.items)-len(met), len(e.items))
	}
}

// FuzzPackets holds that whatever an admin's client sends, the world stays whole and all that it sends can be decoded.
func FuzzPackets(f *testing.F) {
	for _, m := range []wire.Message{
		&uo.UnicodeSpeech{Text: "[go 1 2 3 0"}, &uo.UnicodeSpeech{Text: "[push bob east"},
		&uo.UnicodeSpeech{Text: "[add orc 2"},
		&uo.UnicodeSpeech{Text: "[kick root"}, &uo.UnicodeSpeech{Text: "withdraw 5"},
		&uo.MovementRequest{Direction: run},
		&uo.LiftRequest{Serial: firstItemSerial + 9, Amount: 1}, &uo.UseRequest{Serial: 2}, &uo.CastSpell{Spell: 4},
		&uo.TargetResponse{Cursor: 1, Serial: 2}, &uo.DropRequest{Serial: firstItemSerial + 9, Container: 2},
	} {
		packet, _ := m.Append(nil, wire.Context{From: wire.Client, Version: modern})
		f.Add(packet, packet)
	}
	small := newShard(f, withStatics()).config.Atlas
	f.Fuzz(func(t *testing.T, first, second []byte) {
		e := &evening{shard: newShard(t, func(_ testing.TB, c *Config) { c.Atlas = small })}
		root := e.joinAs(mage("Root"), at(0, 0), modern)
		bob := e.joinAs(warrior("Bob"), at(1, 1), wire.NewVersion(2, 0, 4, 0))
		for _, packet := range [][]byte{first, second} {
			if m, err := uo.Decode(packet, wire.Context{From: wire.Client, Version: modern}); err == nil {
				root.request(m)
				e.wait(time.Second)
			}
		}
		e.checkPlaces()
		if bob.inPlay() {
			bob.checkScreen()
		}
	})
}

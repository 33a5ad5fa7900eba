package world

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A shopLine is a line of the list as ClassicUO pairs it: the goods from the last on, and the prices from the first.
type shopLine struct {
	uo.ContainedItem
	uo.VendorPrice
}

func (p *tester) browse(vendor *mobile) (lines []shopLine) {
	p.shard.t.Helper()
	p.request(&uo.ContextMenuResponse{Serial: vendor.serial, Index: 1})
	goods := slices.Clone(last[*uo.ContainerContent](p).Items)
	slices.Reverse(goods)
	for i, price := range last[*uo.VendorBuyList](p).Items {
		lines = append(lines, shopLine{goods[i], price})
	}
	return lines
}

// order buys by the names in the list.
func (p *tester) order(vendor *mobile, amounts map[string]int) {
	p.shard.t.Helper()
	reply := &uo.VendorBuyReply{Vendor: vendor.serial, Action: buyAction}
	for _, line := range p.browse(vendor) {
		if amount := amounts[line.Name]; amount > 0 {
			reply.Items = append(reply.Items, uo.Purchase{Serial: line.Serial, Amount: uint16(amount)})
		}
	}
	p.request(reply)
}

func agree(players ...*tester) {
	for _, p := range players {
		p.request(&uo.TradeAccept{Container: p.tradeBox().serial, Accepted: 1})
	}
}

func TestEachShopLineShowsItsOwnPrice(t *testing.T) {
	s := newShard(t)
	for _, version := range []wire.Version{modern, classic} {
		ann := s.joinAs(warrior("Ann"+version.String()), at(0, 0), version)
		for _, trade := range []string{"Mage", "Alchemist", "Healer", "Blacksmith", "Provisioner", "Tailor",
			"InnKeeper"} {
			vendor := s.post(trade, at(1, 0))
			lines := ann.browse(vendor)
			want(t, "the packets", ann.answer(),
				"EquipUpdate EquipUpdate ContainerContent VendorBuyList DisplayContainer MobileStatus")
			want(t, trade+"'s lines", len(lines), len(vendor.creature.kind.Shop.Items))
			for i, kind := range vendor.creature.kind.Shop.Items {
				if l := lines[i]; l.ItemID != kind.Graphic || int(l.Price) != kind.Price || int(l.X) != i+1 {
					t.Errorf("%s lists %s as %+v", trade, kind.Name, l)
				}
			}
		}
	}
}

func TestAnOrderIsPaidForInFull(t *testing.T) {
	s := newShard(t)
	ann, smith := s.join("Ann", at(0, 0)), s.post("Blacksmith", at(1, 0))
	ann.order(smith, map[string]int{"platemail tunic": 65535, "heater shield": 65535})
	ann.wantTold("9480 gold, which you do not have")
	ann.wantAnswer("EndVendorTransaction")
	want(t, "gold", ann.has("Gold"), 1000)

	club := ann.browse(smith)[9]
	entries := s.disk.entries
	line := uo.Purchase{Serial: club.Serial, Amount: 20}
	ann.request(&uo.VendorBuyReply{Vendor: smith.serial, Action: buyAction, Items: []uo.Purchase{line, line}})
	want(t, "clubs after two lines for the whole stock", ann.has("Club"), 20)
	want(t, "gold", ann.has("Gold"), 1000-20*16)
	want(t, "entries", s.disk.entries-entries, 1)
	ann.checkScreen()

	ann.order(smith, map[string]int{"club": 1})
	want(t, "clubs once they are sold out", ann.has("Club"), 20)
	s.wait(time.Hour)
	ann.order(smith, map[string]int{"club": 1})
	want(t, "clubs after an hour", ann.has("Club"), 21)

	ann.jump(at(12, 0))
	ann.request(&uo.VendorBuyReply{Vendor: smith.serial, Action: buyAction, Items: []uo.Purchase{line}})
	ann.wantTold("too far")
}

func TestOnlyALargeOrderIsPaidFromTheBank(t *testing.T) {
	s := newShard(t)
	ann, smith := s.join("Ann", at(0, 0)), s.post("Blacksmith", at(1, 0))
	savings := s.stow("Gold", 5000, ann.wornOn(uo.LayerBank))
	ann.order(smith, map[string]int{"platemail tunic": 8})
	want(t, "savings after an order of 1,944", savings.amount, 5000)
	ann.order(smith, map[string]int{"platemail tunic": 9})
	want(t, "savings after an order of 2,187", savings.amount, 2813)
	want(t, "tunics", ann.has("PlateChest"), 9)
}

func TestAVendorPaysHalfForWhatItSells(t *testing.T) {
	s := newShard(t)
	ann, vendor := s.join("Ann", at(0, 0)), s.post("Provisioner", at(1, 0))
	ann.say("vendor sell")
	ann.wantTold("nothing that I would buy") // Her dagger and her candle are starting gear.

	bag := s.stow("Bag", 1, ann.backpack())
	bolts, banked := s.stow("Bolt", 10, bag), s.stow("Bolt", 10, ann.wornOn(uo.LayerBank))
	ann.say("vendor sell")
	bids := last[*uo.VendorSellList](ann).Items
	if len(bids) != 1 || bids[0].Serial != bolts.serial || bids[0].Price != 2 {
		t.Fatalf("the bids are %+v", bids)
	}
	ann.request(&uo.VendorSellReply{Vendor: vendor.serial, Items: []uo.Sale{
		{Serial: bag.serial, Amount: 1}, {Serial: bolts.serial, Amount: 7}, {Serial: bolts.serial, Amount: 65535},
		{Serial: bolts.serial, Amount: 1}, {Serial: banked.serial, Amount: 10},
		{Serial: ann.carried("Dagger").serial, Amount: 1},
	}})
	want(t, "gold", ann.has("Gold"), 1020)
	want(t, "bags", ann.has("Bag"), 1)
	ann.checkScreen()
}

func TestNoItemSellsForMoreThanItCostsAnywhere(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	cheapest := map[string]int{}
	var vendors []*mobile
	for _, kind := range content.Default().Creatures {
		if kind.Shop != nil {
			vendors = append(vendors, s.post(kind.Name, at(1, 0)))
			for _, line := range ann.browse(vendors[len(vendors)-1]) {
				if price, seen := cheapest[line.Name]; !seen || int(line.Price) < price {
					cheapest[line.Name] = int(line.Price)
				}
			}
		}
	}
	for _, vendor := range vendors {
		for _, kind := range s.config.Content.Items {
			if bid := vendor.bid(&item{kind: kind}); bid > cheapest[kind.Label] {
				t.Errorf("%s pays %d for a %s, which costs %d", vendor.name, bid, kind.Label, cheapest[kind.Label])
			}
		}
	}
}

func TestOneVendorAnswersByKeywordNameOrMenu(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	near, far := s.post("Tailor", at(1, 0)), s.post("Mage", at(4, 0))
	for _, c := range []struct {
		speech uo.UnicodeSpeech
		vendor *mobile
	}{
		{uo.UnicodeSpeech{Text: "Vendor, buy!"}, near},
		{uo.UnicodeSpeech{Text: "Händler kaufen", Type: uo.SpeechTypeKeywords, Keywords: []uint16{0x3c}}, near},
		{uo.UnicodeSpeech{Text: "mage buy"}, far},
		{uo.UnicodeSpeech{Text: "guards vendor buy bank"}, near},
		{uo.UnicodeSpeech{Text: "I might buy a horse"}, nil},
	} {
		ann.request(&c.speech)
		windows := all[*uo.DisplayContainer](ann)
		if c.vendor == nil && len(windows) > 0 || c.vendor != nil &&
			(len(windows) != 1 || windows[0].Serial != c.vendor.serial) {
			t.Errorf("%q opened %+v", c.speech.Text, windows)
		}
	}
	s.post("Banker", at(0, 9))
	ann.say("vendor buy bank guards")
	want(t, "windows for one macro", len(all[*uo.DisplayContainer](ann)), 2)
	ann.request(&uo.ContextMenuRequest{Serial: far.serial})
	want(t, "the second entry", last[*uo.DisplayContextMenu](ann).Entries[1].Text, 3006103)
	old := s.joinAs(warrior("Old"), at(0, 0), classic)
	old.request(&uo.ContextMenuRequest{Serial: far.serial})
	want(t, "the same for an old client", last[*uo.DisplayContextMenu](old).Entries[1].ShortText, 6103)
}

func TestAfterOneStepOrTurnABagInTheBankGivesUpNothing(t *testing.T) {
	for _, direction := range []uo.Direction{uo.DirectionEast, uo.DirectionNorth} {
		s := newShard(t)
		ann := s.join("Ann", at(0, 0))
		s.post("Banker", at(5, 5))
		bag := s.stow("Bag", 1, ann.wornOn(uo.LayerBank))
		ann.say("bank")
		ann.wantAnswer("EquipUpdate DisplayContainer ContainerContent")
		gold := ann.carried("Gold")
		ann.move(gold, bag.serial)
		want(t, "the gold's container", gold.container, bag)

		ann.request(&uo.MovementRequest{Direction: direction})
		ann.move(gold, ann.serial)
		ann.move(ann.carried("Dagger"), bag.serial)
		ann.doubleClick(bag.serial)
		ann.wantTold("bank box is closed")
		want(t, "the bag's items", len(bag.contents), 1)
		want(t, "the gold's container", gold.container, bag)
	}
}

func TestAWithdrawalMovesOneToFiveThousandInOneEntry(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	s.post("Banker", at(12, 0))
	s.stow("Gold", maxPile, ann.wornOn(uo.LayerBank)) // The box has no limit of weight.
	for _, amount := range []string{"-100", "0", "5001", "99999999999999999999", "all"} {
		ann.say("withdraw %s", amount)
		ann.wantTold("from 1 to 5000")
	}
	entries := s.disk.entries
	for range 4 {
		ann.say("I would withdraw 5,000 gold.")
	}
	ann.wantTold("cannot hold that much")
	want(t, "entries", s.disk.entries-entries, 3)
	want(t, "gold", ann.has("Gold"), 16_000)
	ann.say("balance")
	ann.wantTold("45000 gold")

	s.do(ann.commitCrime)
	ann.say("bank")
	ann.wantTold("no business with criminals")
}

func TestATradeSwapsInOneEntryWhenBothAgree(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.joinAs(mage("Bob"), at(1, 0), classic)
	ann.move(ann.carried("Katana"), bob.serial)
	bob.wantAnswer("ContainerContentUpdate ContainerContentUpdate TradeOpen TradeAcceptance ContainerContentUpdate")
	window := last[*uo.TradeOpen](bob)
	bob.move(bob.carried("Gold"), window.PartnerContainer)
	bob.wantTold("not yours")
	bob.move(bob.carried("Gold"), window.Container)
	bob.move(ann.tradeBox().contents[0], bob.serial)
	want(t, "katanas that Bob could just take", bob.has("Katana"), 0)

	entries := s.disk.entries
	// It counts for Bob, whichever box he names.
	bob.request(&uo.TradeAccept{Container: window.PartnerContainer, Accepted: 1})
	want(t, "Bob's tick on Ann's screen", *last[*uo.TradeAcceptance](ann),
		uo.TradeAcceptance{Container: window.PartnerContainer, PartnerAccepted: 1})
	agree(ann)
	ann.wantAnswer("TradeClose")
	want(t, "entries", s.disk.entries-entries, 1)
	want(t, "Ann's gold", ann.has("Gold"), 2000)
	want(t, "Bob's katanas", bob.has("Katana"), 1)
	ann.checkScreen()
	bob.checkScreen()
}

func TestAnyChangeToAnOfferClearsBothTicks(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
	bag := s.stow("Bag", 1, ann.backpack())
	gold, apples := s.stow("Gold", 500, bag), s.stow("Apple", 5, bag)
	ann.move(bag, bob.serial)
	for name, change := range map[string]func(){
		"adding": func() { ann.move(ann.carried("Dagger"), bob.serial) },
		"taking from a bag": func() {
			ann.grab(gold, 1)
			ann.request(&uo.DropRequest{Serial: gold.serial, Container: ann.serial})
		},
		"eating from an offer": func() { ann.doubleClick(apples.serial) },
	} {
		agree(bob)
		change()
		if ticks := last[*uo.TradeAcceptance](bob); ticks.Accepted != 0 || bob.trade.accepted[bob.Player] {
			t.Errorf("after %s the ticks are %+v", name, ticks)
		}
	}
	bob.doubleClick(bag.serial)
	want(t, "what Bob sees in the bag", len(bob.conn.screen.itemsIn(bag.serial)), 2)
}

func TestATradeThatEndsEarlyReturnsEverything(t *testing.T) {
	for name, end := range map[string]func(*tester){
		"walking off": func(p *tester) { p.stride(uo.DirectionWest, 2) },
		"cancelling":  func(p *tester) { p.request(&uo.TradeCancel{}) },
		"a teleport":  func(p *tester) { p.jump(at(40, 0)) },
		"a logout":    (*tester).logOut,
		"death":       (*tester).kill,
		"a crash":     func(p *tester) { p.shard.crash() },
	} {
		s := newShard(t)
		ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
		ann.move(ann.carried("Gold"), bob.serial)
		bob.move(bob.carried("Dagger"), ann.serial)
		agree(bob)
		end(ann)
		if !strings.Contains(bob.answer(), "TradeClose") && name != "a crash" {
			t.Errorf("after %s Bob's window is open", name)
		}
		for _, p := range []*tester{ann.again(), bob.again()} {
			if p.has("Gold") != 1000 || p.has("Dagger") != 1 || p.tradeBox() != nil {
				t.Errorf("after %s %s has %d gold and %d daggers", name, p.name, p.has("Gold"), p.has("Dagger"))
			}
		}
	}
}

func TestTheEndOfATradeOrOfALifeFreesTheCursor(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
	dagger := ann.carried("Dagger")
	ann.move(dagger, bob.serial)
	for _, end := range []func(){func() { bob.request(&uo.TradeCancel{}) }, ann.kill} {
		ann.grab(dagger, 1)
		end()
		ann.wantAnswer("LiftReject")
		want(t, "the dagger's container", dagger.container, ann.backpack())
		ann.checkScreen()
	}
}

func TestEveryCityHasItsPeopleAndNothingHostile(t *testing.T) {
	s := newShard(t, withWilds)
	ann := s.join("Ann", at(0, 0))
	for _, city := range s.cities {
		ann.jump(city.Place)
		s.wait(2 * time.Minute)
		roles := map[string]int{}
		for m := range s.mobilesNear(city.Place, 2*sightRange) {
			for role, is := range map[string]bool{
				"vendors": m.isVendor(), "bankers": m.isBanker(), "healers": m.isHealer(),
				"monsters": m.creature != nil && m.creature.kind.Hostile,
			} {
				if is {
					roles[role]++
				}
			}
		}
		if roles["vendors"] != 8 || roles["bankers"] != 1 || roles["healers"] != 1 || roles["monsters"] != 0 {
			t.Errorf("%s has %v", city.Name, roles)
		}
		ann.checkScreen()
	}
}

func TestAHorseIsBoughtRiddenAndKept(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1))
	ann.order(s.post("AnimalTrainer", at(1, 0)), map[string]int{"a horse": 1})
	want(t, "gold", ann.has("Gold"), 450)
	horse := ann.character.pets[0]
	bob.doubleClick(horse.serial)
	bob.wantTold("not yours")
	ann.stride(uo.DirectionSouth, 10)
	s.wait(2 * time.Second)
	want(t, "how far behind the horse is", horse.Distance(ann.Point), heelDistance)
	ann.doubleClick(horse.serial)
	ann.wantTold("too far")
	ann.jump(at(30, 30))
	ann.doubleClick(horse.serial)
	want(t, "the mount", last[*uo.EquipUpdate](ann).ItemID, 0x3e9f)
	ann.doubleClick(ann.serial | paperdollBit)
	want(t, "the answer to a rider's paperdoll button", ann.answer(), "DisplayPaperdoll")

	s.restart()
	ann = ann.again()
	for step := range 200 {
		s.wait(100 * time.Millisecond)
		ann.request(&uo.MovementRequest{Direction: ann.facing | uo.DirectionRunning, Sequence: uint8(step)})
		if !strings.HasPrefix(ann.answer(), "MovementAcknowledgment") {
			t.Fatalf("step %d got %q", step, ann.answer())
		}
	}
	ann.doubleClick(ann.serial)
	s.restart()
	ann = ann.again()
	if pets := ann.character.pets; ann.mounted() || len(pets) != 1 || pets[0].body != 200 || pets[0].Place != ann.Place {
		t.Fatalf("after getting off she has %v", pets)
	}
	ann.doubleClick(ann.character.pets[0].serial)
	ann.kill()
	want(t, "horses beside her corpse", len(ann.character.pets), 1)
	ann.checkScreen()
}

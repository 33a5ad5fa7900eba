package world

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func TestANewWarriorHasGoldAndGearBySkill(t *testing.T) {
	for _, version := range []wire.Version{modern, classic} {
		ann := newShard(t).joinAs(warrior("Ann"), at(0, 0), version)
		want(t, "the answer to opening the backpack", ann.answer(), "DisplayContainer ContainerContent")
		want(t, "the gold on the screen", ann.conn.screen.items[ann.carried("Gold").serial].amount, 1000)
		for name, amount := range map[string]int{"Katana": 2, "Dagger": 1, "Bandage": 53, "Scissors": 1,
			"Spellbook": 0} {
			want(t, name, ann.has(name), amount)
		}
		want(t, "the chest", ann.wornOn(uo.LayerInnerTorso).kind.Name, "LeatherChest")
		ann.checkScreen()
	}
}

func TestASplitKeepsTheSerialOnTheLiftedPartAndAMergeOnTheTarget(t *testing.T) {
	ann := newShard(t).join("Ann", at(0, 0))
	lifted := ann.carried("Gold")
	ann.grab(lifted, 300)
	rest := last[*uo.ContainerContentUpdate](ann)
	if rest.Serial == lifted.serial || rest.Amount != 700 || lifted.amount != 300 {
		t.Fatalf("lifted %d, and left %+v", lifted.amount, rest)
	}
	ann.request(&uo.DropRequest{Serial: lifted.serial, Container: rest.Serial})
	ann.wantAnswer("DropAccepted")
	pile := ann.carried("Gold")
	if pile.serial != rest.Serial || pile.amount != 1000 || ann.world.items[lifted.serial] != nil {
		t.Errorf("the merge left %+v", pile)
	}
	ann.checkScreen()
}

func TestPilesStayBetweenOneAndSixtyThousand(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	gold, hoard := ann.carried("Gold"), s.lay("Gold", maxPile, at(1, 0))
	ann.grab(gold, 0)
	want(t, "a lift of 0", gold.amount, 1)
	ann.request(&uo.DropRequest{Serial: gold.serial, Container: hoard.serial})
	want(t, "a full pile", hoard.amount, maxPile)
	want(t, "the coin beside it", gold.at, hoard.at)
	rest := ann.carried("Gold")
	ann.grab(rest, 0xffff)
	want(t, "a lift of 65,535", rest.amount, 999)
}

func TestARefusedLiftIsRejectedAndThenShownAgain(t *testing.T) {
	s := newShard(t, withStatics(wall(-1, -1, 1)...))
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1))
	for name, c := range map[string]struct {
		it     *item
		reason uo.LiftRefusal
		answer string
	}{
		"three tiles away": {s.lay("Apple", 1, at(3, 0)), uo.LiftRefusalOutOfRange, "LiftReject WorldEntity"},
		"behind a wall":    {s.lay("Apple", 1, at(-2, 0)), uo.LiftRefusalOutOfSight, "LiftReject WorldEntity"},
		"another's shirt":  {bob.wornOn(uo.LayerShirt), uo.LiftRefusalBelongsToAnother, "LiftReject EquipUpdate"},
		"another's gold":   {bob.carried("Gold"), uo.LiftRefusalBelongsToAnother, "LiftReject RemoveEntity"},
		"the backpack":     {ann.backpack(), uo.LiftRefusalImmovable, "LiftReject EquipUpdate"},
		"her hair":         {ann.wornOn(uo.LayerHair), uo.LiftRefusalImmovable, "LiftReject EquipUpdate"},
	} {
		ann.grab(c.it, 1)
		want(t, name, ann.answer(), c.answer)
		want(t, name, last[*uo.LiftReject](ann).Reason, c.reason)
	}

	ann.doubleClick(ann.backpack().serial)
	ann.request(&uo.LiftRequest{Serial: ann.carried("Dagger").serial, Amount: 1})
	ann.wantAnswer("LiftReject ContainerContentUpdate")
	ann.wantTold("You must wait")

	ann.grab(ann.carried("Dagger"), 1)
	ann.grab(ann.carried("Katana"), 1)
	want(t, "a second lift", last[*uo.LiftReject](ann).Reason, uo.LiftRefusalAlreadyHolding)
	want(t, "daggers, now that the client's cursor is empty", ann.has("Dagger"), 1)
	ann.checkScreen()
}

func TestOfTwoPlayersLiftingOneItemOneGetsIt(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 1))
	apple := s.lay("Apple", 1, at(1, 0))
	ann.grab(apple, 1)
	bob.move(apple, bob.serial)
	ann.request(&uo.DropRequest{Serial: apple.serial, Container: ann.serial})
	want(t, "Ann's apples", ann.has("Apple"), 1)
	want(t, "Bob's apples", bob.has("Apple"), 0)
	ann.checkScreen()
	bob.checkScreen()
}

func TestADropOnItselfOrIntoItsOwnChildChangesNothing(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	bag := s.stow("Bag", 1, ann.backpack())
	pouch := s.stow("Pouch", 1, s.stow("Bag", 1, bag))
	gold := ann.carried("Gold")
	for _, c := range [][2]*item{{bag, bag}, {bag, pouch}, {gold, gold}} {
		spot := c[0].at
		ann.move(c[0], c[1].serial)
		ann.wantAnswer("ContainerContentUpdate DropAccepted")
		if c[0].container != ann.backpack() || c[0].at != spot {
			t.Errorf("the %s has moved", c[0].kind.Name)
		}
	}
	want(t, "gold", ann.has("Gold"), 1000)
	ann.checkScreen()
}

func TestAFullContainerRefusesEveryWayIn(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1))
	pack := ann.backpack()
	bag := s.stow("Bag", 1, pack)
	for count, _ := pack.load(); count < maxContainerItems; count++ {
		s.stow("Garlic", 1, bag)
	}
	wantFull := func(way string, extra *item) {
		t.Helper()
		count, _ := pack.load()
		if count != maxContainerItems || extra != nil && !extra.onGround {
			t.Errorf("after %s the backpack holds %d", way, count)
		}
	}
	for way, drop := range map[string]uo.DropRequest{
		"a drop at a spot":          {Container: pack.serial, X: 50, Y: 70},
		"a drop on the backpack":    {Container: pack.serial, X: anywhere, Y: anywhere},
		"a drop on the player":      {Container: ann.serial},
		"a drop on a bag's icon":    {Container: bag.serial, X: anywhere, Y: anywhere},
		"a drop on an item in that": {Container: bag.contents[0].serial},
	} {
		apple := s.lay("Apple", 1, at(1, 0))
		ann.grab(apple, 1)
		drop.Serial = apple.serial
		ann.request(&drop)
		ann.wantTold("cannot hold more items")
		wantFull(way, apple)
	}

	gift := bob.carried("Dagger")
	bob.move(gift, ann.serial)
	agree(ann, bob)
	wantFull("a trade", gift)
	ann.order(s.post("Provisioner", at(1, 1)), map[string]int{"torch": 1})
	ann.wantTold("at your feet")
	wantFull("a purchase", nil)

	ann.move(s.lay("Gold", 5, at(1, 0)), pack.serial)
	want(t, "gold, which joins a pile and adds no item", ann.has("Gold"), 997)
	ann.checkScreen()
}

func TestAMergeCannotEvadeTheWeightLimit(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	inner := s.stow("Gold", 1, s.stow("Bag", 1, ann.backpack()))
	hoard := s.lay("Gold", 20_000, at(1, 0))
	for _, onto := range []uo.Serial{inner.serial, inner.container.serial, ann.serial} {
		ann.move(hoard, onto)
		ann.wantTold("cannot hold more weight")
	}
	want(t, "gold", ann.has("Gold"), 1001)
}

func TestWearingChecksLayerStrengthAndHands(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.joinAs(warrior("Bob"), at(0, 1), classic)
	pack := ann.backpack()
	bow, shield, katana := s.stow("Bow", 1, pack), s.stow("WoodenShield", 1, pack), ann.carried("Katana")
	ann.wear(bow)
	want(t, "the layer that the other sees", last[*uo.EquipUpdate](bob).Layer, uo.LayerTwoHanded)
	for it, why := range map[*item]string{
		shield: "already wearing", katana: "hand free", s.stow("PlateLegs", 1, pack): "already wearing",
		s.stow("PlateHelm", 1, pack): "", s.stow("Apple", 1, pack): "cannot be worn",
		s.stow("Backpack", 1, pack): "cannot be worn",
	} {
		if ann.wear(it); why != "" {
			ann.wantTold(why)
			ann.wantAnswer("ContainerContentUpdate DropAccepted")
		}
	}
	ann.move(ann.wornOn(uo.LayerTrousers), ann.serial)
	ann.wear(ann.carried("PlateLegs"))
	ann.wantTold("not strong enough")

	ann.move(bow, ann.serial)
	ann.wear(katana)
	ann.wear(shield)
	if katana.wearer == nil || shield.wearer == nil {
		t.Error("a sword and a shield do not go together")
	}
	want(t, "dexterity under a plate helm", last[*uo.MobileStatus](ann).Dexterity, 34)
	ann.checkScreen()
	bob.checkScreen()
}

func TestAHeldItemIsNeitherLostNorDoubled(t *testing.T) {
	for name, end := range map[string]func(*tester){
		"a logout":       (*tester).logOut,
		"a crash":        func(p *tester) { p.shard.crash() },
		"a second login": func(*tester) {},
		"death":          (*tester).kill,
	} {
		s := newShard(t)
		ann := s.join("Ann", at(0, 0))
		ann.grab(ann.carried("Gold"), 300)
		end(ann)
		ann = ann.again()
		want(t, "gold after "+name, ann.has("Gold"), 1000)
		ann.checkScreen()
	}
}

func TestARefusedDropDoesNotReturnToAFarPlace(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	loose := s.lay("Apple", 1, at(1, 0))
	boxed := s.stow("Apple", 1, s.lay("Bag", 1, at(1, 0)))
	for _, apple := range []*item{loose, boxed} {
		ann.jump(at(0, 0))
		ann.grab(apple, 1)
		ann.stride(uo.DirectionSouth, 5)
		ann.dropAt(apple, at(9, 9))
		ann.wantTold("too far")
		want(t, "the apple's place", apple.at, ann.Place)
	}
	ann.checkScreen()
}

func TestADroppedItemComesToLieOnTheTable(t *testing.T) {
	s := newShard(t, withStatics(append(wall(0, 1, 1), terraintest.Tile{X: 1, Kind: terraintest.Table})...))
	ann := s.join("Ann", at(0, 0))
	dagger := ann.carried("Dagger")
	ann.grab(dagger, 1)
	ann.dropAt(dagger, at(0, 1))
	want(t, "daggers after a drop into a wall", ann.has("Dagger"), 1)
	ann.grab(dagger, 1)
	ann.dropAt(dagger, at(1, 0))
	want(t, "the height", last[*uo.WorldEntity](ann).Z, 2)
}

func TestAGroundItemDecaysAnHourAfterItsLastMoveAndASignStays(t *testing.T) {
	s := newShard(t, withTables("[decorations]\nInn = { at = [65, 65, 0], graphic = 0xb95, label = \"The Inn\" }"))
	ann := s.join("Ann", at(0, 0))
	bag := s.stow("Bag", 1, ann.backpack())
	s.stow("Apple", 1, bag)
	for range 2 {
		ann.grab(bag, 1)
		ann.dropAt(bag, at(1, 0))
		s.wait(59 * time.Minute)
		want(t, "deleted within the hour", bag.deleted, false)
	}
	s.wait(time.Minute)
	ann.checkScreen()
	want(t, "items on the ground", len(ann.conn.screen.itemsIn(0)), 1)
	for serial := range ann.conn.screen.itemsIn(0) {
		ann.request(&uo.LookRequest{Serial: serial})
		ann.wantTold("The Inn")
	}
	for _, row := range s.disk.items {
		if row.Kind == "Bag" || row.Kind == "Apple" {
			t.Errorf("the disk still has %+v", row)
		}
	}
}

func TestThousandsOfItemsDecayInShortActions(t *testing.T) {
	s := newShard(t)
	for i := range 3000 {
		s.lay("Apple", 1, at(i, 0))
	}
	s.crash()
	s.disk.appended = func(c *Change) { wantBetween(t, "items in one entry", len(c.DeletedItems), 1, 500) }
	s.wait(decayTime + time.Second)
	want(t, "items on the disk", len(s.disk.items), 0)
	want(t, "timers", s.sched.Len(), 0)
}

func TestLabels(t *testing.T) {
	s := newShard(t, withTables("[items]\nSting = { like = \"Dagger\", label = \"Жало\" }"))
	ann := s.join("Ann", at(0, 0))
	ann.request(&uo.LookRequest{Serial: ann.carried("Dagger").serial})
	m := last[*uo.LocalizedMessage](ann)
	if m.Number != 1020000+0xf52 || m.Type != uo.SpeechTypeLabel || m.Hue != 0x3b2 {
		t.Errorf("a dagger is %+v", m)
	}
	ann.request(&uo.LookRequest{Serial: ann.carried("Gold").serial})
	want(t, "a pile's affix", last[*uo.LocalizedMessageAffix](ann).Affix, " : 1000")
	ann.request(&uo.LookRequest{Serial: s.lay("Sting", 1, at(5, 5)).serial})
	ann.wantTold("Жало")
}

func TestAnOverloadedPlayerTiresAndStops(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	gold := s.stow("Gold", 10_000, ann.backpack())
	ann.stride(uo.DirectionEast, 10)
	ann.wantTold("too tired")
	ann.wantAnswer("MovementRejection")
	wantBetween(t, "steps", ann.X-at(0, 0).X, 3, 6)
	ann.grab(gold, gold.amount)
	ann.dropAt(gold, ann.Place)
	ann.stride(uo.DirectionEast, 1)
	ann.wantAnswer("MovementAcknowledgment")
}

func TestOnlyThoseWhoHaveAContainerOpenSeeItChange(t *testing.T) {
	s := newShard(t)
	ann, bob, eve := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1)), s.join("Eve", at(0, 2))
	chest := s.lay("WoodenChest", 1, at(1, 0))
	bob.doubleClick(chest.serial)
	ann.move(ann.carried("Dagger"), chest.serial)
	want(t, "what Bob sees in it", len(bob.conn.screen.itemsIn(chest.serial)), 1)
	want(t, "what Eve sees in it", len(eve.conn.screen.itemsIn(chest.serial)), 0)
	eve.doubleClick(ann.backpack().serial)
	eve.wantTold("not yours")
}

func TestAConfirmationWaitsForTheDiskAndAStepDoesNot(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1))
	dagger := ann.carried("Dagger")
	ann.grab(dagger, 1)
	s.disk.stalled, bob.conn.messages = true, nil
	entries := s.disk.entries
	ann.dropAt(dagger, at(1, 0))
	want(t, "entries for one drop", s.disk.entries-entries, 1)
	want(t, "the answer before the commit", ann.answer()+bob.answer(), "")
	ann.stride(uo.DirectionEast, 1)
	want(t, "the answer to a step", ann.answer(), "MovementAcknowledgment")

	s.disk.waiting[0].delayed(errors.New("the disk is full"))
	ann.wantTold("cannot save now")
	s.disk.commit(1)
	ann.wantAnswer("WorldEntity SoundEffect DropAccepted MobileStatus")
	bob.checkScreen()
}

func TestNothingLastingIsBegunWhileTheDiskFails(t *testing.T) {
	s := newShard(t)
	root := s.join("Root", at(0, 0))
	vendor, apple := s.post("Provisioner", at(1, 0)), s.stow("Apple", 1, root.backpack())
	s.post("Banker", at(0, 1))
	s.stow("Gold", 100, root.wornOn(uo.LayerBank))
	s.disk.fault = errors.New("the disk is full")
	entries := s.disk.entries
	for _, attempt := range []func(){
		func() { root.grab(apple, 1) },
		func() { root.doubleClick(apple.serial) },
		func() { root.order(vendor, map[string]int{"torch": 1}) },
		func() { root.say("withdraw 5") },
		func() { root.say("[add gold"); root.pointAt(root.serial) },
	} {
		attempt()
		root.wantTold("the disk is full")
	}
	want(t, "entries", s.disk.entries, entries)
}

func TestASerialIsNotGivenTwice(t *testing.T) {
	s := newShard(t)
	apple := s.lay("Apple", 1, at(0, 0))
	s.do(func() { s.destroy(apple) })
	s.crash()
	kept := s.lay("Apple", 1, at(0, 0))
	if kept.serial <= apple.serial {
		t.Errorf("%#x came after %#x", kept.serial, apple.serial)
	}

	s.serials.Item = endOfSerials - 2
	inUse := len(s.items)
	for range 100 {
		s.lay("Apple", 1, at(0, 0))
	}
	want(t, "items after the range has wrapped", len(s.items), inUse+100)
}

func TestWhatAStartLacksTheTablesForIsKept(t *testing.T) {
	tables := withTables("[items]\nCasket = { like = \"Bag\" }\n[creatures]\nGoblin = { like = \"Cow\" }")
	s := newShard(t, tables)
	root := s.join("Root", at(0, 0))
	s.stow("Gold", 77, s.stow("Casket", 1, root.backpack()))
	root.say("[add Goblin")
	root.pointTo(at(5, 5))

	s.restart(withTables(""))
	want(t, "the unknown kinds", strings.Join(s.disk.records().UnknownKinds(s.config.Content), " "), "Casket Goblin")
	root = root.again()
	casket := root.backpack().contents[len(root.backpack().contents)-1]
	root.grab(casket, 1)
	root.dropAt(casket, at(1, 0))

	s.restart(tables)
	want(t, "the gold in the casket", s.items[casket.serial].amountOf(s.kind("Gold")), 77)
	want(t, "its kind", s.items[casket.serial].kind, s.kind("Casket"))
	want(t, "creatures", len(s.Creatures()), 1)
}

// These are as RunUO has them.
func TestLiftsPaperdollsAndTheLeastDamage(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(0, 1))
	ann.doubleClick(ann.serial | paperdollBit)
	want(t, "her own paperdoll", last[*uo.DisplayPaperdoll](ann).Flags, uo.PaperdollFlagsMayUndress)
	ann.doubleClick(bob.serial)
	want(t, "another's", last[*uo.DisplayPaperdoll](ann).Flags, 0)

	ann.grab(ann.carried("Gold"), 1)
	want(t, "the sound of a lift", last[*uo.SoundEffect](ann).Sound, 0x57)

	mage := s.joinAs(&uo.CharacterDraft{Name: "Cat", Strength: 10, Dexterity: 10, Intelligence: 60}, at(1, 1), modern)
	want(t, "the damage of a weak hand", mage.ownStatus().(*uo.MobileStatus).MinDamage, 1)
}

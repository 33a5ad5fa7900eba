package server

import (
	"fmt"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world"
)

func slotList(names ...string) (digits string) {
	for _, name := range append(names, make([]string, world.SlotCount-len(names))...) {
		digits += padded(name, 60)
	}
	return "05" + digits
}

func TestANewCharacterIsChecked(t *testing.T) {
	s := start(t)
	s.join("Taken")
	p := s.lobby("Ann")
	for _, c := range []struct {
		spoil func(*draft)
		popup string
	}{
		{func(d *draft) { d.name = "tAKEN" }, "02"},
		{func(d *draft) { d.name = "" }, "0a"},
		{func(d *draft) { d.name = "A\nB" }, "0a"},
		{func(d *draft) { d.stats = "ff ff ff" }, "03"},
		{func(d *draft) { d.skills = "0132 1132 1b32 2832" }, "03"},
	} {
		d := man("Ann")
		c.spoil(&d)
		p.create(d)
		p.expect("53 %s", c.popup)
	}
	d := man("Zo\xeb")
	d.race, d.look, d.city, d.slot = "ff", "0001 0e75 0001 0e75 0001", "ffff", "ffff"
	p.create(d)
	p.expect("1b ??*8 0191 %s ~", britain)
	if self := p.skipTo("78"); self[2:6] != "0044" || self[30:34] != "83ea" {
		t.Errorf("want no hair and a human's skin, got %s", self)
	}
	s.redeem(modern, s.key(modern, "Ann"), "Ann", password).skipTo("a903ff" + slotList("Zo\xeb"))
	s.wantLog("its stats are 255, 255 and 255")
}

func TestSlotsFillAndEmpty(t *testing.T) {
	s := start(t)
	var playing *peer
	for i, slot := range []string{"0002", "0002", "0000", "0004", "0000"} {
		playing = s.lobby("Ann")
		d := man(fmt.Sprint("Ann", i))
		d.slot = slot
		playing.create(d)
		playing.arrive()
	}
	p := s.lobby("Ann")
	p.create(man("Sixth"))
	p.expect("53 03")
	p.send("83 00*30 00000003 7f000001")
	p.expect("85 02")

	p.send("83 00*30 00000002 7f000001")
	p.expect("86 0130 %s", slotList("Ann1", "Ann2", "", "Ann4", "Ann3"))
	for _, slot := range []int{2, 5, 1<<31 - 1} {
		p.send("83 00*30 %08x 7f000001", slot)
		p.expect("85 01")
		p.play(slot)
		p.expect("53 01")
	}
	p.create(man("Ann0"))
	p.expect("1b 00000006 ~") // The name is free again, and the serial is not.

	stranger := s.lobby("Bob")
	stranger.play(0)
	stranger.expect("53 01")
}

func TestACharacterComesBackAsItLeft(t *testing.T) {
	s := start(t, func(o *Options) { o.SavePeriod = time.Hour })
	root, ann := s.meet()
	root.command("[notoriety Ann murderer")
	root.command("[speed Ann no_running")
	ann.send("02 04 00 00*4  02 02 01 00*4  3a 0006 0001 02")
	ann.drain()
	check(t, ann.socket.Close())
	root.skipTo("1d")

	comeBack := func(s *shard) {
		p := s.lobby("Ann")
		p.play(0)
		p.expect("1b 00000002 00*4 0190 05d8 065d 000a 02 ~")
		p.skipTo("5b")
		p.expect("bf 0006 0026 02")
		p.send("02 00 00 00*4  02 02 01 00*4  34 edededed 05 00000002")
		p.expect("22 00 06")
		p.expect("22 01 06")
		p.expect("3a ???? 02 0001 0000 0000 00 03e8 0002 012c 012c 02 03e8 ~")
	}
	comeBack(s) // Before any save.
	s.Stop()
	comeBack(startIn(t, s.dir))
}

func TestACharacterThatCannotBeStoredIsRefusedAndKeepsNoName(t *testing.T) {
	s := start(t)
	s.exec("CREATE TRIGGER no_inserts BEFORE INSERT ON uo_characters BEGIN SELECT RAISE(ABORT, 'no'); END")
	bob := s.lobby("Bob")
	bob.create(man("Bob"))
	bob.expect("53 03")
	s.exec("DROP TRIGGER no_inserts")
	bob.create(man("Bob"))
	bob.arrive()
}

func TestARemovedAccountTakesItsCharacters(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	_, err := s.env.Accounts.Remove(t.Context(), "test", "Ann")
	check(t, err)
	root.expect("1d %s", ann.serial)
	check(t, s.env.Journal.Save())
	if packs := s.count("uo_items WHERE kind = 'Backpack'"); packs != 1 {
		t.Errorf("%d backpacks are left", packs)
	}
	bob := s.lobby("Bob")
	bob.create(man("Ann"))
	bob.arrive()
}

func TestPlayersAreToldOfAShutdown(t *testing.T) {
	s := start(t)
	ann := s.join("Ann")
	s.Stop()
	ann.expectSystem("The shard is closing.")
	ann.expectClose()
}

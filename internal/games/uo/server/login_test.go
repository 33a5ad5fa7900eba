package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/uo"
)

func TestFromConnectToTheWorld(t *testing.T) {
	s := start(t)
	p := s.redeem(modern, s.key(modern, "Ann"), "ann", password)
	p.expect("b9 000100df")
	p.expect("a9 03ff 05 00*300 08 00 %s %s 000005d8 0000065c 0000000a 00000000 00106782 00*4 ??*623 0000018a ffff",
		padded("Britain", 32), padded("Sweet Dreams Inn", 32))
	p.expectNothing()

	d := man("Mirabel")
	d.race, d.city = "03", "0002"
	p.create(d)
	p.expect("1b 00000001 00*4 0191 09ac 019d 000f 04 00 ffffffff 00*4 1c00 1000 00*6")
	p.expect("bf 0006 0008 00")
	p.expect("bc 01 01")
	p.expect("20 00000001 0191 00 83ea 02 09ac 019d 0000 04 0f")
	p.expect("4f ??")
	p.expect("78 004d 00000001 0191 09ac 019d 0f 04 83ea 02 01 ??*4 0e75 15 0000 ??*4 1517 05 0021 ??*4 1539 04 0000" +
		" ??*4 170f 03 0000 ??*4 1f03 16 0000 ??*4 203b 0b 044e 00000000")
	p.expect("11 0079 00000001 %s 0048 0048 00 06 01 002d 0023 000a 0023 0023 000a 000a 000003e8 0000 0043 00c5 01 00e1 0005"+
		" 00*10 0001 0007 00*34", padded("Mirabel", 30))
	p.expect("72 00 003200")
	p.expect("55")
	p.expectSystem("Welcome to retrowire, Mirabel.")
	p.expectSystem("vendor buy")
	p.expect("bf 000c 0019 02 00000001 00 00")
	p.expect("5b ??*3")

	// What ClassicUO says on arrival, and needs no answer to.
	p.send("bf 000d 0005 00000320 00000258 bf 0009 000b 454e5500 %s fb 01 b5 00*63 bf 000a 000f 0a 0000001f",
		sized("bd", "%x 00", "7.0.95.0"))
	p.expectNothing()
	p.send("d1 00")
	p.expect("d1 01")
}

func TestEveryKindOfClientEntersWalksAndTalks(t *testing.T) {
	s := start(t)
	// The lengths are of the character list, the player's own 0x78, and the status.
	for i, c := range []struct {
		build
		list, self, status string
	}{
		{build{2, 0, 4, 0, true, true}, "036c", "0045", "0042"},
		{build{4, 0, 11, 3, true, false}, "036c", "0045", "0058"},
		{build{5, 0, 9, 1, true, true}, "036c", "0045", "005b"},
		{build{7, 0, 95, 0, true, false}, "036c", "004d", "0079"},
		{build{6, 0, 14, 1, false, false}, "036c", "0045", "005b"},
		{build{7, 0, 12, 0, false, true}, "036c", "0045", "005b"},
		{build{7, 0, 33, 0, false, false}, "03ff", "0045", "0079"},
		{build{7, 0, 95, 0, false, true}, "03ff", "004d", "0079"},
	} {
		name := fmt.Sprint("Guest", i)
		p := s.redeem(c.build, s.key(c.build, name), name, password)
		p.expect("b9 ~00df")
		p.expect("a9 %s ~", c.list)
		d := man(name)
		d.race, d.city, d.stats, d.skills = "03", fmt.Sprintf("%04x", i), "3c 0a 0a", "0132 1132 0000"
		p.create(d)
		if c.bareSeed {
			p.expect("bd 0003")
			p.expectNothing()
			p.send("%s", sized("bd", "%x 00", c.String()))
		}
		// Before 7, race 3 is an elf.
		p.expect("1b ??*8 %s ~", map[bool]string{true: "0191", false: "025e"}[c.major == 7])
		if self, status := p.skipTo("78"), p.next(); c.major == 7 && self[2:6] != c.self || status[:6] != "11"+c.status {
			t.Errorf("%v got %s and %s", c.build, self, status)
		}
		p.skipTo("5b")

		p.send("02 04 00 00*4")
		p.expect("22 00 01")
		for range 2 { // Past the end of the cipher's first table.
			p.say("00", strings.Repeat("x", 100))
			p.expect("ae ~ %s", utf16z(strings.Repeat("x", 100)))
		}
		// A drop, whose length depends on the version.
		p.send("08 00*%d", map[bool]int{true: 14, false: 13}[c.major >= 6])
		p.expect("29")
		p.expectNothing()
	}
}

func TestOldAndNewClientsSeeEachOtherInTheirOwnLayouts(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	older := build{major: 7, revision: 15}
	p := s.redeem(older, s.key(older, "Old"), "Old", password)
	p.skipTo("a9")
	p.create(man("Old"))
	p.skipTo("72")
	for range 2 {
		p.expect("78 0045 ~ ??*4 0e75 15 ??*4 9517 05 0021 ??*4 1539 04 ??*4 170f 03 ??*4 1f03 16 ??*4 a03b 0b 044e 00000000")
	}
	root.expect("78 004d 00000003 ~")
	ann.expect("78 004d 00000003 ~")
}

func TestBytesMayArriveOneByOne(t *testing.T) {
	s := start(t)
	s.register("Ann")
	p := s.dial()
	opening := expand("ef 7f000001 00000007 00000000 0000005f 00000000 80 %s %s ff 73 09 a0 0000", padded("Ann", 30),
		padded(password, 30))
	for i := 0; i < len(opening); i += 2 {
		p.send("%s", opening[i:i+2])
		time.Sleep(time.Millisecond)
	}
	p.expect("a8 ~")
	p.expect("73 09")
	p.expect("8c ~")
	p.send("a0 0000") // One login earns one key.
	p.expectNothing()
}

func TestARefusedLoginIsToldWhy(t *testing.T) {
	s := start(t)
	s.register("Ann")
	s.register("Mallory")
	_, err := s.env.Accounts.SetBan(t.Context(), "test", "Mallory", &account.Sanction{})
	check(t, err)
	for _, c := range [][3]string{{"Nobody", password, "00"}, {"", "", "00"}, {"Ann", "sesame-2", "03"},
		{"Mallory", password, "02"}} {
		p := s.open(modern, c[0], c[1])
		p.expectRejection(c[2])
	}
	s.wantLog("the password is wrong")
}

func TestAKeyIsGoodOnceAndOnlyForItsOwner(t *testing.T) {
	s := start(t)
	s.register("Bob")
	key := s.key(modern, "Ann")
	s.redeem(modern, "01020304", "Ann", password).expectRejection("ff")
	s.redeem(modern, key, "Bob", password).expectRejection("ff")
	s.redeem(modern, key, "Ann", "sesame-2").expectRejection("ff")
	owner := s.redeem(modern, key, "Ann", password)
	owner.skipTo("a9")
	s.redeem(modern, key, "Ann", password).expectRejection("ff")
	owner.expectNothing()
}

func TestKeysExpireAndNeverLookLikeASeedPacket(t *testing.T) {
	t.Parallel()
	r, now := relay{lifetime: time.Minute}, time.Now()
	anns := ticket{credentials: digest("Ann", password)}
	var key uint32
	for range 10_000 {
		if key = r.issue(anns, now); key>>24 == 0xef || key == 0 {
			t.Fatalf("issued %#x", key)
		}
	}
	later := now.Add(time.Minute + 1)
	if _, ok := r.redeem(key, "Ann", password, later); ok {
		t.Error("an old key was taken")
	}
	if r.issue(anns, later); len(r.tickets) != 1 {
		t.Errorf("%d tickets are kept", len(r.tickets))
	}
}

func TestABanIsToldEndsConnectionsAndVoidsKeys(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	key := s.key(modern, "Ann")
	_, err := s.env.Accounts.SetBan(t.Context(), "test", "Ann", &account.Sanction{})
	check(t, err)
	ann.expectSystem("You are logged out: the account is banned")
	ann.expectClose()
	root.expect("1d %s", ann.serial)
	s.redeem(modern, key, "Ann", password).expectRejection("02")
}

func TestJunkEndsOnlyItsOwnConnection(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	junk := s.dial()
	junk.send("%x", strings.Repeat("GET / HTTP/1.1\r\n", 10))
	junk.expectClose()

	// Unknown, out of place, cut short within a good length, and the server's own.
	ann.send("bf 0007 7777 0102  a0 0000  80 00*61  ad 0005 0000  bf 0003  55  f8 00*105")
	ann.expectNothing()
	ann.send("ad 0002")
	ann.expectClose()
	root.expect("1d %s", ann.serial)
	root.expectNothing()
	s.wantLog("packet 0xad")
}

func TestAnOlderCipherIsNamedInTheLog(t *testing.T) {
	s := start(t)
	s.open(build{2, 0, 0, 0, true, true}, "Ann", password).expectRejection("ff")
	s.wantLog("client 2.0.0.0: clients up to 2.0.3 use an older cipher")
}

func TestAVersionThatIsNoneEndsTheConnection(t *testing.T) {
	s := start(t)
	bare := build{bareSeed: true}
	p := s.redeem(bare, s.key(bare, "Ann"), "Ann", password)
	p.skipTo("a9")
	p.play(0)
	p.expect("bd 0003")
	p.send("%s", sized("bd", "%x 00", "the latest"))
	p.expectRejection("ff")
	s.wantLog("the latest")
}

func TestSilentClientsAreDropped(t *testing.T) {
	testutil.SkipIfShort(t)
	s := start(t, func(o *Options) { o.JoinTimeout, o.SilenceTimeout = 2*time.Second, 2*time.Second })
	mute := s.dial()
	s.register("Ann")
	onShardList := s.open(modern, "Ann", password)
	onShardList.expect("a8 ~")
	onCharacterList := s.lobby("Ann")
	s.join("Ann").expectClose()
	onShardList.expectRejection("ff") // ClassicUO would not notice the close alone.
	onCharacterList.expectRejection("ff")
	mute.expectClose()
}

func TestAnAccentTypedApartJoinsItsLetterInTheShardsName(t *testing.T) {
	s := start(t, func(o *Options) { o.ShardName = "Cafe\u0301" })
	if got := s.config.Name; got != "Caf\u00e9" {
		t.Errorf("got %+q", got)
	}
}

func TestSystemInfoMayComeBeforeTheGameLogin(t *testing.T) {
	s := start(t)
	key, p := s.key(modern, "Ann"), s.dial()
	p.huffman = new(uo.Decompressor)
	p.send("%s a4 00*148 91 %s %s %s", key, key, padded("Ann", 30), padded(password, 30))
	p.expect("b9 ~")
}

func TestASecondLoginReplacesTheFirst(t *testing.T) {
	s := start(t)
	root, first := s.meet()
	second := s.lobby("Ann")
	second.play(0)
	second.arrive()
	first.expectSystem("logged in from somewhere else")
	first.expectClose()
	root.expect("1d %s", first.serial)
	root.expect("78 ???? %s ~", first.serial)
	root.expectNothing()
	if count := s.PlayerCount(); count != 2 {
		t.Errorf("%d are playing", count)
	}
}

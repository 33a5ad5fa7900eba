package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestTurnsStepsAndTheSequence(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	ann.send("02 04 07 00*4")
	ann.expect("21 07 %s 04 0a", britain)
	ann.send("02 02 00 00*4  02 02 01 deadbeef  02 82 09 00*4")
	for _, answer := range []string{"22 00 01", "22 01 01", "22 09 01"} {
		ann.expect("%s", answer)
	}
	root.expect("77 %s 0190 05d8 065c 0a 02 83ea 00 01", ann.serial)
	root.expect("77 %s 0190 05d9 065c 0a 02 83ea 00 01", ann.serial)
	root.expect("77 %s 0190 05da 065c 0a 82 83ea 00 01", ann.serial)

	ann.send("22 0000  02 02 0a 00*4  02 00 00 00*4")
	ann.expect("20 %s 0190 00 83ea 00 05da 065c 0000 02 0a", ann.serial)
	ann.expect("78 ???? %s ~", ann.serial)
	ann.expect("78 ???? %s ~", root.serial)
	ann.expect("21 0a 05da 065c 02 0a")
	ann.expect("22 00 01")

	for i := range 300 { // Turns cost nothing.
		ann.send("02 %02x %02x 00*4", 1+i%2, i%255+1)
		ann.expect("22 %02x 01", i%255+1)
	}
}

func TestABurstIsAcceptedAndAFloodRejected(t *testing.T) {
	ann := start(t).join("Ann")
	ann.send("02 84 00 00*4  02 84 01 00*4  02 84 02 00*4  02 84 03 00*4  02 84 04 00*4  02 84 05 00*4")
	for i := range 6 {
		ann.expect("22 %02x 01", i)
	}

	var flood string
	for i := range 100 {
		flood += fmt.Sprintf("02 84 %02x 00*4 ", 6+i)
	}
	ann.send("%s", flood)
	y := 1634
	answer := ann.next()
	for ; strings.HasPrefix(answer, "22"); answer = ann.next() {
		y++
	}
	if answer[:2] != "21" || answer[4:] != expand("05d8 %04x 04 6f", y) {
		t.Errorf("at y %d got %s", y, answer)
	}
}

func TestPlayersComeIntoSightAndLeaveIt(t *testing.T) {
	root, ann := start(t).meet()
	root.command("[go 1496 1645")
	ann.expect("1d %s", root.serial)
	ann.expect("78 ???? %s 0190 05d8 066d ~", root.serial)
	root.send("02 04 00 00*4")
	root.expect("22 00 01")
	ann.expect("77 %s 0190 05d8 066e ~", root.serial)
	root.send("02 04 01 00*4")
	root.expect("22 01 01")
	root.expect("1d %s", ann.serial)
	ann.expect("1d %s", root.serial)

	ann.send("09 %s  02 04 00 00*4", root.serial)
	ann.expect("22 00 01")
	ann.expect("78 ???? %s 0190 05d8 066f ~", root.serial)
	root.expect("78 ???? %s 0190 05d8 065d ~", ann.serial)
}

func TestMapFilesGiveWallsAndStairs(t *testing.T) {
	testutil.SkipIfShort(t)
	files := t.TempDir()
	terraintest.WriteTileData(t, files, 8)
	terraintest.Map{Number: 4, Width: 1448, Height: 1448}.Write(t, files)
	terraintest.Map{Width: 6144, Height: 4096, Statics: []terraintest.Tile{
		{X: 1496, Y: 1629, Kind: terraintest.Stairs},
		{X: 1496, Y: 1630, Z: 5, Kind: terraintest.Stairs},
		{X: 1496, Y: 1631, Kind: terraintest.Wall},
	}}.Write(t, files)
	s := start(t, func(o *Options) { o.Files = files })
	root, ann := s.meet()

	ann.send("02 84 00 00*4  02 84 01 00*4  02 84 02 00*4  02 84 03 00*4")
	for _, answer := range []string{"22 00 01", "22 01 01", "21 02 05d8 065e 04 07", "21 03 05d8 065e 04 07"} {
		ann.expect("%s", answer)
	}
	root.expect("77 %s 0190 05d8 065d 02 84 ~", ann.serial)
	root.expect("77 %s 0190 05d8 065e 07 84 ~", ann.serial)

	root.say("00", "[go 1496 1631")
	root.expectSystem("no room to stand")
	root.say("00", "[go 1000 1000 50 tokuno")
	root.expect("1d %s", ann.serial)
	root.expect("bf 0006 0008 04")
	root.expect("20 ??*10 03e8 03e8 0000 04 00")
	s.Stop()

	// Without the files that map is gone.
	without := startIn(t, s.dir)
	root = without.lobby("Root")
	root.play(0)
	root.expect("1b ??*10 %s ~", britain)
	root.skipTo("55")
	for _, line := range []string{"Welcome", "Help", "You will return there"} {
		root.expectSystem(line)
	}
	without.wantLog("characters are on maps that are not loaded")
}

func TestSpeechInAllItsForms(t *testing.T) {
	root, ann := start(t).meet()
	for _, c := range [][3]string{
		{sized("ad", "02 0034 0000 44455500 %s", utf16z(" grüßt 😀\n")), "02 0034 0003 44455500", "grüßt 😀"},
		{sized("ad", "c9 0034 0003 454e5500 002002abc0 %x 00", "bänk"), "09 0034 0003 454e5500", "bänk"},
		{sized("03", "00 0034 0003 48e900"), "00 0034 0003 454e5500", "Hé"},
		{sized("ad", "01 ffff 0003 454e5500 %s", utf16z("[obey]")), "00 03b2 0003 454e5500", "[obey]"},
		{sized("ad", "00 0034 0003 454e5500 d800 0041 0000"), "00 0034 0003 454e5500", "\ufffdA"},
		{sized("ad", "c0 0034 0003 454e5500 0000 41ff 00"), "00 0034 0003 454e5500", "A\ufffd"},
	} {
		ann.send("%s", c[0])
		heard := sized("ae", "%s 0190 %s %s %s", ann.serial, c[1], padded("Ann", 30), utf16z(c[2]))
		ann.expect("%s", heard)
		root.expect("%s", heard)
	}
	ann.say("00", "   ")
	ann.say("00", strings.Repeat("é", 129))
	ann.expectSystem("at most 128 characters")
	ann.expectNothing()
	ann.say("00", strings.Repeat("é", 128))
	root.expect("ae ~ 00e9*128 0000")
}

func TestSpeechCarriesAsFarAsItsKind(t *testing.T) {
	root, ann := start(t).meet()
	for kind, earshot := range map[string]int{"00": 15, "02": 15, "08": 1, "09": 18} {
		for _, distance := range []int{earshot, earshot + 1} {
			root.command(fmt.Sprintf("[go %d %d", 1496-distance, 1628+distance))
			ann.drain()
			root.say(kind, "hello")
			root.expect("ae ~")
			root.expectNothing()
			if distance == earshot {
				ann.expect("ae ???? %s 0190 %s ~", root.serial, kind)
			}
			ann.expectNothing()
		}
	}
}

func TestAMuteSilencesSpeechAtOnce(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	mute := func(sanction *account.Sanction) {
		_, err := s.env.Accounts.SetMute(t.Context(), "test", "Root", sanction)
		check(t, err)
	}
	mute(&account.Sanction{Reason: "100% spam"})
	root.say("09", "buy gold")
	root.expectSystem("100% spam")
	root.say("00", "[broadcast buy gold")
	root.expectSystem("you are muted")
	ann.expectNothing()
	mute(nil)
	root.say("00", "sorry")
	ann.expect("ae ~ %s", utf16z("sorry"))
}

func TestAFloodOfSpeechIsReadSlowly(t *testing.T) {
	ann := start(t, func(o *Options) { o.PacketRate = 20 }).join("Ann")
	began := time.Now()
	for range 11 { // Ten fit in the burst.
		ann.say("00", "spam")
		ann.expect("ae ~")
	}
	if took := time.Since(began); took < 400*time.Millisecond {
		t.Errorf("it took %v", took)
	}
}

func TestSmallRequests(t *testing.T) {
	root, ann := start(t).meet()
	for _, c := range [][2]string{
		{"09 00000001", "ae ???? 00000001 0190 06 0059 0003 454e5500 " + padded("Root", 30) + utf16z("Root")},
		{"98 0007 00000001", "98 0025 00000001 " + padded("Root", 30)},
		{"06 00000001", "88 00000001 " + padded("Root", 60) + "00"},
		{"34 edededed 04 00000001", "11 002b 00000001 " + padded("Root", 30) + "0064 0064 00 00"},
		{"34 edededed 04 00000002", "11 0079 00000002 ~"},
		{
			"34 edededed 05 00000002",
			"3a 0210 02 0001 0000 0000 00 03e8 0002 012c 012c 00 03e8 ??*495 003a 0000 0000 00 03e8 0000",
		},
		{"c8 18", "c8 12"},
		{"72 01 320000", "72 01 003200"},
		{"06 80000002", "88 00000002 " + padded("Ann", 60) + "03"},
	} {
		ann.send("%s", c[0])
		ann.expect("%s", c[1])
	}
	root.expect("77 00000002 0190 %s 0a 04 83ea 40 01", britain)

	ann.send("f1 0102030405060708")
	if ticks := ann.expect("f2 00*4 ~")[2:]; ticks != strings.Repeat(ticks[:16], 3) {
		t.Errorf("the times are %s", ticks)
	}
	ann.send("09 00000063  34 edededed 04 ffffffff  34 edededed 09 00000002  3a 0006 ffff 01")
	ann.expectNothing()
}

func TestAPlayerWhoStopsReadingIsDroppedAlone(t *testing.T) {
	testutil.SkipIfShort(t)
	s := start(t, func(o *Options) { o.QueueBytes, o.PacketRate = 64<<10, 1_000_000 })
	root, ann := s.meet()
	line := sized("ad", "00 0034 0003 454e5500 %s", utf16z(strings.Repeat("\u9abf", 128))) // It compresses badly.
	for dropped := false; !dropped; {
		root.send("%s*50 73 00", line)
		for packet := root.next(); packet != "7300"; packet = root.next() {
			dropped = dropped || packet == "1d"+ann.serial
		}
	}
	s.wantLog("too far behind")
}

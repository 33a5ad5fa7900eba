package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
)

func TestPacketsMayBeSplitOrJoined(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	c.send("00 ff" + playerBytes("Link") + "67")
	c.expect("01 ff 00", "0d ff"+playerBytes("Link")+"00*154")
	c.send("00 01 02  67 00 02 03  67 00")
	c.expect("67 00 01 02", "67 00 02 03")
	c.send("03 04")
	c.expect("67 00 03 04")
}

func TestWritesKeepTheirDistance(t *testing.T) {
	t.Parallel()
	c := start(t, realGap).join("Link", 0)
	asked := time.Now()
	c.send("03 00")
	for i, id := range syncOrder {
		c.expectID(id)
		if after := time.Since(asked); after < time.Duration(i)*25*time.Millisecond {
			t.Fatalf("packet %d of the sync came after %v", i+1, after)
		}
	}
}

func TestNewerPacketsReplaceUnsentOnesButNoneOfASync(t *testing.T) {
	t.Parallel()
	c := start(t, realGap).join("Link", 0)
	c.send("03 00  67 00 05 01  67 00 06 01  73 00 00 01  67 00 05 02  73 00 00 02")
	before := c.expectSync()
	wantBytes(t, before[6], "06 ff 00*128")
	wantBytes(t, before[16], "10 ff 00*9")
	c.expect("67 00 06 01", "67 00 05 02", "10 ff 02 00*8")
	c.expectNothing()
}

func TestOnlyTheSameCellIsReplaced(t *testing.T) {
	t.Parallel()
	// Each kind of update, with the number of its indexes. They come in batches, each within a player's burst.
	for _, kinds := range []map[int]int{
		{101: 1, 102: 1, 103: 1, 104: 2, 105: 2, 106: 3, 107: 1},
		{108: 1, 109: 2, 110: 2, 111: 2, 112: 3, 113: 1},
	} {
		var updates []string // on the kind's first cell, and with each index in turn at 1
		for id, indexes := range kinds {
			rest := serverPacketSizes[byte(id)] - 2
			updates = append(updates, fmt.Sprintf("%02x 00 00*%d", id, rest))
			for i := range indexes {
				updates = append(updates, fmt.Sprintf("%02x 00 00*%d 01 00*%d", id, i, rest-i-1))
			}
		}
		c := start(t, realGap).join("Link", 0)
		all := strings.Join(updates, " ")
		c.send("03 00 " + all + " " + all)
		c.expectSync()
		c.expect(updates...)
		c.expectNothing()
	}
}

func TestAClientPastTheQueueLimitIsDroppedAlone(t *testing.T) {
	t.Parallel()
	s := start(t, realGap)
	good := s.join("Link", 0)
	greedy := s.join("Greedy", 1, good)
	greedy.send("0301*60")
	greedy.skipTo(255)
	good.expect("0d ff" + playerBytes("Link") + "00*154")
	good.set("67 00 01 02")
}

func TestAFloodDropsNobodyAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	testutil.SkipIfShort(t)
	s := start(t, func(o *Options) { o.WriteGap, o.QueueLimit = 5*time.Millisecond, 200 })
	good := s.join("Link", 0)
	flooder := s.join("Flooder", 1, good)
	var flood []string
	for cell := range 300 {
		flood = append(flood, fmt.Sprintf("69 01 %02x %02x 01", cell/64, cell%64))
	}
	flooder.send(strings.Join(flood, " "))
	good.expect(flood[0])
	good.send("67 00 00 01")
	overtook := false
	for seen := 1; seen < len(flood); {
		if packet := good.next(); packet[0] == 0x67 {
			overtook = true
		} else {
			wantBytes(t, packet, flood[seen])
			seen++
		}
	}
	if !overtook {
		t.Error("the other player's mark came after the whole flood")
	}
	good.expectNothing()
}

func TestAnUnknownIDTakesTheBytesBehindIt(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := s.join("Link", 0)
	c.send("67 00 01 01  63 00  67 00 02 02")
	c.expect("67 00 01 01")
	c.set("67 00 03 03")
	wantBytes(t, c.sync()[6], "06 ff 00 01 00 03 00*124")

	c.leave()
	if !strings.Contains(s.FinalLog(), `start="63 00 67 00 02 02"`) {
		t.Errorf("the log lacks the bytes:\n%s", s.FinalLog())
	}
}

func TestAServersPacketIsSkippedByItsSize(t *testing.T) {
	t.Parallel()
	c := start(t).join("Link", 0)
	c.set("67 00 00 01")
	c.send("02 00  ff 00  06 00 07*128  67 00 01 02")
	c.expect("67 00 01 02")
	wantBytes(t, c.sync()[6], "06 ff 01 02 00*126")
}

func TestNothingCountsBeforeTheHandshake(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	c.send("03 ff  67 ff 00 01  73 ff 00 01  c8 ff 01020304 05  fe ff")
	board := c.join("Link", 0).sync()
	wantBytes(t, board[6], "06 ff 00*128")
	wantBytes(t, board[15], "0f ff ff*36")
}

func TestNamesAreCleaned(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	for field, want := range map[string]string{
		"63 4c696e6b 00*13":              "Link",             // The length is wrong.
		"04 4c69 00 6e6b 58*12":          "Li",               // Junk after the NUL.
		"11 41*17":                       "AAAAAAAAAAAAAAAA", // No NUL.
		"11 41*15 c3ab":                  "AAAAAAAAAAAAAAA",  // The cut falls in a character.
		"03 5a6fc3ab 00*13":              "Zoë",
		"08 41 1b 0a 7f c285 ff 42 00*9": "AB",
		"05 41 e280ae 42 00*12":          "AB", // It would turn the text after it round.
		"00 00*17":                       "Player 1",
		"01 07 00*16":                    "Player 1",
	} {
		c.send("00 ff ffa04000 " + field)
		c.expect("01 ff 00", "0d ff"+playerBytes(want)+"00*154")
	}
}

func TestASilentConnectionGetsNothingAndTakesNoSlot(t *testing.T) {
	t.Parallel()
	testutil.SkipIfShort(t)
	s := start(t, func(o *Options) { o.JoinTimeout, o.PositionPeriod = time.Second, 100*time.Millisecond })
	silent := s.connect()
	joined := s.join("Link", 0)
	silent.expectEnd()
	joined.send("67 00 01 02")
	joined.skipTo(103)
}

func TestANameGetsItsSlotBackAndSharesItWithANamesake(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	link.leave(zelda)
	zelda.leave()

	zelda = s.join("Zelda", 1)
	namesake := s.join("ZELDA", 1, zelda)
	zelda.leave()
	namesake.expectNothing() // The player is still there.
}

func TestASecondHandshakeRenames(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	zelda.send("00 01 01020304 05 536865696b 00*12")
	players := "0d ff" + playerBytes("Link") + "01020304 05 536865696b 00*12 00*132"
	zelda.expect("01 ff 01", players)
	link.expect(players)
}

func TestLeavingClearsThePositionAndKeepsTheMarkers(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	zelda.send("72 01 10 01 ff ff  68 01 00 01 01")
	link.expect("68 01 00 01 01")
	check(t, zelda.conn.Close())
	link.expect("0d ff" + playerBytes("Link") + "00*154")
	board := link.sync()
	wantBytes(t, board[14], "0e ff ff*32")
	wantBytes(t, board[7], "07 ff 00 01 00*1022")
}

func TestEightPlayANinthIsSentAwayAndAllAreToldOfShutdown(t *testing.T) {
	t.Parallel()
	s := start(t)
	var players []tracker
	for slot := range 8 {
		players = append(players, s.join(fmt.Sprint("P", slot), slot, players...))
	}
	ninth := s.connect()
	ninth.send("00 ff" + playerBytes("Ninth") + "03ff*5000")
	ninth.expectEnd()

	players[7].send("67 07 01 02")
	for _, p := range players {
		p.expect("67 07 01 02")
	}
	s.Stop()
	for _, p := range players {
		p.skipTo(255)
	}
}

func TestPositionsAndPingsComeUnasked(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *Options) { o.PositionPeriod, o.PingPeriod = 10*time.Millisecond, 30*time.Millisecond })
	s.join("Link", 0)
	zelda := s.join("Zelda", 1)
	zelda.send("72 01 37 02 08 3b  c8 01 ff*5")
	zelda.skipTo(201)
	for range 2 {
		wantBytes(t, zelda.skipTo(14), "0e ff ff*4 3702083b ff*24")
		wantBytes(t, zelda.skipTo(254), "fe ff")
	}
}

func TestSilenceDropsOnlyAClientThatHasAnswered(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *Options) { o.SilenceTimeout = 200 * time.Millisecond })
	mute := s.join("Mute", 0)
	answered := s.join("Answered", 1, mute)
	answered.send("fe 01")
	answered.expectEnd() // It has been sent no ping in return.
	mute.expectID(13)
	mute.expectNothing() // It has been silent for longer than the other.
}

package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestAllOfAColourIsKeptAndBoolsAreZeroOrOne(t *testing.T) {
	t.Parallel()
	c := start(t).connect()
	c.send("00 ff 246002ff 01 41 00*16")
	c.expect("01 ff 00", "0d ff 246002ff 01 41 00*16 00*154")
	c.set("6c 00 00 ffa040c3")
	c.send("68 00 00 00 02")
	c.expect("68 00 00 00 01")
	board := c.sync()
	wantBytes(t, board[5][45:49], "ffa040c3")
	wantBytes(t, board[7], "07 ff 01 00*1023")
}

func TestEachUpdateLandsAtItsOffset(t *testing.T) {
	t.Parallel()
	c := start(t).join("Link", 0)
	c.set(oneOfEachUpdate...)
	board := c.sync()
	wantBytes(t, board[5], "05 ff  77 ff*8 3f  00*23 11  ff ff 09 ff*6  80808000*3 ffa04080 80808000*5  00*8 0a")
	wantBytes(t, board[6], "06 ff 00*52 26 00*75")
	wantBytes(t, board[7], "07 ff 00*418 01 00*605")
	wantBytes(t, board[8], "08 ff 00*66 21 00*509")
	wantBytes(t, board[9][8*515:], "09 ff 08 00*511 01")
	wantBytes(t, board[10], "0a ff 00*111 0b 00*392  00*56 07 00*447")
	wantBytes(t, board[11], "0b ff 00*511 12")
	wantBytes(t, board[12][2*1027:3*1027], "0c ff 02 00*11 01 00*1012")

	c.set("65 00 00 ff", "65 00 09 ff", "68 00 34 02 00")
	board = c.sync()
	wantBytes(t, board[5][2:12], "ff*10")
	wantBytes(t, board[7], "07 ff 00*1024")
}

func TestDoorsAndClassicCellsHoldIconsAndThereAre24Boxes(t *testing.T) {
	t.Parallel()
	c := start(t).join("Link", 0)
	c.set("6d 00 00 00 07", "6f 00 00 00 21", "66 00 10 01", "66 00 17 02", "6b 00 00 00")
	board := c.sync()
	wantBytes(t, board[10], "0a ff 07 00*1007")
	wantBytes(t, board[11], "0b ff 21 00*511")
	wantBytes(t, board[5][12:45], "00*16 01 00*6 02  00 ff*8")
}

func TestTheConnectionSaysWhoSpeaks(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	for _, claimed := range []string{"00", "ff", "7f"} {
		zelda.send("68 " + claimed + " 00 05 01")
		link.expect("68 01 00 05 01")
	}
	zelda.send("72 00 10 01 ff ff  67 00 00 01")
	link.expect("67 01 00 01")
	board := link.sync()
	wantBytes(t, board[7], "07 ff 00*5 01 00*1018")
	wantBytes(t, board[14], "0e ff ff*4 1001ffff ff*24")
}

func TestUpdatesReachEveryoneEvenIfNothingChanged(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	for range 2 {
		link.set(oneOfEachUpdate...)
		zelda.expect(oneOfEachUpdate...)
	}
	link.send("72 00 10 01 ff ff  fe 00")
	link.expectNothing()
	zelda.expectNothing()
}

func TestEveryoneSeesOneOrder(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	for screen := range 64 {
		link.send(fmt.Sprintf("67 00 %02x 01", screen))
		zelda.send(fmt.Sprintf("67 01 %02x 02", 64+screen))
	}
	for range 128 {
		wantBytes(t, link.next(), fmt.Sprintf("%x", zelda.next()))
	}
}

func TestAnUpdateOutOfRangeIsDropped(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := s.join("Link", 0)
	empty := c.sync()
	c.send(`
		65 00 0a 00  65 00 00 80  65 00 01 40
		66 00 18 01  66 00 00 12
		67 00 80 01  67 00 00 27
		68 00 80 00 01  68 00 00 08 01
		69 00 09 00 01  69 00 00 40 01  69 00 00 00 22
		6a 00 09 00 00 01  6a 00 00 40 00 01  6a 00 00 00 08 01
		6b 00 09 01  6b 00 00 0a  6b 00 00 fe
		6c 00 09 01020304
		6d 00 09 00 01  6d 00 00 38 01  6d 00 00 00 0c
		6e 00 09 00 01  6e 00 00 38 01  6e 00 00 00 0c
		6f 00 04 00 01  6f 00 00 80 01  6f 00 00 00 22
		70 00 04 00 00 01  70 00 00 80 00 01  70 00 00 00 08 01
		71 00 09 01  71 00 00 0b`)
	wantSameBoard(t, c.sync(), empty)

	c.leave()
	if !strings.Contains(s.FinalLog(), "packet=SetStartMarker") {
		t.Errorf("the log lacks the first of them:\n%s", s.FinalLog())
	}
}

func TestALocationKeepsItsGoodParts(t *testing.T) {
	t.Parallel()
	c := start(t).join("Link", 0)
	for sent, want := range map[string]string{
		"7f 02 08 3f": "7f 02 08 3f",
		"80 02 08 3f": "ff 02 08 3f",
		"7f 00 08 3f": "7f ff 08 3f",
		"7f 03 09 3f": "7f ff ff 3f",
		"7f 01 08 40": "7f 01 08 ff",
	} {
		c.send("72 00 " + sent)
		wantBytes(t, c.sync()[14], "0e ff "+want+" ff*28")
	}
}

func TestALevelReadFromTheGameGoesToEveryone(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	const levels = "10 ff 00 00 06 00*6"
	for range 2 {
		link.send("73 00 02 06")
		link.expect(levels)
		zelda.expect(levels)
	}
	for _, invalid := range []string{"73 00 09 01", "73 00 02 0a"} {
		link.send(invalid)
		link.expect(levels)
	}
	zelda.expectNothing()
	wantBytes(t, link.sync()[5][36:45], "ff*9")
}

// enter asks for the map of a new dungeon, and returns the summary that follows.
func (c tracker) enter(key string, wantMap int) []byte {
	c.t.Helper()
	c.send("c8 00 " + key)
	c.expectID(15)
	summary := c.expectID(5)
	c.expect(fmt.Sprintf("c9 ff %02x", wantMap))
	return summary
}

func TestANewDungeonGetsAMapAndKeepsIt(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	summary := link.enter("2c1c0c12 3b", 0)
	wantBytes(t, summary[2:12], "ff 3b ff*8")
	zelda.expect("0f ff 2c1c0c12 ff*32", fmt.Sprintf("%x", summary))

	link.set("65 00 01 00")
	zelda.send("c8 01 2c1c0c12 3b")
	zelda.expect("65 00 01 00", "c9 ff 00")
	link.expectNothing()

	link.enter("2c1c0c13 3b", 1)
	wantBytes(t, link.enter("2c1c0c12 40", 2)[2:12], "ff 00 3b ff*7") // That start is no room.
}

func TestMapsBegunByHandComeLastAndThenThereAreNone(t *testing.T) {
	t.Parallel()
	c := start(t).join("Link", 0)
	c.set("69 00 00 3f 01", "69 00 02 00 01")
	for _, invalid := range []string{"40 00 00 00 00", "00 00 00 ff 00", "00 00 00 00 80"} {
		c.send("c8 00 " + invalid)
		c.expect("c9 ff ff")
	}
	for start, want := range []int{1, 3, 4, 5, 6, 7, 8, 0, 2} {
		c.enter(fmt.Sprintf("00000000 %02x", start), want)
	}
	c.send("c8 00 01010101 00  c8 00 00000000 01")
	c.expect("c9 ff ff", "c9 ff 03")
}

func TestPlayersWhoEnterTogetherShareTheMap(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	zelda := s.join("Zelda", 1, link)
	for dungeon := range 9 {
		request := fmt.Sprintf("c8 00 01020304 %02x", dungeon)
		link.send(request)
		zelda.send(request)
		wantBytes(t, link.skipTo(201), fmt.Sprintf("c9 ff %02x", dungeon))
		wantBytes(t, zelda.skipTo(201), fmt.Sprintf("c9 ff %02x", dungeon))
	}
}

func TestADungeonIsColouredFromItsWalls(t *testing.T) {
	t.Parallel()
	c := start(t).join("Link", 0)
	for dungeon, test := range []struct{ walls, color string }{
		{"2c1c0c", "18839200"},
		{"020f0f", "0e0e8000"}, // Brightened.
		{"0f0f0f", "80808000"}, // Black.
		{"303030", "fffeff00"},
	} {
		summary := c.enter(test.walls+" 16 00", dungeon)
		wantBytes(t, summary[45+4*dungeon:][:4], test.color)
	}
}

func TestASyncOfTheEmptyBoard(t *testing.T) {
	t.Parallel()
	want := "04 ff" + playerBytes("Link") + "00*154  05 ff ff*10 00*24 ff*9 80808000*9 00*9"
	want += " 06 ff 00*128  07 ff 00*1024  08 ff 00*576"
	for dungeon := range 9 {
		want += fmt.Sprintf(" 09 ff %02x 00*512", dungeon)
	}
	want += " 0a ff 00*1008  0b ff 00*512"
	for classic := range 4 {
		want += fmt.Sprintf(" 0c ff %02x 00*1024", classic)
	}
	want += " 0e ff ff*32  0f ff ff*36  10 ff 00*9"

	c := start(t).join("Link", 0)
	c.send("03 00")
	var got []byte
	for range 23 {
		got = append(got, c.next()...)
	}
	wantBytes(t, got, want)
	if len(got) != 12352 {
		t.Errorf("a sync has %d bytes", len(got))
	}
}

// fill leaves something of every kind on the board, from slot 0.
func (c tracker) fill() {
	c.t.Helper()
	c.set(oneOfEachUpdate...)
	c.enter("2c1c0c12 7b", 0)
	c.send("73 00 04 07")
	c.expectID(16)
}

func TestResetEmptiesTheBoardAndKeepsThePlayers(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := s.join("Link", 0)
	empty := c.sync()
	c.fill()
	operate[api.Replaced](s, http.MethodPost, "/default/reset", "")
	c.expect("02 ff", "0d ff"+playerBytes("Link")+"00*154")
	wantSameBoard(t, c.sync(), empty)
	c.enter("2c1c0c12 7b", 0)
}

func TestChangesReachTheDiskUnaskedAndOutliveTheServer(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	link.fill()
	want := link.sync()
	s.join("Zelda", 1, link).send("72 01 10 01 ff ff")
	testutil.Eventually(t, "the last change is stored", func() bool {
		var stored string
		err := s.env.Store.DB.QueryRowContext(t.Context(), "SELECT contents FROM zhelper_boards").Scan(&stored)
		return err == nil && strings.Contains(stored, "Zelda")
	})
	s.Stop()

	s = startIn(t, s.dir)
	s.join("Zelda", 1).leave()
	link = s.join("Link", 0)
	wantSameBoard(t, link.sync(), want)
	link.send("c8 00 2c1c0c12 7b")
	link.expect("c9 ff 00")
}

func TestTheExportOfAFullBoardIsThatOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.join("Link", 0).fill()
	_, exported := s.request(http.MethodGet, "/default/export", "")
	var got, want bytes.Buffer
	check(t, json.Compact(&got, []byte(exported)))
	check(t, json.Compact(&want, []byte(firstReleaseFile(t))))
	if got.String() != want.String() {
		t.Errorf("got  %s\nwant %s", &got, &want)
	}
}

// firstReleaseFile is what [tracker.fill] made in the first release.
func firstReleaseFile(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../world/testdata/board_v1.json")
	check(t, err)
	return string(text)
}

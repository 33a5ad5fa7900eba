package follow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// A mockRetroArch answers one of the two commands that read, and refuses the other.
type mockRetroArch struct {
	net.PacketConn
	scene    atomic.Pointer[scene]
	requests atomic.Int64
}

func newMockRetroArch(t *testing.T, answered string, first scene) *mockRetroArch {
	m := &mockRetroArch{PacketConn: listenUDP(t)}
	m.scene.Store(&first)
	go func() {
		for datagram := make([]byte, 100); ; {
			n, from, err := m.ReadFrom(datagram)
			if err != nil {
				return
			}
			m.requests.Add(1)
			var command string
			var address, size int
			_, err = fmt.Sscanf(string(datagram[:n]), "%s %x %d", &command, &address, &size)
			if err != nil || !strings.HasPrefix(command, "READ_") {
				t.Errorf("the follower sent %q", datagram[:n])
			}
			answer := " -1 no memory map defined"
			if command == answered {
				answer = hexOf(*m.scene.Load(), span{address, size})
			}
			_, _ = m.WriteTo(fmt.Appendf(nil, "%s %x%s\n", command, address, answer), from)
		}
	}()
	return m
}

func hexOf(s scene, at span) (text string) {
	for i := range at.Size {
		text += fmt.Sprintf(" %02X", s[at.Address+i])
	}
	return text
}

func (m *mockRetroArch) config() Config { return Config{RetroArch: m.LocalAddr().String()} }

func with(s scene, address int, value uint8) scene {
	s = maps.Clone(s)
	s[address] = value
	return s
}

func TestASightingHasOnlyWhatTheScreenShows(t *testing.T) {
	last := world.Sighting{Screen: 0x22}
	level7 := world.DungeonSighting{Palette: [4]uint8{0x22, 0x12, 0x02, 0x16}, Start: 59, Level: 7, Room: 60}
	unnumbered := level7
	unnumbered.Level = 0
	for name, test := range map[string]struct {
		scene scene
		want  world.Sighting
	}{
		"the overworld":      {tour[0], world.Sighting{Screen: 0x37}},
		"a cave":             {with(tour[0], 0x12, 0x0b), world.Sighting{Screen: 0x37}},
		"a dungeon":          {tour[4], world.Sighting{Screen: 0x22, Dungeon: level7}},
		"a hidden number":    {with(tour[4], 0x6bb1, 0x0a), world.Sighting{Screen: 0x22, Dungeon: unnumbered}},
		"loading a dungeon":  {with(tour[4], 0x12, 2), last},
		"scrolling":          {with(tour[4], 0x12, 7), last},
		"a cellar":           {with(tour[4], 0x12, 9), last},
		"the title":          {with(tour[4], 0x12, 0), nowhere},
		"another game's RAM": {with(tour[4], 0x10, 0xff), nowhere},
	} {
		if got := memory(test.scene).sighting(last); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestEitherOfRetroArchsCommandsWillDo(t *testing.T) {
	for command, want := range map[string]error{"READ_CORE_MEMORY": nil, "READ_CORE_RAM": nil, "neither": errNoMemory} {
		m, err := newRetroArch(newMockRetroArch(t, command, tour[1]).LocalAddr().String()).read(t.Context())
		if !errors.Is(err, want) || err == nil && m[addrLightWall] != 0x2c {
			t.Errorf("%s: got %v and %v", command, m, err)
		}
	}
}

// A replay is an emulator that gives one scene for each reading. A nil one is a failure.
type replay []scene

func (*replay) String() string { return "a replay" }

func (r *replay) read(context.Context) (memory, error) {
	next := (*r)[0]
	*r = (*r)[1:]
	if next == nil {
		return nil, errNoAnswer
	}
	return memory(next), nil
}

func TestATornReadingOrAShortFailureChangesNothing(t *testing.T) {
	now := time.Now()
	torn := with(tour[1], 0x6bad, 0x7d)
	w := watcher{
		emulators: []emulator{&replay{tour[0], tour[0], torn, tour[4], nil, nil, nil}},
		now:       func() time.Time { return now },
	}
	for range 3 {
		if err := w.poll(t.Context()); err != nil || w.sighting != (world.Sighting{Screen: 0x37}) {
			t.Errorf("got %+v and %v", w.sighting, err)
		}
	}
	now = now.Add(gracePeriod)
	if err := w.poll(t.Context()); err == nil || w.sighting != nowhere {
		t.Errorf("after a long failure, got %+v and %v", w.sighting, err)
	}
}

func reportOf(s scene) (text string) {
	for _, at := range spans {
		text += fmt.Sprintf("%x%s\r\n", at.Address, hexOf(s, at))
	}
	return text
}

func TestAReportThatIsCutOrOldIsNotBelieved(t *testing.T) {
	report := strings.TrimSpace(reportOf(tour[1]))
	for length := range len(report) {
		if _, err := parseReport(report[:length]); err == nil {
			t.Errorf("%q was accepted", report[:length])
		}
	}
	path := filepath.Join(t.TempDir(), "report")
	check(t, os.WriteFile(path, []byte(report), 0o600))
	for age, want := range map[time.Duration]error{-time.Hour: nil, time.Hour: errNoScript} {
		check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		if _, err := scriptFile(path).read(t.Context()); !errors.Is(err, want) {
			t.Errorf("at an age of %v, got %v", age, err)
		}
	}
}

func FuzzParseReport(f *testing.F) {
	f.Add(reportOf(tour[4]))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parseReport(text)
		if s := m.sighting(nowhere); err == nil && s.Dungeon.Room >= zhelper.Rooms {
			t.Errorf("got %+v", s)
		}
	})
}

func TestAPathStaysTextInTheScript(t *testing.T) {
	var script strings.Builder
	check(t, WriteScript(&script, "C:\\Zoë\"\n1"))
	if want := `local path = "C:\092Zo\195\171\034\0101"` + "\n"; !strings.Contains(script.String(), want) {
		t.Errorf("got\n%s", &script)
	}
}

func TestLinksAreReadAsTheyArePasted(t *testing.T) {
	for text, want := range map[string]string{
		"http://127.0.0.1:8420/board#SECRET":             "http://127.0.0.1:8420/board/socket",
		"' <HTTPS://games.example/z/board/?a#SECRET>\n'": "https://games.example/z/board/socket",
		"127.0.0.1:8420/board#SECRET":                    "must begin with",
		"http://127.0.0.1:8420/#SECRET":                  "not the link of a board",
		"http://127.0.0.1:8420/board":                    "part after #",
	} {
		link, err := ParseLink(text)
		if err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET")) ||
			err == nil && (link.socket.String() != want || link.secret != "SECRET") {
			t.Errorf("%q: got %+v and %v", text, link, err)
		}
	}
}

func TestFollowingOutlivesTheServerAndRestsInARace(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s, game := newSite(t), newMockRetroArch(t, "READ_CORE_MEMORY", with(tour[0], 0x12, 0))
	follower := s.follow(game.config())
	follower.awaitStatus("waiting for the game to begin")
	game.scene.Store(&tour[0])
	awaitPin(t, s.zhelper(), onOverworld(0x37))

	s.Stop()
	follower.awaitStatus("waiting for the server")
	s.start()
	c := s.zhelper()
	awaitPin(t, c, onOverworld(0x37))

	const file = `{"format": "retrowire-zhelper-board", "version": 1, "browser": {"race": %d}}`
	s.operate(http.MethodPost, "import", fmt.Sprintf(file, 1))
	follower.awaitStatus("race mode")
	requests := game.requests.Load()
	awaitPin(t, c, zhelper.Nowhere())
	game.scene.Store(&tour[2])
	s.zhelper() // Joining gives the follower time in which it must not read.
	if more := game.requests.Load() - requests; more > 0 {
		t.Errorf("it read the game %d times in a race", more)
	}
	s.operate(http.MethodPost, "import", fmt.Sprintf(file, 0))
	awaitPin(t, c, zhelper.Location{Screen: 0x37, Area: zhelper.AreaDungeon, Map: 0, Room: 51})
}

func TestFollowingEndsWhenTheServerTurnsItAway(t *testing.T) {
	t.Parallel()
	s, game := newSite(t), newMockRetroArch(t, "READ_CORE_MEMORY", tour[0])
	wantEnd := func(r *run, words string) {
		t.Helper()
		if err := <-r.result; err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	viewer := game.config()
	viewer.Link = s.link(viewLink)
	wantEnd(s.follow(viewer), "for watching")

	for action, words := range map[[2]string]string{
		{"kick", `{"name": "Link"}`}: "kicked", {"links", `{"edit": true}`}: "replaced this link",
	} {
		follower := s.follow(game.config())
		follower.awaitStatus("following the game")
		s.operate(http.MethodPost, action[0], action[1])
		wantEnd(follower, words)
	}
}

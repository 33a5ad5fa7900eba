package server

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	player "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A guest is the headless client, with a new character in Britain.
type guest struct {
	*player.Client
	heard chan player.Speech
}

func (s *shard) invite(name string, config player.Config) guest {
	s.t.Helper()
	s.register(name)
	g := guest{heard: make(chan player.Speech, 100)}
	config.Account, config.Password = name, password
	config.OnSpeech = func(_ *player.Client, speech player.Speech) {
		if speech.Type != uo.SpeechTypeSystem {
			g.heard <- speech
		}
	}
	var err error
	g.Client, err = player.Dial(s.t.Context(), s.listener.Addr().String(), config)
	check(s.t, err)
	s.t.Cleanup(func() { _ = errors.Join(g.Close(), g.Wait()) })
	check(s.t, g.Create(s.t.Context(), player.Character{Name: name, Female: true}))
	return g
}

func (g guest) seesAt(x, y, z int) (count int) {
	for _, m := range g.Mobiles() {
		if m.X == x && m.Y == y && m.Z == z && m.Body == 401 {
			count++
		}
	}
	return count
}

func TestHeadlessClientsOfEveryEraShareTheWorld(t *testing.T) {
	s := start(t)
	var guests []guest
	var names []string
	for _, text := range []string{
		"2.0.4", "3.0.8", "4.0.11c", "5.0.9.1", "6.0.1.7", "6.0.4.0", "6.0.14.2",
		"7.0.0.0", "7.0.9.0", "7.0.13.0", "7.0.16.0", "7.0.30.0", "7.0.33.1", "7.0.95.0", "7.0.104.0",
	} {
		version, err := wire.ParseVersion(text)
		check(t, err)
		for _, encrypt := range []bool{false, true} {
			name := fmt.Sprintf("V%s %t", text, encrypt)
			guests, names = append(guests, s.invite(name, player.Config{Version: version, Encrypt: encrypt})),
				append(names, name)
		}
	}
	slices.Sort(names)

	for _, g := range guests {
		check(t, g.Walk(t.Context(), uo.DirectionSouth, 1))
		check(t, g.Say("Grüße ☺"))
	}
	for _, g := range guests {
		var speakers []string
		testutil.Eventually(t, g.Self().Name+" heard everyone", func() bool { return len(g.heard) == len(guests) })
		for range guests {
			if speech := <-g.heard; speech.Text == "Grüße ☺" {
				speakers = append(speakers, speech.Name)
			}
		}
		if slices.Sort(speakers); !slices.Equal(speakers, names) {
			t.Errorf("%s heard %q", g.Self().Name, speakers)
		}
		// Each had stepped before speaking.
		if seen := g.seesAt(1496, 1629, 10); seen != len(guests)-1 {
			t.Errorf("%s sees %d of the others: %+v", g.Self().Name, seen, g.Mobiles())
		}
	}

	for _, g := range guests[1:] {
		check(t, g.Close())
	}
	testutil.Eventually(t, "the others had left", func() bool { return len(guests[0].Mobiles()) == 0 })
}

func TestAHeadlessClientIsPushedAndRunsIntoAWall(t *testing.T) {
	testutil.SkipIfShort(t)
	files := t.TempDir()
	terraintest.WriteTileData(t, files, 4)
	terraintest.Map{Width: 6144, Height: 4096, Statics: []terraintest.Tile{
		{X: 1496, Y: 1629, Kind: terraintest.Step},
		{X: 1496, Y: 1645, Kind: terraintest.Wall},
	}}.Write(t, files)
	s := start(t, func(o *Options) { o.Files = files })
	root, ann := s.invite("Root", player.Config{}), s.invite("Ann", player.Config{Encrypt: true})

	check(t, root.Say("[speed Ann mounted"))
	check(t, root.Say("[push Ann south"))
	testutil.Eventually(t, "Ann was on the step", func() bool { return root.seesAt(1496, 1629, 2) == 1 })

	err := ann.Walk(t.Context(), uo.DirectionSouth|uo.DirectionRunning, 20)
	if !errors.Is(err, player.ErrRejected) || ann.Self().Y != 1644 {
		t.Fatalf("the run ended at %+v with %v", ann.Self().Position, err)
	}
	check(t, ann.Walk(t.Context(), uo.DirectionEast, 1))
	testutil.Eventually(t, "Root saw Ann go on", func() bool { return root.seesAt(1497, 1644, 0) == 1 })
}

package world

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// The tests play on the driven clock, with packets that go through the codec both ways.

var (
	modern  = wire.NewVersion(7, 0, 95, 0)
	classic = wire.NewVersion(5, 0, 9, 1)
)

// at returns a place near the spot where the tests' players start, far from every city and gate.
func at(dx, dy int) Place { return Place{Point: terrain.Point{X: 64 + dx, Y: 64 + dy}} }

// noWilds leaves a test alone with what it makes itself.
const noWilds = `[wilds]
Streets.count = 0
Farms.count = 0
Outskirts.count = 0
Woods.count = 0
Hills.count = 0
Wastes.count = 0
Beyond.count = 0
`

type shard struct {
	*World
	t      testing.TB
	clock  *sched.ManualClock
	disk   *disk
	config Config
}

// failOnLog makes a panic in a timer fail the test.
type failOnLog struct{ t testing.TB }

func (f failOnLog) Write(line []byte) (int, error) {
	f.t.Errorf("%s", line)
	return len(line), nil
}

func loadContent(t testing.TB, tables string) *content.Content {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "test.toml"), []byte(tables), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := content.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// An option changes what a test's world is made from.
type option func(testing.TB, *Config)

func withTables(tables string) option {
	return func(t testing.TB, c *Config) { c.Content = loadContent(t, tables+"\n"+noWilds) }
}

func withWilds(_ testing.TB, c *Config) { c.Content = content.Default() }

func withStatics(statics ...terraintest.Tile) option { return withMap(nil, statics) }

// withMap gives the world map files, 128 tiles each way. The tiles count from the players' spot.
func withMap(land, statics []terraintest.Tile) option {
	placed := func(tiles []terraintest.Tile) (moved []terraintest.Tile) {
		for _, tile := range tiles {
			tile.X, tile.Y = at(tile.X, tile.Y).X, at(tile.X, tile.Y).Y
			moved = append(moved, tile)
		}
		return moved
	}
	return func(t testing.TB, c *Config) {
		dir, m := t.TempDir(), terraintest.Map{Width: 128, Height: 128, Land: placed(land), Statics: placed(statics)}
		m.Write(t, dir)
		terraintest.WriteTileData(t, dir, 4)
		var err error
		c.Atlas, err = terrain.Load(dir, terrain.Size{Width: m.Width, Height: m.Height})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// wall returns a wall from north to south.
func wall(x, fromY, toY int) (tiles []terraintest.Tile) {
	for y := fromY; y <= toY; y++ {
		tiles = append(tiles, terraintest.Tile{X: x, Y: y, Kind: terraintest.Wall})
	}
	return tiles
}

var quietContent *content.Content

func newShard(t testing.TB, options ...option) *shard {
	if quietContent == nil {
		quietContent = loadContent(t, noWilds)
	}
	s := &shard{t: t, clock: sched.NewManualClock(), disk: &disk{
		characters: map[uo.Serial]Character{}, creatures: map[uo.Serial]CreatureRecord{},
		items: map[uo.Serial]ItemRecord{},
	}}
	s.config = Config{
		Name: "Testing", Atlas: terrain.Level(), Content: quietContent, GainRate: 1, Journal: s.disk,
		Sched: sched.Config{Clock: s.clock, Seed: 1, Log: slog.New(slog.NewTextHandler(failOnLog{t}, nil))},
	}
	s.crash(options...)
	return s
}

// crash starts the world again from what has reached the disk.
func (s *shard) crash(options ...option) {
	if s.World != nil {
		s.Close()
	}
	s.disk.waiting = nil
	for _, change := range options {
		change(s.t, &s.config)
	}
	s.config.Sched.Seed++
	s.World = New(s.config, s.disk.records())
	s.settle()
}

// restart is a crash after a save.
func (s *shard) restart(options ...option) {
	s.Save()
	s.settle()
	s.crash(options...)
}

func (s *shard) settle() {
	if !s.disk.stalled {
		s.disk.commit(len(s.disk.waiting))
	}
}

func (s *shard) wait(d time.Duration) {
	s.clock.Advance(d)
	s.settle()
}

// waitUntil lets time pass until something holds, and returns how long that took.
func (s *shard) waitUntil(what string, limit time.Duration, holds func() bool) (took time.Duration) {
	s.t.Helper()
	const tick = 50 * time.Millisecond
	for ; !holds(); took += tick {
		if took > limit {
			s.t.Fatalf("after %v it had not come about that %s", limit, what)
		}
		s.wait(tick)
	}
	return took
}

// do sets something up as an action of its own.
func (s *shard) do(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.settle()
}

func (s *shard) kind(name string) *content.Item {
	s.t.Helper()
	kind := s.config.Content.Item(name)
	if kind == nil {
		s.t.Fatalf("there is no item %s", name)
	}
	return kind
}

func (s *shard) lay(name string, amount int, where Place) (it *item) {
	s.do(func() {
		it = s.newItem(s.kind(name), amount)
		s.putOnGround(it, where)
	})
	return it
}

func (s *shard) stow(name string, amount int, container *item) (it *item) {
	s.do(func() {
		it = s.newItem(s.kind(name), amount)
		s.putInto(it, container)
	})
	return it
}

func (s *shard) spawn(name string, where Place) (m *mobile) {
	s.do(func() {
		m = s.newCreature(s.newCreatureSerial(), s.config.Content.Creature(name))
		m.settleAt(where)
	})
	return m
}

// post spawns a townsperson who stays put.
func (s *shard) post(name string, where Place) *mobile {
	m := s.spawn(name, where)
	s.do(m.creature.thinking.Stop)
	return m
}

func warrior(name string) *uo.CharacterDraft {
	return &uo.CharacterDraft{
		Name: name, Profession: 1, RaceAndSex: 2, Strength: 45, Dexterity: 35, Intelligence: 10, HairStyle: 0x203b,
		Skills:      [3]uo.StartingSkill{{ID: anatomy, Points: 30}, {ID: healing, Points: 30}, {ID: swords, Points: 30}},
		FourthSkill: uo.StartingSkill{ID: tactics, Points: 30},
	}
}

func mage(name string) *uo.CharacterDraft {
	return &uo.CharacterDraft{
		Name: name, Profession: 2, RaceAndSex: 3, Strength: 25, Dexterity: 15, Intelligence: 50,
		Skills: [3]uo.StartingSkill{{ID: magery, Points: 50}, {ID: meditation, Points: 50}},
	}
}

// create stores a character whose account has the same number as its serial. It faces east.
func (s *shard) create(draft *uo.CharacterDraft, where Place) uo.Serial {
	s.t.Helper()
	c, err := s.NewCharacter(draft, modern, modern)
	if err != nil {
		s.t.Fatal(err)
	}
	c.Serial = uo.Serial(len(s.disk.characters) + 1)
	c.Account, c.Place, c.Facing = int64(c.Serial), where, uo.DirectionEast
	s.disk.characters[c.Serial] = c
	s.AddCharacter(c)
	return c.Serial
}

// join brings a new warrior into the world, with their backpack open. Root is an admin.
func (s *shard) join(name string, where Place) *tester { return s.joinAs(warrior(name), where, modern) }

func (s *shard) joinAs(draft *uo.CharacterDraft, where Place, version wire.Version) *tester {
	return s.login(s.create(draft, where), Link{Version: version})
}

func (s *shard) login(serial uo.Serial, link Link) *tester {
	s.t.Helper()
	c := &connection{t: s.t, version: link.Version, screen: newScreen(serial)}
	c.account.Admin = s.disk.characters[serial].Name == "Root"
	c.outbox = journal.NewOutbox(c.Send, 1<<20, func() { s.t.Error("the outbox overflowed") })
	p, err := s.Enter(int64(serial), 0, c, link)
	if err != nil {
		s.t.Fatal(err)
	}
	player := &tester{p, c, s}
	player.request(&uo.UseRequest{Serial: p.backpack().serial})
	return player
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantBetween[T int | float64 | time.Duration](t testing.TB, what string, got, least, most T) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}

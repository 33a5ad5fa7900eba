package world

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/internal/server/account"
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

// A disk stores changes in order. While it is stalled they wait, and a crash loses those.
type disk struct {
	characters map[uo.Serial]Character
	creatures  map[uo.Serial]CreatureRecord
	items      map[uo.Serial]ItemRecord
	serials    Serials
	waiting    []entry
	stalled    bool
	fault      error
	entries    int
	appended   func(*Change) // if it is set
}

type entry struct {
	change  *Change
	confirm func()
	delayed func(error)
}

func (d *disk) Fault() error { return d.fault }

func (d *disk) Append(change *Change, confirm func(), delayed func(error)) {
	d.entries++
	if d.appended != nil {
		d.appended(change)
	}
	d.waiting = append(d.waiting, entry{change, confirm, delayed})
}

// commit stores up to so many of the entries that wait.
func (d *disk) commit(count int) {
	for ; count > 0 && len(d.waiting) > 0; count-- {
		e := d.waiting[0]
		d.waiting = d.waiting[1:]
		for _, c := range e.change.Characters {
			d.characters[c.Serial] = c
		}
		for _, c := range e.change.Creatures {
			d.creatures[c.Serial] = c
		}
		for _, it := range e.change.Items {
			d.items[it.Serial] = it
		}
		for _, serial := range slices.Concat(e.change.DeletedCharacters, e.change.DeletedCreatures, e.change.DeletedItems) {
			delete(d.characters, serial)
			delete(d.creatures, serial)
			delete(d.items, serial)
		}
		d.serials = e.change.Serials
		e.confirm()
	}
}

func inOrder[T any](rows map[uo.Serial]T) (list []T) {
	for _, serial := range slices.Sorted(maps.Keys(rows)) {
		list = append(list, rows[serial])
	}
	return list
}

func (d *disk) records() *Records {
	return &Records{inOrder(d.characters), inOrder(d.creatures), inOrder(d.items), d.serials}
}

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
	return func(t testing.TB, c *Config) { c.Content = loadContent(t, noWilds+tables) }
}

func withWilds(_ testing.TB, c *Config) { c.Content = content.Default() }

// withStatics gives the world map files, 128 tiles each way. The tiles count from the players' spot.
func withStatics(statics ...terraintest.Tile) option {
	return func(t testing.TB, c *Config) {
		dir, m := t.TempDir(), terraintest.Map{Width: 128, Height: 128}
		for _, s := range statics {
			m.Statics = append(m.Statics, terraintest.Tile{X: at(s.X, s.Y).X, Y: at(s.X, s.Y).Y, Z: s.Z, Kind: s.Kind})
		}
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
		characters: map[uo.Serial]Character{}, creatures: map[uo.Serial]CreatureRecord{}, items: map[uo.Serial]ItemRecord{},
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

// A connection keeps what a player is sent, and the screen that follows from it.
type connection struct {
	t        testing.TB
	version  wire.Version
	account  account.Account
	outbox   *journal.Outbox
	screen   *screen
	messages []wire.Message // since the last request
	audits   []string
	closed   error
}

func (c *connection) Send(packet []byte) {
	m, err := uo.Decode(new(uo.Decompressor).Append(nil, bytes.Clone(packet)), wire.Context{From: wire.Server, Version: c.version})
	if err != nil {
		c.t.Fatal(err)
	}
	c.messages = append(c.messages, m)
	c.screen.apply(m)
}

func (c *connection) SendSoon(packet []byte)    { c.Send(packet) }
func (c *connection) SendInOrder(packet []byte) { c.outbox.Send(packet) }
func (c *connection) Hold() func()              { return c.outbox.Hold() }
func (c *connection) Close(reason error)        { c.closed = reason }
func (c *connection) Account() account.Account  { return c.account }
func (c *connection) Audit(command, arguments string) {
	c.audits = append(c.audits, command+" "+arguments)
}

// A tester is a player with the means to play them.
type tester struct {
	*Player
	conn  *connection
	shard *shard
}

// request forgets the messages so far, so that those which follow are the answer.
func (p *tester) request(m wire.Message) {
	p.conn.messages = nil
	p.Handle(m)
	p.shard.settle()
}

// again logs the same character in, as after a restart.
func (p *tester) again() *tester { return p.shard.login(p.serial, Link{Version: p.version}) }

func (p *tester) logOut() {
	p.Leave()
	p.shard.settle()
}

func all[M wire.Message](p *tester) (found []M) {
	for _, m := range p.conn.messages {
		if typed, ok := m.(M); ok {
			found = append(found, typed)
		}
	}
	return found
}

// last returns the latest message of a type since the last request, and fails without one.
func last[M wire.Message](p *tester) M {
	p.shard.t.Helper()
	found := all[M](p)
	if len(found) == 0 {
		var none M
		p.shard.t.Fatalf("%s got no %T, but %s, and was told %q", p.name, none, p.answer(), p.heard())
	}
	return found[len(found)-1]
}

// answer lists the names of the messages since the last request.
func (p *tester) answer() string {
	var names []string
	for _, m := range p.conn.messages {
		names = append(names, strings.TrimPrefix(fmt.Sprintf("%T", m), "*uo."))
	}
	return strings.Join(names, " ")
}

func (p *tester) wantAnswer(names string) {
	p.shard.t.Helper()
	if !strings.Contains(p.answer(), names) {
		p.shard.t.Errorf("%s got %s, want %s", p.name, p.answer(), names)
	}
}

func (p *tester) heard() string {
	var lines []string
	for _, m := range all[*uo.UnicodeMessage](p) {
		lines = append(lines, m.Text)
	}
	return strings.Join(lines, "\n")
}

func (p *tester) wantTold(text string) {
	p.shard.t.Helper()
	if !strings.Contains(p.heard(), text) {
		p.shard.t.Errorf("%s was told %q, want %q", p.name, p.heard(), text)
	}
}

func (p *tester) say(format string, args ...any) {
	p.request(&uo.UnicodeSpeech{Text: fmt.Sprintf(format, args...)})
}

func (p *tester) doubleClick(serial uo.Serial) { p.request(&uo.UseRequest{Serial: serial}) }

// grab lifts an item, after the pause that a lift needs.
func (p *tester) grab(it *item, amount int) {
	p.shard.wait(500 * time.Millisecond)
	p.request(&uo.LiftRequest{Serial: it.serial, Amount: uint16(amount)})
}

// move drags a whole item onto another, or onto a mobile.
func (p *tester) move(it *item, onto uo.Serial) {
	p.grab(it, it.amount)
	p.request(&uo.DropRequest{Serial: it.serial, X: anywhere, Y: anywhere, Container: onto})
}

func (p *tester) dropAt(it *item, where Place) {
	p.request(&uo.DropRequest{Serial: it.serial, X: uint16(where.X), Y: uint16(where.Y), Z: int8(where.Z), Container: groundSerial})
}

func (p *tester) wear(it *item) {
	p.grab(it, 1)
	p.request(&uo.EquipRequest{Serial: it.serial, Layer: uo.LayerRing, Mobile: p.serial})
}

// carried returns the first item of a kind in the backpack, or nil.
func (p *tester) carried(name string) *item {
	for it := range p.backpack().nested {
		if it.kind == p.shard.kind(name) {
			return it
		}
	}
	return nil
}

func (p *tester) has(name string) int { return p.backpack().amountOf(p.shard.kind(name)) }

// stride turns if need be, and walks so many tiles at an honest pace.
func (p *tester) stride(direction uo.Direction, tiles int) {
	if p.facing != direction {
		p.request(&uo.MovementRequest{Direction: direction})
	}
	for range tiles {
		p.shard.wait(walkWait)
		p.request(&uo.MovementRequest{Direction: direction})
	}
}

func (p *tester) jump(to Place) { p.shard.do(func() { p.teleport(to) }) }

func (p *tester) pointAt(serial uo.Serial) {
	p.shard.t.Helper()
	p.request(&uo.TargetResponse{Cursor: last[*uo.TargetRequest](p).Cursor, Serial: serial})
}

func (p *tester) pointTo(where Place) {
	p.shard.t.Helper()
	p.request(&uo.TargetResponse{Cursor: last[*uo.TargetRequest](p).Cursor, X: uint16(where.X), Y: uint16(where.Y), Z: int8(where.Z)})
}

func (p *tester) press(kind gumpKind, button uint32, switches ...uint32) {
	p.request(&uo.GumpResponse{Serial: p.serial, TypeID: uint32(kind), Button: button, Switches: switches})
}

// train sets skills in whole points, and locks them so that a test's chances stay as they are.
func (p *tester) train(points uint16, skills ...int) {
	for _, id := range skills {
		p.character.Skills[id], p.character.SkillLocks[id] = 10*points, uo.SkillLockLocked
	}
}

func (p *tester) setStats(strength, dexterity, intelligence uint8) {
	p.shard.do(func() {
		p.character.Stats = [statCount]uint8{strength, dexterity, intelligence}
		p.restoreGauges()
	})
}

func (p *tester) kill() { p.shard.do(p.die) }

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

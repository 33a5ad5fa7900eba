package world

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// A disk is a Journal in memory. It stores nothing until it is flushed.
type disk struct {
	stored  map[lu.ObjectID]Character
	waiting []Change
	lastID  lu.ObjectID
	fault   error
}

func newDisk() *disk { return &disk{stored: make(map[lu.ObjectID]Character), lastID: 1 << 60} }

func (d *disk) Fault() error         { return d.fault }
func (d *disk) Append(change Change) { d.waiting = append(d.waiting, change) }

func (d *disk) NewID() lu.ObjectID {
	d.lastID++
	return d.lastID
}

// store commits and confirms the oldest n changes.
func (d *disk) store(n int) {
	for _, change := range d.waiting[:n] {
		for _, changed := range change.Characters {
			ch := changed.Character
			ch.Missions = maps.Clone(d.stored[ch.ID].Missions)
			maps.Copy(ch.Missions, changed.Missions)
			d.stored[ch.ID] = ch
		}
		if change.Done != nil {
			change.Done(nil)
		}
	}
	d.waiting = d.waiting[n:]
}

// field is a zone that a test fills by itself, flat and with its spawn at the origin.
const field = 1300

// A scenario is the made-up client, as a test changes it.
type scenario struct {
	cdclient.Tables
	field level.Zone
}

func at(x, z float32) lu.Vec3 { return lu.Vec3{X: x, Z: z} }

// place adds an object to the field's level, and returns its id.
func (s *scenario) place(lot lu.LOT, where lu.Vec3, config ...string) lu.ObjectID {
	id := lu.ObjectID(len(s.field.Objects)+1) | 1<<46
	s.field.Objects = append(s.field.Objects, level.Object{
		ID: id, LOT: lot, Placement: lu.Placement{Position: where, Rotation: upright}, Scale: 1,
		Config: level.NewConfig(config...),
	})
	return id
}

func (s *scenario) spawner(lot lu.LOT, where lu.Vec3, config ...string) lu.ObjectID {
	return s.place(level.SpawnerLOT, where, append(config, fmt.Sprint("spawntemplate=1:", lot))...)
}

// cube is the config of a volume of 10 units each way, which stands on its place.
func cube(config ...string) []string {
	return append(config, "primitiveModelType=5:1",
		"primitiveModelValueX=3:10", "primitiveModelValueY=3:10", "primitiveModelValueZ=3:10")
}

// trigger adds one with a single event, and returns the line of config that names it. A command
// is its name, its target, that target's name and its arguments, between spaces.
func (s *scenario) trigger(event string, commands ...string) string {
	id := level.TriggerID{ID: uint32(len(s.field.Triggers) + 1)}
	e := level.Event{Name: event}
	for _, text := range commands {
		words := append(strings.Split(text, " "), "", "")
		e.Commands = append(e.Commands, level.Command{
			Name: words[0], Target: words[1], TargetName: words[2], Args: strings.Split(words[3], ","),
		})
	}
	s.field.Triggers[id] = &level.Trigger{ID: id, Enabled: true, Events: []level.Event{e}}
	return fmt.Sprint("trigger_id=0:0:", id.ID)
}

// define adds a LOT, whose components all have that LOT as their id.
func (s *scenario) define(lot lu.LOT, components ...cdclient.ComponentType) {
	for _, kind := range components {
		s.ComponentsRegistry = append(s.ComponentsRegistry, cdclient.Component{LOT: lot, Type: kind, ID: int32(lot)})
	}
}

// script gives a LOT the script of that row.
func (s *scenario) script(lot lu.LOT, id int32) {
	s.ComponentsRegistry = append(s.ComponentsRegistry, cdclient.Component{LOT: lot, Type: cdclient.ScriptType, ID: id})
}

func (s *scenario) item(lot lu.LOT, row cdclient.Item) {
	row.ID = int32(lot)
	s.ItemComponent = append(s.ItemComponent, row)
	s.define(lot, cdclient.ItemType)
}

// mission adds one that the Greeter offers and accepts, unless it is an achievement.
func (s *scenario) mission(m cdclient.Mission, tasks ...cdclient.MissionTask) {
	s.Missions = append(s.Missions, m)
	for _, task := range tasks {
		task.Mission = m.ID
		s.MissionTasks = append(s.MissionTasks, task)
	}
	if !m.IsAchievement() {
		row := cdclient.MissionNPC{ID: int32(miniature.Greeter), Mission: m.ID, Offers: true, Accepts: true}
		s.MissionNPCComponent = append(s.MissionNPCComponent, row)
	}
}

// A game is a world with a clock and a disk that the test drives.
type game struct {
	*World
	t     testing.TB
	clock *sched.ManualClock
	disk  *disk
	log   strings.Builder
	// slowDisk leaves it to the test when changes are stored.
	slowDisk bool
	admins   bool // The players count as admins, though any may type their commands.
}

func newGame(t testing.TB, change func(*scenario)) *game {
	s := &scenario{Tables: miniature.Tables()}
	s.field = level.Zone{HasSpawn: true, Spawn: lu.Placement{Rotation: upright},
		Triggers: make(map[level.TriggerID]*level.Trigger)}
	s.ZoneTable = append(s.ZoneTable, cdclient.Zone{Map: field, File: "field.luz", GhostDistance: 100, GhostMargin: 50})
	if change != nil {
		change(s)
	}
	files := cdclient.New(s.Tables, miniature.Client())
	load := func(id uint16) (*level.Zone, error) {
		if id == field {
			return &s.field, nil
		}
		return files.LoadZone(id)
	}
	return startGame(t, newDisk(), Config{Limits: DefaultLimits(), Files: files, LoadZone: load})
}

func startGame(t testing.TB, d *disk, config Config) *game {
	g := &game{t: t, clock: sched.NewManualClock(), disk: d}
	config.Journal = d
	config.Sched = sched.Config{Clock: g.clock, Seed: cmp.Or(config.Sched.Seed, 1),
		Log: slog.New(slog.NewTextHandler(&g.log, nil))}
	g.World = New(config)
	t.Cleanup(func() {
		if strings.Contains(g.log.String(), "level=ERROR") {
			t.Error(g.log.String())
		}
	})
	return g
}

func (g *game) settle() {
	if !g.slowDisk {
		g.disk.store(len(g.disk.waiting))
	}
}

func (g *game) wait(d time.Duration) {
	g.clock.Advance(d)
	g.settle()
}

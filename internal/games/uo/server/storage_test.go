package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	player "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/games/uo/server/db"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/protocol/uo"
)

func (s *shard) exec(statement string) {
	s.t.Helper()
	_, err := s.env.Store.DB.ExecContext(s.t.Context(), statement)
	check(s.t, err)
}

func (s *shard) count(rows string) (count int) {
	s.t.Helper()
	check(s.t, s.env.Store.DB.QueryRowContext(s.t.Context(), "SELECT count(*) FROM "+rows).Scan(&count))
	return count
}

// get reads one of the operator's routes.
func (s *shard) get(path string, into any) (status int) {
	s.t.Helper()
	answer := httptest.NewRecorder()
	s.API.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), http.MethodGet, path, nil))
	if answer.Code == http.StatusOK {
		check(s.t, json.Unmarshal(answer.Body.Bytes(), into))
	}
	return answer.Code
}

// openBackpack returns the serials of the backpack and of the gold in it, in hex.
func (p *peer) openBackpack() (pack, gold string) {
	p.t.Helper()
	p.send("22 0000")
	pack = p.skipTo("78")[38:46]
	p.send("06 %s", pack)
	p.skipTo("24" + pack + "003c007d")
	before, _, _ := strings.Cut(p.expect("3c ~"), "0eed00")
	return pack, before[len(before)-8:]
}

func TestADropIsConfirmedOnlyOnceItIsOnTheDiskAndAStepDoesNotWait(t *testing.T) {
	t.Parallel()
	var disk sync.Mutex
	clock := sched.NewManualClock()
	s := &shard{Server: New(quietOptions()), t: t, dir: t.TempDir()}
	s.Host = servertest.Start(t, s.dir, s.Server, Migrations(), servertest.WithClock(clock),
		servertest.BeforeCommit(func() {
			disk.Lock()
			defer disk.Unlock()
		}))
	ann := s.join("Ann")
	pack, gold := ann.openBackpack()
	clock.Advance(time.Second)
	ann.send("07 %s 012c", gold)
	ann.expect("1d %s", gold)
	ann.expect("25 ??*4 0eed 00 02bc ??*4 00 %s 0000", pack)
	ann.expect("54 01 0057 ~")
	ann.expect("11 ~")

	disk.Lock()
	ann.send("08 %s 05d9 065c 0a 00 ffffffff  02 04 00 00*4", gold)
	ann.expect("22 00 01")
	ann.expectNothing()
	disk.Unlock()
	ann.expect("f3 0001 00 %s 0eed 00 012c 012c 05d9 065c 0a 00 0000 20 0000", gold)
	if piles := s.count("uo_items WHERE parent = 0 AND amount = 300 AND x = 1497"); piles != 1 {
		t.Errorf("the disk has %d such piles", piles)
	}
	ann.expect("54 ~")
	ann.expect("29")
}

func TestEveryFieldOfEveryRecordSurvivesTheDatabase(t *testing.T) {
	s := start(t)
	s.join("Ann")
	check(t, s.env.Journal.Save())
	q := db.New(s.env.Store.DB)
	before, err := loadRecords(t.Context(), q)
	check(t, err)

	place := world.Place{Map: uo.MapMalas, Point: terrain.Point{X: 5, Y: 6, Z: -7}}
	c := before.Characters[0]
	c.Stats, c.StatLocks = [3]uint8{255, 2, 3}, [3]uo.StatLock{2, 0, 1}
	c.Skills[57], c.SkillLocks[57] = 1999, uo.SkillLockDown
	c.Place, c.Facing, c.Stranded = place, uo.DirectionWest,
		&world.Place{Map: uo.MapTokuno, Point: terrain.Point{X: 1, Y: 2, Z: 3}}
	c.Dead, c.Murders, c.LastMurder = true, 6, time.Unix(1e9, 0)
	c.Notoriety, c.Speed = uo.NotorietyEnemy, uo.SpeedModeMounted
	change := &world.Change{Records: world.Records{
		Characters: []world.Character{c},
		Creatures: []world.CreatureRecord{
			{Serial: 0x800_0001, Kind: "Horse", Body: 200, Hue: 9, Place: place, Owner: 1},
		},
		Items: []world.ItemRecord{{
			Serial: 0x7000_0000, Kind: "Corpse", Graphic: 0xffff, Hue: 0x83ea, Amount: 60_000, Parent: 1, Layer: 0xfe,
			Place: place, Fixed: true, Starting: true,
			Details: &world.Details{
				Label: "é", Spells: 1<<63 | 1, Mark: &world.MarkDetails{Map: 1, X: 2, Y: 3, Z: -4},
				Corpse: &world.CorpseDetails{
					Owner: 1, Body: 400, Facing: 2, Innocent: true, Worn: map[uo.Layer]uo.Serial{5: 7},
				},
				Mount:   &world.MountDetails{Kind: "Horse", Body: 200},
				Spawner: &world.SpawnDetails{Kind: "Orc", Count: 2, Radius: 3},
			},
		}},
		Serials: world.Serials{Creature: 0x800_0001, Item: 0x7000_0000},
	}}
	for _, item := range before.Items {
		change.DeletedItems = append(change.DeletedItems, item.Serial)
	}
	check(t, writeChange(t.Context(), q, change))
	after, err := loadRecords(t.Context(), q)
	check(t, err)
	if !reflect.DeepEqual(*after, change.Records) {
		t.Errorf("read\n%+v, want\n%+v", *after, change.Records)
	}

	move := world.Move{Serial: c.Serial, Place: *c.Stranded, Facing: uo.DirectionSouth}
	check(t, writeChange(t.Context(), q, &world.Change{Moves: []world.Move{move}}))
	after, err = loadRecords(t.Context(), q)
	check(t, err)
	c.Place, c.Facing = move.Place, move.Facing
	if !reflect.DeepEqual(after.Characters[0], c) {
		t.Errorf("after a move, read\n%+v, want\n%+v", after.Characters[0], c)
	}

	// Later releases have to read this.
	const stored = `{"label":"é","spells":9223372036854775809,"mark":{"map":1,"x":2,"y":3,"z":-4},` +
		`"corpse":{"owner":1,"body":400,"facing":2,"innocent":true,"worn":{"5":7}},` +
		`"mount":{"kind":"Horse","body":200},"spawner":{"kind":"Orc","count":2,"radius":3}}`
	if got := itemRow(change.Items[0]).Details; got != stored {
		t.Errorf("the details are stored as %s", got)
	}
}

func kindsIn(items []world.Belonging) (kinds []string) {
	for _, item := range items {
		kinds = append(kinds, item.Kind)
		kinds = append(kinds, kindsIn(item.Contents)...)
	}
	return kinds
}

func TestACharacterOfTheFirstReleaseGetsItsClothesAndGearOnce(t *testing.T) {
	s := start(t)
	s.register("Ann")
	// It has only the first release's columns: a woman in a red shirt, with 50 in Magery and in Archery.
	s.exec(`INSERT INTO uo_characters (account_id, slot, name, name_key, race, female, skin_hue, hair_style, hair_hue,
			beard_style, beard_hue, shirt_hue, trousers_hue, strength, dexterity, intelligence, skills,
			map, x, y, z, facing, notoriety, speed_mode, skill_locks)
		VALUES (1, 0, 'Lady Ann', 'lady ann', 1, 1, 1002, 8251, 1102, 0, 0, 33, 0, 45, 35, 10,
			x'` + expand("00*25 32 00*5 32 00*26") + `', 0, 1496, 1628, 10, 4, 1, 0, zeroblob(58))`)
	for range 2 {
		s.Stop()
		s = startIn(t, s.dir)
		p := s.lobby("Ann")
		p.play(0)
		if self := p.skipTo("78"); !strings.Contains(self, "1517050021") || !strings.Contains(self, "203b0b044e") {
			t.Errorf("she lacks her shirt or her hair: %s", self)
		}
		p.skipTo("5b")
		p.send("34 edededed 05 00000001")
		p.expect("3a ~ 001a 01f4 01f4 00 03e8 ~")

		var items []world.Belonging
		s.get("/api/uo/characters/1/items", &items)
		kinds := kindsIn(items)
		for _, kind := range []string{"Shirt", "LongPants", "Shoes", "Gold", "Spellbook", "Bow", "BankBox"} {
			if i := slices.Index(kinds, kind); i < 0 || slices.Contains(kinds[i+1:], kind) {
				t.Errorf("want one %s in %v", kind, kinds)
			}
		}
	}
	if status := s.get("/api/uo/characters/7/items", nil); status != http.StatusNotFound {
		t.Errorf("the items of nobody got status %d", status)
	}
}

func TestAHeadlessPlayerShopsInATownThatNobodySetUp(t *testing.T) {
	s := start(t, func(o *Options) { o.Content = "" })
	ctx, ann := t.Context(), s.invite("Ann", player.Config{})
	var creatures []creatureJSON
	s.get("/api/uo/creatures", &creatures)
	i := slices.IndexFunc(creatures, func(c creatureJSON) bool {
		return c.Name == "the provisioner" && c.Role == "townsperson"
	})
	offers, err := ann.Shop(ctx, creatures[i].Serial)
	check(t, err)
	check(t, ann.Buy(ctx, offers[0], 50))
	check(t, ann.Until(ctx, func() bool { return ann.Status().Gold == 900 }))
	check(t, errors.Join(ann.Close(), ann.Wait()))

	s.Stop()
	if arrows := startIn(t, s.dir).count("uo_items WHERE kind = 'Arrow' AND amount = 50"); arrows != 1 {
		t.Errorf("the disk has %d such piles", arrows)
	}
}

func TestCheckReportsWhatWasLoadedOrEveryFault(t *testing.T) {
	options := quietOptions()
	var report strings.Builder
	check(t, New(options).Check(t.Context(), &report))
	if !strings.Contains(report.String(), "level ground") || !strings.Contains(report.String(), "towns.toml") {
		t.Errorf("the report is:\n%s", &report)
	}

	options.Content, options.ShardName, options.MapSizes = t.TempDir(), "Британия", terrain.Sizes{{Width: 8, Height: 8}}
	check(t, os.WriteFile(filepath.Join(options.Content, "bad.toml"), []byte("[items]\nGold.stackable = false"), 0o600))
	err := New(options).Check(t.Context(), &report)
	for _, fault := range []string{"--uo-shard-name: ", "needs --uo-files", "--uo-content: "} {
		if err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("want %q in %v", fault, err)
		}
	}
}

package content

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	tt "github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

// folderOf writes files, given as a path and then its text.
func folderOf(t testing.TB, pathsAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t testing.TB, pathsAndTexts ...string) *Content {
	t.Helper()
	c, err := Load(folderOf(t, pathsAndTexts...))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func place(x, y, z int) terrain.Place { return terrain.Place{Point: terrain.Point{X: x, Y: y, Z: z}} }

func TestEmbeddedRowsAreFoundInAnyCase(t *testing.T) {
	c := Default()
	wantEqual(t, c.Item("BOW"), &Item{
		Name: "Bow", Label: "bow", Graphic: 0x13b2, Weight: 600, Layer: uo.LayerTwoHanded, Strength: 20, Price: 35,
		Weapon: &Weapon{
			Skill: 31, Damage: Range{9, 41}, Speed: 20, Range: 10, Action: 18, HitSound: 0x234, MissSound: 0x238,
			Ammo: c.Item("Arrow"), Projectile: 0xf42,
		},
	})
	wantEqual(t, c.Creature("orc"), &Creature{
		Name: "Orc", Label: "an orc", Bodies: []uint16{17}, Hues: []uint16{0},
		Sounds: Sounds{0x45a, 0x45b, 0x45c, 0x45d, 0x45e}, Strength: 108, Dexterity: 93, Intelligence: 48,
		Hits: Range{58, 72}, Damage: Range{5, 7}, Wrestling: 60, Tactics: 68, Resist: 63, Armor: 28,
		Gold: Range{30, 75}, Hostile: true,
	})
	if c.Item("gold").Weight != 2 || c.Cities[0].Name != "Britain" || c.Item("Orc") != nil {
		t.Error("want a coin of 0.02 stones, Britain first, and no item named Orc")
	}
}

func TestStartingGearGoesBySkillAndProfession(t *testing.T) {
	const healing, tactics = 17, 27
	var got []string
	for _, stack := range Default().StartingGear(1, []int{healing, tactics}) {
		got = append(got, stack.Item.Name)
	}
	wantEqual(t, got, []string{"Gold", "Dagger", "Candle", "RedBook", "LeatherChest", "Katana", "Bandage", "Scissors"})
}

func TestEveryCityHasItsPeopleAndNothingHostileIsNear(t *testing.T) {
	c := Default()
	spawners := c.Spawners(terrain.Level())
	for _, city := range c.Cities {
		var shops, bankers, healers int
		for _, s := range spawners {
			for _, entry := range s.Entries {
				if entry.Creature.Hostile && s.Bounds.Distance(city.Area) < safeDistance {
					t.Fatalf("%s spawns at %v, near %s", entry.Creature.Name, s.Bounds, city.Name)
				}
				if !city.Area.Contains(s.X, s.Y) {
					continue
				}
				count := func(n *int, is bool) {
					if is {
						*n++
					}
				}
				count(&shops, entry.Creature.Shop != nil)
				count(&bankers, entry.Creature.Banker)
				count(&healers, entry.Creature.Healer)
			}
		}
		if shops != 8 || bankers != 1 || healers != 1 {
			t.Errorf("%s has %d shops, %d bankers and %d healers", city.Name, shops, bankers, healers)
		}
	}
}

func TestTheWildsGrowHarderWithDistance(t *testing.T) {
	spawners := Default().Spawners(terrain.Level())
	previous := 0
	for _, x := range []int{1450, 1340, 1220, 1080} { // westwards from Britain
		s := spawners[slices.IndexFunc(spawners, func(s *Spawner) bool { return s.Bounds.Contains(x, 1560) })]
		hits := 0
		for _, entry := range s.Entries {
			hits += entry.Creature.Hits.Max
		}
		if hits/len(s.Entries) <= previous {
			t.Errorf("at x %d creatures have %d hits, and nearer the city %d", x, hits/len(s.Entries), previous)
		}
		previous = hits / len(s.Entries)
	}
}

const operatorsTables = `
[items]
katana = { price = 99, Weapon = { speed = 70 } }
Sabre = { like = "Katana", label = "sabre", hue = 0x21, weapon = { damage = [9, 30] } }

[creatures.Warlord]
like = "orc"
hits = 500

[shops.blacksmith]
more_items = ["sabre"]

[spawners]
camp = { at = [100, 200, -5], creatures = ["warlord"], count = 3, range = 2, delay = [10, 20] }
`

func TestAnOperatorsRowsAddAndChangeOnlyWhatTheyName(t *testing.T) {
	c := load(t, "mine.toml", operatorsTables)
	katana, sabre := c.Item("Katana"), c.Item("Sabre")
	wantEqual(t, []any{katana.Name, katana.Price, katana.Weapon.Speed, katana.Weapon.Damage, katana.Graphic},
		[]any{"Katana", 99, 70, Range{5, 26}, uint16(0x13ff)})
	wantEqual(t, []any{sabre.Price, sabre.Weapon.Speed, sabre.Weapon.Damage}, []any{99, 70, Range{9, 30}})
	if goods := c.Creature("Armorer").Shop.Items; goods[0] != katana || goods[len(goods)-1] != sabre {
		t.Error("the armorer does not sell the changed katana and the sabre")
	}
	wantEqual(t, c.Spawners(terrain.Level())[0], &Spawner{
		Place: place(100, 200, -5), Count: 3, MinDelay: 10 * time.Second, MaxDelay: 20 * time.Second,
		Bounds: terrain.Rect{X: 98, Y: 198, Width: 5, Height: 5}, WalkingRange: 10,
		Entries: []SpawnEntry{{Creature: c.Creature("Warlord"), MaxCount: mostSpawned, Probability: 1}},
	})
	if Default().Item("Katana").Price != 33 {
		t.Error("the operator's row changed the default content")
	}
}

func TestTablesAsWindowsSavesThem(t *testing.T) {
	windows := strings.ReplaceAll(operatorsTables, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := load(t, "mine.toml", operatorsTables).Items
	wantEqual(t, load(t, "MINE.TOML", "\ufeff"+windows, "._mine.toml", "\x00\x05").Items, want)
	wantEqual(t, load(t, "mine.toml", string(wide)).Items, want)
}

func TestEachMistakeHasItsFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"[items.Bag]\nlabel = “bag”":                            "x.toml:2: unexpected character U+201C",
		"[items]\nA = { label = \"a\" ]":                        "x.toml:2: ",
		"[items.Bag]\nprice = 1\nprice = 2":                     "x.toml:3: ",
		"\n[item]\nA = {}":                                      "x.toml:2: item: there is no such key; did you mean items?",
		"[items.Bag]\n\nweigt = 3":                              "x.toml:3: items.Bag.weigt: there is no such key; did you mean weight?",
		"[items.Bag]\nprice = 1\nPrice = 2":                     "x.toml:3: items.Bag.Price: it is given twice",
		"[items.Bow.weapon]\n\nspeed = 0":                       "x.toml:3: items.Bow.weapon.speed: it must be a whole number from 1",
		"[items]\n\nBag = { graphic = 70000 }":                  "x.toml:3: items.Bag.graphic: it must be a whole number from 0 to 65535",
		"[items]\nBag = { weight = nan }":                       "x.toml:2: items.Bag.weight: it must be a number",
		"[items]\nRock = { graphic = 5 }":                       "x.toml:2: items.Rock: it needs a label",
		"[items]\nA = { like = \"B\" }\nB = { like = \"Bag\" }": "x.toml:2: items.A: the row that it is like must come before it",
		"[items]\n\"Big Bag\" = { like = \"Bag\" }":             "x.toml:2: items.Big Bag: a name is a letter",
		"[items]\nOrc = { like = \"Bag\" }":                     "an item and a creature share this name",
		"[[items]]\nlabel = \"a\"":                              "x.toml:1: items: it must be a table",
		"[creatures.Orc]\nhits = [9, 5]":                        "x.toml:2: creatures.Orc.hits: it must be a whole number or [least, most]",
		"[creatures.Orc]\npace = \"quick\"":                     "x.toml:2: creatures.Orc.pace: it must be one of normal, slow",
		"[creatures.Mage]\noutfit = [\"Apple\"]":                "x.toml:1: creatures.Mage: Apple has no layer",
		"[shops.Mage]\nitems = [\"Gold\"]":                      "x.toml:1: shops.Mage: it sells what has no price: Gold",
		"[spawners.a]\nat = [1, 2, 3]\ncreatures = [\"Orcc\"]":  `x.toml:3: spawners.a.creatures: there is no creature "Orcc"; did you mean orc?`,
		"[spawners.a]\ncreatures = [\"Orc\"]":                   "x.toml:1: spawners.a: it needs at = [x, y, z]",
		"[gates.Yew]\nat = [1, 2, 200]":                         "x.toml:2: gates.Yew.at: it must be [x, y, z]",
		"[wilds.Farms]\ncreatures = [\"Orc\"]":                  "x.toml:1: wilds.Farms: Orc is hostile",
		"[gear.Mine.items]\nKatana = 500":                       "x.toml:1: gear.Mine: Katana does not stack",
	} {
		if _, err := Load(folderOf(t, "x.toml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestOneRunListsAllMistakes(t *testing.T) {
	_, err := Load(folderOf(t, "a.toml", "[items]\nBag.hue = -1\nBow.hue = -1", "b.toml", "[gates.X]"))
	if err == nil || strings.Count(err.Error(), ".toml:") != 3 {
		t.Errorf("got %v", err)
	}
}

func TestAFolderWithNoContentIsRefused(t *testing.T) {
	for _, dir := range []string{folderOf(t, "mine.toml.txt", ""), filepath.Join(t.TempDir(), "nowhere")} {
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v", err)
		}
	}
}

func TestDoorsComeFromFramesAndDecorations(t *testing.T) {
	files := t.TempDir()
	tt.WriteTileData(t, files, 4)
	tt.Map{Width: 16, Height: 16, Statics: []tt.Tile{
		{X: 1, Y: 1, Kind: tt.WestFrame}, {X: 4, Y: 1, Kind: tt.EastFrame},
		{X: 8, Y: 3, Kind: tt.NorthFrame}, {X: 8, Y: 5, Kind: tt.SouthFrame},
	}}.Write(t, files)
	atlas, err := terrain.Load(files, terrain.Size{Width: 16, Height: 16})
	if err != nil {
		t.Fatal(err)
	}
	doors := load(t, "Decoration/Felucca/a.cfg", "MetalDoor2 0x06CD (Facing=SouthCW)\n8 4 0\n99 99 0\n").Doors(atlas)
	wantEqual(t, doors, []Door{
		{Place: place(8, 4, 0), Graphic: 0x6cd, Facing: terrain.DoorSouthCW, OpenSound: 0xec, Partner: -1},
		{Place: place(2, 1, 0), Graphic: 0x6a5, Facing: terrain.DoorWestCW, OpenSound: 0xea, Partner: 2},
		{Place: place(3, 1, 0), Graphic: 0x6a7, Facing: terrain.DoorEastCCW, OpenSound: 0xea, Partner: 1},
	})
	if at, graphic := doors[1].Opened(); at != place(1, 2, 0).Point || graphic != 0x6a6 {
		t.Errorf("the open door is %#x at %v", graphic, at)
	}
}

func FuzzTables(f *testing.F) {
	f.Add(operatorsTables)
	f.Add("[cities]\nA = { at = [1, 1, 1], area = [0, 0, 9, 9] }\n[gear.a.items]\nb = 1\n[[regions.x]]")
	f.Fuzz(func(t *testing.T, text string) {
		l := newLoader()
		top, ok := parseTables("x.toml", []byte(text), &l.mistakes)
		if ok {
			l.readTables([]row{top})
		}
		if c, err := l.finish(); err == nil {
			c.StartingGear(1, []int{0})
		} else if !strings.HasPrefix(err.Error(), "x.toml:") {
			t.Errorf("the mistake has no place: %v", err)
		}
	})
}

package content

import (
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

// madeUpData is in ModernUO's formats, as paths and texts.
var madeUpData = []string{
	"Data/regions.json", `[
		{"$type": "TownRegion", "Map": "Felucca", "Name": "Northport", "Area": [{"x1": 10, "y1": 20, "x2": 15, "y2": 30}]},
		{"$type": "TownRegion", "Map": "Felucca", "Name": "Lawless", "GuardsDisabled": true,
		 "Area": [{"x1": 1, "y1": 1, "x2": 2, "y2": 2}, {"x1": 50, "y1": 50, "x2": 60, "y2": 60}]},
		{"$type": "DungeonRegion", "Map": "Trammel", "Name": "Elsewhere", "Area": []}, // a comment
	]`,
	"Data/Teleporters.json", `[
		{"src": {"map": "Felucca", "loc": [1, 2, -3]}, "dst": {"map": "felucca", "loc": [4, 5, 6]}, "back": true},
		{"src": {"map": "Felucca", "loc": [7, 7, 7]}, "dst": {"map": "Malas", "loc": [4, 5, 6]}}]`,
	"Data/Spawns/shared/felucca/Woods.json", "\ufeff" + `[
		{"$type": "Spawner", "location": [100, 100, 5], "map": "Felucca", "count": 4, "homeRange": 3, "walkingRange": 9,
		 "minDelay": "00:05:00", "maxDelay": "1.00:00:30",
		 "entries": [{"name": "ORC", "maxCount": 2, "probability": 40}, {"name": "Garlic"}, {"name": "Jabberwock"}]},
		{"$type": "RegionSpawner", "region": "Lawless", "location": [1, 1, 0], "map": "Felucca", "count": 1,
		 "entries": [{"name": "Rat"}]},
		{"location": [9, 9, 0], "map": "Felucca", "count": 1, "entries": [{"name": "jabberwock"}]}]`,
	"Data/Decoration/Britannia/town.cfg", "# a chair\r\nWoodenChair 0x0B57 (Hue=0x21; Name=the throne)\r\n30 31 -2\r\n\r\n" +
		"AnkhWest 0x0003\r\n40 40 0\r\n\r\nTeleporter 0x1BC3 (PointDest=(8, 9, 10))\r\n50 50 0\r\n\r\nBlocker 0x21A4\r\n60 60 0",
	"Data/signs.cfg", "0 3032 70 71 -1 #1016093\n1 2996 72 73 0 The  Blue Boar\n2 2996 1 1 0 In Trammel\n",
	"Data/Locations/felucca.json", `{"name": "Felucca", "categories": [{"name": "Caves", "categories": [{"name": "Gloom",
		"locations": [{"name": "Entrance", "location": [5, 6, 7]}, {"name": "Level 1", "location": [8, 9, -1]}]}]}]}`,
}

func TestModernUOsDataIsRead(t *testing.T) {
	c := load(t, madeUpData...)
	wantEqual(t, c.Regions, []*Region{{Name: "Northport", Areas: []terrain.Rect{{X: 10, Y: 20, Width: 5, Height: 10}}, Guarded: true}})
	wantEqual(t, c.Teleporters, []*Teleporter{
		{place(1, 2, -3), place(4, 5, 6)}, {place(4, 5, 6), place(1, 2, -3)}, {place(50, 50, 0), place(8, 9, 10)},
	})
	wantEqual(t, c.Decorations[len(Default().Decorations):], []*Decoration{
		{Place: place(30, 31, -2), Graphic: 0xb57, Hue: 0x21, Label: "the throne"},
		{Place: place(40, 40, 0), Graphic: 3}, {Place: place(40, 41, 0), Graphic: 2},
		{Place: place(70, 71, -1), Graphic: 3032, Cliloc: 1016093},
		{Place: place(72, 73, 0), Graphic: 2996, Label: "The Blue Boar"},
	})
	wantEqual(t, c.Spawners(terrain.Level()), []*Spawner{{
		Place: place(100, 100, 5), Count: 4, MinDelay: 5 * time.Minute, MaxDelay: 24*time.Hour + 30*time.Second,
		Bounds: terrain.Rect{X: 97, Y: 97, Width: 7, Height: 7}, WalkingRange: 9,
		Entries: []SpawnEntry{
			{Creature: c.Creature("Orc"), MaxCount: 2, Probability: 40}, {Item: c.Item("Garlic"), MaxCount: 1, Probability: 100},
		},
	}, {
		Place: place(1, 1, 0), Count: 1, MinDelay: 5 * time.Minute, MaxDelay: 10 * time.Minute,
		Bounds: terrain.Rect{X: 50, Y: 50, Width: 10, Height: 10}, WalkingRange: 5,
		Entries: []SpawnEntry{{Creature: c.Creature("Rat"), MaxCount: 1, Probability: 100}},
	}})
}

func TestALandmarkIsFoundByWholeWords(t *testing.T) {
	c := load(t, madeUpData...)
	wantEqual(t, c.Landmark("gloom"), &Landmark{"Caves Gloom Entrance", place(5, 6, 7)})
	wantEqual(t, c.Landmark("GLOOM level 1"), &Landmark{"Caves Gloom Level 1", place(8, 9, -1)})
	wantEqual(t, c.Landmark("loom"), (*Landmark)(nil))
}

func TestTheReportCountsWhatTheTablesLack(t *testing.T) {
	report := strings.Join(load(t, madeUpData...).Report(terrain.Level()), "\n")
	for _, want := range []string{
		`names that the tables lack: 1, in 2 of 5 entries: "jabberwock" (2)`,
		"its spawners that are used: 2; that make nothing that the tables have: 1",
		`"blocker" (1)`,
	} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestAnOperatorsRowSuppliesANameThatModernUOSpawns(t *testing.T) {
	c := load(t, append([]string{"more.toml", "[creatures.Jabberwock]\nlike = \"Dragon\""}, madeUpData...)...)
	if got := len(c.Spawners(terrain.Level())); got != 3 {
		t.Errorf("there are %d spawners", got)
	}
}

func TestAMistakeInModernUOsDataHasItsFileAndLine(t *testing.T) {
	const spawns, decorations = "Spawns/shared/felucca/a.json", "Decoration/Felucca/a.cfg"
	for _, c := range []struct{ path, text, want string }{
		{spawns, "[\n{\"map\": }]", "a.json: line 2"},
		{spawns, "\n{}", "a.json:2: the file must hold an array"},
		{spawns, "[{},\n\n{\"count\": \"many\"}]", "a.json:3: Count cannot be this string"},
		{spawns, "[\n{\"map\": \"Felucca\", \"location\": [1, 2]}]", "a.json:2: [1 2] is not x, y and z"},
		{spawns, `[{"map": "Felucca", "location": [1, 2, 3], "minDelay": "5m"}]`, `a.json:1: the delay "5m"`},
		{decorations, "Static 0x10\n1 2 3\nStatic 0x11\n", "a.cfg:3: a place is x, y and z"},
		{decorations, "\nStatic 0x10000\n1 2 3\n", "a.cfg:2: its graphic"},
		{decorations, "MetalDoor 0x675 (Facing=Up)\n", "a.cfg:1: a door's facing"},
		{"signs.cfg", "\n0 1 2 3\n", "signs.cfg:2: a sign is"},
	} {
		if _, err := Load(folderOf(t, c.path, c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestAMistakeInTheNamedPlacesIsLocated(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"locations\": 5}":                              "felucca.json:2: Locations cannot be this number",
		`{"locations": [{"name": "Pit", "location": [1]}]}`: `felucca.json: "Pit": [1] is not x, y and z`,
	} {
		_, err := Load(folderOf(t, "signs.cfg", "", "Locations/felucca.json", text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func FuzzModernUOsData(f *testing.F) {
	for i := 0; i < len(madeUpData); i += 2 {
		f.Add(uint8(i/2), madeUpData[i+1])
	}
	f.Fuzz(func(t *testing.T, file uint8, text string) {
		c, err := Load(folderOf(t, madeUpData[2*int(file)%len(madeUpData)], text))
		if err != nil {
			return
		}
		for _, s := range c.spawners {
			if len(s.Entries) == 0 || s.MinDelay < time.Second || s.MaxDelay < s.MinDelay || s.Bounds.Width < 1 {
				t.Errorf("a spawner that cannot work: %+v", s)
			}
		}
	})
}

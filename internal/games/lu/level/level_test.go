package level_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
)

// These tests lay their files out value by value, so that they do not rest on the schema.
type (
	u32   = uint32
	zeros int
	s8    string
	s32   string
	w8    string
	w32   string
)

func file(values ...any) (b []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case []any:
			b = append(b, file(v...)...)
		case zeros:
			b = append(b, make([]byte, v)...)
		case s8:
			b = append(b, file(uint8(len(v)), []byte(v))...)
		case s32:
			b = append(b, file(u32(len(v)), []byte(v))...)
		case w8:
			b = append(b, file(uint8(len(v)), utf16.Encode([]rune(v)))...)
		case w32:
			b = append(b, file(u32(len(v)), utf16.Encode([]rune(v)))...)
		default:
			var err error
			b, err = binary.Append(b, binary.LittleEndian, v)
			if err != nil {
				panic(err)
			}
		}
	}
	return b
}

func when(condition bool, values ...any) []any {
	if condition {
		return values
	}
	return nil
}

var (
	position = []float32{1, 2, 3}
	turn     = []float32{0.8, 0, 0.6, 0}
	place    = lu.Placement{Position: lu.Vec3{X: 1, Y: 2, Z: 3}, Rotation: lu.Rotation{Y: 0.6, W: 0.8}}
)

// zoneFile has revision 7, one scene, a border and a transition.
func zoneFile(v u32, paths ...[]any) []byte {
	var body []byte
	for _, path := range paths {
		body = append(body, file(path)...)
	}
	return file(v, when(v >= 36, u32(7)), u32(1000), when(v >= 38, position, turn),
		when(v >= 37, u32(1)), when(v < 37, uint8(1)),
		s8("a.lvl"), when(v >= 33, u32(0), u32(0), s8("Scene"), when(v == 33, zeros(16)), zeros(3)),
		uint8(1), zeros(44), s8("a.raw"), when(v >= 31, s8("name"), s8("about")),
		when(v >= 32, u32(1), when(v < 40, s8("door"), float32(1)), zeros(2*20), when(v >= 34 && v <= 38, zeros(3*20))),
		when(v >= 35, u32(8+len(body)), u32(1), u32(len(paths)), body))
}

// objects are a count and two objects, of which the first has render attributes.
func objects(v u32) []any {
	one := func(id uint64, attributes int) []any {
		return []any{
			id, int32(176), when(v >= 38, u32(1)), when(v >= 32, u32(1)), position, turn, float32(2), w32("k=1:5"),
			u32(attributes), when(attributes > 0, zeros(64+85*attributes)),
		}
	}
	return []any{u32(2), one(8, 2), one(9, 0)}
}

// chunked has revision 5, and a chunk for light before that of the objects.
func chunked(v u32) []byte {
	chunk := func(kind, offset u32, data ...any) []byte {
		body := file(data)
		body = append(body, make([]byte, -len(body)&15)...)
		return file([]byte("CHNK"), kind, uint16(1), uint16(1), u32(32+len(body)), offset+32, zeros(12), body)
	}
	return slices.Concat(chunk(1000, 0, v, u32(5), u32(64), u32(112), u32(0)),
		chunk(2000, 64, zeros(12)), chunk(2001, 112, objects(v)))
}

func unchunked(v u32, flag bool) []byte {
	return file(uint16(v), uint16(v), flag, when(v >= 37, u32(5)), when(v >= 45, zeros(4)), zeros(48),
		when(v >= 39, zeros(48)), when(v >= 31 && v < 39, zeros(8)), when(v >= 40, u32(2), zeros(24)),
		when(v >= 31, zeros(12)), when(v >= 36, zeros(12)), when(v < 42, zeros(12), when(v >= 33, zeros(16))),
		s32("sky"), when(v >= 34, s32("1"), s32("2"), s32(""), s32("4"), s32("5")),
		when(v >= 37 && !flag, u32(0), u32(1), zeros(12)), objects(v))
}

func load(t *testing.T, files miniature.Files) *level.Zone {
	t.Helper()
	zone, err := level.Load(files, "a.luz")
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func loadWhole(t *testing.T, files miniature.Files) *level.Zone {
	t.Helper()
	zone := load(t, files)
	if zone.LeftOver != 0 || zone.Unread != (level.Unread{}) || zone.Problems != nil {
		t.Errorf("%d bytes are left over, and %+v unread: %v", zone.LeftOver, zone.Unread, zone.Problems)
	}
	return zone
}

func TestEveryVersionOfAZone(t *testing.T) {
	for v := u32(30); v <= 41; v++ {
		t.Run(fmt.Sprint(v), func(t *testing.T) {
			zone := loadWhole(t, miniature.Files{"a.luz": zoneFile(v), "a.lvl": chunked(48)})
			if len(zone.Objects) != 2 || zone.HasSpawn != (v >= 38) || zone.HasSpawn && zone.Spawn != place {
				t.Errorf("got %+v", zone)
			}
			if v >= 36 && zone.Checksum != 0x0036000c {
				t.Errorf("the checksum is %08x", zone.Checksum)
			}
		})
	}
}

func TestEveryVersionOfALevel(t *testing.T) {
	object := func(id lu.ObjectID) level.Object {
		return level.Object{ID: 1<<46 | id, LOT: 176, Placement: place, Scale: 2, Config: level.NewConfig("k=1:5")}
	}
	for v := u32(30); v <= 48; v++ {
		for form, data := range map[string][]byte{"chunks": chunked(v), "colours": unchunked(v, false), "bare": unchunked(v, true)} {
			t.Run(fmt.Sprint(v, form), func(t *testing.T) {
				zone := loadWhole(t, miniature.Files{"a.luz": zoneFile(41), "a.lvl": data})
				if !slices.Equal(zone.Objects, []level.Object{object(8), object(9)}) || v >= 37 && zone.Checksum != 0x0036000c {
					t.Errorf("got %+v", zone)
				}
			})
		}
	}
}

// The checksum of Raven Bluff is known, and so are two revisions that give it.
func TestChecksumOfAKnownZone(t *testing.T) {
	zone := filewire.Zone{Version: 41, Revision: 119, Scenes: []filewire.Scene{{File: "a.lvl"}}}
	files := miniature.Files{"a.luz": miniature.EncodeZone(zone), "a.lvl": miniature.EncodeLevel(48, 175)}
	if got := loadWhole(t, files).Checksum; got != 0x03f00126 {
		t.Errorf("got %08x", got)
	}
}

func everyKindOfPath(p u32) [][]any {
	path := func(kind u32, head []any, points ...[]any) []any {
		values := []any{p, w8(fmt.Sprint("path", kind)), when(p <= 2, w8("kind")), kind, u32(0), u32(1), head, u32(len(points))}
		for _, point := range points {
			values = append(values, position, point)
		}
		return values
	}
	config := []any{u32(2), w8("weight"), w8("1:3"), w8("groupID"), w8("0:a;b;")}
	return [][]any{
		path(0, nil, config),
		path(1, []any{when(p >= 13 && p <= 17, w8("hum")), when(p >= 18, true)},
			[]any{turn, true, float32(4), float32(5), when(p >= 13, w8("go"), w8("stop"))}),
		path(2, []any{zeros(20), when(p >= 5, w8("plot"), w32("about")),
			when(p >= 6, zeros(4)), when(p >= 7, zeros(12)), when(p >= 8, zeros(20))}, nil),
		path(3, []any{w8("next"), when(p >= 14, true)}, []any{turn, zeros(20)}),
		path(5, nil, nil),
		path(6, nil, []any{turn, zeros(14)}),
		path(7, nil, []any{turn, when(p >= 17, float32(1)), config}),
		path(4, []any{int32(77), u32(10), int32(-1), u32(2), uint64(99), when(p >= 9, false)},
			[]any{turn, config}, []any{turn, u32(1), w8("weight"), w8("1:9")}),
	}
}

func TestEveryKindOfPathInEveryVersion(t *testing.T) {
	for p := u32(1); p <= 18; p++ {
		zone := loadWhole(t, miniature.Files{"a.luz": zoneFile(41, everyKindOfPath(p)...), "a.lvl": chunked(48)})
		if len(zone.Paths) != 8 {
			t.Fatalf("version %d has %d paths", p, len(zone.Paths))
		}
		if got, want := zone.Path("path1").Points[0], (level.Point{Placement: place, Speed: 4, Wait: 5}); got != want {
			t.Errorf("version %d has the platform's point %+v", p, got)
		}
		network := zone.Path("path4")
		want := level.Spawner{ID: 99, LOT: 77, Respawn: 10 * time.Second, Limit: -1, Keep: 2, Active: p < 9}
		second := network.Points[1].Config
		if network.Spawner != want || second.Int("weight", 0) != 9 || !slices.Equal(second.List("groupID"), []string{"a", "b"}) {
			t.Errorf("version %d has the spawner %+v", p, network)
		}
	}
}

func TestWhatCannotBeReadIsLeftOutAndCounted(t *testing.T) {
	paths := everyKindOfPath(18)
	strange := slices.Insert(slices.Clone(paths), 3, []any{u32(18), w8("secret"), u32(8), zeros(12)})
	newer := slices.Insert(slices.Clone(paths), 1, everyKindOfPath(19)[0])
	nowhere := filewire.Object{Position: filewire.Vec3{X: float32(math.NaN())}}
	whole := unchunked(48, true)
	for _, c := range []struct {
		file           string
		data           []byte
		objects, paths int
		unread         level.Unread
		leftOver       int
		problem        string
	}{
		{"a.luz", zoneFile(41, strange...), 2, 3, level.Unread{Paths: 6}, 0, "a.luz: path 4 of 9, and all after it"},
		{"a.luz", zoneFile(41, newer...), 2, 1, level.Unread{Paths: 8}, 0, "it has version 19"},
		{"a.luz", append(zoneFile(41, paths...), 1, 2, 3), 2, 8, level.Unread{}, 3, ""},
		{"a.lvl", append(whole, 1, 2), 2, 8, level.Unread{}, 2, ""},
		{"a.lvl", whole[:len(whole)-1], 1, 8, level.Unread{Objects: 1}, 0, "a.lvl: object 2 of 2"},
		{"a.lvl", miniature.EncodeLevel(48, 5, nowhere, filewire.Object{}), 1, 8, level.Unread{Objects: 1}, 0, "not a finite number"},
		{"a.lvl", chunked(49), 0, 8, level.Unread{Scenes: 1}, 0, "version 49"},
		{"a.lvl", chunked(48)[:120], 0, 8, level.Unread{Scenes: 1}, 0, "the chunk at offset 112"},
		{"a.lvl", []byte("<html> is no level"), 0, 8, level.Unread{Scenes: 1}, 0, "it is no level"},
		{"a.lvl", nil, 0, 8, level.Unread{Scenes: 1}, 0, "a.lvl: file does not exist"},
		{"a.lutriggers", []byte("<triggers><trigger"), 2, 8, level.Unread{TriggerFiles: 1}, 0, "a.lutriggers: XML syntax error"},
		{"a.lutriggers", []byte(`<triggers><trigger id="secret"/></triggers>`), 2, 8, level.Unread{Triggers: 1}, 0, "trigger 1 of 1"},
	} {
		files := miniature.Files{"a.luz": zoneFile(41, paths...), "a.lvl": whole}
		files[c.file] = c.data
		if c.data == nil {
			delete(files, c.file)
		}
		zone := load(t, files)
		problems := fmt.Sprint(zone.Problems)
		if len(zone.Objects) != c.objects || len(zone.Paths) != c.paths || zone.Unread != c.unread || zone.LeftOver != c.leftOver ||
			!strings.Contains(problems, c.problem) || strings.Contains(problems, "secret") {
			t.Errorf("want %q: got %d objects, %d paths, %+v unread, %d bytes left over, and %s",
				c.problem, len(zone.Objects), len(zone.Paths), zone.Unread, zone.LeftOver, problems)
		}
		if known := zone.Checksum != 0; known != (c.unread.Scenes == 0) {
			t.Errorf("want %q: the checksum is %08x", c.problem, zone.Checksum)
		}
	}
}

func TestAZoneFileThatCannotBeReadIsAnError(t *testing.T) {
	crowded := filewire.Zone{Version: 41, Scenes: make([]filewire.Scene, level.MaxScenes+1)}
	for want, data := range map[string][]byte{
		"a.luz: it has version 42": zoneFile(42), "cut short": zoneFile(41)[:50], "1025 scenes": miniature.EncodeZone(crowded),
	} {
		if _, err := level.Load(miniature.Files{"a.luz": data}, "a.luz"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnOldZoneStartsAtItsMarker(t *testing.T) {
	marker := filewire.Object{LOT: 1931, Position: filewire.Vec3{X: 9}}
	for version, want := range map[u32]float32{36: 9, 38: 1} {
		zone := loadWhole(t, miniature.Files{"a.luz": zoneFile(version), "a.lvl": miniature.EncodeLevel(44, 1, marker)})
		if !zone.HasSpawn || zone.Spawn.Position.X != want {
			t.Errorf("version %d starts at %+v", version, zone.Spawn)
		}
	}
}

const triggers = `<triggers nextID="5"><trigger id="3" enabled="0"><event id="OnEnter">
	<command id="fireEvent" target="objGroup" targetName="Café" args="a, b,"/><command id="destroyObj" target="self"/>
	</event></trigger><trigger id="4" enabled="1"/></triggers>`

func TestTriggersAreTheSameHoweverTheyWereSaved(t *testing.T) {
	want := &level.Trigger{ID: level.TriggerID{ID: 3}, Events: []level.Event{{Name: "OnEnter", Commands: []level.Command{
		{Name: "fireEvent", Target: "objGroup", TargetName: "Café", Args: []string{"a", "b", ""}},
		{Name: "destroyObj", Target: "self"},
	}}}}
	for _, data := range [][]byte{
		[]byte(triggers),
		[]byte("\ufeff" + strings.ReplaceAll(triggers, "\n", "\r\n") + "\x00"),
		[]byte(`<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(triggers, "é", "\xe9")),
		file(utf16.Encode([]rune("\ufeff" + `<?xml version="1.0" encoding="UTF-16"?>` + triggers))),
	} {
		zone := loadWhole(t, miniature.Files{"a.luz": zoneFile(41), "a.lvl": chunked(48), "A.LUTriggers": data})
		if got := zone.Trigger(level.NewConfig("trigger_id=0:0:3")); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", data, got)
		}
		for _, id := range []string{"0:4", "1:3", "3", ""} {
			if got := zone.Trigger(level.NewConfig("trigger_id=0:" + id)); got != nil {
				t.Errorf("the id %q gives %+v", id, got)
			}
		}
	}
}

func TestConfigConvertsFromText(t *testing.T) {
	c := level.NewConfig("xrespawn=3:9", "note=0:respawn=3:8", "respawn=5:1500\r", "wait=3:1.5",
		"on=1:2", "off=7:0", "all=5:4294967295",
		"bad=3:NaN", "path=0:a:b=c\x00", "v=0:1\x1f2\x1f3", "q=0:0.8\x1f0\x1f0.6\x1f0\x1f")
	vector, _ := c.Vec3("v")
	rotation, _ := c.Rotation("q")
	_, fourAsThree := c.Vec3("q")
	for i, pair := range [][2]any{
		{c.Seconds("respawn", 0), 1500 * time.Millisecond}, {c.Seconds("wait", 0), 1500 * time.Millisecond},
		{c.Seconds("spawn", time.Hour), time.Hour},
		{c.Bool("on", false), true}, {c.Bool("off", true), false}, {c.Bool("path", true), true},
		{c.Int("all", 0), int32(-1)}, {c.Int("wait", 7), int32(7)}, {c.Float("on", 0), float32(2)}, {c.Float("bad", 4), float32(4)},
		{c.Text("path"), "a:b=c"}, {c.Has("off"), true}, {c.Has("of"), false}, {c.Has(""), false},
		{lu.Placement{Position: vector, Rotation: rotation}, place}, {fourAsThree, false},
		{level.NewConfig("on=1:0").Over(c).Bool("on", true), false},
	} {
		if pair[0] != pair[1] {
			t.Errorf("case %d: got %v, want %v", i, pair[0], pair[1])
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(zoneFile(41, everyKindOfPath(18)...), chunked(48), []byte(triggers))
	f.Add(zoneFile(35, everyKindOfPath(2)...), unchunked(40, false), []byte{})
	f.Fuzz(func(t *testing.T, zoneData, levelData, triggerData []byte) {
		zone, err := level.Load(miniature.Files{"a.luz": zoneData, "a.lvl": levelData, "a.lutriggers": triggerData}, "a.luz")
		if err != nil {
			return
		}
		if (zone.Unread == level.Unread{}) != (zone.Problems == nil) {
			t.Errorf("%+v is unread, for the reasons %v", zone.Unread, zone.Problems)
		}
		for _, o := range zone.Objects {
			if o.Config.Seconds("k", 0) < 0 || math.IsNaN(float64(o.Position.X)) {
				t.Errorf("got %+v", o)
			}
			zone.Trigger(o.Config)
		}
	})
}

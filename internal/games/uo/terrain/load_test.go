package terrain

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tt "github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

// landmarks returns a map with water, a wall and a step near its far corner.
func landmarks(number, width, height int) tt.Map {
	return tt.Map{
		Number: number, Width: width, Height: height,
		Land:    []tt.Tile{at(width-20, height-31, 0, tt.Water)},
		Statics: []tt.Tile{at(width-19, height-30, 0, tt.Wall), at(width-20, height-29, 0, tt.Step)},
	}
}

func wantLandmarks(t *testing.T, m *Map, width, height int) {
	t.Helper()
	if m == nil || m.Width != width || m.Height != height {
		t.Fatalf("want a map of %d by %d", width, height)
	}
	from := Point{width - 20, height - 30, 0}
	_, north := m.Step(from, uo.DirectionNorth)
	_, east := m.Step(from, uo.DirectionEast)
	south, _ := m.Step(from, uo.DirectionSouth)
	_, west := m.Step(from, uo.DirectionWest)
	if north || east || south.Z != 2 || !west {
		t.Errorf("%s: north %t, east %t, south %v, west %t", m.Name, north, east, south, west)
	}
}

func install(t *testing.T, flagsSize int, maps ...tt.Map) string {
	dir := t.TempDir()
	tt.WriteTileData(t, dir, flagsSize)
	for _, m := range maps {
		m.Write(t, dir)
	}
	return dir
}

func TestANewInstallationInMixedCase(t *testing.T) {
	dir := install(t, 8, landmarks(0, 7168, 4096), landmarks(4, 1448, 1448))
	for _, name := range []string{"MAP0.MUL", "Statics0.mul", "StaIdx4.mul", "TileData.mul"} {
		check(t, os.Rename(filepath.Join(dir, strings.ToLower(name)), filepath.Join(dir, name)))
	}
	atlas, err := Load(dir)
	check(t, err)
	wantLandmarks(t, atlas[0], 7168, 4096)
	wantLandmarks(t, atlas[4], 1448, 1448)
	if atlas[1] != nil {
		t.Error("map 1 has no files, and is there")
	}
}

func TestAnOldInstallationIsNarrower(t *testing.T) {
	atlas, err := Load(install(t, 4, landmarks(0, 6144, 4096)))
	check(t, err)
	wantLandmarks(t, atlas[0], 6144, 4096)
}

func TestAMapOfAnotherSizeIsReadOnlyAtTheSizeGiven(t *testing.T) {
	dir := install(t, 8, landmarks(0, 8000, 4096))
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "--uo-map-size 0=") {
		t.Errorf("without a size: %v", err)
	}
	var sizes Sizes
	check(t, sizes.Set("felucca = 8000 X 4096"))
	atlas, err := Load(dir, sizes...)
	check(t, err)
	wantLandmarks(t, atlas[0], 8000, 4096)
	if _, err := Load(dir, sizes[0], Size{2, 64, 64}); err == nil || !strings.Contains(err.Error(), "map2.mul") {
		t.Errorf("a size for a map that is not there: %v", err)
	}
}

func TestSizesAsOperatorsTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"0=6144x4096, Ter Mur=64x32": "0=6144x4096,5=64x32",
		"1=8x8,1=16x16":              "1=16x16",
		"":                           "",
		"6144x4096":                  "MAP=WIDTHxHEIGHT",
		"6=8x8":                      "no map",
		"0=100x100":                  "multiples of 8",
		"0=0x8":                      "multiples of 8",
		"0=65536x8":                  "up to 16384",
	} {
		var sizes Sizes
		err := sizes.Set(text)
		if err == nil && sizes.String() != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %q and %v; want %q", text, sizes.String(), err, want)
		}
	}
}

func TestTileDataOfItems(t *testing.T) {
	for _, flagsSize := range []int{4, 8} {
		atlas, err := Load(install(t, flagsSize, tt.Map{Width: 8, Height: 8}), Size{0, 8, 8})
		check(t, err)
		for graphic, want := range map[uint16]Tile{
			tt.Bread: {Name: "loaf of bread", Flags: Stackable, Weight: 2},
			tt.Hat:   {Name: "hat", Flags: Wearable, Weight: 1, Layer: uo.LayerHelmet, Height: 1},
			0xffff:   {},
		} {
			if got := atlas.Tile(graphic); got != want {
				t.Errorf("graphic %#x with flags of %d bytes: got %+v", graphic, flagsSize, got)
			}
		}
	}
}

func TestTheClientsTexturesDecideWhichLandSlopes(t *testing.T) {
	dir := install(t, 8, tt.Map{Width: 24, Height: 16, Land: corners(tt.Grass, 0, 10, 10, 0)})
	wantHeight := func(want int) {
		t.Helper()
		atlas, err := Load(dir, Size{0, 24, 16})
		check(t, err)
		if p, _ := atlas[0].Ground(8, 7); p.Z != want {
			t.Errorf("the height is %d, want %d", p.Z, want)
		}
	}
	wantHeight(5)
	check(t, os.WriteFile(filepath.Join(dir, "texidx.mul"), make([]byte, 24), 0o600))
	wantHeight(0)
	check(t, os.WriteFile(filepath.Join(dir, "TexTerr.def"), []byte("# borrowed\r\n1 {7} 0\r\n"), 0o600))
	wantHeight(5)
}

func TestTheRadarShowsWhatIsOnTop(t *testing.T) {
	dir := install(t, 8, tt.Map{
		Width: 24, Height: 16, Land: []tt.Tile{at(12, 8, 0, tt.Water)},
		Statics: []tt.Tile{at(16, 4, 20, tt.Floor), at(16, 4, 0, tt.Wall), at(20, 12, -5, tt.Floor)},
	})
	colours := make([]byte, 4*landKinds)
	binary.LittleEndian.PutUint16(colours[2*tt.Grass:], 0x03e0)
	binary.LittleEndian.PutUint16(colours[2*tt.Water:], 0x001f)
	binary.LittleEndian.PutUint16(colours[2*(landKinds+tt.Floor):], 0x7c00)
	check(t, os.WriteFile(filepath.Join(dir, "radarcol.mul"), colours, 0o600))
	atlas, err := Load(dir, Size{0, 24, 16})
	check(t, err)
	picture := atlas[0].Radar()
	if picture.Bounds() != image.Rect(0, 0, 6, 4) {
		t.Fatalf("the bounds are %v", picture.Bounds())
	}
	for pixel, want := range map[image.Point]color.RGBA{
		{0, 0}: {0, 255, 0, 255}, {3, 2}: {0, 0, 255, 255}, {4, 1}: {255, 0, 0, 255}, {5, 3}: {0, 255, 0, 255},
	} {
		if got := picture.At(pixel.X, pixel.Y); got != want {
			t.Errorf("pixel %v is %v, want %v", pixel, got, want)
		}
	}
}

// pack returns a UOP file with a table for each chunk, last chunk first, and
// with every other chunk compressed.
func pack(t testing.TB, number int, mul []byte) []byte {
	le := binary.LittleEndian
	uop := append([]byte("MYP\x00\x05\x00\x00\x00\x43\xec\x23\xfd"), make([]byte, 8)...)
	var previousTable uint64
	for i := 0; len(mul) > 0; i++ {
		plain := mul[:min(len(mul), 4096*196)]
		stored := plain
		mul = mul[len(plain):]
		if i%2 == 1 {
			var compressed bytes.Buffer
			w := zlib.NewWriter(&compressed)
			_, _ = w.Write(plain)
			check(t, w.Close())
			stored = compressed.Bytes()
		}
		offset := len(uop)
		uop = append(append(uop, "header"...), stored...)

		table := uint64(len(uop))
		uop = le.AppendUint64(le.AppendUint32(uop, 2), previousTable)
		uop = le.AppendUint64(append(uop, make([]byte, 34)...), uint64(offset)) // after an unused entry
		uop = le.AppendUint32(le.AppendUint32(le.AppendUint32(uop, 6), uint32(len(stored))), uint32(len(plain)))
		uop = le.AppendUint64(uop, hashName(fmt.Sprintf("build/map%dlegacymul/%08d.dat", number, i)))
		uop = le.AppendUint16(le.AppendUint32(uop, 0), uint16(i%2))
		previousTable = table
	}
	le.PutUint64(uop[12:], previousTable)
	return uop
}

func TestAUOPFileWinsOverAMULFile(t *testing.T) {
	dir := install(t, 8, landmarks(0, 6144, 4096), landmarks(4, 1448, 1448))
	mul, err := os.ReadFile(filepath.Join(dir, "map4.mul"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "Map4legacyMUL.UOP"), pack(t, 4, mul), 0o600))
	check(t, os.Truncate(filepath.Join(dir, "map4.mul"), 0))
	atlas, err := Load(dir)
	check(t, err)
	wantLandmarks(t, atlas[4], 1448, 1448)
}

func TestAUOPFileOfAnotherSizeIsReadOnlyAtTheSizeGiven(t *testing.T) {
	const width = 2048 // It has whole chunks more than Tokuno.
	dir := install(t, 8, tt.Map{Width: 8, Height: 8}, landmarks(4, width, 1448))
	mul, err := os.ReadFile(filepath.Join(dir, "map4.mul"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "map4LegacyMUL.uop"), pack(t, 4, append(mul, make([]byte, 196)...)), 0o600))
	if _, err := Load(dir, Size{0, 8, 8}); err == nil || !strings.Contains(err.Error(), "map4LegacyMUL.uop is too long") {
		t.Errorf("without a size: %v", err)
	}
	atlas, err := Load(dir, Size{0, 8, 8}, Size{4, width, 1448})
	check(t, err)
	wantLandmarks(t, atlas[4], width, 1448)
}

func TestHashNameGivesTheAnswerOfLookup3(t *testing.T) {
	if got := hashName("Four score and seven years ago"); got != 0xce7226e6_17770551 {
		t.Errorf("got %#x", got)
	}
}

func TestAFileAtFaultIsNamed(t *testing.T) {
	const uop = "map0LegacyMUL.uop"
	remove := os.Remove
	cut := func(size int64) func(string) error { return func(path string) error { return os.Truncate(path, size) } }
	write := func(data []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, data, 0o600) }
	}
	oneBlock := pack(t, 0, make([]byte, 196))
	endless := append(bytes.Clone(oneBlock[:12]), 20, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 20, 0, 0, 0, 0, 0, 0, 0)
	for _, c := range []struct {
		name  string
		spoil func(path string) error
		want  string
	}{
		{"map0.mul", remove, "neither"},
		{"staidx0.mul", remove, "is missing"},
		{"statics0.mul", remove, "is missing"},
		{"tiledata.mul", remove, "is missing"},
		{"map0.mul", cut(0), "too short"},
		{"map0.mul", cut(80_000_000), "too short"},
		{"map0.mul", cut(100_000_000), "too long"},
		{"staidx0.mul", cut(6_000_000), "too long"},
		{"radarcol.mul", write(make([]byte, 100)), "too short"},
		{"staidx0.mul", cut(1200), "too short"},
		{"statics0.mul", cut(13), "too short"},
		{"tiledata.mul", cut(0), "too short"},
		{"tiledata.mul", cut(3_188_735), "too short"},
		{uop, write(nil), "too short"},
		{uop, write(oneBlock), "too short"},
		{uop, write(oneBlock[:len(oneBlock)-1]), "too short"},
		{uop, write(make([]byte, 100)), "not a UOP file"},
		{uop, write(endless), "tables do not end"},
		{uop, func(path string) error { return os.Mkdir(path, 0o700) }, "not a file"},
	} {
		dir := install(t, 8, landmarks(0, 7168, 4096))
		check(t, c.spoil(filepath.Join(dir, c.name)))
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), c.name) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %s and %q, got %v", c.name, c.want, err)
		}
	}
	if _, err := Load(filepath.Join(t.TempDir(), "nowhere")); err == nil || !strings.Contains(err.Error(), "nowhere") {
		t.Errorf("a missing folder gave %v", err)
	}
}

func inMemory(data []byte) file {
	return file{"fuzzed", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

func FuzzMapFiles(f *testing.F) {
	f.Add(pack(f, 0, make([]byte, 6*196)), append([]byte{0, 0, 0, 0, 7}, make([]byte, 67)...), []byte{1, 0, 7, 7, 0, 0, 0})
	tiles := &tileData{solids: []solid{
		{height: 20, traits: impassable | westFrame}, {height: 5, traits: surface | bridge}, {height: 255, traits: surface},
	}}
	f.Fuzz(func(t *testing.T, uop, index, statics []byte) {
		source, err := unpackLand(inMemory(uop), 0)
		if err != nil {
			return
		}
		m, err := newMap(source, 0, tinyFacet)
		if err != nil {
			return
		}
		m.tiles, m.radar = tiles, newRadar(m, make(radarColours, 2*landKinds))
		if m.readLand(source) != nil || m.readStatics(inMemory(index), inMemory(statics)) != nil {
			return
		}
		m.Doorways()
		for i := range m.Width * m.Height {
			from, _ := m.Settle(Point{X: i % m.Width, Y: i / m.Width})
			if to, ok := m.Step(from, uo.Direction(i)); ok && (!m.Contains(to.X, to.Y) || to.Distance(from) != 1 || to.Z != int(int8(to.Z))) {
				t.Fatalf("a step from %v led to %v", from, to)
			}
		}
	})
}

func FuzzTileData(f *testing.F) {
	f.Add([]byte{0x40, 2}, uint32(1_036_288))
	f.Add([]byte{0xff}, uint32(3_188_736))
	f.Fuzz(func(t *testing.T, pattern []byte, size uint32) {
		size %= 4 << 20
		data := bytes.Repeat(append(pattern, 0), int(size)/(len(pattern)+1)+1)[:size]
		tiles, err := readTileData(inMemory(data), func(uint16) bool { return true })
		if err == nil && len(tiles.items)*37 > len(data) {
			t.Fatalf("%d items in %d bytes", len(tiles.items), len(data))
		}
	})
}

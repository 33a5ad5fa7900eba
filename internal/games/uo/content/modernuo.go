package content

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

// An importReport says what came of a copy of ModernUO's data. Only Felucca's part is read.
type importReport struct {
	dir      string
	regions  int
	spawners int // that make something that the tables have
	idle     int // spawners that make nothing that the tables have
	entries  int
	lacking  map[string]int // how many entries have each name that the tables lack
	skipped  map[string]int // how many decorations have each type that the shard cannot imitate
}

// within returns the path of a file or folder whose names have any letter case, or "" if there is none.
func within(dir string, names ...string) string {
	for _, name := range names {
		entries, _ := os.ReadDir(dir) // What cannot be listed is not there.
		i := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return strings.EqualFold(entry.Name(), name) })
		if i < 0 {
			return ""
		}
		dir = filepath.Join(dir, entries[i].Name())
	}
	return dir
}

// findModernUO takes ModernUO's Data folder, or one of the two above it.
func findModernUO(dir string) (data string, ok bool) {
	for _, data := range []string{dir, within(dir, "Data"), within(dir, "Distribution", "Data")} {
		for _, name := range []string{"Spawns", "Decoration", "regions.json", "teleporters.json", "signs.cfg"} {
			if within(data, name) != "" {
				return data, true
			}
		}
	}
	return "", false
}

// filesIn lists the files with an extension in a folder, which may be "" for none.
func (l *loader) filesIn(dir, extension string) (paths []string) {
	entries, err := os.ReadDir(dir)
	if err != nil && dir != "" {
		l.mistakes.add(err)
	}
	for _, entry := range entries {
		if hasExtension(entry.Name(), extension) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (l *loader) importModernUO(data string) {
	l.imported = &importReport{dir: data, lacking: make(map[string]int), skipped: make(map[string]int)}
	areas := make(map[string][]terrain.Rect) // of each region, by its folded name
	eachElement(l, within(data, "regions.json"), func(r jsonRegion) error { return l.importRegion(r, areas) })
	eachElement(l, within(data, "teleporters.json"), l.importTeleporter)
	for _, path := range l.filesIn(within(data, "Spawns", "shared", "felucca"), ".json") {
		eachElement(l, path, func(s jsonSpawner) error { return l.importSpawner(s, areas) })
	}
	for _, folder := range []string{"Britannia", "Felucca"} {
		for _, path := range l.filesIn(within(data, "Decoration", folder), ".cfg") {
			l.importDecorations(path)
		}
	}
	l.eachLine(within(data, "signs.cfg"), l.importSign)
	l.importLandmarks(within(data, "Locations", "felucca.json"))
}

// readJSON returns a file's text as standard JSON. The path may be "" for none.
func (l *loader) readJSON(path string) (text []byte, ok bool) {
	if path == "" {
		return nil, false
	}
	text, ok = l.mistakes.readText(path)
	if !ok {
		return nil, false
	}
	// ModernUO allows comments and trailing commas. These become spaces, so every line keeps its number.
	text, err := hujson.Standardize(text)
	if err != nil {
		l.mistakes.add(fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "hujson: ")))
	}
	return text, err == nil
}

func wrongType(err *json.UnmarshalTypeError) error {
	return fmt.Errorf("%s cannot be this %s", cmp.Or(err.Field, "an element"), err.Value)
}

// eachElement reads a JSON file that holds an array. The path may be "" for none.
func eachElement[T any](l *loader, path string, read func(T) error) {
	text, ok := l.readJSON(path)
	if !ok {
		return
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if first, _ := decoder.Token(); first != json.Delim('[') {
		l.mistakes.addAt(path, text, int(decoder.InputOffset()), "the file must hold an array")
		return
	}
	for decoder.More() && !l.mistakes.full() {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
		var element T
		err := decoder.Decode(&element)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = wrongType(wrong)
		} else if err == nil {
			err = read(element)
		}
		if err != nil {
			l.mistakes.addAt(path, text, start, err.Error())
		}
	}
}

func isFelucca(name string) bool { return strings.EqualFold(name, terrain.MapName(0)) }

// placeOf checks a list of x, y and z.
func placeOf(xyz []int) (terrain.Place, error) {
	if len(xyz) == 3 {
		if p := (terrain.Point{X: xyz[0], Y: xyz[1], Z: xyz[2]}); validPoint(p) {
			return terrain.Place{Point: p}, nil
		}
	}
	return terrain.Place{}, fmt.Errorf("%v is not x, y and z on a map", xyz)
}

// rectBetween takes two corners, of which the second lies just outside.
func rectBetween(x1, y1, x2, y2 int) (terrain.Rect, error) {
	if min(x1, y1, x2, y2) < 0 || max(x1, y1, x2, y2) > mostCoordinate+1 {
		return terrain.Rect{}, fmt.Errorf("the area from %d, %d to %d, %d is not on a map", x1, y1, x2, y2)
	}
	return terrain.Rect{X: min(x1, x2), Y: min(y1, y2), Width: max(x1-x2, x2-x1, 1), Height: max(y1-y2, y2-y1, 1)}, nil
}

type jsonRegion struct {
	Type           string `json:"$type"`
	Name, Map      string
	Area           []struct{ X1, Y1, X2, Y2 int }
	GuardsDisabled bool
}

func (l *loader) importRegion(r jsonRegion, areas map[string][]terrain.Rect) error {
	if !isFelucca(r.Map) {
		return nil
	}
	kind := fold(r.Type)
	region := &Region{
		Name:    r.Name,
		Guarded: (kind == "townregion" || kind == "guardedregion") && !r.GuardsDisabled,
		Dungeon: kind == "dungeonregion",
	}
	for _, corners := range r.Area {
		area, err := rectBetween(corners.X1, corners.Y1, corners.X2, corners.Y2)
		if err != nil {
			return err
		}
		region.Areas = append(region.Areas, area)
	}
	areas[fold(r.Name)] = region.Areas
	if region.Guarded || region.Dungeon {
		l.Regions = append(l.Regions, region)
		l.imported.regions++
	}
	return nil
}

type jsonTeleporter struct {
	Src, Dst struct {
		Map string
		Loc []int
	}
	Back bool
}

func (l *loader) importTeleporter(t jsonTeleporter) error {
	if !isFelucca(t.Src.Map) || !isFelucca(t.Dst.Map) {
		return nil
	}
	from, fromErr := placeOf(t.Src.Loc)
	to, toErr := placeOf(t.Dst.Loc)
	l.Teleporters = append(l.Teleporters, &Teleporter{from, to})
	if t.Back {
		l.Teleporters = append(l.Teleporters, &Teleporter{to, from})
	}
	return cmp.Or(fromErr, toErr)
}

type jsonSpawner struct {
	Map, Region             string
	Location                []int
	Count                   int
	MinDelay, MaxDelay      string
	HomeRange, WalkingRange int
	SpawnBounds             *struct{ Start, End struct{ X, Y int } }
	Entries                 []struct {
		Name                  string
		MaxCount, Probability *int
	}
}

func (l *loader) importSpawner(j jsonSpawner, areas map[string][]terrain.Rect) error {
	if !isFelucca(j.Map) {
		return nil
	}
	place, placeErr := placeOf(j.Location)
	bounds, boundsErr := j.bounds(place.Point, areas)
	minDelay, minErr := parseDelay(j.MinDelay, 5*time.Minute)
	maxDelay, maxErr := parseDelay(j.MaxDelay, 10*time.Minute)
	if err := cmp.Or(placeErr, boundsErr, minErr, maxErr); err != nil {
		return err
	}
	if j.Count < 0 || j.Count > mostSpawned {
		return fmt.Errorf("its count must be from 0 to %d", mostSpawned)
	}
	s := &Spawner{
		Place: place, Count: j.Count, MinDelay: minDelay, MaxDelay: max(minDelay, maxDelay),
		Bounds: bounds, WalkingRange: j.WalkingRange,
	}
	if s.WalkingRange <= 0 {
		s.WalkingRange = max(bounds.Width, bounds.Height) / 2
	}
	for _, e := range j.Entries {
		entry := SpawnEntry{
			Creature: l.Creature(e.Name), Item: l.Item(e.Name),
			MaxCount: *cmp.Or(e.MaxCount, new(1)), Probability: min(*cmp.Or(e.Probability, new(100)), 1_000_000),
		}
		l.imported.entries++
		if entry.Creature == nil && entry.Item == nil {
			l.imported.lacking[fold(e.Name)]++
		} else if entry.MaxCount > 0 && entry.Probability > 0 {
			s.Entries = append(s.Entries, entry)
		}
	}
	if s.Entries == nil {
		l.imported.idle++
		return nil
	}
	l.imported.spawners++
	l.spawners = append(l.spawners, s)
	return nil
}

// bounds gives a spawner for a whole region the largest of its rectangles.
func (j jsonSpawner) bounds(at terrain.Point, areas map[string][]terrain.Rect) (terrain.Rect, error) {
	switch region := areas[fold(j.Region)]; {
	case j.SpawnBounds != nil:
		return rectBetween(j.SpawnBounds.Start.X, j.SpawnBounds.Start.Y, j.SpawnBounds.End.X, j.SpawnBounds.End.Y)
	case j.Region != "" && len(region) > 0:
		bySize := func(a, b terrain.Rect) int { return cmp.Compare(a.Width*a.Height, b.Width*b.Height) }
		return slices.MaxFunc(region, bySize), nil
	}
	return terrain.Square(at, min(max(j.HomeRange, 0), mostSpawnRange)), nil
}

// delayPattern matches a time as .NET writes it: perhaps days, then hours, minutes and seconds.
var delayPattern = regexp.MustCompile(`^(?:(\d{1,4})\.)?(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?$`)

// parseDelay gives at least a second, so that no spawner spins.
func parseDelay(text string, ifAbsent time.Duration) (time.Duration, error) {
	if text == "" {
		return ifAbsent, nil
	}
	parts := delayPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("the delay %q is not of the form 00:05:00", text)
	}
	var delay time.Duration
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		n, _ := strconv.Atoi(parts[i+1]) // Days that are left out are 0.
		delay += time.Duration(n) * unit
	}
	return max(delay, time.Second), nil
}

package content

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

// A row is one TOML table that is being read. Each method takes one key, and leaves
// its destination alone if the key is absent, so that an operator's row changes
// only what it names. A wrong value is recorded as a mistake, with its line.
type row struct {
	file   *tableFile
	path   []string
	values map[string]any
	asked  map[string]bool // the folded keys that have a meaning here
}

// mistake records one at a key, or at the row itself if key is "".
func (r row) mistake(key, format string, args ...any) {
	path := r.path
	if key != "" {
		path = append(slices.Clip(path), r.spelling(key))
	}
	r.file.mistake(path, fmt.Sprintf(format, args...))
}

// require records a mistake unless a condition holds. It keeps quiet about a row
// that already has one, which is the likely cause.
func (r row) require(holds bool, otherwise string) {
	if !holds && !r.file.faulty[strings.Join(r.path, ".")] {
		r.mistake("", "%s", otherwise)
	}
}

// spelling returns a key in the letter case in which the file has it.
func (r row) spelling(key string) string {
	if _, ok := r.values[key]; ok {
		return key
	}
	for written := range r.values {
		if fold(written) == fold(key) {
			return written
		}
	}
	return key
}

// keys returns the row's keys in the order of the file.
func (r row) keys() []string {
	offset := func(key string) int { return r.file.offset(append(slices.Clip(r.path), key)) }
	return slices.SortedFunc(maps.Keys(r.values), func(a, b string) int { return cmp.Compare(offset(a), offset(b)) })
}

// finish records each key that nothing asked for, or that is there twice.
func (r row) finish() {
	seen := make(map[string]bool)
	for _, key := range r.keys() {
		if !r.asked[fold(key)] {
			r.mistake(key, "there is no such key%s", suggest(key, slices.Collect(maps.Keys(r.asked))))
		} else if seen[fold(key)] {
			r.mistake(key, "it is given twice")
		}
		seen[fold(key)] = true
	}
}

// suggest offers the name that a wrong one is most likely a slip for.
func suggest(wrong string, names []string) string {
	slices.Sort(names)
	best, fewest := "", 3
	for _, name := range names {
		if len(wrong) >= len(name)+fewest {
			continue
		}
		if slips := levenshtein.Distance(fold(wrong), fold(name), nil); slips < fewest {
			best, fewest = name, slips
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// get returns a key's value if it is there and convert accepts it.
func get[T any](r row, key, want string, convert func(any) (T, bool)) (value T, ok bool) {
	r.asked[fold(key)] = true
	raw, ok := r.values[r.spelling(key)]
	if !ok {
		return value, false
	}
	value, ok = convert(raw)
	if !ok {
		r.mistake(key, "it must be %s", want)
	}
	return value, ok
}

// set is [get] into a destination.
func set[T any](r row, key, want string, into *T, convert func(any) (T, bool)) bool {
	value, ok := get(r, key, want, convert)
	if ok {
		*into = value
	}
	return ok
}

func as[T any](raw any) (T, bool) {
	value, ok := raw.(T)
	return value, ok
}

type number interface {
	~int | ~uint8 | ~uint16 | ~uint32
}

func between[T number](least, most int) func(any) (T, bool) {
	return func(raw any) (T, bool) {
		n, ok := raw.(int64)
		return T(n), ok && int64(least) <= n && n <= int64(most)
	}
}

// listOf takes a list, or one value for a list of one.
func listOf[T any](convert func(any) (T, bool)) func(any) ([]T, bool) {
	return func(raw any) ([]T, bool) {
		elements, ok := raw.([]any)
		if !ok {
			elements = []any{raw}
		}
		list := make([]T, len(elements))
		for i, element := range elements {
			value, ok := convert(element)
			if !ok {
				return nil, false
			}
			list[i] = value
		}
		return list, true
	}
}

// mostText is how many bytes a label may have.
const mostText = 120

func (r row) text(key string, into *string) {
	set(r, key, fmt.Sprintf("text in quotes, of up to %d bytes on one line", mostText), into, func(raw any) (string, bool) {
		text, ok := raw.(string)
		return text, ok && len(text) <= mostText && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' })
	})
}

func (r row) boolean(key string, into *bool) { set(r, key, "true or false", into, as[bool]) }

func integer[T number](r row, key string, into *T, least, most int) bool {
	return set(r, key, fmt.Sprintf("a whole number from %d to %d", least, most), into, between[T](least, most))
}

func (r row) integers(key string, count, least, most int) ([]int, bool) {
	want := fmt.Sprintf("a list of %d whole numbers from %d to %d", count, least, most)
	return get(r, key, want, func(raw any) ([]int, bool) {
		list, ok := listOf(between[int](least, most))(raw)
		return list, ok && len(list) == count
	})
}

func (r row) graphics(key string, into *[]uint16) {
	set(r, key, "a number from 0 to 0xFFFF, or a list of them", into, func(raw any) ([]uint16, bool) {
		list, ok := listOf(between[uint16](0, 0xffff))(raw)
		return list, ok && len(list) > 0
	})
}

func (r row) hundredths(key string, into *int) {
	set(r, key, "a number from 0 to 1000", into, func(raw any) (int, bool) {
		value, ok := raw.(float64)
		if whole, isWhole := raw.(int64); isWhole {
			value, ok = float64(whole), true
		}
		return int(math.Round(value * 100)), ok && 0 <= value && value <= 1000
	})
}

func (r row) span(key string, into *Range, most int) bool {
	return set(r, key, fmt.Sprintf("a whole number or [least, most], from 0 to %d", most), into, func(raw any) (Range, bool) {
		list, ok := listOf(between[int](0, most))(raw)
		if !ok || len(list) == 0 || len(list) > 2 {
			return Range{}, false
		}
		return Range{list[0], list[len(list)-1]}, slices.IsSorted(list)
	})
}

const mostCoordinate = 0x3fff

func validPoint(p terrain.Point) bool {
	return min(p.X, p.Y) >= 0 && max(p.X, p.Y) <= mostCoordinate && p.Z == int(int8(p.Z))
}

func (r row) point(key string, into *terrain.Point) {
	want := "[x, y, z], with x and y from 0 to 16383 and z from -128 to 127"
	set(r, key, want, into, func(raw any) (terrain.Point, bool) {
		list, ok := listOf(between[int](math.MinInt8, mostCoordinate))(raw)
		if !ok || len(list) != 3 {
			return terrain.Point{}, false
		}
		p := terrain.Point{X: list[0], Y: list[1], Z: list[2]}
		return p, validPoint(p)
	})
}

func (r row) place(pointKey, mapKey string, into *terrain.Place) {
	r.point(pointKey, &into.Point)
	choice(r, mapKey, &into.Map, mapNames)
	r.require(into.Point != terrain.Point{}, fmt.Sprintf("it needs %s = [x, y, z]", pointKey))
}

func (r row) rect(key string, into *terrain.Rect) bool {
	area, ok := r.integers(key, 4, 0, mostCoordinate+1)
	if ok {
		*into = terrain.Rect{X: area[0], Y: area[1], Width: area[2], Height: area[3]}
	}
	return ok
}

// choice takes one of the names, and stores its index.
func choice[T number](r row, key string, into *T, names []string) bool {
	return set(r, key, "one of "+strings.Join(names, ", "), into, func(raw any) (T, bool) {
		text, _ := raw.(string)
		index := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, text) })
		return T(index), index >= 0
	})
}

func (r row) table(key string) (row, bool) {
	values, ok := get(r, key, "a table, such as { key = value }", as[map[string]any])
	return row{r.file, append(slices.Clip(r.path), r.spelling(key)), values, make(map[string]bool)}, ok
}

// part reads a table within the row into a copy of what was there, since other rows may be `like` this one.
func part[T any](r row, key string, into **T, read func(row, *T)) {
	table, ok := r.table(key)
	if !ok {
		return
	}
	changed := new(T)
	if *into != nil {
		*changed = **into
	}
	read(table, changed)
	table.finish()
	*into = changed
}

// find returns the row of another table that the value of a key names, or nil.
func find[T any](r row, key, name, kind string, rows map[string]*T) *T {
	found := rows[fold(name)]
	if found == nil && !r.file.mistakes.full() {
		r.mistake(key, "there is no %s %q%s", kind, name, suggest(name, slices.Collect(maps.Keys(rows))))
	}
	return found
}

func lookUp[T any](r row, key, kind string, rows map[string]*T) *T {
	name, ok := get(r, key, "a name in quotes", as[string])
	if !ok {
		return nil
	}
	return find(r, key, name, kind, rows)
}

func lookUpAll[T any](r row, key, kind string, rows map[string]*T) (list []*T, ok bool) {
	names, ok := get(r, key, "a list of names in quotes", listOf(as[string]))
	for _, name := range names {
		if found := find(r, key, name, kind, rows); found != nil {
			list = append(list, found)
		}
	}
	return list, ok
}

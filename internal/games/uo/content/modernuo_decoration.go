package content

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// eachLine gives read each line of a file that is no comment, trimmed. The path may be "" for none.
func (l *loader) eachLine(path string, read func(line string) error) {
	if path == "" {
		return
	}
	text, _ := l.mistakes.readText(path)
	offset := 0
	for raw := range bytes.Lines(text) {
		if line := string(bytes.TrimSpace(raw)); !strings.HasPrefix(line, "#") {
			if err := read(line); err != nil {
				l.mistakes.addAt(path, text, offset, err.Error())
			}
		}
		offset += len(raw)
	}
}

// leadingNumbers returns the first fields of a line as numbers, and the rest as text.
func leadingNumbers(line string, count int) (numbers []int, rest string, ok bool) {
	fields := strings.Fields(line)
	if len(fields) < count {
		return nil, "", false
	}
	for _, field := range fields[:count] {
		n, ok := parseNumber(field)
		if !ok {
			return nil, "", false
		}
		numbers = append(numbers, n)
	}
	return numbers, strings.Join(fields[count:], " "), true
}

// parseNumber takes decimal, or hexadecimal after 0x. A leading zero does not mean octal.
func parseNumber(text string) (int, bool) {
	base := 10
	digits, isHex := strings.CutPrefix(fold(text), "0x")
	if isHex {
		base = 16
	}
	n, err := strconv.ParseInt(digits, base, 32)
	return int(n), err == nil
}

func (l *loader) importSign(line string) error {
	if line == "" {
		return nil
	}
	numbers, text, ok := leadingNumbers(line, 5)
	if !ok || numbers[1] != int(uint16(numbers[1])) {
		return errors.New("a sign is a map, a graphic, x, y, z and a text")
	}
	const britannia, felucca = 0, 1
	if numbers[0] != britannia && numbers[0] != felucca {
		return nil
	}
	place, err := placeOf(numbers[2:])
	sign := &Decoration{Place: place, Graphic: uint16(numbers[1]), Label: clip(text)}
	if digits, marked := strings.CutPrefix(text, "#"); marked {
		if cliloc, ok := parseNumber(digits); ok {
			sign.Label, sign.Cliloc = "", uo.Cliloc(cliloc)
		}
	}
	l.Decorations = append(l.Decorations, sign)
	return err
}

// clip cuts a text to the length of a label.
func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), mostText)], "") }

// importDecorations reads blocks that each have a header and then a line for each place.
func (l *loader) importDecorations(path string) {
	var add func(terrain.Place) // nil between blocks
	l.eachLine(path, func(line string) (err error) {
		switch {
		case line == "":
			add = nil
		case add == nil:
			add, err = l.parseHeader(line)
		default:
			xyz, _, ok := leadingNumbers(line, 3)
			if !ok {
				return errors.New("a place is x, y and z; a blank line must come before the next type")
			}
			place, err := placeOf(xyz)
			add(place)
			return err
		}
		return err
	})
}

var (
	headerPattern = regexp.MustCompile(`^([A-Za-z]\w*)(?:\s+(\w+))?\s*(?:\((.*)\))?$`)
	doorType      = regexp.MustCompile(`door\d*$|(wood|iron)gate(short)?$`)
	// unseenType matches what ModernUO shows only to its staff, and what works by code that we lack.
	unseenType = regexp.MustCompile(`^(spawner|blocker|warningitem|hintitem|publicmoongate|.+teleporter)$`)
	facings    = []string{"westcw", "eastccw", "westccw", "eastcw", "southcw", "northccw", "southccw", "northcw"}
)

// parseHeader returns a function that puts what a header describes at a place.
// It does so after a mistake too, so that the block's places are not blamed as well.
func (l *loader) parseHeader(line string) (add func(terrain.Place), err error) {
	ignore := func(terrain.Place) {}
	parts := headerPattern.FindStringSubmatch(line)
	if parts == nil {
		return ignore, errors.New("a block begins with a type and a graphic, such as Static 0x0B90 (Hue=0x21)")
	}
	kind := fold(parts[1])
	properties := map[string]string{"graphic": parts[2]}
	for property := range strings.SplitSeq(parts[3], ";") {
		key, value, _ := strings.Cut(property, "=")
		properties[fold(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	number := func(key string, most int) int {
		n, ok := parseNumber(cmp.Or(properties[key], "0"))
		if !ok || n < 0 || n > most {
			err = fmt.Errorf("its %s is %q, and must be a number from 0 to %d", key, properties[key], most)
		}
		return n
	}
	model := Decoration{
		Graphic: uint16(number("graphic", 0xffff)), Hue: uint16(number("hue", 0xffff)),
		Label: clip(properties["name"]), Cliloc: uo.Cliloc(number("labelnumber", mostCliloc)),
	}

	switch {
	case err != nil:
		return ignore, err
	case kind == "teleporter" && isFelucca(cmp.Or(properties["mapdest"], "Felucca")):
		xyz, _, _ := leadingNumbers(strings.NewReplacer("(", "", ")", "", ",", " ").Replace(properties["pointdest"]), 3)
		to, err := placeOf(xyz)
		return func(from terrain.Place) { l.Teleporters = append(l.Teleporters, &Teleporter{from, to}) }, err
	case model.Graphic == 0 || kind == "teleporter" || unseenType.MatchString(kind):
		return func(terrain.Place) { l.imported.skipped[kind]++ }, nil
	case doorType.MatchString(kind):
		facing := slices.Index(facings, fold(cmp.Or(properties["facing"], facings[0])))
		if facing < 0 {
			return ignore, fmt.Errorf("a door's facing is one of %s", strings.Join(facings, ", "))
		}
		door := Door{Graphic: model.Graphic, Hue: model.Hue, Facing: terrain.DoorFacing(facing), OpenSound: doorSound(kind)}
		return func(at terrain.Place) {
			door.Place = at
			l.doors = append(l.doors, door)
		}, nil
	}
	return func(at terrain.Place) { l.decorate(kind, model, at) }, nil
}

func doorSound(kind string) uint16 {
	switch {
	case strings.HasPrefix(kind, "secret"):
		return 0xed
	case strings.Contains(kind, "metal") || strings.Contains(kind, "iron"):
		return 0xec
	case strings.Contains(kind, "rattan") || strings.Contains(kind, "gate"):
		return 0xeb
	}
	return woodDoorSound
}

// ankhHalves gives the second half of an ankh, which the files leave out, by the graphic of the first.
var ankhHalves = map[uint16]struct {
	graphic uint16
	dx, dy  int
}{0x3: {0x2, 0, 1}, 0x4: {0x5, 1, 0}, 0x1d98: {0x1d97, 0, 1}, 0x1e5d: {0x1e5c, 1, 0}}

func (l *loader) decorate(kind string, d Decoration, at terrain.Place) {
	d.Place = at
	l.Decorations = append(l.Decorations, &d)
	if half, ok := ankhHalves[d.Graphic]; ok && strings.HasPrefix(kind, "ankh") {
		other := d
		other.Graphic, other.X, other.Y = half.graphic, d.X+half.dx, d.Y+half.dy
		l.Decorations = append(l.Decorations, &other)
	}
}

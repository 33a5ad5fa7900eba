package guess

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// minText is the least number of characters that text must have on average, since numbers
// often look like one or two.
const minText = 3

// An encoding is a way to read ASCII, which is all that is taken for text.
type encoding struct {
	name string
	unit number
}

func (c *comparison) encodings() []encoding {
	little, big := encoding{"utf16le", number{2, true}}, encoding{"utf16be", number{2, false}}
	if c.little {
		return []encoding{{"utf8", number{size: 1}}, little, big}
	}
	return []encoding{{"utf8", number{size: 1}}, big, little}
}

// run returns how many units at the start of b pass a test. It looks at no more than a text
// is likely to have.
func (e encoding) run(b []byte, passes func(unit uint64) bool) (units int) {
	const longestText = 4096
	for units < longestText && len(b) >= e.unit.size && passes(e.unit.read(b)) {
		units, b = units+1, b[e.unit.size:]
	}
	return units
}

func (e encoding) printable(b []byte) int {
	return e.run(b, func(unit uint64) bool { return unit >= ' ' && unit <= '~' || unit == '\n' })
}

// padded returns the units of the text at the start of b, with those of the NULs after it.
func (e encoding) padded(b []byte) int {
	text := e.printable(b)
	return text + e.run(b[text*e.unit.size:], func(unit uint64) bool { return unit == 0 })
}

// describe quotes the first few different texts, and reports whether they are long enough to
// be text at all. The function gives each sample's bytes of text.
func (c *comparison) describe(e encoding, text func(rest []byte) []byte) (note string, isText bool) {
	const shown, longest = 3, 24
	var quoted []string
	units := 0
	for _, s := range c.samples {
		b := text(s.rest)
		units += len(b) / e.unit.size
		if len(quoted) < shown {
			ascii := strings.ReplaceAll(string(b), "\x00", "")
			if q := strconv.Quote(ascii[:min(len(ascii), longest)]); !slices.Contains(quoted, q) {
				quoted = append(quoted, q)
			}
		}
	}
	return "Such as " + strings.Join(quoted, ", ") + ".", units >= minText*len(c.samples)
}

// countedText finds text after a count of its units.
func (c *comparison) countedText() *match {
	for _, n := range c.numbers() {
		for _, e := range c.encodings() {
			if !c.all(func(s sample) bool { return n.read(s.rest) <= uint64(e.printable(s.rest[n.size:])) }) {
				continue
			}
			size := func(rest []byte) int { return n.size + int(n.read(rest))*e.unit.size }
			// In long text, any character would pass for a count of some of those after it.
			inText := c.all(func(s sample) bool { return e.printable(s.rest)*e.unit.size > size(s.rest) })
			note, isText := c.describe(e, func(rest []byte) []byte { return rest[n.size:size(rest)] })
			if isText && !inText {
				return &match{"text", fmt.Sprintf("[%s]%s", c.spell(n), e.name), note, size}
			}
		}
	}
	return nil
}

// text finds text that is padded to a fixed size, ends at a terminator, or ends with the message.
func (c *comparison) text() *match {
	const minPadding = 2 // One NUL after the longest text is likelier the end of each.
	for _, e := range c.encodings() {
		unit := e.unit.size
		note, isText := c.describe(e, func(rest []byte) []byte { return rest[:e.printable(rest)*unit] })
		if !isText {
			continue
		}
		shortest, longest := c.span(e.printable)
		room, _ := c.span(e.padded)
		end, ended := c.terminator(e)
		toTheEnd := c.all(func(s sample) bool { return e.printable(s.rest)*unit == len(s.rest) })
		fixedText := &match{"text", fmt.Sprintf("[%d]%s", room, e.name), note, fixed(room * unit)}
		switch {
		case room >= longest && (shortest < longest || room >= longest+minPadding || c.mustBeFixed()):
			return fixedText
		case c.mustBeFixed():
		case ended && (end == "0" || shortest < longest): // After texts of one length, it may be the next field.
			size := func(rest []byte) int { return (e.printable(rest) + 1) * unit }
			return &match{"text", fmt.Sprintf("[until %s]%s", end, e.name), note, size}
		case toTheEnd:
			return &match{"text", "[..]" + e.name, note, func(rest []byte) int { return len(rest) }}
		case shortest == longest && longest > minText:
			return fixedText
		}
	}
	return nil
}

// terminator spells the unit that follows the text of every sample, if there is one.
func (c *comparison) terminator(e encoding) (string, bool) {
	least, greatest := c.span(func(rest []byte) int {
		after := rest[e.printable(rest)*e.unit.size:]
		if len(after) < e.unit.size || e.printable(after) > 0 {
			return -1
		}
		return int(e.unit.read(after))
	})
	if greatest == 0 {
		return "0", least == 0
	}
	return fmt.Sprintf("%#02x", least), least == greatest && least > 0
}

package hexdump

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// rowStart matches a dump row's offset, and what parts it from the bytes.
var rowStart = regexp.MustCompile(`^([ \t]*)(?:0x)?([0-9a-fA-F]{4,16})(:[ \t]+|[ \t]+|:?$)`)

// maxRow limits the bytes of a row, whose text column is sought at each of them.
const maxRow = 256

// A line is a part of the text that is not blank.
type line struct {
	start int
	text  string
}

func (p *parser) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		start := 0
		for text := range strings.Lines(p.text) {
			if strings.TrimSpace(text) != "" && !yield(line{start, strings.TrimRight(text, " \t\n")}) {
				return
			}
			start += len(text)
		}
	}
}

type row struct {
	indent    int
	offset    uint64
	digits    string // of the offset
	separator string
	bytes     []byte
	widest    int  // the most digits in a group
	hasText   bool // a text column that agrees with the bytes
}

// isDump tells from the first lines whether their first group is an offset.
func (p *parser) isDump() (bool, error) {
	var first row
	var at int
	for l := range p.lines() {
		r, err := p.row(l)
		switch {
		case first.digits != "":
			follows := strings.TrimSpace(l.text) == "*" || r.digits != "" && r.offset == first.offset+uint64(len(first.bytes))
			return follows, p.refuseIfUnsure(!follows, first, at)
		case r.digits == "" || r.separator == "" || r.separator == ":":
			return false, nil
		case r.hasText, r.separator[0] == ':' && r.digits[0] == '0', len(r.digits) == 7 && r.digits[0] == '0':
			return true, nil
		case len(r.separator) > 1 && r.widest <= 2 && r.digits[0] == '0' && r.offset%16 == 0:
			return true, nil
		case err != nil:
			return false, nil
		}
		first, at = r, l.start+r.indent
	}
	return false, p.refuseIfUnsure(true, first, at)
}

// refuseIfUnsure refuses a lone row such as "0000 21 05".
func (p *parser) refuseIfUnsure(alone bool, r row, at int) error {
	if alone && r.digits != "" && r.widest == 2 && r.offset%16 == 0 && r.offset < 0x100 && strings.HasPrefix(r.digits, "00") {
		return p.errorAt(at, "%s could be a dump's offset or bytes; remove it, or write it in pairs like the rest", r.digits)
	}
	return nil
}

// dump reads rows, and holds their offsets to the bytes before them.
func (p *parser) dump() error {
	var last row
	star := -1 // where a "*" stands for more rows like the last
	for l := range p.lines() {
		if strings.TrimSpace(l.text) == "*" && last.bytes != nil {
			star = l.start
			continue
		}
		r, err := p.row(l)
		if err != nil {
			return err
		}
		next, at := last.offset+uint64(len(last.bytes)), l.start+r.indent
		switch gap := r.offset - next; {
		case len(r.digits) == 7 && r.widest > 2:
			return p.errorAt(at, "hexdump and od swap the bytes of each pair; use hexdump -C or xxd")
		case len(r.digits) == 7:
			return p.errorAt(at, "od's offsets are octal; use od -A x -t x1, hexdump -C or xxd")
		case last.digits == "" || gap == 0:
		case r.offset == 0 && star < 0 && r.indent < last.indent+4 && last.indent < r.indent+4: // another packet
			p.endPart()
		case r.offset == 0 && star < 0:
			return p.errorAt(at, "the indented rows are the other side's; paste one side at a time")
		case star >= 0 && r.offset > next && gap > uint64(MaxBytes-len(p.bytes)):
			return p.errorAt(at, "the dump has more than %d bytes", MaxBytes)
		case star >= 0 && r.offset > next && gap%uint64(len(last.bytes)) == 0:
			p.bytes = append(p.bytes, bytes.Repeat(last.bytes, int(gap)/len(last.bytes))...)
		default:
			return p.errorAt(at, "this row starts at offset %#x, and the rows before it end at %#x; one is missing or cut", r.offset, next)
		}
		p.bytes, last, star = append(p.bytes, r.bytes...), r, -1
		if len(p.bytes) > MaxBytes {
			return p.errorAt(at, "the dump has more than %d bytes", MaxBytes)
		}
	}
	if star >= 0 {
		return p.errorAt(star, "no offset follows the *, so the number of rows that it stands for is unknown")
	}
	return nil
}

// row reads a line of a dump. Its digits are empty if the line has no offset.
func (p *parser) row(l line) (row, error) {
	match := rowStart.FindStringSubmatch(l.text)
	if match == nil {
		return row{}, p.errorAt(l.start, "this line of the dump does not start with an offset")
	}
	r := row{indent: len(match[1]), digits: match[2], separator: match[3]}
	r.offset, _ = strconv.ParseUint(r.digits, 16, 64)

	// The text column may look like hex, so it is found by what it says. Failing
	// that, the bytes end at the first wide gap.
	groups := parser{text: p.text}
	at, end := l.start+len(match[0]), l.start+len(l.text)
	var atGap *row
	for at < end {
		digits := p.digitsAt(at)
		after := at + len(digits)
		var err error
		if digits == "" || after < end && !strings.ContainsRune(" \t", rune(p.text[after])) {
			err = p.stray(after)
		} else {
			err = groups.group(at, digits)
		}
		if len(groups.bytes) > maxRow {
			err = p.errorAt(at, "a row of a dump has at most %d bytes", maxRow)
		}
		if err != nil && atGap == nil {
			return r, err
		} else if err != nil {
			break
		}
		r.bytes, r.widest = groups.bytes, max(r.widest, len(digits))
		rest := strings.TrimLeft(p.text[after:end], " \t")
		r.hasText = rest != "" && shows(rest, r.bytes) || fillsRow(rest, len(r.bytes))
		if r.hasText {
			return r, nil
		}
		at = end - len(rest)
		midGap := at-after == 2 && len(r.bytes) == 8 && r.widest == 2
		if atGap == nil && rest != "" && (at-after > 1 && !midGap || rest[0] == '|' || strings.HasPrefix(rest, "->")) {
			atGap = new(r)
		}
	}
	switch {
	case atGap == nil:
		return r, nil
	case atGap.widest > 4:
		return r, p.errorAt(l.start, "the text column does not agree with the bytes; if this is from xxd -e, which swaps them, leave out -e")
	}
	return *atGap, nil
}

// usualRow is the number of bytes in a full row of most dumps.
const usualRow = 16

// fillsRow reports whether text starts with a "--" for each byte that a row lacks.
func fillsRow(text string, size int) bool {
	return size < usualRow && strings.HasPrefix(text, strings.TrimSpace(strings.Repeat("-- ", usualRow-size)))
}

// textMarks are what dumps put before and after their text column.
var textMarks = [][2]string{
	{"", ""}, {"|", "|"}, {">", "<"}, {"[", "]"},
	{"->", ""}, {"|", ""}, {";", ""}, {":", ""}, {"#", ""}, {"//", ""},
}

// shows reports whether text is what a dump prints beside these bytes.
func shows(text string, data []byte) bool {
	if len(text) > 4*max(len(data), usualRow)+4 {
		return false
	}
	// POL shows a dot for each byte that the row lacks.
	padded := append(slices.Clip(data), make([]byte, max(usualRow-len(data), 0))...)
	return slices.ContainsFunc(textMarks, func(marks [2]string) bool {
		column, opened := strings.CutPrefix(text, marks[0])
		column, closed := strings.CutSuffix(column, marks[1])
		return opened && closed && column != "" &&
			(spells(column, data) || spells(column, withMiddleGap(data)) || spells(column, withMiddleGap(padded)))
	})
}

// withMiddleGap puts a space after the eighth byte, as Wireshark and POL do in the text.
func withMiddleGap(data []byte) []byte {
	return slices.Insert(slices.Clone(data), min(usualRow/2, len(data)), ' ')
}

// spells reports whether text has a character for each byte. One that cannot be printed
// is a dot, or a character outside ASCII.
func spells(text string, data []byte) bool {
	return slices.EqualFunc([]rune(strings.Trim(text, " ")), bytes.Trim(data, " "), func(r rune, b byte) bool {
		if ' ' <= b && b <= '~' {
			return r == rune(b)
		}
		return r == '.' || r > '~'
	})
}

package modernuo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/wire"
)

const (
	maxFileSize = 4 << 20 // ModernUO's largest has 150 KB.
	maxDepth    = 8       // of lists within lists, and of variants within variants
	maxPacket   = 1<<16 - 1
)

// A Catalog is one file of packet descriptions.
type Catalog struct{ packets []*packet }

type packet struct {
	ID, SubID, Name, Direction text
	Description, Notes         text
	IsDynamic                  bool
	Size                       text
	Fields                     []field
	Variants                   []variant
	Subpackets                 []struct{}
	ClientVersion              struct {
		Classic struct{ Min, Max text }
		Notes   text
	}
	Related []struct{ ID, Relationship, Note text }
	Source  struct{ File, Line text }

	file   string
	id     uint8
	sub    uint16
	hasSub bool
	from   wire.Side
}

// A variant is one layout of a packet.
type variant struct {
	Name, Condition, Notes text
	Size                   text
	Fields                 []field
}

type field struct {
	Name, Type, Size, Value, Condition text
	Description, Notes                 text
	Values, Flags                      []member
	Loop                               *loop
	Fields, Entries                    []field // parts that the format gives no rule for
}

type member struct{ Name, Value, Bit, Description text }

type loop struct {
	CountField, Until, Terminator text
	UntilEnd                      bool
	Fields                        []field
}

// A text is a JSON string, number or boolean, which the format mixes freely. It
// is one line of printable characters, so it is safe in a comment or a terminal.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	s := string(data)
	if s == "null" {
		return nil
	}
	if strings.ContainsAny(s[:1], `"[{`) {
		if err := json.Unmarshal(data, &s); err != nil {
			return err
		}
	}
	*t = oneLine(s)
	return nil
}

func oneLine(s string) text {
	return text(strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " "))
}

func (t text) lower() string { return strings.ToLower(string(t)) }

// number reads decimal or hex. A leading zero does not mean octal.
func (t text) number() (int64, bool) {
	if digits, ok := strings.CutPrefix(t.lower(), "0x"); ok {
		n, err := strconv.ParseUint(digits, 16, 64)
		return int64(n), err == nil
	}
	n, err := strconv.ParseInt(string(t), 10, 64)
	return n, err == nil
}

// size reads a number of bytes or items. Prose, such as "12+", is none.
func (t text) size() (int, bool) {
	n, ok := t.number()
	return int(n), ok && 0 < n && n <= maxPacket
}

// Read reads a catalog. Errors and notes call it by name.
func Read(name string, r io.Reader) (*Catalog, error) {
	data, err := files.ReadText(r, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, files.Cause(err))
	}
	var file struct{ Packets []packet }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, describeJSONError(name, data, err)
	}
	if len(file.Packets) == 0 {
		return nil, fmt.Errorf(`%s describes no packets: it should hold {"packets": [...]}`, name)
	}
	c := new(Catalog)
	for i := range file.Packets {
		p := &file.Packets[i]
		if err := p.identify(); err != nil {
			return nil, fmt.Errorf("%s: packet %d (%s): %w", name, i+1, cmp.Or(p.Name, "no name"), err)
		}
		p.file = string(oneLine(name))
		c.packets = append(c.packets, p)
	}
	return c, nil
}

func describeJSONError(name string, data []byte, err error) error {
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: this is not JSON: %w", name, 1+bytes.Count(data[:e.Offset], []byte("\n")), err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s is not in ModernUO's format: %s cannot be a JSON %s",
			name, cmp.Or(e.Field, "the whole file"), e.Value)
	}
	return fmt.Errorf("%s: %w", name, err)
}

var senders = map[string]wire.Side{"incoming": wire.Client, "outgoing": wire.Server, "both": wire.Both}

// identify works out the packet's id, sub-command and sender.
func (p *packet) identify() error {
	first, second, _ := strings.Cut(string(p.ID), "/")
	id, ok := oneLine(first).number()
	p.id = uint8(id)
	if !ok || int64(p.id) != id {
		return fmt.Errorf("its id is %q, and not a byte such as 0x21", p.ID)
	}
	for _, spelling := range []text{oneLine(second), p.SubID} {
		if spelling == "" {
			continue
		}
		sub, ok := spelling.number()
		if !ok || int64(uint16(sub)) != sub {
			return fmt.Errorf("its sub-command is %q, and not a number up to 0xFFFF", spelling)
		} else if p.hasSub && p.sub != uint16(sub) {
			return fmt.Errorf("its id is %s, but its subId is %s", p.ID, p.SubID)
		}
		p.sub, p.hasSub = uint16(sub), true
	}
	p.from, ok = senders[p.Direction.lower()]
	if !ok {
		return fmt.Errorf("its direction is %q, and not incoming, outgoing or both", p.Direction)
	}
	return nil
}

func (p *packet) String() string {
	if p.hasSub {
		return fmt.Sprintf("0x%02X/0x%02X %s", p.id, p.sub, p.Name)
	}
	return fmt.Sprintf("0x%02X %s", p.id, p.Name)
}

// layouts returns the packet's variants, or its one list of fields as a variant.
func (p *packet) layouts() []variant {
	if len(p.Variants) > 0 {
		return p.Variants
	}
	return []variant{{Size: p.Size, Fields: p.Fields}}
}

// doc returns all that is said of the packet in prose, as a comment.
func (p *packet) doc() string {
	lines := []text{p.Description, p.Notes}
	if v := p.ClientVersion.Classic; v.Min != "" || v.Max != "" {
		lines = append(lines, "Classic clients: "+cmp.Or(v.Min, "the first")+" to "+cmp.Or(v.Max, "the newest")+".")
	}
	lines = append(lines, p.ClientVersion.Notes)
	for _, r := range p.Related {
		lines = append(lines, "See "+r.ID+" ("+r.Relationship+"): "+r.Note)
	}
	if p.Source.File != "" {
		lines = append(lines, "Source: "+p.Source.File+":"+p.Source.Line)
	}
	return comment(lines...)
}

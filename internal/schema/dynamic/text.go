package dynamic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A style is a terminal's code for a colour.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// What one row holds of a list of numbers, and of a run of bytes.
const itemsPerRow, bytesPerRow = 8, 16

const usualRows = 16

func (o Options) paint(s style, text string) string {
	if !o.Color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Faint returns text in the colour of what matters least.
func (o Options) Faint(text string) string { return o.paint(faint, text) }

// Warning returns text in the colour of a mark.
func (o Options) Warning(text string) string { return o.paint(yellow, text) }

// A row is one line of a field tree. Its value is painted already.
type row struct {
	offset, name, value string
	nameStyle           style
}

type tree struct {
	Options
	rows       []row
	hideFiller bool // it may hold a secret too
}

// AppendText appends the message as an aligned tree of its fields. An offset is
// in bytes; "18.3" is bit 3 of byte 18, and "+4" is within inflated bytes.
func (m *Message) AppendText(b []byte, o Options) []byte {
	t := tree{Options: o, rows: make([]row, 0, usualRows), hideFiller: !o.Reveal && m.Root.HoldsSecret()}
	t.children(m.Root, "", "")
	if m.Err != nil {
		name := m.Err.Path
		if name == "" {
			name = "message"
		}
		t.rows = append(t.rows, row{offset("", m.Err.Bit), name, o.paint(red, m.Err.Err.Error()), red})
	}

	sender := m.From.String()
	if m.State != "" {
		sender += " (" + m.State + ")"
	}
	about := m.Protocol + ", from the " + sender + ", " + plural.Of(m.Size, "byte")
	b = append(b, o.paint(bold, m.Root.Value.(string))+"  "+o.paint(faint, about)+"\n"...)
	offsetWidth, nameWidth := 0, 0
	for _, r := range t.rows {
		offsetWidth, nameWidth = max(offsetWidth, len(r.offset)), max(nameWidth, len(r.name))
	}
	for _, r := range t.rows {
		b = appendCell(b, 0, o.paint(faint, r.offset))
		b = appendCell(b, offsetWidth-len(r.offset), o.paint(r.nameStyle, r.name))
		if r.value != "" {
			b = appendCell(b, nameWidth-len(r.name), r.value)
		}
		b = append(b, '\n')
	}
	return b
}

// appendCell fills up the column before it, and appends text. With fmt this took a quarter of decode's time.
func appendCell(b []byte, fill int, text string) []byte {
	for range fill + 2 {
		b = append(b, ' ')
	}
	return append(b, text...)
}

func offset(base string, bit int) string {
	if bit == nowhere {
		return ""
	} else if bit%8 == 0 {
		return base + strconv.Itoa(bit/8)
	}
	return fmt.Sprintf("%s%d.%d", base, bit/8, bit%8)
}

func (t *tree) children(n *Node, indent, base string) {
	if n.Inflated {
		base = "+"
	}
	if n.Kind == List && compact(n) {
		for i := 0; i < len(n.Children); i += itemsPerRow {
			items := n.Children[i:min(i+itemsPerRow, len(n.Children))]
			t.rows = append(t.rows, row{offset: offset(base, items[0].Start), name: fmt.Sprintf("%s[%d]", indent, i), value: t.items(items)})
		}
		return
	}
	for i, child := range n.Children {
		name := child.Name
		if n.Kind == List {
			name = fmt.Sprintf("[%d]", i)
		}
		t.node(child, indent, name, base)
	}
}

// compact reports whether a list's items are short enough to share rows.
func compact(list *Node) bool {
	return !slices.ContainsFunc(list.Children, func(item *Node) bool {
		switch item.Value.(type) {
		case uint64, bool, float64:
			return item.Mark != ""
		}
		return true
	})
}

func (t *tree) items(items []*Node) string {
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = t.leaf(item, false)
	}
	return strings.Join(values, " ")
}

func (t *tree) node(n *Node, indent, name, base string) {
	r := row{offset: offset(base, n.Start), name: indent + name}
	var more []string // further rows of hex
	expand := false
	switch {
	case n.Secret && !t.Reveal, n.Kind == Filler && t.hideFiller:
		r.value = t.paint(faint, Mask)
	case n.Kind == Absent:
		r.value = t.paint(faint, "absent")
	case n.Kind == Framing:
		r.nameStyle, r.value = faint, t.paint(faint, n.Text())
	case n.Kind == List && len(n.Children) > 0 && len(n.Children) <= itemsPerRow && compact(n):
		r.value = t.items(n.Children)
	case n.Kind == List:
		r.value, expand = t.paint(faint, plural.Of(len(n.Children), "item")), true
	case n.Kind == Nested:
		r.value, expand = t.paint(bold, n.Value.(string)), true
	case n.Kind == Struct:
		expand = true
	default:
		lines := strings.Split(t.leaf(n, true), "\n")
		r.value, more = lines[0], lines[1:]
	}
	if n.Kind == Filler {
		r.name, r.nameStyle = indent+strings.Trim(name, "_0123456789"), faint
	}
	if n.Label != "" {
		r.value += "  " + t.paint(green, strconv.Quote(n.Label))
	}
	if n.Defaulted {
		r.value += "  " + t.paint(faint, "default")
	}
	if n.Inflated {
		r.value += "  " + t.paint(faint, "inflated")
	}
	if n.Mark != "" && len(more) == 0 {
		r.value += "  " + t.paint(yellow, "! "+n.Mark)
	} else if n.Mark != "" {
		more = append(more, t.paint(yellow, "! "+n.Mark))
	}
	r.value = strings.TrimPrefix(r.value, "  ")
	t.rows = append(t.rows, r)
	for _, line := range more {
		t.rows = append(t.rows, row{value: line})
	}
	if expand {
		t.children(n, indent+"  ", base)
	}
}

// leaf spells a value, on several lines if it is a long run of bytes.
func (t *tree) leaf(n *Node, alone bool) string {
	if _, isExtern := n.Type.(*schema.Extern); isExtern {
		return string(appendValue(nil, n.Value))
	}
	switch v := n.Value.(type) {
	case uint64:
		if n.isTag {
			return formatTag(schema.IntOf(n.Type), v)
		}
		return t.integer(n.Type, v, alone)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, n.Type.(*schema.Float).Bits)
	case string:
		return t.paint(green, strconv.Quote(v))
	case []byte:
		if uuid := n.UUID(); uuid != "" {
			return uuid
		}
		return t.hexRows(wholeBytes(v))
	case wire.Bits:
		return t.hexRows(v)
	}
	return fmt.Sprint(n.Value)
}

// integer spells a number by its name, or as its type asks. If it stands alone, the plain number follows.
func (t *tree) integer(typ schema.Type, v uint64, alone bool) string {
	base := schema.IntOf(typ)
	number, shown := base.Format(v), ""
	if t.Numeric {
		return number
	}
	if enum, ok := typ.(*schema.Enum); ok {
		if name, named := enum.Names.Spell(v); named {
			shown = t.paint(cyan, name)
		}
	}
	if shown == "" && base.Display != schema.AsDecimal {
		shown = base.Show(v)
		alone = alone && base.Display != schema.AsHex
	}
	switch {
	case shown == "" || shown == number:
		return number
	case alone:
		return shown + t.paint(faint, " ("+number+")")
	}
	return shown
}

func (t *tree) hexRows(bits wire.Bits) string {
	var rows []string
	hasText := bits.Len%8 == 0 && slices.ContainsFunc(bits.Data, isPrintableASCII)
	width := min(len(bits.Data), bytesPerRow)*3 - 1
	for chunk := range slices.Chunk(bits.Data, bytesPerRow) {
		digits := fmt.Sprintf("% x", chunk)
		if hasText {
			digits = fmt.Sprintf("%-*s  %s", width, digits, t.paint(faint, "|"+textColumn(chunk)+"|"))
		}
		rows = append(rows, digits)
	}
	switch {
	case bits.Len == 0:
		return t.paint(faint, "empty")
	case bits.Len%8 != 0:
		return strings.Join(rows, "\n") + t.paint(faint, " ("+plural.Of(bits.Len, "bit")+")")
	}
	return strings.Join(rows, "\n")
}

func isPrintableASCII(c byte) bool { return c >= ' ' && c <= '~' }

// textColumn shows bytes as ASCII, with a dot for each that is not printable.
func textColumn(b []byte) string {
	text := slices.Clone(b)
	for i, c := range text {
		if !isPrintableASCII(c) {
			text[i] = '.'
		}
	}
	return string(text)
}

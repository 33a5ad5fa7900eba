package dynamic

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// value reads a value into n. Name is for errors, and empty for a list's item.
func (d *decoder) value(rec *record, n *Node, t schema.Type, name string) {
	switch t := t.(type) {
	case *schema.Int, *schema.Named, *schema.Enum:
		n.Value = d.integer(n, "", schema.IntOf(t), name)
		markRange(n, t)
	case *schema.Bool:
		v := d.r.Uint(t.Bits, name)
		n.Value = v != 0
		if v > 1 {
			n.keep("", wholeBytes([]byte{byte(v)}))
		}
	case *schema.Float:
		start := *d.r
		v := readFloat(d.r, t, name)
		n.Value = v
		if math.IsNaN(v) {
			n.keep("", d.since(start))
		}
	case *schema.IPv4:
		if t.Reversed {
			n.Value = d.r.IPv4LE(name)
		} else {
			n.Value = d.r.IPv4(name)
		}
	case *schema.Optional:
		n.Type = t.Elem
		if d.r.Bit(name) {
			d.value(rec, n, t.Elem, name)
		} else {
			n.Kind = Absent
		}
	case *schema.List:
		d.list(rec, n, t, name)
	case *schema.Text, *schema.Bytes, *schema.Bits:
		d.units(rec, n, t.(schema.Sequence), name)
	case *schema.StructRef, *schema.GroupRef, *schema.Extern:
		d.r.Enter()
		d.composite(rec, n, t)
		d.r.Exit(name)
	}
}

func (d *decoder) composite(rec *record, n *Node, t schema.Type) {
	switch t := t.(type) {
	case *schema.StructRef:
		n.Kind = Struct
		inner := d.newRecord(n)
		inner.bind(t, &rec.env)
		d.body(inner, t.Struct.Body)
	case *schema.GroupRef:
		var given *uint64
		if t.Tag != nil {
			m := rec.measurement(t.Tag)
			tag := rec.get(m.Name)
			given, m.actual = &tag, int(tag)
		}
		d.r.Nest()
		if d.ok() {
			d.message(n, t.Group, given)
		}
		d.r.Unnest()
	case *schema.Extern:
		d.extern(n, t)
	default:
	}
}

// integer keeps the bits of a varint that is longer than it need be.
func (d *decoder) integer(n *Node, suffix string, t *schema.Int, name string) uint64 {
	if t.Coding == schema.Fixed {
		return t.Read(d.r, name)
	}
	start := *d.r
	v := t.Read(d.r, name)
	d.keepUnless(n, suffix, start, func(w *wire.Writer) { t.Write(w, v, "") })
	return v
}

// keepUnless keeps the bits read since start, unless write gives the same.
func (d *decoder) keepUnless(n *Node, suffix string, start wire.Reader, write func(*wire.Writer)) {
	if !d.ok() {
		return
	}
	bits, w := d.since(start), wire.NewWriter(nil, d.r.Context())
	write(w)
	if written, err := w.Finish(); err != nil || w.Pos() != bits.Len || !bytes.Equal(written, bits.Data) {
		n.keep(suffix, bits)
	}
}

func markRange(n *Node, t schema.Type) {
	base := schema.IntOf(t)
	if base == nil {
		return
	}
	v := n.Value.(uint64)
	if enum, ok := t.(*schema.Enum); ok && enum.Checked && !enum.Names.Cover(v) {
		n.Mark = MarkOutOfRange + ": " + enum.Name + " has no such value"
	} else if base.Valid != nil && !base.Valid.Contain(base, v) {
		n.Mark = MarkOutOfRange + ": not in " + base.Valid.Format(base)
	}
}

// MarkOpaque is the mark of bytes whose meaning is not known.
const MarkOpaque = "the schema does not say what this holds"

// MarkUnterminated is the mark of terminated text that fills its field.
const MarkUnterminated = "it lacks the NUL that should end it"

// The starts of the marks that generated code has its own way to report.
const (
	MarkOutOfRange = "out of range"
	MarkBadText    = "not valid text"
)

func readFloat(r *wire.Reader, t *schema.Float, name string) float64 {
	bits := (&schema.Int{Bits: t.Bits, Little: t.Little}).Read(r, name)
	if t.Bits == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (d *decoder) extern(n *Node, t *schema.Extern) {
	x, err := d.codec.extern(t)
	if err != nil {
		d.r.Fail("", err)
		return
	}
	start := *d.r
	x.ReadWire(d.r)
	if !d.ok() {
		return
	}
	n.Value = Report(x)
	d.keepUnless(n, "", start, func(w *wire.Writer) {
		if err := x.Assign(n.Value); err != nil {
			w.Fail("", err)
		}
		x.WriteWire(w)
	})
}

// Report returns an extern's report as it will come back from JSON.
func Report(x wire.Extern) any { return plainReport(x.Report()) }

func plainReport(v any) any {
	switch v := v.(type) {
	case string:
		return validText(v)
	case float64:
		if name := nonFinite(v); name != "" {
			return name
		}
	case []any:
		for i := range v {
			v[i] = plainReport(v[i])
		}
	case []wire.Field:
		for i := range v {
			v[i] = wire.Field{Name: validText(v[i].Name), Value: plainReport(v[i].Value)}
		}
	}
	return v
}

func validText(text string) string { return strings.ToValidUTF8(text, string(utf8.RuneError)) }

// count reads how many units or items follow.
func (d *decoder) count(rec *record, n *Node, t schema.Sequence, name string) (count int) {
	switch e := t.Span(); e.Kind {
	case schema.FixedCount:
		return e.N
	case schema.Prefixed:
		count = d.r.Length(d.integer(n, keptCount, e.Prefix, name), 0, 1, 0, name)
	case schema.Counted:
		count = rec.measurement(e.Count).length
	case schema.Until:
		count = d.r.Before(e.Sentinel, name)
	case schema.Rest:
		count = d.r.Left() / schema.UnitBits(t)
	}
	if limit := t.Span().Max; limit != 0 {
		return d.r.AtMost(count, limit, name)
	}
	return count
}

func (d *decoder) units(rec *record, n *Node, t schema.Sequence, name string) {
	n.count = d.count(rec, n, t, name)
	switch t := t.(type) {
	case *schema.Bits:
		n.Value = d.r.Bits(n.count, name)
	case *schema.Bytes:
		n.Value = d.r.Bytes(n.count, name)
	case *schema.Text:
		content := d.r.Bytes(n.count*t.Encoding.UnitSize(), name)
		text, mark := decodeText(t, content)
		n.Value, n.Mark = text, mark
		if canonical, err := encodeText(t, text); err != nil || !bytes.Equal(canonical, content) {
			n.keep("", wholeBytes(content))
		}
		n.count = textCount(t, text, content)
	}
	d.r.Skip(len(t.Span().Sentinel)*8, name)
}

// decodeText returns the text in all the bytes of an extent, as JSON can hold it,
// and what is odd about it.
func decodeText(t *schema.Text, content []byte) (text, mark string) {
	size, end := t.Encoding.UnitSize(), len(content)
	for i := 0; t.Padded() && i < end; i += size {
		if content[i] == 0 && content[i+size-1] == 0 {
			end = i
		}
	}
	text, err := t.Encoding.Decode(content[:end])
	switch {
	case t.Terminated && end > 0 && end == len(content):
		mark = MarkUnterminated
	case err != nil || !utf8.ValidString(text):
		mark = MarkBadText
	}
	return validText(text), mark
}

// encodeText is the reverse of decodeText.
func encodeText(t *schema.Text, text string) ([]byte, error) {
	if !t.Padded() {
		return t.Encoding.Append(nil, text)
	}
	units := t.N
	if t.Kind != schema.FixedCount {
		units = t.Encoding.Units(text) + 1
	}
	return t.Encoding.AppendPadded(nil, text, units, t.Longest(units))
}

func textCount(t *schema.Text, text string, content []byte) int {
	if t.Kind == schema.FixedCount {
		return t.Encoding.Units(text)
	}
	return len(content) / t.Encoding.UnitSize()
}

func (d *decoder) list(rec *record, n *Node, t *schema.List, name string) {
	n.Kind = List
	var more func() bool
	switch t.Kind {
	case schema.Until:
		more = func() bool {
			if t.OrEnd && !d.r.More() {
				n.keep(keptOmitted, wire.Bits{})
				return false
			}
			return d.r.Until(t.Sentinel)
		}
	case schema.Rest:
		more = d.r.More
	default:
		count := d.count(rec, n, t, name)
		more = func() bool { return n.count < count }
	}
	for ; d.ok() && more(); n.count++ {
		if t.Max != 0 {
			d.r.AtMost(n.count+1, t.Max, name)
		}
		d.r.Enter()
		item := d.newNode("", "", t.Elem)
		d.value(rec, item, t.Elem, "")
		d.adopt(n, item)
		d.r.ExitItem(name, n.count)
	}
}

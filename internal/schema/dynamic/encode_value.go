package dynamic

import (
	"encoding/json"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// value writes a JSON value. If it is a number or a truth, it returns that.
func (e *encoder) value(d *draft, path string, t schema.Type, v any) any {
	v = e.completed(t, v)
	switch t := t.(type) {
	case *schema.Int, *schema.Named, *schema.Enum, *schema.Bool, *schema.Float:
		scalar := e.scalar(path, t, v)
		e.writeScalar(path, t, scalar)
		return scalar
	case *schema.IPv4:
		addr, err := netip.ParseAddr(as[string](e, path, v))
		if err != nil {
			e.failf(path, "expected an address such as 192.0.2.1")
		}
		if t.Reversed {
			e.w.IPv4LE(addr, path)
		} else {
			e.w.IPv4(addr, path)
		}
	case *schema.Optional:
		e.w.Bit(v != nil)
		if v != nil {
			e.value(d, path, t.Elem, v)
		}
	case *schema.StructRef:
		e.body(e.newDraft(path, v, d.call(t)), t.Struct.Body)
	case *schema.GroupRef:
		e.nested(d, path, t, v)
	case *schema.Extern:
		e.extern(path, t, v)
	case *schema.Text, *schema.Bytes, *schema.Bits, *schema.List:
		e.sequence(d, path, t.(schema.Sequence), v)
	}
	return nil
}

// scalar returns a JSON value as a [schema.Value] of the type.
func (e *encoder) scalar(path string, t schema.Type, v any) schema.Value {
	var value schema.Value
	var err error
	switch t := t.(type) {
	case *schema.Bool:
		return as[bool](e, path, v)
	case *schema.Text:
		return e.text(path, t, v)
	case *schema.Float:
		value, err = parseFloat(t, v)
	default:
		value, err = parseInt(t, v)
	}
	if err != nil {
		e.w.Fail(path, err)
	}
	return value
}

func digits(v any) (string, error) {
	switch v := v.(type) {
	case json.Number:
		return strings.TrimSuffix(v.String(), ".0"), nil
	case string:
		return v, nil
	}
	return "", fmt.Errorf("expected a number, found %s", describeJSON(v))
}

func parseInt(t schema.Type, v any) (uint64, error) {
	text, err := digits(v)
	if err != nil {
		return 0, err
	}
	if enum, ok := t.(*schema.Enum); ok {
		return enum.Parse(text)
	}
	return schema.IntOf(t).Parse(text)
}

func parseFloat(t *schema.Float, v any) (float64, error) {
	text, err := digits(v)
	if err != nil {
		return 0, err
	}
	f, err := strconv.ParseFloat(text, t.Bits)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number that fits in %d bits", text, t.Bits)
	}
	return f, nil
}

// reads reports whether bits are just one value, and one that passes the test.
func reads(bits wire.Bits, test func(*wire.Reader) bool) bool {
	r := wire.NewReader(bits.Data, wire.Context{})
	return test(r) && r.Err() == nil && r.Pos() == bits.Len
}

// reuse writes what was kept under a key, if it still passes the test.
func (e *encoder) reuse(key string, test func(*wire.Reader) bool) bool {
	bits, ok := e.raw[key]
	ok = ok && reads(bits, test)
	if ok {
		e.w.Bits(bits, key)
	}
	return ok
}

func (e *encoder) integer(path, suffix string, t *schema.Int, v uint64) {
	if !e.reuse(path+suffix, func(r *wire.Reader) bool { return t.Read(r, "") == v }) {
		t.Write(e.w, v, path)
	}
}

func (e *encoder) writeScalar(path string, t schema.Type, value schema.Value) {
	switch v := value.(type) {
	case uint64:
		e.integer(path, "", schema.IntOf(t), v)
	case bool:
		width := t.(*schema.Bool).Bits
		if !e.reuse(path, func(r *wire.Reader) bool { return r.Uint(width, "") != 0 == v }) {
			e.w.Uint(uint64(wire.BoolByte(v)), width, path)
		}
	case float64:
		t := t.(*schema.Float)
		if math.IsNaN(v) && e.reuse(path, func(r *wire.Reader) bool { return math.IsNaN(readFloat(r, t, "")) }) {
			return
		}
		bits := math.Float64bits(v)
		if t.Bits == 32 {
			bits = uint64(math.Float32bits(float32(v)))
		}
		(&schema.Int{Bits: t.Bits, Little: t.Little}).Write(e.w, bits, path)
	}
}

// equal reports whether a JSON value is a field's default.
func (e *encoder) equal(path string, t schema.Type, v any, want schema.Value) bool {
	ref, isStruct := t.(*schema.StructRef)
	if !isStruct {
		return e.scalar(path, t, v) == want
	}
	d, fields := e.newDraft(path, v, env{}), ref.Struct.Body.Fields()
	for i, f := range fields {
		part, given := d.find(f.Name)
		if !given || !e.equal(d.pathOf(f.Name), f.Type, part, want.([]schema.Value)[i]) {
			return false
		}
	}
	return len(d.fields) == len(fields)
}

// jsonOf returns a default or a preset as a line would give it.
func jsonOf(t schema.Type, value schema.Value) any {
	switch v := value.(type) {
	case uint64:
		return schema.IntOf(t).Format(v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case []schema.Value:
		fields := []wire.Field{}
		for i, f := range t.(*schema.StructRef).Struct.Body.Fields() {
			fields = append(fields, wire.Field{Name: f.Name, Value: jsonOf(f.Type, v[i])})
		}
		return fields
	}
	return value
}

// blank returns the least that a line can give for a type.
func blank(t schema.Type) any {
	switch t := t.(type) {
	case *schema.Optional:
		return nil
	case *schema.Bool:
		return false
	case *schema.IPv4:
		return netip.IPv4Unspecified().String()
	case *schema.Text:
		return ""
	case *schema.List:
		return slices.Repeat([]any{blank(t.Elem)}, t.N)
	case schema.Sequence:
		bits := t.Span().N * schema.UnitBits(t)
		return formatBits(wire.Bits{Data: make([]byte, (bits+7)/8), Len: bits})
	case *schema.StructRef:
		fields := []wire.Field{}
		for _, f := range t.Struct.Body.Fields() {
			fields = append(fields, wire.Field{Name: f.Name, Value: blank(f.Type)})
		}
		return fields
	default:
		return "0"
	}
}

func (e *encoder) nested(d *draft, path string, t *schema.GroupRef, v any) {
	wrapper := e.newDraft(path, v, env{})
	name, _ := wrapper.find("message")
	fields, given := wrapper.find("fields")
	if !given {
		fields = []wire.Field{}
	}
	e.w.Enter()
	nested := e.w.Nest()
	e.w.Exit(path)
	if nested {
		e.message(path, as[string](e, wrapper.pathOf("message"), name), fields, t.Group, d.slots[t.Tag])
		e.w.Unnest()
	}
}

func (e *encoder) extern(path string, t *schema.Extern, v any) {
	x, err := e.codec.extern(t)
	if err != nil {
		e.w.Fail(path, err)
		return
	}
	v = withFloats(v)
	unedited := func(r *wire.Reader) bool {
		x.ReadWire(r)
		return r.Err() == nil && reflect.DeepEqual(Report(x), v)
	}
	if e.reuse(path, unedited) {
		return
	}
	if err := x.Assign(v); err != nil {
		e.w.Fail(path, err)
		return
	}
	e.w.Enter()
	x.WriteWire(e.w)
	e.w.Exit(path)
}

func sameJSON(text []byte, v any) bool {
	parsed, err := parseJSON(text)
	return err == nil && reflect.DeepEqual(withFloats(parsed), withFloats(v))
}

// text returns a JSON value as text of the type. Some keyboards type a letter and
// its accent as two code points, which Latin-1 can hold only as one.
func (e *encoder) text(path string, t *schema.Text, v any) string {
	if t.Encoding == wire.Latin1 {
		return norm.NFC.String(as[string](e, path, v))
	}
	return as[string](e, path, v)
}

// content returns the bits of text, bytes or bits, less any count or sentinel.
func (e *encoder) content(path string, t schema.Sequence, v any) wire.Bits {
	text, isText := t.(*schema.Text)
	if !isText {
		digits := as[string](e, path, v)
		if run, ok := t.(*schema.Bytes); ok && run.UUID {
			digits = strings.ReplaceAll(digits, "-", "")
		}
		bits, err := parseBits(digits)
		if err == nil && bits.Len%schema.UnitBits(t) != 0 {
			err = errNotHex
		}
		if err != nil {
			e.w.Fail(path, err)
		}
		return bits
	}
	given, unit := e.text(path, text, v), schema.UnitBits(t)
	if bits, ok := e.raw[path]; ok && bits.Len%unit == 0 &&
		(text.Kind != schema.FixedCount || bits.Len == text.N*unit) {
		if means, _ := decodeText(text, bits.Data); means == given {
			return bits
		}
	}
	b, err := encodeText(text, given)
	if err != nil {
		e.w.Fail(path, err)
	}
	return wholeBytes(b)
}

// count returns what a count of the sequence holds.
func (e *encoder) count(path string, t schema.Sequence, v any) int {
	count, _ := e.countedContent(path, t, v)
	return count
}

// countedContent returns the count together with the content, of which a list has none.
func (e *encoder) countedContent(path string, t schema.Sequence, v any) (int, wire.Bits) {
	if _, isList := t.(*schema.List); isList {
		return len(as[[]any](e, path, v)), wire.Bits{}
	}
	content := e.content(path, t, v)
	if text, isText := t.(*schema.Text); isText {
		return textCount(text, e.text(path, text, v), content.Data), content
	}
	return content.Len / schema.UnitBits(t), content
}

func (e *encoder) sequence(d *draft, path string, t schema.Sequence, v any) {
	extent := t.Span()
	count, content := e.countedContent(path, t, v)
	if _, isText := t.(*schema.Text); extent.Kind == schema.FixedCount && !isText {
		e.w.Exactly(count, extent.N, path)
	}
	if extent.Max != 0 {
		e.w.AtMost(count, extent.Max, path)
	}
	if extent.Kind == schema.Prefixed {
		e.integer(path, keptCount, extent.Prefix, e.w.Length(count, extent.Prefix.Bits, path))
	}
	if !e.ok() {
		return
	}
	if list, ok := t.(*schema.List); ok {
		e.items(d, path, list, v.([]any))
		return
	}
	start := e.w.Pos()
	e.w.Bits(content, path)
	if extent.Kind == schema.Until {
		e.w.Close(start, extent.Sentinel, path)
	}
}

func (e *encoder) items(d *draft, path string, t *schema.List, items []any) {
	for i := 0; i < len(items) && e.ok(); i++ {
		start, itemPath := e.w.Pos(), path+"["+strconv.Itoa(i)+"]"
		e.value(d, itemPath, t.Elem, items[i])
		if t.Kind == schema.Until {
			e.w.Refuse(start, t.Sentinel, itemPath)
		}
	}
	if !t.OrEnd || !e.omitted(path) {
		e.w.Literal(t.Sentinel)
	}
	if group, ok := t.Elem.(*schema.GroupRef); ok && group.Tag != nil && len(items) == 0 {
		e.patch(d, group.Tag, 0)
	}
}

package lu

import (
	"fmt"
	"math"

	"github.com/retrowire/retrowire/wire"
)

// Limits on an AMF3 value that is read or written.
const (
	MaxAMF3Depth = 64      // arrays within arrays
	MaxAMF3Text  = 1 << 24 // bytes of text, with each reference counted in full
)

// AMF3 is a value in the part of ActionScript's format that the game uses. Unlike
// Adobe's, its doubles are little-endian.
type AMF3 struct {
	// Value is nil (null), an AMF3Undefined, bool, int32, float64, string or
	// *AMF3Array. An int32 beyond 29 bits is written as a double.
	Value any
}

// AMF3Undefined is ActionScript's undefined.
type AMF3Undefined struct{}

// An AMF3Array has entries by name, by index, or both. Their values are of the
// types that [AMF3.Value] may have.
type AMF3Array struct {
	Named []wire.Field // in order; a name is never empty
	Dense []any
}

const (
	amfUndefined = 0
	amfNull      = 1
	amfFalse     = 2
	amfTrue      = 3
	amfInteger   = 4
	amfDouble    = 5
	amfString    = 6
	amfArray     = 9

	amfIntegerLimit = 1 << 28
)

var (
	errAMF3Depth = fmt.Errorf("%w: AMF3 arrays nest more than %d deep", wire.ErrTooLong, MaxAMF3Depth)
	errAMF3Text  = fmt.Errorf("%w: the AMF3 value has more than %d bytes of text", wire.ErrTooLong, MaxAMF3Text)
)

// ReadWire implements [wire.Extern].
func (a *AMF3) ReadWire(r *wire.Reader) {
	a.Value = new(amfStrings).readValue(r, 0)
}

// amfStrings are the strings of one value, to which later ones may refer.
type amfStrings struct {
	seen []string
	size int
}

func (s *amfStrings) readValue(r *wire.Reader, depth int) any {
	switch marker := r.U8(""); marker {
	case amfUndefined:
		return AMF3Undefined{}
	case amfNull:
	case amfFalse, amfTrue:
		return marker == amfTrue
	case amfInteger:
		return int32(readU29(r)<<3) >> 3
	case amfDouble:
		return r.F64LE("")
	case amfString:
		return s.readString(r)
	case amfArray:
		return s.readArray(r, depth+1)
	default:
		r.Fail("", fmt.Errorf("%w: AMF3 marker %d is not one that the game uses", wire.ErrMalformed, marker))
	}
	return nil
}

func readU29(r *wire.Reader) (v uint32) {
	for range 3 {
		b := r.U8("")
		v = v<<7 | uint32(b&0x7f)
		if b < 0x80 {
			return v
		}
	}
	return v<<8 | uint32(r.U8(""))
}

func (s *amfStrings) readString(r *wire.Reader) (text string) {
	switch head := int(readU29(r)); {
	case head&1 != 0:
		text = r.Text(wire.UTF8, head>>1, "")
		if text != "" {
			s.seen = append(s.seen, text)
		}
	case head>>1 < len(s.seen):
		text = s.seen[head>>1]
	default:
		r.Fail("", fmt.Errorf("%w: an AMF3 string refers to number %d of %d", wire.ErrMalformed, head>>1, len(s.seen)))
	}
	s.size += len(text)
	if s.size > MaxAMF3Text {
		r.Fail("", errAMF3Text)
	}
	return text
}

func (s *amfStrings) readArray(r *wire.Reader, depth int) *AMF3Array {
	head := int(readU29(r))
	if depth > MaxAMF3Depth {
		r.Fail("", errAMF3Depth)
	} else if head&1 == 0 {
		r.Fail("", fmt.Errorf("%w: an AMF3 array refers to an earlier one, which the game never does", wire.ErrMalformed))
	}
	array := new(AMF3Array)
	for name := s.readString(r); name != "" && r.Err() == nil; name = s.readString(r) {
		array.Named = append(array.Named, wire.Field{Name: name, Value: s.readValue(r, depth)})
	}
	// Appending, rather than trusting the count, keeps nested claims from adding up.
	for len(array.Dense) < head>>1 && r.Err() == nil {
		array.Dense = append(array.Dense, s.readValue(r, depth))
	}
	return array
}

// WriteWire implements [wire.Extern]. It writes every string in full.
func (a *AMF3) WriteWire(w *wire.Writer) { new(amfStrings).writeValue(w, a.Value, 0) }

func (s *amfStrings) writeValue(w *wire.Writer, value any, depth int) {
	switch v := value.(type) {
	case AMF3Undefined:
		w.U8(amfUndefined)
	case nil:
		w.U8(amfNull)
	case bool:
		w.U8(amfFalse + wire.BoolByte(v))
	case int32:
		if v < -amfIntegerLimit || v >= amfIntegerLimit {
			w.U8(amfDouble)
			w.F64LE(float64(v))
			break
		}
		w.U8(amfInteger)
		writeU29(w, uint32(v)&(1<<29-1))
	case float64:
		w.U8(amfDouble)
		w.F64LE(v)
	case string:
		w.U8(amfString)
		s.writeString(w, v)
	case *AMF3Array:
		s.writeArray(w, v, depth+1)
	default:
		w.Fail("", fmt.Errorf("%w: AMF3 cannot hold a %T", wire.ErrMalformed, value))
	}
}

func writeU29(w *wire.Writer, v uint32) {
	if v >= 1<<21 {
		w.U32BE(0x80808000 | v>>22<<24 | v>>15&0x7f<<16 | v>>8&0x7f<<8 | v&0xff)
		return
	}
	for shift := 14; shift > 0; shift -= 7 {
		if v >= 1<<shift {
			w.U8(byte(v>>shift) | 0x80)
		}
	}
	w.U8(byte(v) & 0x7f)
}

func (s *amfStrings) writeString(w *wire.Writer, text string) {
	s.size += len(text)
	if s.size > MaxAMF3Text {
		w.Fail("", errAMF3Text)
		return
	}
	writeU29(w, uint32(len(text))<<1|1)
	w.Literal(text)
}

func (s *amfStrings) writeArray(w *wire.Writer, array *AMF3Array, depth int) {
	if depth > MaxAMF3Depth {
		w.Fail("", errAMF3Depth)
	}
	if w.Err() != nil {
		return
	}
	if array == nil {
		array = &AMF3Array{}
	}
	w.U8(amfArray)
	writeU29(w, uint32(w.Length(len(array.Dense), 28, ""))<<1|1)
	for _, entry := range array.Named {
		if entry.Name == "" {
			w.Fail("", fmt.Errorf("%w: an AMF3 entry has no name", wire.ErrMalformed))
		}
		s.writeString(w, entry.Name)
		s.writeValue(w, entry.Value, depth)
	}
	s.writeString(w, "")
	for _, item := range array.Dense {
		s.writeValue(w, item, depth)
	}
}

// Report implements [wire.Extern]. An array is a list if it has only dense
// entries, and otherwise an object, with any dense ones under the empty name.
func (a *AMF3) Report() any { return reportAMF3(a.Value) }

func reportAMF3(value any) any {
	switch v := value.(type) {
	case AMF3Undefined:
		return nil
	case int32:
		return float64(v)
	case *AMF3Array:
		if v == nil {
			v = &AMF3Array{}
		}
		dense, named := []any{}, []wire.Field{}
		for _, item := range v.Dense {
			dense = append(dense, reportAMF3(item))
		}
		for _, entry := range v.Named {
			named = append(named, wire.Field{Name: entry.Name, Value: reportAMF3(entry.Value)})
		}
		switch {
		case len(dense) == 0:
			return named
		case len(named) == 0:
			return dense
		}
		return append(named, wire.Field{Value: dense})
	}
	return value
}

// Assign implements [wire.Extern]. A whole number becomes an integer if it fits.
func (a *AMF3) Assign(value any) error {
	a.Value = assignAMF3(value)
	return nil
}

func assignAMF3(value any) any {
	switch v := value.(type) {
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < amfIntegerLimit {
			return int32(v)
		}
	case []any:
		return assignAMF3([]wire.Field{{Value: v}})
	case []wire.Field:
		array := new(AMF3Array)
		for _, entry := range v {
			dense, isList := entry.Value.([]any)
			if entry.Name != "" || !isList {
				array.Named = append(array.Named, wire.Field{Name: entry.Name, Value: assignAMF3(entry.Value)})
				continue
			}
			for _, item := range dense {
				array.Dense = append(array.Dense, assignAMF3(item))
			}
		}
		return array
	}
	return value
}

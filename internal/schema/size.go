package schema

import (
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// A Length is the least number of bits that a layout takes, and whether it
// always takes just those.
type Length struct {
	Bits  int64
	Exact bool
}

// Bytes returns the length in whole bytes.
func (l Length) Bytes() int { return int((l.Bits + 7) / 8) }

// LengthAt returns the length of a message's layout for one client version.
func (b Block) LengthAt(version wire.Version) Length {
	return meter{version: version, versioned: true}.block(b, Length{Exact: true})
}

// Length returns the length of a message's layout over all versions.
func (b Block) Length() Length { return meter{}.block(b, Length{Exact: true}) }

// MinBits returns the least that a value of the type takes, wherever it starts.
func MinBits(t Type) int64 { return meter{}.typ(t, Length{}).Bits }

// A meter adds up lengths. It is the [Env] in which only the version, and
// arguments that follow from it, are known.
type meter struct {
	version   wire.Version
	versioned bool
	args      map[string]uint64
}

func (m meter) Value(ref *Ref) (uint64, bool) {
	v, known := m.args[ref.Name]
	return v, known && ref.Param
}

func (m meter) Has(f *Feature) (has, known bool) { return m.version.AtLeast(f.Since), m.versioned }

// tooManyBits is where lengths saturate, far above any that the checker accepts.
const tooManyBits = 1 << 36

func (l Length) plus(bits int64) Length { return Length{min(l.Bits+bits, tooManyBits), l.Exact} }

func (l Length) orMore() Length { return Length{Bits: l.Bits} }

func (m meter) block(b Block, at Length) Length {
	for i, stmt := range b {
		at = m.stmt(stmt, at)
		if sum, ok := stmt.(*Checksum); ok {
			return m.covered(sum, b[i+1:], at)
		}
	}
	return at
}

// covered adds what a checksum covers, which is whole bytes, and the checksum if it comes after them.
func (m meter) covered(sum *Checksum, rest Block, start Length) Length {
	end := m.block(rest, start)
	end = end.plus((start.Bits - end.Bits) & 7)
	if sum.Trailing {
		return m.typ(sum.Type, end)
	}
	return end
}

func (m meter) stmt(stmt Stmt, at Length) Length {
	switch s := stmt.(type) {
	case *Field:
		return m.field(s, at)
	case *Measure:
		if s.Frames() {
			return m.typ(s.Type, at).orMore()
		}
		return m.typ(s.Type, at)
	case *Checksum:
		if !s.Trailing {
			return m.typ(s.Type, at)
		}
	case *Constant:
		return m.typ(s.Type, at)
	case *Magic:
		return m.typ(s.Type(), at)
	case *Tag:
		return m.typ(s.Type, at)
	case *Choice:
		if !s.Member.ReadsTag() {
			return m.typ(s.Group.Tag.Type, at)
		}
	case *Pad:
		if s.UpTo {
			return at.orMore()
		}
		return at.plus(int64(s.Bits))
	case *Align:
		if at.Exact {
			return at.plus(-at.Bits & 7)
		}
	case *IfRemaining:
		return at.orMore()
	case *If, *Switch:
		return m.either(m.possible(s), at)
	case *Remember:
	}
	return at
}

// possible returns the branches of an if or a switch that may be taken.
func (m meter) possible(stmt Stmt) []Block {
	switch s := stmt.(type) {
	case *If:
		if v, known := Eval(s.Cond, m); known && v != 0 {
			return []Block{s.Then}
		} else if known {
			return []Block{s.Else}
		}
	case *Switch:
		if v, known := m.Value(s.On); known && s.Case(v) != nil {
			return []Block{s.Case(v).Body}
		}
	default:
	}
	return Branches(stmt)
}

func (m meter) either(branches []Block, at Length) Length {
	least := at
	for i, branch := range branches {
		if l := m.block(branch, at); i == 0 {
			least = l
		} else if l != least {
			least = Length{Bits: min(l.Bits, least.Bits)}
		}
	}
	return least
}

func (m meter) field(f *Field, at Length) Length {
	switch {
	case f.Recall != nil:
		return at
	case f.Omissible:
		return at.orMore()
	case f.Default != nil:
		return at.plus(1).orMore()
	case f.Inflated != 0:
		return at.plus(8).orMore()
	case len(f.Sizes) > 0:
		return m.typ(f.Type, at).orMore()
	}
	return m.typ(f.Type, at)
}

func (m meter) typ(t Type, at Length) Length {
	switch t := t.(type) {
	case *Int, *Named, *Enum:
		return at.plusInt(IntOf(t))
	case *Bool:
		return at.plus(int64(t.Bits))
	case *Float:
		return at.plus(int64(t.Bits))
	case *IPv4:
		return at.plus(32)
	case *Optional:
		return at.plus(1).orMore()
	case *StructRef:
		inner := meter{m.version, m.versioned, map[string]uint64{}}
		for i, arg := range t.Args {
			if v, known := Eval(arg, m); known {
				inner.args[t.Struct.Params[i].Name] = v
			}
		}
		return inner.block(t.Struct.Body, at)
	case *Text, *Bytes, *Bits, *List:
		return m.sequence(t.(Sequence), at)
	case *GroupRef, *Extern:
	}
	return at.plus(8).orMore()
}

func (l Length) plusInt(t *Int) Length {
	switch t.Coding {
	case LEB:
		return l.plus(8).orMore()
	case Compact:
		return l.plus(int64(t.Bits/8 + 4)).orMore()
	default:
		return l.plus(int64(t.Bits))
	}
}

func (m meter) sequence(t Sequence, at Length) Length {
	switch e := t.Span(); e.Kind {
	case FixedCount:
		unit := int64(UnitBits(t))
		if list, ok := t.(*List); ok {
			// Where an item starts matters only if it aligns.
			item := m.typ(list.Elem, Length{Exact: !aligns(list.Elem)})
			unit = item.Bits
			at.Exact = at.Exact && item.Exact
		}
		return at.plus(unit * int64(e.N))
	case Prefixed:
		at = m.typ(e.Prefix, at)
	case Until:
		if !e.OrEnd {
			at = at.plus(int64(len(e.Sentinel)) * 8)
		}
	case Counted, Rest:
	}
	return at.orMore()
}

func aligns(t Type) bool {
	ref, ok := Innermost(t).(*StructRef)
	return ok && ref.Struct.aligns
}

// UnitBits returns the width of one unit of text, bytes or bits.
func UnitBits(t Sequence) int {
	switch t := t.(type) {
	case *Text:
		return t.Encoding.UnitSize() * 8
	case *Bits:
		return 1
	}
	return 8
}

// Open reports whether the block may read on to the end of the frame it is in.
func (b Block) Open() bool {
	for _, stmt := range b {
		if m, ok := stmt.(*Measure); ok && m.Frames() {
			return false
		}
		if _, isChecksum := stmt.(*Checksum); isChecksum || opens(stmt) {
			return true
		}
	}
	return false
}

func opens(stmt Stmt) bool {
	switch s := stmt.(type) {
	case *Field:
		if s.Inflated != 0 {
			return s.Bound(Packed) == nil
		}
		return s.Bound(Size) == nil && (s.Omissible || openType(s.Type))
	case *Pad:
		return s.UpTo
	case *IfRemaining:
		return true
	default:
		return slices.ContainsFunc(Branches(stmt), Block.Open)
	}
}

func openType(t Type) bool {
	switch t := t.(type) {
	case *GroupRef:
		return true // an unknown message takes all there is
	case *StructRef:
		return t.Struct.Body.Open()
	case *Optional:
		return openType(t.Elem)
	case *List:
		return t.Kind == Rest || t.OrEnd || openType(t.Elem)
	case Sequence:
		return t.Span().Kind == Rest
	default:
		return false
	}
}

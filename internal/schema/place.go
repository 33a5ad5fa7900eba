package schema

import (
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/wire"
)

// A Place is where a statement stands in its layout, as documents and editors show it.
type Place struct {
	Stmt          Stmt
	At, Size, End Length
}

// Places returns the place of each statement for one client version, if the block starts at at.
func (b Block) Places(version wire.Version, at Length) []Place {
	after := func(stmt Stmt, bits int64) Length {
		return Block{&Pad{Bits: int(bits)}, stmt}.AsWritten().LengthAt(version)
	}
	places := make([]Place, len(b))
	for i, stmt := range b {
		end, size := after(stmt, at.Bits), after(stmt, 0)
		if at.Exact {
			size = Length{Bits: end.Bits - at.Bits, Exact: end.Exact}
		} else {
			end = Length{Bits: at.Bits + size.Bits}
		}
		places[i], at = Place{Stmt: stmt, At: at, Size: size, End: end}, end
	}
	return places
}

// AsWritten takes the lengths of a layout for plain numbers. A reader accepts a
// frame that is longer than its fields, but no writer makes one.
func (b Block) AsWritten() Block {
	b = slices.Clone(b)
	for i, stmt := range b {
		if m, ok := stmt.(*Measure); ok {
			b[i] = &Constant{Type: m.Type}
		}
	}
	return b
}

// String gives the bytes, then any odd bits after a point, and a plus if there may be more.
func (l Length) String() string {
	text := strconv.FormatInt(l.Bits/8, 10)
	if l.Bits%8 != 0 {
		text += "." + strconv.FormatInt(l.Bits%8, 10)
	}
	if !l.Exact {
		text += "+"
	}
	return text
}

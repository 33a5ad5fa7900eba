package plan

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Direct is a message that can be coded without a cursor: Size bytes in which every value has
// a fixed offset, and then perhaps a short tail of flags and whole numbers. Whatever goes wrong
// there is left to the message's ops, so that both ways fail alike.
//
// Only ops that are named in this file can be part of it, so a new op is never skipped.
type Direct struct {
	Size  int
	Cells []Cell
	Tail  []Word // at most [wire.MaxUnpacked] bytes
	// HasText is set if a cell holds text, which may not fit.
	HasText bool
}

// A Cell is something at a fixed offset. Bytes that no cell has are padding.
type Cell struct {
	At int // in bytes, from the start of the message or of the item
	// Bytes, if not empty, must be there.
	Bytes string
	// Count, if not nil, is written and not read. It always fits.
	Count *Length
	// Otherwise Place is a scalar of 1, 2, 4 or 8 bytes, or text or bytes of a fixed size.
	// If Item is not nil, it is a fixed list with an item of Cells every Stride bytes.
	Place, Item *Place
	Stride      int
	Cells       []Cell
}

// A Word is a part of a tail, which may start at any bit: a scalar of 1, 8, 16, 32 or 64 bits.
// If it has a Default or is Optional it is a bit instead, after which Parts may follow.
type Word struct {
	Place    *Place
	Default  schema.Value
	Optional bool
	Parts    []Word
}

// direct returns nil for a layout that is not of that kind.
func direct(ops Ops) *Direct {
	d := new(Direct)
	for len(ops) > 0 {
		cells, size, ok := cellsOf(ops[0], d.Size)
		if !ok {
			break
		}
		d.Cells, d.Size, ops = append(d.Cells, cells...), d.Size+size, ops[1:]
	}
	d.HasText = holdsText(d.Cells)
	tail, bits := wordsOf(ops)
	if bits >= tooManyBits || len(ops) > 0 && d.HasText {
		return nil
	}
	d.Tail = tail
	return d
}

func holdsText(cells []Cell) bool {
	return slices.ContainsFunc(cells, func(c Cell) bool {
		if c.Place == nil {
			return false
		}
		_, isText := c.Place.Type.(*schema.Text)
		return isText || holdsText(c.Cells)
	})
}

// inline lowers a struct's layout anew, with its fields as parts of the place of the call.
func inline(call *Call) Ops {
	body := call.Type.Struct.Body
	return newLowering(body, call.Place).block(body)
}

// cellsOf returns an op's cells and size, if it has a fixed size and starts at the offset at.
func cellsOf(op Op, at int) (cells []Cell, size int, ok bool) {
	switch op := op.(type) {
	case *Expect:
		return expectedCells(op, at), len(op.Bytes), op.Bytes != ""
	case *Pad:
		return nil, op.Bits / 8, !op.UpTo && op.Bits%8 == 0
	case *Length:
		return []Cell{{At: at, Count: op}}, op.Type.Bits / 8, alwaysFits(op.Measure)
	case *Scalar:
		bits := WordOf(op.Place.Type).Bits
		return []Cell{{At: at, Place: op.Place}}, bits / 8, isWord(op.Place.Type) && bits > 1
	case *Units:
		return []Cell{{At: at, Place: op.Place}}, int(schema.MinBits(op.Type) / 8), isFlatRun(op.Type)
	case *Loop:
		item, stride, ok := cellsOfAll(op.Body, 0)
		if len(item) > 0 {
			cells = []Cell{{At: at, Place: op.Place, Item: op.Item, Stride: stride, Cells: item}}
		}
		return cells, stride * op.Type.N, ok && op.Type.Kind == schema.FixedCount
	case *Call:
		return cellsOfAll(inline(op), at)
	case *Field:
		return cellsOfAll(op.Body, at)
	case *Scope:
		return cellsOfAll(op.Body, at)
	default:
		return nil, 0, false
	}
}

// expectedCells returns a cell for a constant, or one for each tag of a run.
func expectedCells(op *Expect, at int) (cells []Cell) {
	if op.Tags == nil {
		return []Cell{{At: at, Bytes: op.Bytes}}
	}
	for _, step := range op.Tags {
		bytes := step.Group.Tag.Type.Literal(step.Member.Tag)
		cells, at = append(cells, Cell{At: at, Bytes: bytes}), at+len(bytes)
	}
	return cells
}

// cellsOfAll is cellsOf for what lies within a field. A constant there is left to the ops,
// so that the ones to compare are all at the top.
func cellsOfAll(ops Ops, at int) (all []Cell, total int, ok bool) {
	for _, op := range ops {
		cells, size, ok := cellsOf(op, at+total)
		if _, isConstant := op.(*Expect); !ok || isConstant {
			return nil, 0, false
		}
		all, total = append(all, cells...), total+size
	}
	return all, total, true
}

func isFlatRun(t schema.Sequence) bool {
	text, isText := t.(*schema.Text)
	_, isBytes := t.(*schema.Bytes)
	return t.Span().Kind == schema.FixedCount && (isBytes || isText && text.Encoding != wire.ModifiedUTF8)
}

// alwaysFits reports whether a measure is a count of fixed text that is never read, and that
// its field can always hold.
func alwaysFits(m *schema.Measure) bool {
	if m.Kind != schema.Count || !m.Untrusted || !isWord(m.Type) || m.Offset < 0 {
		return false
	}
	text, ok := m.Target.Type.(*schema.Text)
	return ok && isFlatRun(text) && uint64(text.N*m.Scale+m.Offset) <= m.Type.Limits().High
}

// WordOf returns the integer in which a scalar is stored.
func WordOf(t schema.Type) *schema.Int {
	switch t := t.(type) {
	case *schema.Bool:
		return &schema.Int{Bits: t.Bits}
	case *schema.Float:
		return &schema.Int{Bits: t.Bits, Little: t.Little}
	case *schema.IPv4:
		return &schema.Int{Bits: 32, Little: t.Reversed}
	default:
		return schema.IntOf(t)
	}
}

// isWord reports whether a scalar is a truth, a float, or an integer of 8, 16, 32 or 64 bits.
func isWord(t schema.Type) bool {
	if base := schema.IntOf(t); base != nil {
		return base.Coding == schema.Fixed && base.Bits == schema.StorageBits(base)
	}
	_, isAddress := t.(*schema.IPv4)
	return !isAddress
}

const tooManyBits = wire.MaxUnpacked*8 + 1

// wordsOf returns ops as a tail, and the most bits that it takes. If they cannot be one, that
// is at least tooManyBits.
func wordsOf(ops Ops) (words []Word, bits int) {
	for _, op := range ops {
		more, size := wordsOfOp(op)
		words, bits = append(words, more...), bits+size
		if bits >= tooManyBits {
			break
		}
	}
	return words, bits
}

func wordsOfOp(op Op) ([]Word, int) {
	switch op := op.(type) {
	case *Scalar:
		if !isWord(op.Place.Type) {
			return nil, tooManyBits
		}
		return []Word{{Place: op.Place}}, WordOf(op.Place.Type).Bits
	case *Default:
		parts, bits := wordsOf(op.Body)
		return []Word{{Place: op.Place, Default: op.Value, Parts: parts}}, 1 + bits
	case *Optional:
		parts, bits := wordsOf(op.Body)
		return []Word{{Place: op.Place, Optional: true, Parts: parts}}, 1 + bits
	case *Call:
		return wordsOf(inline(op))
	case *Field:
		return wordsOf(op.Body)
	case *Scope:
		return wordsOf(op.Body)
	default:
		return nil, tooManyBits
	}
}

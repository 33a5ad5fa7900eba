package schema

import (
	"iter"

	"github.com/retrowire/retrowire/wire"
)

// A Block is statements in wire order.
type Block []Stmt

// A Stmt is a statement of a layout.
//
//sumtype:decl
type Stmt interface{ isStmt() }

func (*Field) isStmt()       {}
func (*Measure) isStmt()     {}
func (*Checksum) isStmt()    {}
func (*Constant) isStmt()    {}
func (*Magic) isStmt()       {}
func (*Tag) isStmt()         {}
func (*Choice) isStmt()      {}
func (*Pad) isStmt()         {}
func (*Align) isStmt()       {}
func (*If) isStmt()          {}
func (*IfRemaining) isStmt() {}
func (*Switch) isStmt()      {}
func (*Remember) isStmt()    {}

// A Field is a value that the user of a message reads and sets.
type Field struct {
	Decl
	Type Type

	// Default, if not nil, puts a bit before the value: 0 means this value.
	Default Value
	// Preset, if not nil, is what a new message starts with.
	Preset Value
	// Secret, if not nil, says when the value is to be masked.
	Secret Expr
	// Public, if not nil, says when the text or bytes tell nothing about a person, so
	// that a scrubbed capture may keep them.
	Public Expr
	// Chosen, if not empty, says that a server chooses the value anew in each run, as it does a key or an id.
	// Fields with the same name here hold the same values, and a replay carries them from one to another.
	Chosen string
	// Varies, if not nil, says when the value is another in each run, as a time is. It is not compared.
	Varies Expr
	// Opaque marks bytes or bits whose meaning the schema does not know.
	Opaque bool
	// Omissible lets the frame end before an integer, which is then 0. It is always written.
	Omissible bool
	// Inflated, if not 0, makes the field a zlib stream of at most that many bytes.
	Inflated int
	// Recall, if not nil, takes the value from the session, and no bits.
	Recall *Lookup
	// Sizes are the earlier fields that hold its size or its packed size.
	Sizes []*Measure
}

// Initial returns the field's default or preset, or nil.
func (f *Field) Initial() Value {
	if f.Default != nil {
		return f.Default
	}
	return f.Preset
}

// Bound returns the trusted field that holds its Size or Packed size, or nil.
func (f *Field) Bound(kind MeasureKind) *Measure {
	for _, m := range f.Sizes {
		if m.Kind == kind && !m.Untrusted {
			return m
		}
	}
	return nil
}

// A Value is a uint64, float64, bool or string; or for a struct a []Value, with
// an item for each of its fields.
type Value any

// A Lookup is an entry of a session table.
type Lookup struct {
	Table *Table
	Key   *Ref
}

// MeasureKind says what a [Measure] holds.
type MeasureKind uint8

// The kinds of measure.
const (
	Count  MeasureKind = iota // units or items
	Size                      // bytes, before any compression
	Packed                    // bytes after compression
	TagOf                     // the tag that nested messages share
)

var measureWords = [...]string{Count: "count", Size: "size", Packed: "packed", TagOf: "tag"}

func (k MeasureKind) String() string { return measureWords[k] }

// A Measure is a field that the encoder computes from a later one. It holds
// what it measures times Scale, plus Offset.
type Measure struct {
	Decl
	Type          *Int
	Kind          MeasureKind
	Scale, Offset int
	// Untrusted measures are written, but not used to read.
	Untrusted bool
	// Target is nil for the size of the rest of the block.
	Target *Field

	target token
	block  *scope
}

// Frames reports whether the measure bounds the rest of its block.
func (m *Measure) Frames() bool { return m.target.is("rest") && !m.Untrusted }

// A Constant is a number that must be there.
type Constant struct {
	Decl
	Type  *Int
	Value uint64
}

// A Magic is a run of bytes that must be there.
type Magic struct {
	Decl
	Bytes string
}

// Type returns the type that the schema gives the bytes.
func (m *Magic) Type() *Bytes { return &Bytes{Extent: Extent{N: len(m.Bytes)}} }

// A Checksum is the CRC-32 of the rest of the frame, cut to the low bits that its type
// holds. The rest of its block is read from the bytes that it covers.
type Checksum struct {
	Decl
	Type *Int
	// Trailing puts the checksum's own bytes at the end of the frame, after what it covers.
	Trailing bool
}

// Wire returns the checksum as readers and writers take it.
func (c *Checksum) Wire() wire.Checksum {
	return wire.Checksum{Bits: c.Type.Bits, Little: c.Type.Little, Trailing: c.Trailing, Field: c.Name}
}

// A Tag is the number in a group's header that selects the member.
type Tag struct {
	Decl
	Type *Int
}

// A Choice stands in a message's layout where a group's header has its tag.
type Choice struct{ Step }

// A Pad is bits that are written as zeros and ignored when read. With UpTo the
// frame may end before they do.
type Pad struct {
	Bits int
	UpTo bool
}

// An Align pads to the next whole byte of the message.
type Align struct{}

// An If chooses between two blocks.
type If struct {
	Cond       Expr
	Then, Else Block
}

// An IfRemaining is a block that is there if the frame has Bits left.
type IfRemaining struct {
	Bits  int
	Then  Block
	First *Field // its presence stands for the block's
}

// A Switch chooses a block by a value. A value that no case has is an error.
type Switch struct {
	On    *Ref
	Cases []*Case
}

// A Case is one arm of a switch. The else arm comes last, and has no Values.
type Case struct {
	Values Ranges
	Body   Block
}

// Case returns the arm for v, or nil.
func (s *Switch) Case(v uint64) *Case {
	for _, c := range s.Cases {
		if c.Values == nil || c.Values.Contain(IntOf(s.On.Type), v) {
			return c
		}
	}
	return nil
}

// A Remember stores a field's value in the session when it is decoded.
type Remember struct {
	Lookup
	Value *Ref
}

// Branches returns the blocks directly within a statement.
func Branches(stmt Stmt) []Block {
	switch s := stmt.(type) {
	case *If:
		return []Block{s.Then, s.Else}
	case *IfRemaining:
		return []Block{s.Then}
	case *Switch:
		blocks := make([]Block, len(s.Cases))
		for i, c := range s.Cases {
			blocks[i] = c.Body
		}
		return blocks
	default:
		return nil
	}
}

// All yields the statements of the block and of all branches within it.
func (b Block) All() iter.Seq[Stmt] {
	return func(yield func(Stmt) bool) { b.walk(yield) }
}

func (b Block) walk(yield func(Stmt) bool) bool {
	for _, stmt := range b {
		if !yield(stmt) {
			return false
		}
		for _, branch := range Branches(stmt) {
			if !branch.walk(yield) {
				return false
			}
		}
	}
	return true
}

// Fields returns the block's fields, those in branches too. Of fields that share
// a name it gives the first or, among integers, the widest.
func (b Block) Fields() []*Field {
	var fields []*Field
	index := map[string]int{}
	for stmt := range b.All() {
		f, ok := stmt.(*Field)
		if !ok {
			continue
		}
		i, seen := index[f.Name]
		if !seen {
			index[f.Name] = len(fields)
			fields = append(fields, f)
		} else if old, next := IntOf(fields[i].Type), IntOf(f.Type); old != nil && next != nil && next.Bits > old.Bits {
			fields[i] = f
		}
	}
	return fields
}

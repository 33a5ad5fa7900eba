// Package plan lowers the layouts of a checked schema to short programs, which know no
// target language. A generator is a printer of them.
//
// One program serves both reading and writing, so that the two cannot drift apart, and each
// op says what it does in either direction. The order in which a field's attributes apply
// is settled here, by the way in which ops lie within each other.
//
// The run-time engine does not use this package, which makes it an independent check on it.
package plan

import (
	"iter"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// An Op is one step of a layout. The Name of an op is for its errors. It is empty directly
// within a [Scope], which gives the name instead.
//
//sumtype:decl
type Op interface {
	// within returns the ops that lie within this one.
	within() []Ops
}

// Ops are steps in the order of the wire.
type Ops []Op

// Within returns the lists of ops that lie directly within an op.
func Within(op Op) []Ops { return op.within() }

// All yields the ops, and all those that lie within them.
func (ops Ops) All() iter.Seq[Op] {
	return func(yield func(Op) bool) { ops.walk(yield) }
}

// Continues reports whether the ops hold the end of a header.
func (ops Ops) Continues() bool {
	for op := range ops.All() {
		if _, ends := op.(*Continue); ends {
			return true
		}
	}
	return false
}

func (ops Ops) walk(yield func(Op) bool) bool {
	for _, op := range ops {
		if !yield(op) {
			return false
		}
		for _, inner := range op.within() {
			if !inner.walk(yield) {
				return false
			}
		}
	}
	return true
}

// A Place is where a value is kept: a field of the struct or message at hand, or a part of
// another place.
type Place struct {
	Kind  PlaceKind
	Of    *Place        // nil for a field of the struct or message at hand
	Field *schema.Field // for InField
	// Type is how the value is coded here, and Stored the type of what holds it. They differ
	// where branches share a name for integers of two widths.
	Type, Stored schema.Type
}

// PlaceKind says which part of a value a [Place] is.
type PlaceKind uint8

// The kinds of place.
const (
	InField    PlaceKind = iota
	InList               // the item at which the [Loop] over Of stands
	InOptional           // the value of Of, which is present
)

// Expect is a constant, or tags in a row. Reading fails if something else is there.
type Expect struct {
	schema.Decl // of the constant, or of the first tag
	// Bytes is what is expected, if that is whole bytes. Otherwise it is the low bits of Value.
	Bytes string
	Type  *schema.Int // nil for a constant of bytes
	Value uint64
	Tags  []schema.Step // the choices that it stands for; nil for a constant
}

// Pad is bits that are skipped when read, and written as zeros. With UpTo, reading skips
// only the whole bytes of them that are left.
type Pad struct {
	Bits int
	UpTo bool
}

// Align skips to the next whole byte, or pads to it.
type Align struct{}

// Scalar is an integer, a truth, a float or an address.
type Scalar struct {
	Place *Place
	Name  string
}

// Units is text, bytes or bits, with the count before them or the sentinel after them that
// their extent has.
type Units struct {
	Place *Place
	Type  schema.Sequence
	Name  string
}

// Loop is a list, with the count or the sentinel that its extent has. Body codes Item.
type Loop struct {
	Place, Item *Place
	Type        *schema.List
	Name        string
	Body        Ops
}

// Call is a struct, with the arguments that its type gives.
type Call struct {
	Place *Place
	Type  *schema.StructRef
}

// Nested is any message of a group. With Type.Tag, its tag is in that earlier [Length].
type Nested struct {
	Place *Place
	Type  *schema.GroupRef
}

// Extern is a value that hand-written code reads and writes.
type Extern struct {
	Place *Place
	Type  *schema.Extern
}

// Length is a field that describes later ones.
//
// Reading keeps (value - Offset) / Scale in a variable for the ops that name the measure. It
// keeps a tag as it is, and drops a measure that is untrusted.
//
// Writing puts down the count of Counted, times Scale, plus Offset. If Counted is nil it
// reserves room instead, which a [Sized], an [Inflate] or a [Nested] fills in.
type Length struct {
	*schema.Measure
	Counted *Place
	// Spare is set in [Group.Identify] if no later op need use the variable.
	Spare bool
}

// Sized is a part whose size in bytes earlier fields hold.
//
// If Bound is not nil, reading confines Body to that many bytes and then skips what is left
// of them, and writing pads Body to whole bytes. Writing gives the size to each of Lengths.
type Sized struct {
	Bound   *schema.Measure
	Lengths []*schema.Measure
	// Field is nil if the part is the rest of its block. Its [Length] then comes right before.
	Field *schema.Field
	Name  string
	Body  Ops
}

// Inflate is a zlib stream that holds Body, in at most Limit bytes. Reading takes as many
// bytes as Bound says or, if that is nil, all that are left. Writing gives the compressed
// size to each of Lengths.
type Inflate struct {
	Bound   *schema.Measure
	Lengths []*schema.Measure
	Limit   int
	Name    string
	Body    Ops
}

// Checksum is a CRC-32 and the rest of the frame, which it covers. Reading fails at once if
// it is wrong, confines Body to the covered bytes, and then skips to the end of the frame.
// Writing pads Body to whole bytes, and computes it.
type Checksum struct {
	*schema.Checksum
	Body Ops
}

// Guard checks the tag of a member that reads those bits itself, without moving the cursor:
// before reading Body, and after writing it. The tag must be in Allowed or, if that is nil,
// the bytes must not begin with any of Refused.
type Guard struct {
	Tag     *schema.Tag
	Allowed schema.Ranges
	Refused []string
	Body    Ops
}

// Field is all that codes one field. It does nothing but Body.
type Field struct {
	*schema.Field
	Place *Place
	Body  Ops
}

// Scope puts Name, and the index of Item if that is not nil, in front of the paths of the
// errors in Body.
type Scope struct {
	Name string
	Item *Place
	Body Ops
}

// Optional is a bit that says whether Place is present, and after a 1 Body.
type Optional struct {
	Place *Place
	Name  string
	Body  Ops
}

// Default is a bit that is 0 if Place holds Value, and after a 1 Body.
type Default struct {
	Place *Place
	Value schema.Value
	Name  string
	Body  Ops
}

// IfMore reads Body if the frame has Bits left, and notes that beside the field Flag. Writing
// goes by that note. If Flag is nil there is none, and Body is always written.
type IfMore struct {
	Bits int
	Flag *schema.Field
	Body Ops
}

// If chooses between two lists of ops.
//
// A condition names fields, parameters and counts. A count is the variable of its [Length]
// when reading, and the count of that op's Counted when writing.
type If struct {
	Cond       schema.Expr
	Then, Else Ops
}

// Switch chooses by a value. If no case has the value, it fails in the value's name.
type Switch struct {
	On    *schema.Ref
	Cases []Case
}

// A Case is one arm of a [Switch]. The arm for all other values is last, and has no Values.
type Case struct {
	Values schema.Ranges
	Body   Ops
}

// Recall reads Place from the session, or else takes the table's default. It writes nothing.
type Recall struct {
	Place *Place
	*schema.Lookup
}

// Remember stores a value in the session when reading. It writes nothing.
type Remember struct{ *schema.Remember }

// Select reads a group's tag and chooses a member. It is found only in [Group.Identify].
type Select struct {
	Group *schema.Group
	// Arms are in the order of their tags. The arm for all other tags is last.
	Arms []Arm
	// Senders are all who send the group. A member with fewer needs a test of the sender.
	Senders wire.Side
	// After is the rest of the header. It ends in a [Continue].
	After Ops
}

// An Arm is the members that some tags select, one for each sender. The arm for all other
// tags has no Tags. The cursor goes back to the start of the tag for a member that reads it.
type Arm struct {
	Tags    []uint64
	Members []*schema.Member
}

// Continue stands after a header for what follows it: [Message.Body], or the member that a
// [Select] has chosen.
type Continue struct{}

func (*Expect) within() []Ops   { return nil }
func (*Pad) within() []Ops      { return nil }
func (*Align) within() []Ops    { return nil }
func (*Scalar) within() []Ops   { return nil }
func (*Units) within() []Ops    { return nil }
func (*Call) within() []Ops     { return nil }
func (*Nested) within() []Ops   { return nil }
func (*Extern) within() []Ops   { return nil }
func (*Length) within() []Ops   { return nil }
func (*Recall) within() []Ops   { return nil }
func (*Remember) within() []Ops { return nil }
func (*Continue) within() []Ops { return nil }

func (op *Loop) within() []Ops     { return []Ops{op.Body} }
func (op *Sized) within() []Ops    { return []Ops{op.Body} }
func (op *Inflate) within() []Ops  { return []Ops{op.Body} }
func (op *Checksum) within() []Ops { return []Ops{op.Body} }
func (op *Guard) within() []Ops    { return []Ops{op.Body} }
func (op *Field) within() []Ops    { return []Ops{op.Body} }
func (op *Scope) within() []Ops    { return []Ops{op.Body} }
func (op *Optional) within() []Ops { return []Ops{op.Body} }
func (op *Default) within() []Ops  { return []Ops{op.Body} }
func (op *IfMore) within() []Ops   { return []Ops{op.Body} }
func (op *If) within() []Ops       { return []Ops{op.Then, op.Else} }
func (op *Select) within() []Ops   { return []Ops{op.After} }

func (op *Switch) within() []Ops {
	bodies := make([]Ops, len(op.Cases))
	for i, c := range op.Cases {
		bodies[i] = c.Body
	}
	return bodies
}

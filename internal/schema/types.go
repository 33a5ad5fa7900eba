package schema

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// A Type is the type of a field. String spells it as a schema does.
//
//sumtype:decl
type Type interface {
	String() string
	isType()
}

func (*Int) isType()       {}
func (*Bool) isType()      {}
func (*Float) isType()     {}
func (*IPv4) isType()      {}
func (*Named) isType()     {}
func (*Enum) isType()      {}
func (*Text) isType()      {}
func (*Bytes) isType()     {}
func (*Bits) isType()      {}
func (*List) isType()      {}
func (*Optional) isType()  {}
func (*StructRef) isType() {}
func (*GroupRef) isType()  {}
func (*Extern) isType()    {}

// A Bool is one bit, or a byte that is true unless it is zero.
type Bool struct{ Bits int }

func (t *Bool) String() string {
	if t.Bits == 1 {
		return "bit"
	}
	return "bool"
}

// A Float is an IEEE 754 number.
type Float struct {
	Bits   int
	Little bool
}

func (t *Float) String() string { return fmt.Sprintf("f%d%s", t.Bits, orderSuffix(t.Bits, t.Little)) }

// An IPv4 is an address.
type IPv4 struct{ Reversed bool }

func (t *IPv4) String() string {
	if t.Reversed {
		return "ipv4le"
	}
	return "ipv4"
}

// A Named is an integer type that has its own name in generated code.
type Named struct {
	Decl
	Base *Int
	// Chosen gives every field of the type the attribute chosen, under the type's name.
	Chosen bool
}

func (t *Named) String() string { return t.Name }

// An Enum names the values of an integer, flags within it, or both. It is open:
// values without a name survive.
type Enum struct {
	Decl
	Base    *Int
	Checked bool // values without a name are out of range
	Members []*EnumMember
	Names   wire.Names[uint64]

	byName map[string]*EnumMember
}

// An EnumMember is a value or a flag.
type EnumMember struct {
	Decl
	Value uint64
	Flag  bool
}

func (t *Enum) String() string { return t.Name }

// Parse reads names and numbers joined by "|".
func (t *Enum) Parse(text string) (uint64, error) {
	var v uint64
	values := 0
	for part := range strings.SplitSeq(text, "|") {
		if member, ok := t.byName[part]; ok {
			v |= member.Value
			if !member.Flag {
				values++
			}
			continue
		}
		if _, numeric := parseNumber(part); !numeric {
			return 0, fmt.Errorf("%s has no member %q; %s", t.Name, part, t.suggest(part))
		}
		n, err := t.Base.Parse(part)
		if err != nil {
			return 0, err
		}
		v |= n
	}
	if values > 1 {
		return 0, fmt.Errorf("%q joins two values of %s; only flags can be joined", text, t.Name)
	}
	return v, nil
}

func (t *Enum) suggest(name string) string {
	const shown = 12
	names := make([]string, len(t.Members))
	for i, member := range t.Members {
		names[i] = member.Name
	}
	list := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		list += ", ..."
	}
	return Suggest(name, names, "use a number or one of: "+list)
}

// ExtentKind says how the end of a sequence is found.
type ExtentKind uint8

// The extents.
const (
	FixedCount ExtentKind = iota // N units
	Prefixed                     // a count right before it
	Counted                      // a count in an earlier field
	Until                        // a sentinel after it
	Rest                         // the end of the frame, which a size field may set
)

// An Extent is the rule for how far text, bytes, bits or a list go.
type Extent struct {
	Kind     ExtentKind
	N        int
	Const    *Const // the name of N, if it has one
	Prefix   *Int
	Count    *Measure
	Sentinel string
	// OrEnd lets the frame end in place of a list's sentinel, which is always written.
	OrEnd bool
	Max   int // the most units; 0 for no limit but the input's size
}

// Sequence is a type with an extent.
type Sequence interface {
	Type
	Span() *Extent
}

// Span implements [Sequence].
func (e *Extent) Span() *Extent { return e }

func (e *Extent) brackets() string {
	switch e.Kind {
	case FixedCount:
		return fmt.Sprintf("[%d]", e.N)
	case Prefixed:
		return fmt.Sprintf("[%s]", e.Prefix)
	case Counted:
		return fmt.Sprintf("[%s]", e.Count.Name)
	case Until:
		return fmt.Sprintf("[until %#x]", e.Sentinel)
	default:
		return "[..]"
	}
}

// Text is a string.
type Text struct {
	Extent
	Encoding wire.Encoding
	// Terminated text keeps its last unit for a NUL, and ends at the first one.
	Terminated bool
}

// Padded reports whether the text ends at the first NUL within its extent.
func (t *Text) Padded() bool { return t.Terminated || t.Kind == FixedCount }

// Longest returns how many of n units may be text.
func (t *Text) Longest(n int) int {
	if t.Terminated {
		return max(n-1, 0)
	}
	return n
}

// ExtraUnits returns how many units a count includes besides the text's own.
func (t *Text) ExtraUnits() int {
	if t.Terminated && t.Kind != FixedCount {
		return 1
	}
	return 0
}

var encodingNames = [...]string{
	wire.UTF8: "utf8", wire.Latin1: "latin1", wire.UTF16LE: "utf16le", wire.UTF16BE: "utf16be", wire.ModifiedUTF8: "mutf8",
}

// EncodingName returns the encoding as a schema spells it.
func (t *Text) EncodingName() string { return encodingNames[t.Encoding] }

func (t *Text) String() string {
	if t.Terminated {
		return t.brackets() + t.EncodingName() + " terminated"
	}
	return t.brackets() + t.EncodingName()
}

// Bytes is a run of bytes.
type Bytes struct {
	Extent
	// UUID is set for 16 bytes that are shown and typed as a UUID.
	UUID bool
}

func (t *Bytes) String() string {
	if t.UUID {
		return "uuid"
	}
	return t.brackets() + "byte"
}

// Bits is a run of bits.
type Bits struct{ Extent }

func (t *Bits) String() string { return t.brackets() + "bit" }

// A List is a run of items, each of at least MinBits.
type List struct {
	Extent
	Elem    Type
	MinBits int
}

func (t *List) String() string { return t.brackets() + t.Elem.String() }

// An Optional is a presence bit, and after a 1 the value.
type Optional struct{ Elem Type }

func (t *Optional) String() string { return "optional " + t.Elem.String() }

// A StructRef is a struct, with a value for each of its parameters.
type StructRef struct {
	Struct *Struct
	Args   []Expr
}

func (t *StructRef) String() string { return t.Struct.Name }

// A GroupRef is any message of a group. With Tag, the group's tag is not in the
// header but in that earlier field.
type GroupRef struct {
	Group *Group
	Tag   *Measure
}

func (t *GroupRef) String() string { return t.Group.Name }

// An Extern is a type written in Go.
type Extern struct{ Decl }

func (t *Extern) String() string { return t.Name }

// Innermost returns the type within any lists and optionals.
func Innermost(t Type) Type {
	switch t := t.(type) {
	case *List:
		return Innermost(t.Elem)
	case *Optional:
		return Innermost(t.Elem)
	default:
		return t
	}
}

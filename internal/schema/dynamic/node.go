package dynamic

import (
	"encoding/hex"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A Node is a field of a decoded message.
type Node struct {
	Name string // empty for an item of a list
	Doc  string
	Kind Kind
	Type schema.Type // nil for padding and spare bytes

	// Start and End are in bits: from the start of the message or, below a node
	// that is Inflated, from the start of the inflated bytes.
	Start, End int
	Inflated   bool
	Plain      []byte // the inflated bytes

	// Value is a uint64 (two's complement if the type is signed), float64, bool,
	// string, []byte, wire.Bits or netip.Addr; what an extern reports; or the name
	// of a nested message.
	Value    any
	Children []*Node
	Unknown  *Unknown // set on a message that has no layout, but whole headers

	Secret    bool
	Public    bool   // it tells nothing about a person
	Varies    bool   // it is another in each run, as a time is
	Computed  bool   // a length, a count or a checksum, which the encoder works out
	Defaulted bool   // the value is the default, and was not sent
	Mark      string // what is odd about the field, though no error
	Chosen    string // as in [schema.Field]; it holds for the items of a list too
	Label     string // the name that the value stands for on its connection

	isTag bool
	kept  []kept
	count int // what a count of the field should hold
}

// Kind says what a node holds.
type Kind uint8

// The kinds of node.
const (
	Leaf    Kind = iota
	Absent       // an optional value that is not there
	Struct       // named children
	List         // unnamed children
	Nested       // a message: its name, and named children
	Framing      // a tag, constant or frame length, which has no value of its own
	Filler       // padding or spare bytes; only there if it is not what the encoder writes
)

// kept is bits that the encoder could not work out from the node's value. Their
// key in a line's "raw" is the node's path and the suffix.
type kept struct {
	suffix string
	bits   wire.Bits
}

// The suffixes of what is kept besides a field's own bits.
const (
	keptFlag     = "#flag"     // a default's presence bit
	keptCount    = "#count"    // a count before the value
	keptMeasured = "#measured" // what a wrong length should have said
	keptOmitted  = "#omitted"  // nothing: the frame ended before an omissible number or sentinel
	keptSum      = "#sum"      // a wrong checksum, and what it should have been
	keptWidth    = "#width"    // a frame's varint length that is longer than it need be
	keptZlib     = "#zlib"     // the compressed bytes
	keptRevealed = "#revealed" // nothing: the secret really is what a mask looks like
)

// keptMessage is the key of a whole message that failed to decode.
const keptMessage = "#message"

func (n *Node) keep(suffix string, bits wire.Bits) { n.kept = append(n.kept, kept{suffix, bits}) }

// Irregular reports whether the node's bits say more than its value does.
func (n *Node) Irregular() bool { return n.kept != nil }

// HasValue reports whether the node is among a message's fields.
func (n *Node) HasValue() bool { return n.Kind != Framing && n.Kind != Filler }

// Field returns the child with a value and that name, or nil.
func (n *Node) Field(name string) *Node {
	for _, child := range n.Children {
		if child.Name == name && child.HasValue() {
			return child
		}
	}
	return nil
}

// All yields every node below n with its path, such as "players[3].name".
func (n *Node) All() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		n.walk(nil, func(path []byte, node *Node) bool { return yield(string(path), node) })
	}
}

// walk is All without a string for each path.
func (n *Node) walk(path []byte, visit func([]byte, *Node) bool) bool {
	for i, child := range n.Children {
		below := path
		if n.Kind == List {
			below = append(strconv.AppendInt(append(below, '['), int64(i), 10), ']')
		} else if len(below) > 0 {
			below = append(below, '.')
		}
		below = append(below, child.Name...)
		if !visit(below, child) || !child.walk(below, visit) {
			return false
		}
	}
	return true
}

// holds reports whether a node below n passes the test.
func (n *Node) holds(test func(*Node) bool) bool {
	return slices.ContainsFunc(n.Children, func(child *Node) bool { return test(child) || child.holds(test) })
}

// HoldsSecret reports whether there is a secret below n.
func (n *Node) HoldsSecret() bool { return n.holds(func(n *Node) bool { return n.Secret }) }

// HoldsMark reports whether anything below n is marked as odd.
func (n *Node) HoldsMark() bool { return n.holds(func(n *Node) bool { return n.Mark != "" }) }

// Forget drops all that is kept beside the values below n: junk, padding, spare
// bytes and the sender's own compression.
func (n *Node) Forget() {
	n.kept, n.Children = nil, slices.DeleteFunc(n.Children, func(child *Node) bool { return child.Kind == Filler })
	for _, child := range n.Children {
		child.Forget()
	}
}

// UUID returns the usual text of a node whose type is uuid, and otherwise "".
func (n *Node) UUID() string {
	if t, ok := n.Type.(*schema.Bytes); ok && t.UUID {
		if b, _ := n.Value.([]byte); len(b) == t.N {
			return wire.UUID(b).String()
		}
	}
	return ""
}

// Blank gives a leaf the least value of its type.
func (n *Node) Blank() { n.Value = blank(n.Type) }

func wholeBytes(b []byte) wire.Bits { return wire.Bits{Data: b, Len: len(b) * 8} }

// formatBits returns hex and, if the last byte is not full, "/" and the number
// of bits.
func formatBits(b wire.Bits) string {
	if b.Len%8 == 0 {
		return hex.EncodeToString(b.Data)
	}
	return hex.EncodeToString(b.Data) + "/" + strconv.Itoa(b.Len)
}

var errNotHex = errors.New("expected pairs of hex digits")

func parseBits(text string) (wire.Bits, error) {
	digits, length, partial := strings.Cut(text, "/")
	data, err := hex.DecodeString(digits)
	bits := wholeBytes(data)
	if partial && err == nil {
		bits.Len, err = strconv.Atoi(length)
	}
	if err != nil || bits.Len < 0 || (bits.Len+7)/8 != len(data) {
		return wire.Bits{}, errNotHex
	}
	return bits, nil
}

// fillerNames numbers the padding and the spare bytes of one struct, in the same
// order when it is read and when it is written.
type fillerNames struct{ pads, ends int }

func (f *fillerNames) pad() string {
	f.pads++
	return "_pad" + strconv.Itoa(f.pads)
}

// end names the whole bytes, and then the odd bits, that a frame has left.
func (f *fillerNames) end() (spare, fill string) {
	f.ends++
	return "_spare" + strconv.Itoa(f.ends), "_fill" + strconv.Itoa(f.ends)
}

// An env holds the numbers that a layout's conditions depend on.
type env struct {
	version wire.Version
	values  []binding // few, and seldom looked up
}

type binding struct {
	name  string
	value uint64
}

func (e *env) set(name string, value any) {
	var number uint64
	switch value := value.(type) {
	case uint64:
		number = value
	case bool:
		number = uint64(wire.BoolByte(value))
	default:
		return
	}
	e.values = append(e.values, binding{name, number})
}

func (e *env) get(name string) uint64 {
	for _, b := range slices.Backward(e.values) {
		if b.name == name {
			return b.value
		}
	}
	return 0
}

func (e *env) Value(ref *schema.Ref) (uint64, bool) { return e.get(ref.Name), true }

func (e *env) Has(f *schema.Feature) (has, known bool) { return e.version.AtLeast(f.Since), true }

func (e *env) eval(expr schema.Expr) uint64 {
	v, _ := schema.Eval(expr, e)
	return v
}

// call returns the env in which a struct's body starts.
func (e *env) call(t *schema.StructRef) env {
	inner := env{version: e.version}
	inner.bind(t, e)
	return inner
}

// bind sets a struct's parameters to the arguments that its caller gives.
func (e *env) bind(t *schema.StructRef, caller *env) {
	for i, arg := range t.Args {
		e.set(t.Struct.Params[i].Name, caller.eval(arg))
	}
}

// branch returns the block that an if or a switch takes. For a value that no
// case has, it returns that value's name and the cause of the failure.
func (e *env) branch(stmt schema.Stmt) (block schema.Block, field string, err error) {
	if s, ok := stmt.(*schema.If); ok {
		if e.eval(s.Cond) != 0 {
			return s.Then, "", nil
		}
		return s.Else, "", nil
	}
	s := stmt.(*schema.Switch)
	if arm := s.Case(e.eval(s.On)); arm != nil {
		return arm.Body, "", nil
	}
	return nil, s.On.Name, wire.NoLayout(&schema.Number{Type: s.On.Type, Value: e.eval(s.On)})
}

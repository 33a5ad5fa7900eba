package corpus

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A Sampler makes up messages by following their layouts.
type Sampler struct {
	*rand.Rand
	codec *dynamic.Codec
	ctx   wire.Context
	depth int
	// tested are the numbers that the schema's conditions name, which chance
	// alone would seldom hit.
	tested []uint64
}

// NewSampler returns a Sampler whose messages follow from the seed.
func NewSampler(codec *dynamic.Codec, seed uint64) *Sampler {
	return &Sampler{Rand: rand.New(rand.NewPCG(seed, 0)), codec: codec}
}

// Context picks one of the message's senders, and one of the protocol's versions.
func (s *Sampler) Context(m *schema.Message) wire.Context {
	senders := []wire.Side{wire.Client, wire.Server}
	senders = slices.DeleteFunc(senders, func(side wire.Side) bool { return !m.From.Has(side) })
	ctx := wire.Context{From: pick(s, senders...), Version: pick(s, s.codec.Protocol.Versions()...)}
	route, _ := m.Route(ctx.From)
	ctx.State = route.Root().State
	return ctx
}

type object = map[string]any

// Encode returns the bytes of a random message. Not all values make one: a frame
// may overflow, an item look like its list's end, or the member for all other tags
// begin with one that is taken.
func (s *Sampler) Encode(m *schema.Message, ctx wire.Context) ([]byte, error) {
	s.ctx = ctx
	route, _ := m.Route(s.ctx.From)
	readsTag := slices.ContainsFunc(route.Steps, func(step schema.Step) bool { return step.Member.ReadsTag() })
	var failure error
	for range 200 {
		line, _ := json.Marshal(object{
			"from": s.ctx.From.String(), "client_version": s.ctx.Version.String(),
			"message": m.Name, "fields": s.message(m, route.Root()),
		})
		data, err := s.codec.EncodeJSON(line)
		if err == nil && readsTag && s.codec.Decode(data, s.ctx).Root.Value != m.Name {
			err = errors.New("it begins with another's tag")
		}
		if err == nil {
			return data, nil
		}
		failure = fmt.Errorf("%w\n%s", err, line)
	}
	return nil, fmt.Errorf("no random %s could be encoded: %w", m.Name, failure)
}

// Damage changes a few bytes, and may add some.
func (s *Sampler) Damage(data []byte) []byte {
	data = append(slices.Clone(data), s.bytes(max(0, s.IntN(12)-8))...)
	for range 1 + s.IntN(3) {
		at := s.IntN(len(data))
		data[at] = pick(s, data[at]^1<<s.IntN(8), data[at]+1, data[at]-1, 0, 0xff, byte(s.Uint32()))
	}
	return data
}

func pick[T any](s *Sampler, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *Sampler) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(s.Uint32())
	}
	return b
}

// A scope is a struct being made up, and the [schema.Env] of its conditions.
type scope struct {
	version wire.Version
	fields  object
	numbers map[string]uint64
}

func (s *Sampler) newScope() *scope { return &scope{s.ctx.Version, object{}, map[string]uint64{}} }

func (sc *scope) Value(ref *schema.Ref) (uint64, bool) { return sc.numbers[ref.Name], true }

func (sc *scope) Has(f *schema.Feature) (has, known bool) { return sc.version.AtLeast(f.Since), true }

func (sc *scope) eval(e schema.Expr) uint64 {
	v, _ := schema.Eval(e, sc)
	return v
}

func (s *Sampler) message(m *schema.Message, g *schema.Group) object {
	route, _ := m.Route(s.ctx.From)
	return s.layout(m.Layout(route.Below(g)), s.newScope())
}

func (s *Sampler) layout(block schema.Block, sc *scope) object {
	outer := s.tested
	s.tested = nil
	for stmt := range block.All() {
		switch stmt := stmt.(type) {
		case *schema.If:
			s.note(stmt.Cond)
		case *schema.Switch:
			for _, c := range stmt.Cases {
				s.note(&schema.In{Values: c.Values})
			}
		case *schema.Choice:
			if member := stmt.Member; member.Last != member.Tag {
				s.tested = append(s.tested, member.Tag, member.Last)
			}
		default:
		}
	}
	s.block(block, sc)
	s.tested = outer
	return sc.fields
}

func (s *Sampler) note(e schema.Expr) {
	switch e := e.(type) {
	case *schema.Compare:
		s.tested = append(s.tested, e.Value)
	case *schema.In:
		for _, r := range e.Values {
			s.tested = append(s.tested, r.Low, r.High)
		}
	case *schema.Not:
		s.note(e.Cond)
	case *schema.Logic:
		s.note(e.Left)
		s.note(e.Right)
	case *schema.Feature, *schema.Number, *schema.Ref:
	}
}

func (s *Sampler) block(block schema.Block, sc *scope) {
	for _, stmt := range block {
		switch stmt := stmt.(type) {
		case *schema.Field:
			s.field(stmt, sc)
		case *schema.Measure:
			sc.numbers[stmt.Name] = uint64(s.length())
		case *schema.IfRemaining:
			if s.IntN(3) > 0 {
				s.block(stmt.Then, sc)
			}
		case *schema.If:
			if sc.eval(stmt.Cond) != 0 {
				s.block(stmt.Then, sc)
			} else {
				s.block(stmt.Else, sc)
			}
		case *schema.Switch:
			if c := stmt.Case(sc.eval(stmt.On)); c != nil {
				s.block(c.Body, sc)
			}
		case *schema.Align, *schema.Checksum, *schema.Choice, *schema.Constant, *schema.Magic, *schema.Pad,
			*schema.Remember, *schema.Tag: // These have no value to draw.
		}
	}
}

func (s *Sampler) field(f *schema.Field, sc *scope) {
	switch {
	case f.Recall != nil: // the engines are compared without a session
		sc.numbers[f.Name] = f.Recall.Table.Default
	case f.Default != nil && s.IntN(2) == 0:
		sc.numbers[f.Name], _ = f.Default.(uint64)
		if f.Default == true {
			sc.numbers[f.Name] = 1
		}
	default:
		sc.fields[f.Name], sc.numbers[f.Name] = s.value(f.Type, sc)
	}
}

func (s *Sampler) value(t schema.Type, sc *scope) (value any, number uint64) {
	if base := schema.IntOf(t); base != nil {
		number = s.integer(t, base)
		return base.Format(number), number
	}
	switch t := t.(type) {
	case *schema.Bool:
		number = s.Uint64N(2)
		return number == 1, number
	case *schema.Float:
		return pick(s, "0", "-0", "1", "-Infinity", fmt.Sprint(float32(s.NormFloat64()*1000))), 0
	case *schema.IPv4:
		return fmt.Sprintf("192.0.2.%d", s.IntN(256)), 0
	case *schema.Optional:
		if s.IntN(2) == 0 {
			return s.value(t.Elem, sc)
		}
	case *schema.StructRef:
		inner := s.newScope()
		for i, arg := range t.Args {
			inner.numbers[t.Struct.Params[i].Name] = sc.eval(arg)
		}
		return s.layout(t.Struct.Body, inner), 0
	case *schema.GroupRef:
		return s.nested(t.Group, s.member(t.Group)), 0
	case *schema.Extern:
		if create := s.codec.Externs[t.Name]; create != nil && create().Report() == 0.0 { // It is a kind of number.
			return s.IntN(1 << s.IntN(17)), 0
		}
		return pick[any](s, nil, true, 7, -0.5, s.text(3), []any{1, "a"}, object{"key": object{"inner": s.Uint32()}}), 0
	case *schema.Text, *schema.Bytes, *schema.Bits, *schema.List:
		return s.sequence(t.(schema.Sequence), sc), 0
	case *schema.Int, *schema.Named, *schema.Enum: // These have been drawn above.
	}
	return nil, 0
}

func (s *Sampler) integer(t schema.Type, base *schema.Int) uint64 {
	limits := base.Limits()
	choices := []uint64{0, 1, limits.Low, limits.High, s.Uint64(), s.Uint64() >> s.IntN(64)}
	if enum, ok := t.(*schema.Enum); ok && len(enum.Members) > 0 && s.IntN(4) > 0 {
		one, other := pick(s, enum.Members...), pick(s, enum.Members...)
		choices = []uint64{one.Value, one.Value | other.Value}
	} else if base.Valid != nil && s.IntN(50) > 0 {
		r := pick(s, base.Valid...)
		choices = []uint64{r.Low, r.High}
	}
	if len(s.tested) > 0 && s.IntN(2) == 0 {
		choices = s.tested
	}
	v := pick(s, choices...) << (64 - base.Bits)
	if base.Signed {
		return uint64(int64(v) >> (64 - base.Bits))
	}
	return v >> (64 - base.Bits)
}

// member picks a message of a group, or returns nil if the sender has none.
func (s *Sampler) member(g *schema.Group) *schema.Message {
	members := slices.DeleteFunc(slices.Clone(s.codec.Protocol.Messages), func(m *schema.Message) bool {
		route, _ := m.Route(s.ctx.From)
		return route.Below(g) == nil
	})
	if len(members) == 0 {
		return nil
	}
	return pick(s, members...)
}

func (s *Sampler) nested(g *schema.Group, m *schema.Message) object {
	const maxDepth = 2
	if m == nil || s.depth == maxDepth {
		return nil
	}
	s.depth++
	defer func() { s.depth-- }()
	return object{"message": m.Name, "fields": s.message(m, g)}
}

func (s *Sampler) length() int { return pick(s, 0, 1, 1, 2, 3, s.IntN(9)) }

func (s *Sampler) sequence(t schema.Sequence, sc *scope) any {
	n := s.length()
	switch e := t.Span(); e.Kind {
	case schema.FixedCount:
		n = e.N
	case schema.Counted:
		n = int(sc.numbers[e.Count.Name])
	case schema.Prefixed, schema.Until, schema.Rest:
	}
	switch t := t.(type) {
	case *schema.Text:
		return s.fittingText(t, n)
	case *schema.Bytes:
		return hex.EncodeToString(s.bytes(n))
	case *schema.Bits:
		return fmt.Sprintf("%x/%d", s.bytes((n+7)/8), n)
	}
	elem, items := t.(*schema.List).Elem, make([]any, n)
	var shared *schema.Message
	for i := range items {
		if group, ok := elem.(*schema.GroupRef); ok && group.Tag != nil {
			if i == 0 {
				shared = s.member(group.Group)
			}
			items[i] = s.nested(group.Group, shared)
		} else {
			items[i], _ = s.value(elem, sc)
		}
	}
	return items
}

func (s *Sampler) text(characters int) string {
	var text strings.Builder
	for range characters {
		text.WriteRune(pick(s, 'a', 'Z', ' ', '"', '\x1b', 'é', '語', '🐧'))
	}
	return text.String()
}

// fittingText returns text of n units, or for a fixed extent at times of fewer.
func (s *Sampler) fittingText(t *schema.Text, n int) string {
	if t.Kind == schema.FixedCount {
		n = pick(s, t.Longest(n), min(s.length(), t.Longest(n)))
	}
	var text strings.Builder
	for n > 0 {
		character := s.text(1)
		if b, err := t.Encoding.Append(nil, character); err == nil && len(b) <= n*t.Encoding.UnitSize() {
			text.WriteString(character)
			n -= len(b) / t.Encoding.UnitSize()
		}
	}
	return text.String()
}

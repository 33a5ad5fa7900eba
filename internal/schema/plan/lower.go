package plan

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
)

// A lowering turns the statements of one struct or message into ops.
type lowering struct {
	owner  *Place                   // nil unless the struct is coded in place, within another
	stored map[string]*schema.Field // of fields that share a name, the one that holds them all
	header *schema.Group            // set while a header is lowered for identifying
}

func newLowering(all schema.Block, owner *Place) *lowering {
	l := &lowering{owner: owner, stored: map[string]*schema.Field{}}
	for _, f := range all.Fields() {
		l.stored[f.Name] = f
	}
	return l
}

func (l *lowering) place(f *schema.Field) *Place {
	return &Place{Kind: InField, Of: l.owner, Field: f, Type: f.Type, Stored: l.stored[f.Name].Type}
}

// block lowers statements, and puts end after them, inside any frame that they open.
func (l *lowering) block(block schema.Block, end ...Op) Ops {
	var ops Ops
	for i, stmt := range block {
		rest := func() Ops { return l.block(block[i+1:], end...) }
		switch s := stmt.(type) {
		case *schema.Field:
			ops = append(ops, l.field(s))
		case *schema.Measure:
			ops = append(ops, l.length(s))
			if s.Target == nil {
				return append(ops, sizedRest(s, rest()))
			}
		case *schema.Checksum:
			return append(ops, &Checksum{s, rest()})
		case *schema.Constant:
			ops = append(ops, &Expect{Decl: s.Decl, Bytes: s.Type.Literal(s.Value), Type: s.Type, Value: s.Value})
		case *schema.Magic:
			ops = append(ops, &Expect{Decl: s.Decl, Bytes: s.Bytes})
		case *schema.Tag:
			return append(ops, selection(l.header, rest()))
		case *schema.Choice:
			if s.Member.ReadsTag() {
				return append(ops, guard(s.Step, rest()))
			}
			ops = appendTag(ops, s.Step)
		case *schema.Pad:
			ops = append(ops, &Pad{s.Bits, s.UpTo})
		case *schema.Align:
			ops = append(ops, &Align{})
		case *schema.If:
			ops = append(ops, &If{s.Cond, l.block(s.Then), l.block(s.Else)})
		case *schema.IfRemaining:
			ops = append(ops, &IfMore{s.Bits, s.First, l.block(s.Then)})
		case *schema.Switch:
			ops = append(ops, l.choice(s))
		case *schema.Remember:
			ops = append(ops, &Remember{s})
		}
	}
	return append(ops, end...)
}

func (l *lowering) length(m *schema.Measure) *Length {
	if m.Kind == schema.Count {
		return &Length{Measure: m, Counted: l.place(m.Target)}
	}
	return &Length{Measure: m}
}

func sizedRest(m *schema.Measure, body Ops) *Sized {
	op := &Sized{Lengths: []*schema.Measure{m}, Name: m.Name, Body: body}
	if m.Frames() {
		op.Bound = m
	}
	return op
}

func (l *lowering) choice(s *schema.Switch) *Switch {
	op := &Switch{On: s.On}
	for _, c := range s.Cases {
		op.Cases = append(op.Cases, Case{c.Values, l.block(c.Body)})
	}
	return op
}

// appendTag joins tags of whole bytes in a row, so that they are compared at once. A varint
// starts a run of its own: it can be written too long, and the error must then have its name.
func appendTag(ops Ops, step schema.Step) Ops {
	tag := step.Group.Tag
	bytes := tag.Type.Literal(step.Member.Tag)
	if len(ops) > 0 && tag.Type.WholeBytes() {
		if run, ok := ops[len(ops)-1].(*Expect); ok && run.Tags != nil && run.Bytes != "" {
			run.Bytes += bytes
			run.Tags = append(run.Tags, step)
			return ops
		}
	}
	return append(ops, &Expect{tag.Decl, bytes, tag.Type, step.Member.Tag, []schema.Step{step}})
}

func guard(step schema.Step, body Ops) *Guard {
	g := step.Group
	if literals, ok := g.TagLiterals(); ok {
		return &Guard{Tag: g.Tag, Refused: literals, Body: body}
	}
	return &Guard{Tag: g.Tag, Allowed: g.TagsOf(step.Member), Body: body}
}

// field wraps a value in what its attributes ask for, from the inside out.
func (l *lowering) field(f *schema.Field) *Field {
	place := l.place(f)
	if f.Recall != nil {
		return &Field{f, place, Ops{&Recall{place, f.Recall}}}
	}
	op := value(place, f.Name)
	if sizes := measures(f, schema.Size); sizes != nil {
		op = &Sized{Bound: f.Bound(schema.Size), Lengths: sizes, Field: f, Name: f.Name, Body: Ops{op}}
	}
	if f.Inflated != 0 {
		op = &Inflate{f.Bound(schema.Packed), measures(f, schema.Packed), f.Inflated, f.Name, Ops{op}}
	}
	if f.Omissible {
		op = &IfMore{Bits: 8, Body: Ops{op}}
	}
	if f.Default != nil {
		op = &Default{place, f.Default, f.Name, Ops{op}}
	}
	return &Field{f, place, Ops{op}}
}

func measures(f *schema.Field, kind schema.MeasureKind) (found []*schema.Measure) {
	for _, m := range f.Sizes {
		if m.Kind == kind {
			found = append(found, m)
		}
	}
	return found
}

// value lowers what a place holds. An item of a list is in a scope already.
func value(place *Place, name string) Op {
	scoped := func(op Op) Op {
		if place.Kind == InList {
			return op
		}
		return &Scope{Name: name, Body: Ops{op}}
	}
	part := func(kind PlaceKind, t schema.Type) *Place { return &Place{Kind: kind, Of: place, Type: t, Stored: t} }
	switch t := place.Type.(type) {
	case *schema.Int, *schema.Named, *schema.Enum, *schema.Bool, *schema.Float, *schema.IPv4:
		return &Scalar{place, name}
	case *schema.Text, *schema.Bytes, *schema.Bits:
		return &Units{place, t.(schema.Sequence), name}
	case *schema.List:
		item := part(InList, t.Elem)
		return &Loop{place, item, t, name, Ops{&Scope{name, item, Ops{value(item, "")}}}}
	case *schema.Optional:
		return &Optional{place, name, Ops{value(part(InOptional, t.Elem), name)}}
	case *schema.StructRef:
		return scoped(&Call{place, t})
	case *schema.GroupRef:
		return scoped(&Nested{place, t})
	case *schema.Extern:
		return scoped(&Extern{place, t})
	}
	panic("plan: a field has no type")
}

func selection(g *schema.Group, after Ops) *Select {
	op := &Select{Group: g, After: after}
	for _, route := range g.Routes {
		op.Senders |= route.From
	}
	members := func(match func(*schema.Member) bool) []*schema.Member {
		return slices.DeleteFunc(slices.Clone(g.Members), func(m *schema.Member) bool { return !match(m) })
	}
	for _, tag := range g.Tags() {
		chosen := members(func(m *schema.Member) bool { return !m.Else && m.Tag <= tag && tag <= m.Last })
		if last := len(op.Arms) - 1; last >= 0 && slices.Equal(op.Arms[last].Members, chosen) {
			op.Arms[last].Tags = append(op.Arms[last].Tags, tag)
		} else {
			op.Arms = append(op.Arms, Arm{[]uint64{tag}, chosen})
		}
	}
	if others := members(func(m *schema.Member) bool { return m.Else }); len(others) > 0 {
		op.Arms = append(op.Arms, Arm{Members: others})
	}
	return op
}

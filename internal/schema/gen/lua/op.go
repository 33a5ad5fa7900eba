package lua

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// ops prints a list of ops as the entries of a table. A dissector only reads, so what concerns
// writing alone is left out.
func ops(list plan.Ops) (t table) {
	for _, each := range list {
		t = append(t, op(each)...)
	}
	return t
}

func kind(name string) table { return table{}.with("kind", name) }

func named(name string, d schema.Decl) table { return slices.Concat(kind(name), described(d)) }

// inline and block return an op as one entry of a table: on one line, or on several.
func inline(t table, within ...string) table { return table{slices.Concat(t, within).String()} }
func block(t table, within ...string) table {
	return table{string(slices.Concat(t, within).lines())}
}

func op(op plan.Op) table {
	switch op := op.(type) {
	case *plan.Field:
		t := named("field", op.Decl)
		if op.Secret != nil {
			t = t.with("secret", function(condition(op.Secret)))
		}
		return inline(t, ops(op.Body)...)
	case *plan.Length:
		t := named("length", op.Decl)
		if !op.Untrusted && op.Kind != schema.TagOf {
			t = append(t, scaled(op.Scale, op.Offset))
		}
		return inline(t, integer(op.Type).String())
	case *plan.Expect:
		return expect(op)
	case *plan.Checksum:
		t := named("checksum", op.Decl).with("trailing", op.Trailing)
		return block(t.with("body", ops(op.Body).lines()), integer(op.Type).String())
	case *plan.Select:
		return selection(op)
	case *plan.Continue:
		return inline(kind("continue"))
	case *plan.Pad:
		return inline(kind("pad").with("bits", code(strconv.Itoa(op.Bits))).with("up_to", op.UpTo))
	case *plan.Align:
		return inline(kind("align"))
	case *plan.Remember:
		return inline(lookup("remember", &op.Lookup).with("value", op.Value.Name))

	case *plan.If:
		return block(kind("branch"), slices.Concat(arm(condition(op.Cond), op.Then), arm("", op.Else))...)
	case *plan.Switch:
		return switchOn(op)
	case *plan.IfMore:
		if op.Flag == nil {
			return inline(kind("omissible").with("bits", op.Bits), ops(op.Body)...)
		}
		return block(kind("branch"), arm(fmt.Sprintf("d:left() >= %d", op.Bits), op.Body)...)

	case *plan.Sized:
		return sized(op)
	case *plan.Inflate:
		t := kind("inflate").with("limit", op.Limit)
		if op.Bound != nil {
			t = t.with("length", op.Bound.Name)
		}
		return inline(t, ops(op.Body)...)
	case *plan.Optional:
		return inline(kind("optional"), ops(op.Body)...)
	case *plan.Default:
		return inline(kind("default").with("value", value(op.Place.Type, op.Value)), ops(op.Body)...)
	case *plan.Recall:
		t := lookup("recall", op.Lookup).with("default", value(op.Table.Type, op.Table.Default))
		return inline(t, scalar(op.Place.Type).String())
	case *plan.Scope:
		return ops(op.Body)
	case *plan.Guard: // The selection before it has checked the tag.
		return ops(op.Body)

	case *plan.Scalar:
		return inline(scalar(op.Place.Type))
	case *plan.Units:
		return inline(units(op.Type))
	case *plan.Loop:
		return inline(sequence("list", op.Type), ops(op.Body)...)
	case *plan.Call:
		return inline(call(op.Type))
	case *plan.Nested:
		t := kind("group").with("name", op.Type.Group.Name)
		if op.Type.Tag != nil {
			t = t.with("tag", op.Type.Tag.Name)
		}
		return inline(t)
	case *plan.Extern:
		return inline(kind("extern").with("name", op.Type.Name))
	}
	panic("lua: a layout has a nil op")
}

func expect(op *plan.Expect) table {
	t := named("expect", op.Decl)
	if op.Type == nil {
		t = t.with("value", op.Bytes).with("shown", fmt.Sprintf("% x", op.Bytes))
		return inline(t, kind("bytes").with("unit", 8).with("fixed", len(op.Bytes)).String())
	}
	t = t.with("value", number(op.Type, op.Value)).with("shown", op.Type.Show(op.Value))
	return inline(t, integer(op.Type).String())
}

func selection(op *plan.Select) table {
	var members, rereading table
	t, tag := named("select", op.Group.Tag.Decl), op.Group.Tag.Type
	for _, arm := range op.Arms {
		var bySender table
		for _, m := range arm.Members {
			for _, from := range sidesOf(m.From) {
				bySender = bySender.with(from.String(), m.Name())
			}
		}
		if arm.Tags == nil {
			t = t.with("otherwise", bySender)
		}
		for _, v := range arm.Tags {
			members = members.with(index(tag.Format(v)), bySender)
		}
	}
	for _, m := range op.Group.Members {
		rereading = rereading.with(index(m.Name()), m.ReadsTag())
	}
	t = t.with("members", members.lines()).with("rereading", rereading).with("body", ops(op.After).lines())
	return block(t, integer(tag).String())
}

// arm returns one arm of a branch. Without a condition it is always taken.
func arm(when string, body plan.Ops) table {
	if when != "" {
		return block(table{}.with("when", function(when)), ops(body)...)
	}
	return block(nil, ops(body)...)
}

func switchOn(op *plan.Switch) table {
	t := kind("branch").with("on", op.On.Name)
	for _, c := range op.Cases {
		when := ""
		if c.Values != nil {
			when = condition(&schema.In{Ref: op.On, Values: c.Values})
		}
		t = append(t, arm(when, c.Body)...)
	}
	return block(t)
}

func sized(op *plan.Sized) table {
	switch {
	case op.Bound == nil:
		return ops(op.Body)
	case op.Field == nil:
		return block(kind("frame").with("length", op.Bound.Name), ops(op.Body)...)
	}
	return inline(kind("sized").with("length", op.Bound.Name), ops(op.Body)...)
}

func lookup(name string, l *schema.Lookup) table {
	return kind(name).with("table", l.Table.Name).with("key", l.Key.Name)
}

package markdown

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A layoutTable gathers a row for each statement of a layout.
type layoutTable struct {
	*writer
	version wire.Version
	rows    [][]string
}

func (w *writer) layout(b schema.Block) {
	t := layoutTable{writer: w, version: w.newest()}
	t.block(b, schema.Length{Exact: true}, "")
	w.table([]string{"Offset", "Size", "Field", "Type", "Notes"}, t.rows)
}

func (t *layoutTable) block(b schema.Block, at schema.Length, indent string) {
	for _, stmt := range inWireOrder(b) {
		end := t.after(stmt, at)
		if schema.Branches(stmt) != nil {
			t.branches(stmt, at, indent)
		} else {
			name, typ, notes := t.describe(stmt)
			offset, length := "", t.after(stmt, schema.Length{Exact: true})
			if at.Exact {
				offset, length = position(at.Bits), schema.Length{Bits: end.Bits - at.Bits, Exact: end.Exact}
			}
			t.rows = append(t.rows, []string{offset, size(length), indent + name, typ, notes})
		}
		at = schema.Length{Bits: end.Bits, Exact: end.Exact && at.Exact}
	}
}

// inWireOrder moves a trailing checksum to the end of its block.
func inWireOrder(b schema.Block) schema.Block {
	for i, stmt := range b {
		if sum, ok := stmt.(*schema.Checksum); ok && sum.Trailing {
			return slices.Concat(b[:i], inWireOrder(b[i+1:]), b[i:i+1])
		}
	}
	return b
}

// after returns where a statement ends.
func (t *layoutTable) after(stmt schema.Stmt, at schema.Length) schema.Length {
	return asWritten(schema.Block{&schema.Pad{Bits: int(at.Bits)}, stmt}).LengthAt(t.version)
}

// asWritten takes the lengths of a layout for plain numbers. A reader accepts a
// frame that is longer than its fields, but no writer makes one.
func asWritten(b schema.Block) schema.Block {
	b = slices.Clone(b)
	for i, stmt := range b {
		if m, ok := stmt.(*schema.Measure); ok {
			b[i] = &schema.Constant{Type: m.Type}
		}
	}
	return b
}

func (t *layoutTable) branches(stmt schema.Stmt, at schema.Length, indent string) {
	arm := func(label, notes string, body schema.Block) {
		t.rows = append(t.rows, []string{"", "", indent + label, "", notes})
		t.block(body, at, indent+"&emsp;")
	}
	switch s := stmt.(type) {
	case *schema.If:
		arm("*if* "+code(s.Cond.String()), since(s.Cond), s.Then)
		if len(s.Else) > 0 {
			arm("*else*", "", s.Else)
		}
	case *schema.IfRemaining:
		arm("*if more follows*", "At least "+plural.Of(s.Bits, "bit")+".", s.Then)
	case *schema.Switch:
		for _, c := range s.Cases {
			if c.Values == nil {
				arm("*for any other* "+code(s.On.Name), "", c.Body)
			} else {
				arm("*if* "+code((&schema.In{Ref: s.On, Values: c.Values}).String()), "", c.Body)
			}
		}
	default:
	}
}

// since tells the client versions that a condition names.
func since(e schema.Expr) string {
	switch e := e.(type) {
	case *schema.Feature:
		return fmt.Sprintf("%s holds from client %s.", code(e.Name), e.Since)
	case *schema.Not:
		return since(e.Cond)
	case *schema.Logic:
		return sentences(since(e.Left), since(e.Right))
	default:
		return ""
	}
}

func (t *layoutTable) describe(stmt schema.Stmt) (name, typ, notes string) {
	switch s := stmt.(type) {
	case *schema.Field:
		return code(s.Name), t.typeOf(s.Type), sentences(prose(s.Doc), t.attributes(s))
	case *schema.Measure:
		return code(s.Name), t.typeOf(s.Type), sentences(measured(s), prose(s.Doc))
	case *schema.Constant:
		return code(s.Name), t.typeOf(s.Type), sentences("Always "+hexadecimal(s.Type, s.Value)+".", prose(s.Doc))
	case *schema.Magic:
		return code(s.Name), t.typeOf(s.Type()), sentences(fmt.Sprintf("Always % x.", s.Bytes), prose(s.Doc))
	case *schema.Checksum:
		return code(s.Name), t.typeOf(s.Type), sentences(summed(s), prose(s.Doc))
	case *schema.Tag:
		return code(s.Name), t.typeOf(s.Type), prose(s.Doc)
	case *schema.Choice:
		return code(s.Group.Tag.Name), t.typeOf(s.Group.Tag.Type), tag(s.Step)
	case *schema.Remember:
		return "*remember*", "", fmt.Sprintf("%s, in %s under %s.",
			code(s.Value.Name), t.link(s.Table.Name), code(s.Key.Name))
	case *schema.Pad:
		if s.UpTo {
			return "*padding*", "", "Up to " + position(int64(s.Bits)) + "."
		}
		return "*padding*", "", ""
	case *schema.Align:
		return "*padding*", "", "To the next whole byte."
	case *schema.If, *schema.IfRemaining, *schema.Switch: // Each of their arms has a row.
	}
	return "", "", ""
}

// typeOf spells a type as a schema does, with a link to what it names.
func (w *writer) typeOf(t schema.Type) string {
	var named schema.Declared
	switch inner := schema.Innermost(t).(type) {
	case *schema.StructRef:
		named = inner.Struct
	case *schema.GroupRef:
		named = inner.Group
	case schema.Declared:
		named = inner
	default:
		return code(t.String())
	}
	name := named.Declaration().Name
	before, after, _ := strings.Cut(t.String(), name)
	around := func(text string) string {
		if text == "" {
			return ""
		}
		return code(text)
	}
	return around(before) + w.link(name) + around(after)
}

func position(bits int64) string {
	if bits%8 == 0 {
		return strconv.FormatInt(bits/8, 10)
	}
	return fmt.Sprintf("%d.%d", bits/8, bits%8)
}

func size(l schema.Length) string {
	if l.Exact {
		return position(l.Bits)
	}
	return position(l.Bits) + "+"
}

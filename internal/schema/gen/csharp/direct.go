package csharp

import (
	"fmt"
	"math/bits"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// This file has what reading and writing the cells of a [plan.Direct] share.

// from returns the part of a span from an offset on.
func from(b string, at int) string {
	if at == 0 {
		return b
	}
	return fmt.Sprintf("%s[%d..]", b, at)
}

// textRoom returns the part of a span that holds so many units of a cell's text.
func textRoom(b string, c plan.Cell, units int) string {
	return fmt.Sprintf("%s.Slice(%d, %d)", b, c.At, units*textOf(c).Encoding.UnitSize())
}

// primitive returns how the methods of BinaryPrimitives call a scalar of two or more bytes.
func primitive(t schema.Type) string {
	word := plan.WordOf(t)
	name := fmt.Sprintf("UInt%d", word.Bits)
	if _, isFloat := t.(*schema.Float); isFloat {
		name = map[int]string{32: "Single", 64: "Double"}[word.Bits]
	} else if word.Signed {
		name = name[1:]
	}
	if word.Little {
		return name + "LittleEndian"
	}
	return name + "BigEndian"
}

// keepApart keeps a method that codes bits out of its callers. There the compiler would run out of
// its allowance for inlining before it got to the Packer or Unpacker, which doubles the time.
func (g *generator) keepApart(d *plan.Direct) {
	const namespace = "System.Runtime.CompilerServices"
	if d.Tail != nil {
		g.Line("[%s(%s.NoInlining)]", g.imported(namespace, "MethodImpl"), g.imported(namespace, "MethodImplOptions"))
	}
}

// A literalPart is as much of a constant as one machine word holds.
type literalPart struct {
	at     int
	word   *schema.Int
	digits string
}

func literalParts(c plan.Cell) (parts []literalPart) {
	for done := 0; done < len(c.Bytes); {
		size := min(8, 1<<(bits.Len(uint(len(c.Bytes)-done))-1))
		digits := fmt.Sprintf("%#x", c.Bytes[done:][:size])
		parts = append(parts, literalPart{c.At + done, &schema.Int{Bits: size * 8}, digits})
		done += size
	}
	return parts
}

// eachItem loops over a fixed list, and gives body the span of one item.
func (m *method) eachItem(b, spanType string, c plan.Cell, body func(item string)) {
	t, array := c.Place.Type.(*schema.List), m.at(c.Place)
	m.loop("%[1]s < "+m.fixedCount(&t.Extent), func(index string) {
		slot, at := m.locals.take("slot"), scaled(fmt.Sprintf("%s * %d", index, c.Stride), 1, c.At)
		m.Line("%s %s = %s.Slice(%s, %d);", spanType, slot, b, at, c.Stride)
		m.items[c.Item] = array + "[" + index + "]"
		if _, isStruct := t.Elem.(*schema.StructRef); isStruct && !isRecord(t.Elem) {
			item := m.locals.take(t.Elem.String())
			m.Line("%s %s = %s;", t.Elem, item, m.items[c.Item])
			m.items[c.Item] = item
		}
		body(slot)
	})
}

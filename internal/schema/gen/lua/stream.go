package lua

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// sidesOf returns the one or two sides that s stands for.
func sidesOf(s wire.Side) []wire.Side {
	return slices.DeleteFunc([]wire.Side{wire.Client, wire.Server}, func(side wire.Side) bool { return !s.Has(side) })
}

// stream prints the entries of a layout that say how a connection is cut into messages.
func stream(p *schema.Protocol) table {
	var ports, framings, states table
	for _, r := range p.Ports {
		ports = append(ports, fmt.Sprintf("{ %d, %d }", r.Low, r.High))
	}
	for _, root := range p.Roots {
		states = append(states, quote(root.Name))
		if root.Framing.Kind != "datagram" {
			framings = framings.with(index(root.Name), framing(root.Framing))
		}
	}
	t := table{}.with("ports", ports).with("root", p.Root.Name).with("framings", framings.lines())
	if p.HasStates() {
		t = t.with("states", states)
	}
	if p.Prelude != nil {
		var bySender table
		for _, from := range sidesOf(p.Prelude.Routes[0].From) {
			bySender = bySender.with(from.String(), p.Prelude.Name)
		}
		t = t.with("prelude", bySender)
	}
	return t
}

func transitions(p *schema.Protocol, m *schema.Message) (all table) {
	for _, transition := range m.Transitions {
		var t table
		for _, side := range sidesOf(transition.Sides) {
			t = append(t, quote(side.String()))
		}
		if transition.If != nil {
			t = t.with("when", function(condition(transition.If)))
		}
		if transition.Threshold != nil {
			t = t.with("threshold", function(operand(transition.Threshold)))
		} else {
			t = t.with("state", p.StateName(transition.State))
		}
		all = append(all, t.String())
	}
	return all
}

// framing prints a framing. Its header is the most bytes that are needed to tell a size.
func framing(f *schema.Framing) code {
	var magic table
	header := 0
	for _, m := range f.Magic {
		magic = append(magic, table{fmt.Sprint("at = ", m.At)}.with("bytes", m.Bytes).String())
	}
	t := table{}.with("magic", magic)
	if f.Kind == "length" {
		return t.with("header", endOf(f.Length)).with("length", lengthField(f.Length)).lines()
	}
	tagType := f.Group.Tag.Type
	var bySender table
	for _, from := range sidesOf(wire.Both) {
		var byTag table
		for _, tag := range f.SizedTags() {
			var sizes table
			for _, size := range f.Sizes(tag, from) {
				entry := lengthField(size.Length).with("bytes", size.Bytes)
				if size.Since != 0 {
					entry = entry.with("since", size.Since.String())
				}
				sizes, header = append(sizes, entry.String()), max(header, endOf(size.Length))
			}
			byTag = byTag.with("["+tagType.Format(tag)+"]", sizes)
		}
		bySender = bySender.with(from.String(), byTag.lines())
	}
	t = append(t, fmt.Sprint("tag_at = ", f.TagAt)).with("tag", integer(tagType))
	return t.with("header", max(header, f.TagAt+tagType.Bits/8)).with("sizes", bySender.lines()).lines()
}

// endOf returns the offset at which a length field ends, at the latest.
func endOf(f *wire.LengthField) int {
	switch {
	case f == nil:
		return 0
	case f.Varint:
		return f.At + (f.Width*8+6)/7
	}
	return f.At + f.Width
}

func lengthField(f *wire.LengthField) table {
	if f == nil {
		return nil
	}
	t := table{fmt.Sprintf("at = %d, width = %d", f.At, f.Width), scaled(f.Scale, f.Offset)}
	return t.with("little", f.Little).with("varint", f.Varint)
}

func scaled(scale, offset int) string { return fmt.Sprintf("scale = %d, offset = %d", scale, offset) }

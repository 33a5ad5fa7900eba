package lua

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

var sides = []wire.Side{wire.Client, wire.Server}

// layoutOf returns a protocol as the run-time code reads it. The names of its
// fields begin with prefix.
func layoutOf(p *schema.Protocol, prefix string) code {
	var enums, structs, groups, messages table
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			key := index(decl.Declaration().Name)
			switch decl := decl.(type) {
			case *schema.Enum:
				enums = enums.with(key, enum(decl))
			case *schema.Struct:
				structs = structs.with(key, block(decl.Body))
			case *schema.Group:
				groups = groups.with(key, group(decl, prefix))
			case *schema.Message:
				messages = messages.with(key, message(decl, prefix))
			}
		}
	}
	return table{}.with("port", p.Port).with("root", p.Root.Name).with("framing", framing(p)).
		with("enums", enums.lines()).with("structs", structs.lines()).
		with("groups", groups.lines()).with("messages", messages.lines()).lines()
}

func enum(e *schema.Enum) code {
	pairs := func(names []wire.Name[uint64]) (t table) {
		for _, n := range names {
			t = append(t, table{string(number(e.Base, n.Value)), quote(n.Name)}.String())
		}
		return t
	}
	return table{}.with("values", pairs(e.Names.Values)).with("flags", pairs(e.Names.Flags)).lines()
}

func group(g *schema.Group, prefix string) code {
	// bySender names the members that match, for each side that sends one.
	bySender := func(match func(*schema.Member) bool) (t table) {
		for _, from := range sides {
			if i := slices.IndexFunc(g.Members, func(m *schema.Member) bool { return m.From.Has(from) && match(m) }); i >= 0 {
				t = t.with(from.String(), g.Members[i].Name())
			}
		}
		return t
	}
	var members table
	for _, tag := range g.Tags() {
		members = members.with(index(g.Tag.Type.Format(tag)), bySender(func(m *schema.Member) bool { return !m.Else && m.Tag == tag }))
	}
	return table{}.with("filter", Filter(prefix, g.Name)).with("body", block(g.Header)).with("members", members.lines()).
		with("otherwise", bySender(func(m *schema.Member) bool { return m.Else })).lines()
}

func message(m *schema.Message, prefix string) code {
	var headers table
	for _, route := range m.Routes {
		for _, step := range route.Steps {
			if name := quote(step.Group.Name); !slices.Contains(headers, name) {
				headers = append(headers, name)
			}
		}
	}
	return described(m.Decl).with("filter", Filter(prefix, m.Name)).with("headers", headers).with("body", block(m.Body)).lines()
}

func described(d schema.Decl) table {
	return table{}.with("name", d.Name).with("doc", strings.Join(strings.Fields(d.Doc), " "))
}

func framing(p *schema.Protocol) code {
	switch p.Framing.Kind {
	case "datagram":
		return "{}"
	case "length":
		return table{}.with("length", lengthField(p.Framing.Length)).lines()
	}
	var bySender table
	for _, from := range sides {
		var byTag table
		for _, tag := range p.Framing.SizedTags() {
			var sizes table
			for _, size := range p.Framing.Sizes(tag, from) {
				entry := lengthField(size.Length).with("bytes", size.Bytes)
				if size.Since != 0 {
					entry = entry.with("since", size.Since.String())
				}
				sizes = append(sizes, entry.String())
			}
			byTag = byTag.with("["+p.Root.Tag.Type.Format(tag)+"]", sizes)
		}
		bySender = bySender.with(from.String(), byTag.lines())
	}
	return table{fmt.Sprint("tag_at = ", p.Framing.TagAt)}.with("tag", typeOf(p.Root.Tag.Type)).with("sizes", bySender.lines()).lines()
}

func lengthField(f *wire.LengthField) table {
	if f == nil {
		return nil
	}
	return table{fmt.Sprintf("at = %d, width = %d", f.At, f.Width), scaled(f.Scale, f.Offset)}.with("little", f.Little)
}

func scaled(scale, offset int) string { return fmt.Sprintf("scale = %d, offset = %d", scale, offset) }

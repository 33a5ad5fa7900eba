package lua

import (
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

// layoutOf prints a protocol's plan as the table that the run-time code reads. In display
// filters, prefix comes between the dissector's name and those of the messages.
func layoutOf(p *schema.Protocol, prefix string) code {
	lowered := plan.Lower(p)
	var enums, structs, groups, messages table
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			name := decl.Declaration().Name
			key, filter := index(name), table{}.with("filter", prefix+snakeCase(name))
			switch decl := decl.(type) {
			case *schema.Enum:
				enums = enums.with(key, enum(decl))
			case *schema.Struct:
				structs = structs.with(key, ops(lowered.Structs[decl]).lines())
			case *schema.Group:
				groups = groups.with(key, filter.with("body", ops(lowered.Groups[decl].Identify).lines()).lines())
			case *schema.Message:
				messages = messages.with(key, slices.Concat(filter, message(p, lowered.Messages[decl])).lines())
			}
		}
	}
	return stream(p).with("enums", enums.lines()).with("structs", structs.lines()).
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

func message(p *schema.Protocol, m *plan.Message) table {
	var headers table
	for _, route := range m.Routes {
		for _, step := range route.Steps {
			if name := quote(step.Group.Name); !slices.Contains(headers, name) {
				headers = append(headers, name)
			}
		}
	}
	t := described(m.Decl).with("headers", headers).with("body", ops(m.Body).lines())
	if m.Transitions != nil {
		t = t.with("transitions", transitions(p, m.Message).lines())
	}
	return t
}

func described(d schema.Decl) table {
	return table{}.with("name", d.Name).with("doc", strings.Join(strings.Fields(d.Doc), " "))
}

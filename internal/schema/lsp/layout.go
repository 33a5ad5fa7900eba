package lsp

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A layout has the offset and the size of each statement, for the newest client.
type layout struct {
	version wire.Version
	sender  string // such as " from the client", if the headers depend on it
	size    schema.Length
	rows    []row
}

type row struct {
	pos       schema.Pos // of its name, if it has one
	label     string
	heading   bool // it is the condition of the rows below it
	at, takes schema.Length
}

// layoutsOf returns those of the struct, group or message that is named at pos. There are two
// if each sender has other headers.
func layoutsOf(p *schema.Protocol, pos schema.Pos) []*layout {
	if p == nil {
		return nil
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if decl.Declaration().Pos != pos {
				continue
			}
			switch decl := decl.(type) {
			case *schema.Struct:
				return newLayouts(p, nil, decl.Body)
			case *schema.Group:
				return newLayouts(p, decl.Routes, decl.Header)
			case *schema.Message:
				return newLayouts(p, decl.Routes, decl.Body)
			default:
			}
		}
	}
	return nil
}

func newLayouts(p *schema.Protocol, routes []schema.Route, body schema.Block) (layouts []*layout) {
	if len(routes) == 0 {
		routes = []schema.Route{{}}
	}
	for _, route := range routes {
		l := &layout{version: p.Versions()[0]}
		if len(routes) > 1 {
			l.sender = fmt.Sprintf(" from the %s", route.From)
		}
		l.size = l.add(append(schema.Headers(route.Steps), body...), schema.Length{Exact: true}, "")
		layouts = append(layouts, l)
	}
	return layouts
}

func (l *layout) add(b schema.Block, at schema.Length, indent string) schema.Length {
	for _, place := range b.Places(l.version, at) {
		at = place.End
		if schema.Branches(place.Stmt) == nil {
			r := describe(place.Stmt)
			r.label, r.at, r.takes = indent+r.label, place.At, place.Size
			l.rows = append(l.rows, r)
		}
		for i, branch := range schema.Branches(place.Stmt) {
			if len(branch) > 0 {
				l.rows = append(l.rows, row{label: indent + condition(place.Stmt, i), heading: true})
				l.add(branch, place.At, indent+"  ")
			}
		}
	}
	return at
}

func describe(stmt schema.Stmt) row {
	switch s := stmt.(type) {
	case *schema.Choice:
		return describe(s.Group.Tag)
	case *schema.Remember:
		return row{label: "remember"}
	case schema.Declared:
		return row{pos: s.Declaration().Pos, label: s.Declaration().Name}
	default:
		return row{label: "padding"}
	}
}

// condition spells when one of a statement's branches is taken.
func condition(stmt schema.Stmt, branch int) string {
	switch s := stmt.(type) {
	case *schema.If:
		if branch == 0 {
			return "if " + s.Cond.String()
		}
	case *schema.Switch:
		if values := s.Cases[branch].Values; values != nil {
			return "if " + (&schema.In{Ref: s.On, Values: values}).String()
		}
	default:
		return "if remaining"
	}
	return "else"
}

func (l *layout) summary() string { return fmt.Sprintf("Size%s: %s.", l.sender, amount(l.size)) }

// maxRows keeps a hover to what an editor can show.
const maxRows = 200

func (l *layout) table() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(columns, "offset\tsize\tfield")
	for _, r := range l.rows[:min(len(l.rows), maxRows)] {
		if r.heading {
			fmt.Fprintf(columns, "\n\t\t%s", r.label)
		} else {
			fmt.Fprintf(columns, "\n%s\t%s\t%s", r.at, r.takes, r.label)
		}
	}
	if len(l.rows) > maxRows {
		fmt.Fprintf(columns, "\n\t\tand %d more", len(l.rows)-maxRows)
	}
	_ = columns.Flush() // A strings.Builder does not fail.
	return text.String()
}

func (r row) place() string {
	offset := fmt.Sprintf("at byte %d", r.at.Bits/8)
	if r.at.Bits%8 != 0 {
		offset += fmt.Sprintf(", bit %d", r.at.Bits%8)
	}
	if !r.at.Exact {
		offset += " or later"
	}
	return amount(r.takes) + ", " + offset
}

func amount(l schema.Length) string {
	text := plural.Of(int(l.Bits/8), "byte")
	if l.Bits%8 != 0 {
		text = plural.Of(int(l.Bits), "bit")
	}
	if !l.Exact {
		text += " or more"
	}
	return text
}

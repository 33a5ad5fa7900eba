package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// declarations writes the messages of a file, and then what they are made of.
func (w *writer) declarations(file *schema.File) {
	var constants [][]string
	for _, decl := range file.Decls {
		if m, ok := decl.(*schema.Message); ok {
			w.message(m)
		}
	}
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *schema.Const:
			constants = append(constants, []string{code(d.Name), d.Literal, prose(d.Doc)})
		case *schema.Group:
			w.heading(d.Decl, fmt.Sprintf("A header, whose %s selects one of %d members.", code(d.Tag.Name), len(d.Members)))
			w.layout(d.Header)
		case *schema.Struct:
			w.structure(d)
		case *schema.Enum:
			w.enum(d)
		case *schema.Named:
			notes := []string{"It is " + code(d.Base.String()) + ".", validValues(d.Base)}
			if d.Chosen {
				notes = append(notes, "The server chooses its values anew.")
			}
			w.heading(d.Decl, sentences(notes...))
		case *schema.Extern:
			w.heading(d.Decl, "Its layout is written in Go.")
		case *schema.Table:
			w.heading(d.Decl, "A table of "+w.typeOf(d.Type)+", which one message fills for later ones.")
		}
	}
	if constants != nil {
		w.paragraph("## Constants of %s", topic(file))
		w.table([]string{"Name", "Value", "Notes"}, constants)
	}
}

func (w *writer) heading(d schema.Decl, more string) {
	w.paragraph("## %s", d.Name)
	w.paragraph("%s", sentences(prose(d.Doc), more))
}

func (w *writer) message(m *schema.Message) {
	more := ""
	if m.Varies {
		more = "A comparison of two recordings leaves it out."
	}
	w.heading(m.Decl, more)
	for _, route := range m.Routes {
		layout := m.Layout(route.Steps)
		w.paragraph("**Id** %s · **From** %s · **Size** %s",
			w.id(route), sender(route.From), w.sizes(asWritten(layout)))
		w.layout(layout)
	}
	for i, example := range m.Examples {
		// One that names no sender is there for each, with the same bytes.
		if i == 0 || example.Pos != m.Examples[i-1].Pos {
			w.example(example)
		}
	}
}

// sizes spells a layout's size for each run of client versions in which it is the same.
func (w *writer) sizes(layout schema.Block) string {
	var parts []string
	var last schema.Length
	for _, version := range slices.Backward(w.codec.Protocol.Versions()) {
		switch length := layout.LengthAt(version); {
		case parts == nil:
			parts, last = []string{size(length)}, length
		case length != last:
			parts, last = append(parts, fmt.Sprintf("%s from client %s", size(length), version)), length
		}
	}
	return strings.Join(parts, "; ")
}

func (w *writer) structure(s *schema.Struct) {
	if s.IncludedOnly {
		return // its fields are shown where they are included
	}
	var params []string
	for _, param := range s.Params {
		params = append(params, code(param.Name)+" ("+w.typeOf(param.Type)+")")
	}
	given := ""
	if params != nil {
		given = "It is given " + strings.Join(params, ", ") + "."
	}
	w.heading(s.Decl, given)
	w.layout(s.Body)
}

func (w *writer) enum(e *schema.Enum) {
	others := ""
	if e.Checked {
		others = "Other values are out of range."
	}
	w.heading(e.Decl, sentences("It is "+code(e.Base.String())+".", others))
	var rows [][]string
	for _, member := range e.Members {
		value := e.Base.Format(member.Value)
		if member.Flag {
			value = "flag " + hexadecimal(e.Base, member.Value)
		}
		rows = append(rows, []string{value, code(member.Name), prose(member.Doc)})
	}
	w.table([]string{"Value", "Name", "Notes"}, rows)
}

func (w *writer) newest() wire.Version { return w.codec.Protocol.Versions()[0] }

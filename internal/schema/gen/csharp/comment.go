package csharp

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/internal/schema"
)

var xmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// comment prints an XML comment of one kind, unless the text is empty.
func (g *generator) comment(tag, text string) {
	// C# ends a line at more characters than a schema does, and what followed would be code.
	lines := strings.Split(strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, xmlEscaper.Replace(text)), "\n")
	switch {
	case text == "":
	case len(lines) == 1:
		g.Verbatim("/// <" + tag + ">" + lines[0] + "</" + tag + ">")
	default:
		for _, line := range slices.Concat([]string{"<" + tag + ">"}, lines, []string{"</" + tag + ">"}) {
			g.Verbatim(strings.TrimSpace("/// " + line))
		}
	}
}

// doc starts a member or a type, with the schema's comment and what the generator has to add.
func (g *generator) doc(text string, notes ...string) {
	g.gap()
	remarks := strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " ")
	g.comment("summary", cmp.Or(text, remarks))
	if text != "" {
		g.comment("remarks", remarks)
	}
}

// fieldNotes says what a property's type does not: its size, its valid values and its secrecy.
func fieldNotes(field *schema.Field) (notes []string) {
	if run, ok := field.Type.(schema.Sequence); ok && run.Span().Kind == schema.FixedCount {
		notes = append(notes, "On the wire: "+run.String()+".")
	}
	if t, ok := schema.Innermost(field.Type).(*schema.Int); ok && t.Valid != nil {
		notes = append(notes, "Valid: "+t.Valid.Format(t)+".")
	}
	if field.Secret != nil {
		notes = append(notes, "Keep it out of logs.")
	}
	return notes
}

package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

var framings = map[string]string{
	"id":       "A message's id gives its size, or says that a length follows.",
	"length":   "A length in the header gives each message's size.",
	"datagram": "A message is sent whole, with no length of its own.",
}

func (w *writer) index() {
	p := w.codec.Protocol
	order := "big-endian"
	if p.Little {
		order = "little-endian"
	}
	w.paragraph("# The %s protocol", p.Name)
	w.paragraph("%s", prose(p.Doc))
	w.paragraph("It runs over %s, usually on port %d. Numbers are %s unless their type says otherwise. %s %s",
		strings.ToUpper(p.Transport), p.Port, order, framings[p.Framing.Kind], w.roots())
	w.paragraph("Offsets and sizes are in bytes: 18.3 is three bits past byte 18, counted from the top bit, and 4+ is at least four. " +
		"An offset is left out where it depends on earlier values. " +
		"`[30]latin1` is 30 units of text, `[u16]Item` a list after its count, and `[..]byte` all that is left.")
	w.versions()
	w.transitions()
	w.paragraph("## All messages")
	w.messageTable()
}

// roots says with which headers messages begin.
func (w *writer) roots() string {
	p := w.codec.Protocol
	if len(p.Roots) == 1 {
		return "All messages begin as " + w.link(p.Root.Name) + " does."
	}
	text := "A connection starts with the messages of " + w.link(p.Root.Name) + "."
	for _, root := range p.Roots[1:] {
		switch {
		case root == p.Prelude:
			text += " One message of " + w.link(root.Name) + " may come before them."
		case root.Family:
			text += " Those of " + w.link(root.Name) + " are found within other messages."
		}
	}
	return text
}

func (w *writer) transitions() {
	p := w.codec.Protocol
	var rows [][]string
	for _, t := range p.Transitions {
		condition, effect := "", "Nothing further can be read."
		if t.If != nil {
			condition = code(t.If.String())
		}
		if t.Threshold != nil {
			effect = "Messages of at least " + code(t.Threshold.Name) + " bytes are compressed with zlib."
		} else if t.State != wire.Unreadable {
			effect = "The messages of " + w.link(p.StateName(t.State)) + " follow."
		}
		rows = append(rows, []string{w.link(t.Message.Name), condition, sender(t.Sides), sentences(effect, prose(t.Doc))})
	}
	if rows != nil {
		w.paragraph("## States")
		w.table([]string{"After", "If", "From", "Then"}, rows)
	}
}

func (w *writer) versions() {
	features := slices.SortedStableFunc(slices.Values(w.codec.Protocol.Features),
		func(a, b *schema.Feature) int { return cmp.Compare(a.Since, b.Since) })
	if len(features) == 0 {
		return
	}
	w.paragraph("## Client versions")
	w.paragraph("Layouts test these names. After such a test, offsets are the newest client's.")
	var rows [][]string
	for _, f := range features {
		rows = append(rows, []string{f.Since.String(), code(f.Name), prose(f.Doc)})
	}
	w.table([]string{"From version", "Name", "Notes"}, rows)
}

// An entry is a message as it is reached by one route.
type entry struct {
	*schema.Message
	schema.Route
}

func (w *writer) messageTable() {
	var entries []entry
	for _, m := range w.codec.Protocol.Messages {
		for _, route := range m.Routes {
			entries = append(entries, entry{m, route})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return slices.CompareFunc(a.Steps, b.Steps, func(a, b schema.Step) int {
			return cmp.Or(cmp.Compare(a.Group.State, b.Group.State), cmp.Compare(a.Member.Tag, b.Member.Tag))
		})
	})
	var rows [][]string
	for _, e := range entries {
		summary, _, _ := strings.Cut(prose(e.Doc), ". ")
		summary = strings.TrimPrefix(strings.TrimSuffix(summary, "."), e.Name+" ")
		rows = append(rows, []string{w.id(e.Route), w.link(e.Name), sender(e.Route.From), size(asWritten(e.Layout(e.Steps)).Length()), summary})
	}
	w.table([]string{"Id", "Message", "From", "Size", "It"}, rows)
}

// id spells the tags along a route.
func (w *writer) id(route schema.Route) string {
	var tags []string
	if len(w.codec.Protocol.Roots) > 1 {
		tags = append(tags, route.Root().Name)
	}
	for _, step := range route.Steps {
		tags = append(tags, tag(step))
	}
	return strings.Join(tags, " / ")
}

func tag(step schema.Step) string {
	if step.Member.Else {
		return "any other"
	}
	t, member := step.Group.Tag.Type, step.Member
	if member.Last != member.Tag {
		return hexadecimal(t, member.Tag) + " to " + hexadecimal(t, member.Last)
	}
	return hexadecimal(t, member.Tag)
}

func hexadecimal(t *schema.Int, v uint64) string {
	if t.Signed {
		return t.Format(v)
	}
	return fmt.Sprintf("0x%02x", v)
}

func sender(from wire.Side) string {
	if from.Has(wire.Client) && from.Has(wire.Server) {
		return "both"
	}
	return from.String()
}

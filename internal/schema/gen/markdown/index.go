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
	w.paragraph("It runs over %s, usually on port %d. Numbers are %s unless their type says otherwise. %s All messages begin as %s does.",
		strings.ToUpper(p.Transport), p.Port, order, framings[p.Framing.Kind], w.link(p.Root.Name))
	w.paragraph("Offsets and sizes are in bytes: 18.3 is three bits past byte 18, counted from the top bit, and 4+ is at least four. " +
		"An offset is left out where it depends on earlier values. " +
		"`[30]latin1` is 30 units of text, `[u16]Item` a list after its count, and `[..]byte` all that is left.")
	w.versions()
	w.paragraph("## All messages")
	w.messageTable()
}

func (w *writer) versions() {
	features := slices.SortedStableFunc(slices.Values(w.codec.Protocol.Features), func(a, b *schema.Feature) int { return cmp.Compare(a.Since, b.Since) })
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
		return slices.CompareFunc(a.Steps, b.Steps, func(a, b schema.Step) int { return cmp.Compare(a.Member.Tag, b.Member.Tag) })
	})
	var rows [][]string
	for _, e := range entries {
		summary, _, _ := strings.Cut(prose(e.Doc), ". ")
		summary = strings.TrimPrefix(strings.TrimSuffix(summary, "."), e.Name+" ")
		rows = append(rows, []string{id(e.Steps), w.link(e.Name), sender(e.Route.From), size(asWritten(e.Layout(e.Steps)).Length()), summary})
	}
	w.table([]string{"Id", "Message", "From", "Size", "It"}, rows)
}

// id spells the tags along a route.
func id(steps []schema.Step) string {
	tags := make([]string, len(steps))
	for i, step := range steps {
		tags[i] = tag(step)
	}
	return strings.Join(tags, " / ")
}

func tag(step schema.Step) string {
	if step.Member.Else {
		return "any other"
	}
	return hexadecimal(step.Group.Tag.Type, step.Member.Tag)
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

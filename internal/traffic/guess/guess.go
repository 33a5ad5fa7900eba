// Package guess compares all the messages of an id that the schema lacks, and proposes a first
// layout for them: what never changes, and what looks like a length, a counter or text.
package guess

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// The most messages of one id that are compared, and the most bytes that they may have together.
const maxSamples, maxSampleBytes = 2000, 256 << 10

// A Subject is an id as one side sends it.
type Subject struct {
	Protocol *schema.Protocol
	From     wire.Side
	ID       dynamic.ID
}

// Unknowns visits each message of unknown id in m: m itself, or those that it carries.
func Unknowns(m *traffic.Message, visit func(Subject, *dynamic.Node)) {
	var walk func(*dynamic.Node)
	walk = func(n *dynamic.Node) {
		if n.Unknown != nil && n.Unknown.ID.Group != nil {
			visit(Subject{m.Connection.Protocol.Schema(), m.From, n.Unknown.ID}, n)
			return
		}
		for _, child := range n.Children {
			walk(child)
		}
	}
	if tree := m.Tree(); tree.Err == nil {
		walk(tree.Root)
	}
}

// Samples are the messages of one [Subject], in the order in which they were sent.
type Samples struct {
	Subject
	count   int
	sizes   map[int]int // how many bodies have each
	header  int         // in bits
	samples []sample
	bytes   int
}

// A sample is what is yet to be explained of one message.
type sample struct {
	connection int
	rest       []byte
	size       int // of the whole message
}

// Add takes the node of an unknown message.
func (s *Samples) Add(connection int, n *dynamic.Node) {
	body := n.Body()
	if s.sizes == nil {
		s.sizes, s.header = map[int]int{}, n.Unknown.Header
	}
	s.count++
	s.sizes[len(body)]++
	if len(s.samples) < maxSamples && s.bytes < maxSampleBytes {
		s.samples = append(s.samples, sample{connection, slices.Clone(body), (n.End - n.Start + 7) / 8})
		s.bytes += len(body)
	}
}

// A Report is what the messages of one id have in common.
type Report struct {
	Protocol string `json:"protocol"`
	From     string `json:"from"`
	ID       string `json:"id"`
	Count    int    `json:"count"`
	// Compared is less than Count if there were very many.
	Compared int `json:"compared"`
	// Sizes are those of what follows the headers, the commonest first.
	Sizes  []Size  `json:"sizes"`
	Fields []Field `json:"fields"`
	// Draft declares the message with those fields, and Name is what it calls it.
	Name  string `json:"name"`
	Draft string `json:"draft"`
}

// A Size is a number of bytes, and how many messages have it.
type Size struct {
	Bytes int `json:"bytes"`
	Count int `json:"count"`
}

// A Field is some bytes that seem to belong together.
type Field struct {
	// Offset is in bytes from the start of the message, or -1 if it follows a field whose size varies.
	Offset int    `json:"offset"`
	Kind   string `json:"kind"` // constant, length, counter, text, list, value or rest
	Name   string `json:"name"`
	Type   string `json:"type"`
	Note   string `json:"note"`
}

// Report compares the samples, of which there is at least one.
func (s *Samples) Report() Report {
	r := Report{
		Protocol: s.Protocol.Name, From: s.From.String(), ID: s.ID.String(),
		Count: s.count, Compared: len(s.samples), Fields: s.fields(), Name: s.name(),
	}
	for _, size := range slices.Sorted(maps.Keys(s.sizes)) {
		r.Sizes = append(r.Sizes, Size{size, s.sizes[size]})
	}
	slices.SortStableFunc(r.Sizes, func(a, b Size) int { return cmp.Compare(b.Count, a.Count) })
	r.Draft = r.draft()
	return r
}

// name returns one such as ServerPacket46.
func (s *Samples) name() string {
	side := strings.ToUpper(s.From.String()[:1]) + s.From.String()[1:]
	return fmt.Sprintf("%s%s%02X", side, s.ID.Group.Name, s.ID.Tag)
}

func (r Report) draft() string {
	var text strings.Builder
	fmt.Fprintf(&text, "// A guess from %s. Bytes after the header: %s.\n",
		plural.Of(r.Compared, "message"), r.describeSizes())
	fmt.Fprintf(&text, "message %s = %s from %s {\n", r.Name, r.ID, r.From)
	for _, f := range r.Fields {
		fmt.Fprintf(&text, "\t%s: %s // %s\n", f.Name, f.Type, f.Note)
	}
	text.WriteString("}\n")
	const fileStart = "protocol draft\n\n"
	formatted, err := schema.Format(schema.NewSource("", fileStart+text.String()))
	if err != nil {
		return text.String()
	}
	return strings.TrimPrefix(formatted, fileStart)
}

func (r Report) describeSizes() string {
	const shown = 5
	if len(r.Sizes) == 1 {
		return fmt.Sprint(r.Sizes[0].Bytes)
	}
	var parts []string
	for _, size := range r.Sizes[:min(len(r.Sizes), shown)] {
		parts = append(parts, fmt.Sprintf("%d (%dx)", size.Bytes, size.Count))
	}
	if len(r.Sizes) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(r.Sizes)-shown))
	}
	return strings.Join(parts, ", ")
}

package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

const (
	bytesPerRow   = 12
	shortestRun   = 5 // of one byte, to be written as 00*5
	labelledItems = 3 // of a long list; the others share a label
)

// A labeller writes a row for each run of an example's bits.
type labeller struct {
	rows *tabwriter.Writer
	data []byte
	done int // bits
}

func (w *writer) example(e *schema.Example) {
	about := "Example, from the " + e.From.String()
	if e.Version != 0 {
		about += ", for client " + e.Version.String()
	}
	w.paragraph("%s", sentences(about+".", prose(e.Doc)))

	var text bytes.Buffer
	l := labeller{rows: tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), data: e.Bytes}
	m := w.codec.Decode(e.Bytes, e.Context())
	l.children(m.Root, "")
	if m.Err != nil { // as with an extern that is not built in
		l.row(len(e.Bytes)*8, "(not read)", "")
	}
	l.row(len(e.Bytes)*8, "(padding)", "")
	_ = l.rows.Flush() // a buffer takes all
	w.out = append(w.out, "\n```\n"...)
	for line := range strings.Lines(text.String()) {
		w.out = append(w.out, strings.TrimRight(line, " \n")+"\n"...)
	}
	w.out = append(w.out, "```\n"...)
}

func (l *labeller) children(parent *dynamic.Node, path string) {
	for i, n := range parent.Children {
		name := strings.TrimPrefix(path+"."+n.Name, ".")
		if parent.Kind == dynamic.List {
			name = fmt.Sprintf("%s[%d]", path, i)
		}
		l.row(n.Start, "(padding)", "")
		switch {
		case parent.Kind == dynamic.List && i == labelledItems && len(parent.Children) > i+1:
			l.row(parent.Children[len(parent.Children)-1].End,
				fmt.Sprintf("%s[%d..%d]", path, i, len(parent.Children)-1), "")
			return
		case n.Kind == dynamic.Filler:
		case n.Inflated:
			l.row(n.End, name, "compressed")
		case n.Defaulted:
			l.row(n.End, name, sentences(n.Text(), "by default"))
		case len(n.Children) == 0:
			l.row(n.End, name, n.Text())
		default:
			// What comes before the first child is a count, or a bit that says it is there.
			l.row(n.Children[0].Start, name, n.Text())
			l.children(n, name)
			l.row(n.End, name, "ends")
		}
	}
}

// row labels the bits up to end, if there are any.
func (l *labeller) row(end int, name, value string) {
	if end <= l.done {
		return
	}
	offset := position(int64(l.done))
	for _, bits := range spell(l.data, l.done, end) {
		_, _ = fmt.Fprintf(l.rows, "%s\t%s\t%s\t%s\n", offset, bits, name, value)
		offset, name, value = "", "", ""
	}
	l.done = end
}

// spell gives rows of bits: in hex as they are read, wherever they start, and those
// that fill no byte in binary.
func spell(data []byte, start, end int) (rows []string) {
	r := wire.NewReader(data, wire.Context{})
	r.Bits(start, "")
	whole := r.Bits((end-start)/8*8, "").Data
	var words []string
	for len(whole) > 0 {
		if run := runLength(whole); run >= shortestRun {
			words, whole = append(words, fmt.Sprintf("%02x*%d", whole[0], run)), whole[run:]
		} else {
			words, whole = append(words, fmt.Sprintf("%02x", whole[0])), whole[1:]
		}
	}
	if odd := (end - start) % 8; odd > 0 {
		words = append(words, fmt.Sprintf("0b%0*b", odd, r.Uint(odd, "")))
	}
	for row := range slices.Chunk(words, bytesPerRow) {
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

// runLength counts the first byte and its repeats.
func runLength(b []byte) (n int) {
	for n < len(b) && b[n] == b[0] {
		n++
	}
	return n
}

package diff

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// A difference is a pair as JSON has it.
type difference struct {
	Kind     string    `json:"kind"`
	Protocol string    `json:"protocol"`
	From     string    `json:"from"`
	Message  string    `json:"message"`
	A        *location `json:"a,omitempty"`
	B        *location `json:"b,omitempty"`
	Fields   []Field   `json:"fields,omitempty"`
}

type location struct {
	Connection int `json:"connection"`
	Number     int `json:"number"`
	// Fields are there for a message that the other recording lacks.
	Fields json.RawMessage `json:"fields,omitempty"`
}

// WriteJSON writes the counts and the differences as one object, on one line.
func (r *Result) WriteJSON(w io.Writer) error {
	report := struct {
		Same        bool           `json:"same"`
		A           string         `json:"a"`
		B           string         `json:"b"`
		Counts      map[string]int `json:"counts"`
		Differences []difference   `json:"differences"`
	}{r.Differences() == 0, r.A.Name, r.B.Name, r.CountsByName(), []difference{}}
	var scratch traffic.Scratch
	for _, c := range r.Connections {
		for _, p := range c.Pairs {
			if p.Outcome != Same {
				report.Differences = append(report.Differences, r.describe(&c, &p, &scratch))
			}
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

func (r *Result) describe(c *Connection, p *Pair, scratch *traffic.Scratch) difference {
	locate := func(in *Recording, connection *traffic.Connection, at Place) *location {
		if at.Number == 0 {
			return nil
		}
		l := &location{Connection: connection.ID, Number: at.Number}
		if p.Outcome == Missing || p.Outcome == Extra {
			fields := *Parts(scratch.Load(&in.Messages[at.Number-1]))[at.Part]
			fields.Kind = dynamic.Struct
			l.Fields = dynamic.Options{Reveal: r.reveal}.AppendNode(nil, &fields)
		}
		return l
	}
	return difference{
		Kind: p.Outcome.String(), Protocol: cmp.Or(c.A, c.B).Protocol.Name(), From: p.From.String(), Message: p.Name,
		A: locate(r.A, c.A, p.A), B: locate(r.B, c.B, p.B), Fields: p.Fields,
	}
}

// What the text shows of one message's fields, of one value, and of the kinds of message that differ.
const maxFields, maxValue, maxKinds = 20, 72, 8

var colors = [...]string{Different: "33", Missing: "31", Extra: "32", Moved: "36"}

// WriteText writes the differences of each connection, and then sums them up.
func (r *Result) WriteText(out io.Writer, color bool) error {
	w := bufio.NewWriter(out)
	var scratch traffic.Scratch
	if r.Differences() > 0 {
		fmt.Fprintf(w, "A: %s\nB: %s\n", r.A.Name, r.B.Name)
	}
	for _, c := range r.Connections {
		heading := "\n" + c.Title() + "\n"
		for _, p := range c.Pairs {
			if p.Outcome != Same {
				fmt.Fprint(w, heading)
				writeDifference(w, r.describe(&c, &p, &scratch), paint(p.Outcome, color))
				heading = ""
			}
		}
	}
	r.writeSummary(w)
	if r.Unasked > 0 {
		fmt.Fprintf(w, "Left out: %s that the servers sent unasked.\n", plural.Of(r.Unasked, "message"))
	}
	return w.Flush()
}

// Title says which connections these are.
func (c *Connection) Title() string {
	name := cmp.Or(c.A, c.B).Protocol.Name()
	switch {
	case c.B == nil:
		return fmt.Sprintf("%s connection %d, only in A", name, c.A.ID)
	case c.A == nil:
		return fmt.Sprintf("%s connection %d, only in B", name, c.B.ID)
	case c.A.ID != c.B.ID:
		return fmt.Sprintf("%s connection %d, which is %d in B", name, c.A.ID, c.B.ID)
	}
	return fmt.Sprintf("%s connection %d", name, c.A.ID)
}

func paint(o Outcome, color bool) string {
	word := fmt.Sprintf("%-9s", o)
	if color {
		return "\x1b[" + colors[o] + "m" + word + "\x1b[0m"
	}
	return word
}

func writeDifference(w io.Writer, d difference, word string) {
	var places []string
	for i, l := range []*location{d.A, d.B} {
		if l != nil {
			places = append(places, fmt.Sprintf("%c%d", 'A'+i, l.Number))
		}
	}
	fmt.Fprintf(w, "  %s  %-13s  %s %s", word, strings.Join(places, " "), d.From, d.Message)
	if whole := cmp.Or(d.A, d.B).Fields; len(whole) > len("{}") {
		fmt.Fprint(w, " ", excerpt(string(whole), 0))
	}
	fmt.Fprintln(w)
	for _, f := range d.Fields[:min(len(d.Fields), maxFields)] {
		fmt.Fprintf(w, "      %s: %s\n", f.Path, f.change())
	}
	if more := len(d.Fields) - maxFields; more > 0 {
		fmt.Fprintf(w, "      and %s, which --format json lists\n", plural.Of(more, "more field"))
	}
}

func (f Field) change() string {
	a, b := string(f.A), string(f.B)
	switch {
	case f.MovedTo != "":
		return "is " + f.MovedTo + " in B"
	case b == "":
		return "only in A: " + excerpt(a, 0)
	case a == "":
		return "only in B: " + excerpt(b, 0)
	}
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return excerpt(a, shared) + " -> " + excerpt(b, shared)
}

// excerpt shortens a long value to the part around one byte.
func excerpt(value string, around int) string {
	const lead = 16
	if len(value) > maxValue && around > maxValue-lead {
		value = "…" + value[around-lead:]
	}
	if len(value) > maxValue {
		value = value[:maxValue] + "…"
	}
	return strings.ToValidUTF8(value, "") // A cut may fall within a character.
}

func (r *Result) writeSummary(w io.Writer) {
	if r.Differences() == 0 {
		fmt.Fprintf(w, "No difference in %s.\n", plural.Of(r.Counts[Same], "message"))
		return
	}
	var counts []string
	for outcome := Different; outcome <= Moved; outcome++ {
		if r.Counts[outcome] > 0 {
			counts = append(counts, fmt.Sprint(r.Counts[outcome], " ", outcome))
		}
	}
	fmt.Fprintf(w, "\n%s; %d the same.\n", strings.Join(counts, ", "), r.Counts[Same])

	byName := map[string]int{}
	for _, c := range r.Connections {
		for _, p := range c.Pairs {
			if p.Outcome != Same {
				byName[p.Name]++
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(byName), func(a, b string) int {
		return cmp.Or(byName[b]-byName[a], cmp.Compare(a, b))
	})
	counts = nil
	for _, name := range names[:min(len(names), maxKinds)] {
		counts = append(counts, fmt.Sprint(name, " ", byName[name]))
	}
	if more := len(names) - maxKinds; more > 0 {
		counts = append(counts, "and "+plural.Of(more, "other"))
	}
	fmt.Fprintf(w, "By message: %s.\n", strings.Join(counts, ", "))
}

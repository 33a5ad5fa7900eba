// Package stats sums up messages instead of showing each.
package stats

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// A Counter counts what it is given, and then writes a table or JSON lines.
type Counter interface {
	Add(m *traffic.Message)
	WriteText(w io.Writer) error
	WriteJSON(w io.Writer) error
}

// Messages counts messages and their bytes by name, and unknown ones by id.
type Messages struct{ rows map[kind]*statsRow }

type kind struct {
	Protocol string `json:"protocol"`
	From     string `json:"from"`
	Message  string `json:"message"`
	Unknown  string `json:"unknown,omitempty"`
	ID       string `json:"id,omitempty"`
	// Within names the message that carries this one, and whose row has its bytes too.
	Within string `json:"within,omitempty"`
}

type statsRow struct {
	kind
	Count   int `json:"count"`
	Bytes   int `json:"bytes"`
	Errors  int `json:"errors,omitempty"`
	Guessed int `json:"guessed,omitempty"`
}

// Add implements [Counter].
func (s *Messages) Add(m *traffic.Message) {
	extras := m.Extras()
	k := kind{Protocol: m.Connection.Protocol.Name(), From: m.From.String(), Message: m.Name, Unknown: extras.Unknown}
	k.ID = extras.ID.String()
	s.addUnknown(m.Tree().Root, k)
	row := s.row(k)
	row.Count++
	row.Bytes += m.Size()
	if m.Tree().Err != nil {
		row.Errors++
	}
	if extras.Guessed != "" {
		row.Guessed++
	}
}

// addUnknown counts the messages of unknown id that a known one carries below n.
func (s *Messages) addUnknown(n *dynamic.Node, carrier kind) {
	for _, child := range n.Children {
		if u := child.Unknown; u == nil {
			s.addUnknown(child, carrier)
		} else {
			row := s.row(kind{carrier.Protocol, carrier.From, dynamic.UnknownName, u.Why, u.ID.String(), carrier.Message})
			row.Count++
			row.Bytes += (child.End - child.Start) / 8
		}
	}
}

func (s *Messages) row(k kind) *statsRow {
	row := s.rows[k]
	if row == nil {
		if s.rows == nil {
			s.rows = map[kind]*statsRow{}
		}
		row = &statsRow{kind: k}
		s.rows[k] = row
	}
	return row
}

func (s *Messages) sorted() []*statsRow {
	return slices.SortedFunc(maps.Values(s.rows), func(a, b *statsRow) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Protocol, b.Protocol), cmp.Compare(a.Message, b.Message),
			cmp.Compare(a.From, b.From), cmp.Compare(a.Unknown, b.Unknown), cmp.Compare(a.Within, b.Within))
	})
}

// WriteText implements [Counter].
func (s *Messages) WriteText(w io.Writer) error {
	rows := []string{"COUNT\tBYTES\tPROTOCOL\tFROM\tMESSAGE"}
	var total statsRow
	for _, r := range s.sorted() {
		text := fmt.Sprintf("%d\t%d\t%s\t%s\t%s", r.Count, r.Bytes, r.Protocol, r.From, r.Message)
		if r.Within != "" {
			text += " within " + r.Within
		} else {
			total.Count, total.Bytes = total.Count+r.Count, total.Bytes+r.Bytes
		}
		if r.Unknown != "" {
			text += ": " + r.Unknown
		}
		if r.Errors > 0 {
			text += fmt.Sprintf(" (%d did not decode)", r.Errors)
		}
		if r.Guessed > 0 {
			text += fmt.Sprintf(" (%d guessed)", r.Guessed)
		}
		rows = append(rows, text)
	}
	return writeTable(w, append(rows, fmt.Sprintf("%d\t%d\t\t\tin all", total.Count, total.Bytes)))
}

// WriteJSON implements [Counter].
func (s *Messages) WriteJSON(w io.Writer) error { return writeLines(w, s.sorted()) }

// Values counts how often each value of a field occurs.
type Values struct {
	name    string
	field   *filter.Field
	options dynamic.Options
	counts  map[string]*int // by the value's JSON
}

// NewValues returns a Counter for the named field.
func NewValues(scope filter.Scope, name string, o dynamic.Options) (*Values, error) {
	field, err := scope.Field(name)
	return &Values{strings.TrimSpace(name), field, o, map[string]*int{}}, err
}

// Add implements [Counter].
func (v *Values) Add(m *traffic.Message) {
	v.field.Each(m, v.options, func(value []byte) {
		count := v.counts[string(value)]
		if count == nil {
			count = new(int)
			v.counts[string(value)] = count
		}
		*count++
	})
}

type valueRow struct {
	Field string          `json:"field"`
	Value json.RawMessage `json:"value"`
	Count int             `json:"count"`
}

// sorted puts the commonest first, and among equals the shorter, so numbers ascend.
func (v *Values) sorted() (rows []valueRow, total int) {
	for value, count := range v.counts {
		rows, total = append(rows, valueRow{v.name, json.RawMessage(value), *count}), total+*count
	}
	slices.SortFunc(rows, func(a, b valueRow) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(len(a.Value), len(b.Value)), slices.Compare(a.Value, b.Value))
	})
	return rows, total
}

// WriteText implements [Counter].
func (v *Values) WriteText(w io.Writer) error {
	sorted, total := v.sorted()
	rows := []string{"COUNT\tSHARE\t" + v.name}
	for _, r := range sorted {
		rows = append(rows, fmt.Sprintf("%d\t%.1f%%\t%s", r.Count, 100*float64(r.Count)/float64(total), r.Value))
	}
	return writeTable(w, append(rows, fmt.Sprintf("%d\t\tin all, of %s", total, plural.Of(len(sorted), "value"))))
}

// WriteJSON implements [Counter].
func (v *Values) WriteJSON(w io.Writer) error {
	rows, _ := v.sorted()
	return writeLines(w, rows)
}

func writeTable(w io.Writer, rows []string) error {
	out := bufio.NewWriter(w) // It keeps the first error.
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, row)
	}
	_ = table.Flush()
	return out.Flush()
}

func writeLines[T any](w io.Writer, rows []T) error {
	out := bufio.NewWriter(w)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	for _, row := range rows {
		if err := lines.Encode(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

package inspector

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
)

// ComparisonPage is the path of the page of a [Comparison], and the name of its bundle.
const ComparisonPage = "comparison"

// A Comparison is two recordings side by side, and the routes that show them. It does not change.
type Comparison struct {
	result *diff.Result
	lines  []line
	// differing are the indexes of the lines with a difference, and of their connections' headings.
	differing []int
}

// A line is a pair, or else the heading of a connection.
type line struct {
	connection *diff.Connection
	pair       *diff.Pair
}

// ForComparison returns what shows a result.
func ForComparison(result *diff.Result) *Comparison {
	c := &Comparison{result: result}
	for i := range result.Connections {
		connection := &result.Connections[i]
		if slices.ContainsFunc(connection.Pairs, func(p diff.Pair) bool { return p.Outcome != diff.Same }) {
			c.differing = append(c.differing, len(c.lines))
		}
		c.lines = append(c.lines, line{connection: connection})
		for j := range connection.Pairs {
			if connection.Pairs[j].Outcome != diff.Same {
				c.differing = append(c.differing, len(c.lines))
			}
			c.lines = append(c.lines, line{connection, &connection.Pairs[j]})
		}
	}
	return c
}

// Home returns the path of the page.
func (*Comparison) Home() string { return ComparisonPage }

// Mount adds the page and its routes to a console.
func (c *Comparison) Mount(server *console.Server) {
	server.AddPage(console.Page{Path: ComparisonPage, Title: "Comparison"}, ComparisonPage)
	server.Operator.Handle("GET /api/comparison", httpapi.Action(c.summarize))
	server.Operator.Handle("GET /api/comparison/lines", httpapi.Action(c.list))
	server.Operator.Handle("GET /api/comparison/lines/{index}", httpapi.Action(c.show))
}

func (c *Comparison) summarize(*http.Request) (any, error) {
	headings := []int{}
	for i, l := range c.lines {
		if l.pair == nil {
			headings = append(headings, i)
		}
	}
	return map[string]any{
		"a": c.result.A.Name, "b": c.result.B.Name, "counts": c.result.CountsByName(),
		"lines": len(c.lines), "headings": headings, "differing": append([]int{}, c.differing...),
	}, nil
}

// A pairRow is a line in the list.
type pairRow struct {
	Index   int    `json:"index"`
	Heading string `json:"heading,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	A       *row   `json:"a,omitempty"`
	B       *row   `json:"b,omitempty"`
}

// list gives the lines from a position among all of them, or among those that differ.
func (c *Comparison) list(r *http.Request) (any, error) {
	p := parametersOf(r)
	start, count, differing := p.number("start", 0), min(p.number("count", defaultRows), maxRows), p.flag("differing")
	end := len(c.lines)
	if differing {
		end = len(c.differing)
	}
	rows := []pairRow{}
	for index := start; index < end && len(rows) < count; index++ {
		if differing {
			rows = append(rows, c.row(c.differing[index]))
		} else {
			rows = append(rows, c.row(index))
		}
	}
	return rows, p.err
}

func (c *Comparison) row(index int) pairRow {
	l := c.lines[index]
	if l.pair == nil {
		return pairRow{Index: index, Heading: l.connection.Title()}
	}
	side := func(in *diff.Recording, at diff.Place, value func(diff.Field) []byte) *row {
		if at.Number == 0 {
			return nil
		}
		m := new(traffic.Scratch).Load(&in.Messages[at.Number-1])
		r, fields := newRow(at.Number, m, false), preview{pairs: [][2]string{}}
		for _, f := range l.pair.Fields[:min(len(l.pair.Fields), maxPreviewPairs)] {
			if value(f) != nil {
				fields.pairs = append(fields.pairs, [2]string{f.Path, shorten(string(value(f)), maxPreviewValue)})
			}
		}
		if len(fields.pairs) == 0 {
			fields.add(diff.Parts(m)[at.Part], "")
		}
		r.Message, r.Preview = l.pair.Name, fields.pairs
		return &r
	}
	return pairRow{
		Index: index, Outcome: l.pair.Outcome.String(),
		A: side(c.result.A, l.pair.A, func(f diff.Field) []byte { return f.A }),
		B: side(c.result.B, l.pair.B, func(f diff.Field) []byte { return f.B }),
	}
}

// A pairDetail is both messages of a line, and their fields that differ.
type pairDetail struct {
	A      *detail     `json:"a,omitempty"`
	B      *detail     `json:"b,omitempty"`
	Fields []fieldPair `json:"fields"`
}

// A fieldPair has its values as text, since JavaScript would round a large number.
type fieldPair struct {
	Path    string `json:"path"`
	A       string `json:"a,omitempty"`
	B       string `json:"b,omitempty"`
	MovedTo string `json:"moved_to,omitempty"`
}

func (c *Comparison) show(r *http.Request) (any, error) {
	p := parametersOf(r)
	reveal := p.flag("reveal")
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || index < 0 || index >= len(c.lines) || c.lines[index].pair == nil {
		return nil, httpapi.Errorf(http.StatusNotFound, "there is no pair of messages at line %.20s", r.PathValue("index"))
	}
	pair := c.lines[index].pair
	side := func(in *diff.Recording, at diff.Place) *detail {
		if at.Number == 0 {
			return nil
		}
		return newDetail(at.Number, &in.Messages[at.Number-1], reveal)
	}
	d := pairDetail{side(c.result.A, pair.A), side(c.result.B, pair.B), []fieldPair{}}
	for _, f := range pair.Fields[:min(len(pair.Fields), maxRows)] {
		d.Fields = append(d.Fields, fieldPair{f.Path, shorten(string(f.A), maxValue), shorten(string(f.B), maxValue), f.MovedTo})
	}
	return d, p.err
}

package inspector

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

const defaultRows, maxRows = 100, 500

// A listing is a window on the messages that a query selects. Start, First and End
// are positions among those.
type listing struct {
	Rows  []row `json:"rows"`
	Start int   `json:"start"`
	First int   `json:"first"`
	End   int   `json:"end"`
	// Later is how many are selected but for coming after "until".
	Later int `json:"later"`

	Newest     int  `json:"newest"`
	Kept       int  `json:"kept"`
	Dropped    int  `json:"dropped"`
	Unsearched int  `json:"unsearched"`
	Growing    bool `json:"growing"`
}

type row struct {
	ID         int    `json:"id"`
	Time       string `json:"time,omitempty"`
	Connection int    `json:"connection"`
	Protocol   string `json:"protocol"`
	From       string `json:"from"`
	Message    string `json:"message"`
	Size       int    `json:"size"`
	// Preview is the paths and values of the first fields.
	Preview   [][2]string `json:"preview"`
	Error     string      `json:"error,omitempty"`
	Guessed   string      `json:"guessed,omitempty"`
	Marked    bool        `json:"marked,omitempty"`
	Transport bool        `json:"transport,omitempty"`
	// Change and ChangedBy say what a proxy has done to it.
	Change    traffic.ChangeKind `json:"change,omitempty"`
	ChangedBy string             `json:"changed_by,omitempty"`
}

// list gives the rows from a position, those around a message, or else the last.
func (in *Inspector) list(r *http.Request) (any, error) {
	p := parametersOf(r)
	start, around, count := p.number("start", -1), p.number("around", -1), p.number("count", defaultRows)
	if count > maxRows {
		return nil, badRequest("count is at most %d; /api/inspector/export gives all", maxRows)
	}
	s, err := in.selection(p)
	if err != nil {
		return nil, err
	}
	growing := in.live != nil || in.reading.Load() // Read first, so that the last messages are not missed.
	all := in.advance(r.Context(), s)
	f := all.between(s.after, s.until)

	at := len(f.ids)
	if start >= 0 {
		at = start - f.first
	} else if around >= 0 {
		at, _ = slices.BinarySearch(f.ids, around)
		at -= count / 2
	}
	at = max(0, min(at, len(f.ids)-count))
	l := listing{
		Rows: []row{}, Start: f.first + at, First: f.first, End: f.first + len(f.ids),
		Later:  len(all.between(max(s.after, s.until), maxNumber).ids),
		Newest: f.newest, Kept: f.newest + 1 - f.oldest, Dropped: f.dropped, Unsearched: f.newest + 1 - f.next, Growing: growing,
	}
	var scratch traffic.Scratch
	for _, id := range f.ids[at:min(at+count, len(f.ids))] {
		l.Rows = append(l.Rows, newRow(id, scratch.Load(f.message(id)), s.reveal))
	}
	return l, nil
}

func newRow(id int, m *traffic.Message, reveal bool) row {
	tree, extras := m.Tree(), m.Extras()
	p := preview{reveal: reveal && !extras.Blanked, pairs: [][2]string{}}
	p.add(tree.Root, "")
	r := row{
		ID: id, Connection: m.Connection.ID, Protocol: tree.Protocol, From: m.From.String(), Message: m.Name, Size: m.Size(),
		Preview: p.pairs, Guessed: extras.Guessed, Marked: tree.Root.HoldsMark(), Transport: m.Transport,
	}
	if !m.Time.IsZero() {
		r.Time = strings.TrimPrefix(m.Time.UTC().Format("2006-01-02 15:04:05.000000"), "0000-01-01 ")
	}
	if extras.Change != nil {
		r.Change, r.ChangedBy = extras.Change.Kind, extras.Change.By
	}
	if tree.Err != nil {
		r.Error = tree.Err.Error()
	}
	return r
}

// What a preview holds in all, and of one value.
const maxPreviewPairs, maxPreviewValue = 14, 80

type preview struct {
	reveal bool
	pairs  [][2]string
}

// add names each field as a filter does: by its path, without the indexes of lists.
func (p *preview) add(parent *dynamic.Node, parentPath string) {
	for _, n := range parent.Children {
		path := strings.Trim(parentPath+"."+n.Name, ".")
		holdsGroups := n.Kind == dynamic.List && len(n.Children) > 0 && n.Children[0].Kind != dynamic.Leaf
		switch {
		case len(p.pairs) >= maxPreviewPairs:
			return
		case !n.HasValue() || n.Computed || n.Defaulted || n.Kind == dynamic.Absent:
		case n.Secret && !p.reveal:
			p.pairs = append(p.pairs, [2]string{path, dynamic.Mask})
		case n.Kind == dynamic.Nested:
			p.pairs = append(p.pairs, [2]string{"", n.Text()})
			p.add(n, "")
		case n.Kind == dynamic.Struct && !isTuple(n), holdsGroups:
			p.add(n, path)
		default:
			p.pairs = append(p.pairs, [2]string{path, brief(n)})
		}
	}
}

func brief(n *dynamic.Node) string {
	if n.Label != "" {
		return shorten(strconv.Quote(n.Label), maxPreviewValue)
	}
	text := valueText(n, maxPreviewValue)
	if styleOf(n) == styleName {
		text, _, _ = strings.Cut(text, " (") // the number
	}
	return text
}

package inspector

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"slices"

	"github.com/retrowire/retrowire/internal/console"
	"github.com/retrowire/retrowire/internal/filter"
	"github.com/retrowire/retrowire/internal/traffic"
)

// maxConnections is how many of the latest a summary lists.
const maxConnections = 300

// A summary counts the messages that are kept.
type summary struct {
	Capture         string            `json:"capture,omitempty"`
	Live            bool              `json:"live"`
	Kinds           []kindCount       `json:"kinds"`
	Connections     []connectionCount `json:"connections"`
	ConnectionCount int               `json:"connection_count"`
	Notices         []notice          `json:"notices"`
	NoticeCount     int               `json:"notice_count"`
}

type kindCount struct {
	Protocol string `json:"protocol"`
	Message  string `json:"message"`
	Count    int    `json:"count"`
}

type connectionCount struct {
	ID       int            `json:"id"`
	Protocol string         `json:"protocol"`
	Client   netip.AddrPort `json:"client"`
	Server   netip.AddrPort `json:"server"`
	Count    int            `json:"count"`
}

type notice struct {
	Text string `json:"text"`
	Lost bool   `json:"lost"`
}

func (in *Inspector) summarize(*http.Request) (any, error) {
	h := &in.history
	h.mu.Lock()
	kinds, connections, notices, noticeCount := maps.Clone(h.kinds), maps.Clone(h.connections), h.notices, h.noticeCount
	h.mu.Unlock()

	s := summary{
		Capture: in.name, Live: in.live != nil, NoticeCount: noticeCount,
		Kinds: []kindCount{}, Connections: []connectionCount{}, Notices: []notice{},
	}
	for k, count := range kinds {
		s.Kinds = append(s.Kinds, kindCount{k.protocol, k.message, count})
	}
	slices.SortFunc(s.Kinds, func(a, b kindCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Message, b.Message), cmp.Compare(a.Protocol, b.Protocol))
	})
	for c, count := range connections {
		if c.ID != 0 {
			s.Connections = append(s.Connections, connectionCount{c.ID, c.Protocol.Name(), c.Client, c.Server, count})
		}
	}
	slices.SortFunc(s.Connections, func(a, b connectionCount) int { return a.ID - b.ID })
	s.Connections, s.ConnectionCount = last(s.Connections, maxConnections), len(s.Connections)
	for _, n := range notices {
		s.Notices = append(s.Notices, notice{n.String(), n.Lost})
	}
	return s, nil
}

// An assistance is for a filter that is being typed. Its places are in runes.
type assistance struct {
	// From is where the text starts that a completion replaces, up to the cursor.
	From        int          `json:"from"`
	Completions []completion `json:"completions"`
	Mistake     *mistake     `json:"mistake,omitempty"`
}

type completion struct {
	Text string `json:"text"`
	Kind string `json:"kind"`
	Doc  string `json:"doc,omitempty"`
}

type mistake struct {
	From    int    `json:"from"`
	To      int    `json:"to"`
	Message string `json:"message"`
}

func (in *Inspector) assist(r *http.Request) (any, error) {
	var typed struct{ Before, After string } // the cursor
	if err := console.ReadJSON(r, &typed); err != nil {
		return nil, err
	}
	scope, err := in.scope(false)
	if err != nil {
		return nil, err
	}
	a := assistance{Completions: []completion{}}
	_, err = scope.Compile(typed.Before + typed.After)
	if e, ok := errors.AsType[*filter.Error](err); ok {
		a.Mistake = &mistake{e.From, e.To, e.Message}
	}
	var completions []filter.Completion
	a.From, completions = in.narrow(scope).Complete(typed.Before)
	for _, c := range completions {
		a.Completions = append(a.Completions, completion(c))
	}
	return a, nil
}

// narrow leaves out the games of which there are no messages, unless that is all.
func (in *Inspector) narrow(scope filter.Scope) filter.Scope {
	seen := map[string]bool{}
	in.history.mu.Lock()
	for k := range in.history.kinds {
		seen[k.protocol] = true
	}
	in.history.mu.Unlock()
	if len(seen) > 0 {
		scope.Protocols = slices.DeleteFunc(slices.Clone(scope.Protocols), func(p *traffic.Protocol) bool { return !seen[p.Name()] })
	}
	return scope
}

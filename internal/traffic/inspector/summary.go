package inspector

import (
	"cmp"
	"maps"
	"net/http"
	"net/netip"
	"slices"
)

// maxConnections is how many of the latest a summary lists.
const maxConnections = 300

// A summary counts the messages that are kept.
type summary struct {
	Capture         string            `json:"capture,omitempty"`
	Live            bool              `json:"live"`
	CanChange       bool              `json:"can_change,omitempty"`
	Kinds           []kindCount       `json:"kinds"`
	Unknowns        []unknownCount    `json:"unknowns"`
	Connections     []connectionCount `json:"connections"`
	ConnectionCount int               `json:"connection_count"`
	Notices         []notice          `json:"notices"`
	NoticeCount     int               `json:"notice_count"`
	// Revision changes when a saved schema has changed how the messages read.
	Revision       int      `json:"revision"`
	SchemaMistakes []string `json:"schema_mistakes,omitempty"`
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
	unknowns, revision := maps.Clone(h.unknowns), h.revision
	h.mu.Unlock()

	s := summary{
		Capture: in.name, Live: in.live != nil, CanChange: in.canChange(), NoticeCount: noticeCount,
		Unknowns: listUnknowns(unknowns), Revision: revision, SchemaMistakes: in.schemas.allMistakes(),
		Kinds: []kindCount{}, Connections: []connectionCount{}, Notices: []notice{},
	}
	for k, count := range kinds {
		s.Kinds = append(s.Kinds, kindCount{k.protocol, k.message, count})
	}
	slices.SortFunc(s.Kinds, func(a, b kindCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Message, b.Message), cmp.Compare(a.Protocol, b.Protocol))
	})
	var merged counts[connectionCount] // A connection has one value for each schema that has read it.
	for c, count := range connections {
		if c.ID != 0 {
			merged.add(connectionCount{ID: c.ID, Protocol: c.Protocol.Name(), Client: c.Client, Server: c.Server}, count)
		}
	}
	for c, count := range merged {
		c.Count = count
		s.Connections = append(s.Connections, c)
	}
	slices.SortFunc(s.Connections, func(a, b connectionCount) int { return a.ID - b.ID })
	s.Connections, s.ConnectionCount = last(s.Connections, maxConnections), len(s.Connections)
	for _, n := range notices {
		s.Notices = append(s.Notices, notice{n.String(), n.Lost})
	}
	return s, nil
}

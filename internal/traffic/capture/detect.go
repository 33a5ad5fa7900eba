package capture

import (
	"cmp"
	"slices"

	"github.com/retrowire/retrowire/internal/traffic"
)

// A game can be told from the first openingSize bytes of its client. No flow stays
// undecided for more chunks than that, or with a backlog larger than maxBacklog.
const openingSize, maxBacklog = 256, 4 << 10

// decide makes the flow a game's connection or passes it over, if enough of it has
// been seen. If no more will come, that is enough.
func (f *flow) decide(final bool) {
	named, client := f.byPort()
	if rivals := f.rivals(named, client); len(rivals) > 1 && len(f.backlog) > 0 {
		best, sure := traffic.Choose(rivals, func(r *traffic.Reader) { f.replay(r, client) })
		if !sure && !final && !f.sentEnough() {
			return
		}
		named = best
	}
	switch t := f.table; {
	case len(f.backlog) == 0 && named != nil: // a game's connection that sent nothing
		t.enter(f, finished)
		return
	case len(f.backlog) == 0, len(t.Ports) > 0 && client == unknownEnd:
		f.passOver()
		return
	case named != nil && f.sawHandshake:
		f.startReading(named, client, false)
		return
	}
	if p, opener := f.byOpening(named); p != nil {
		f.startReading(p, opener, false)
		return
	}
	switch t := f.table; {
	case !final && !f.udp && !f.sentEnough():
	case named != nil:
		f.startReading(named, client, true)
	case client != unknownEnd:
		if t.payloads == nil {
			t.payloads = traffic.Payloads()
		}
		f.startReading(t.payloads, client, false)
	default:
		f.passOver()
	}
}

// byPort returns the protocol and the client that the ports tell of. With a port that
// the user has given there may be a client and no protocol.
func (f *flow) byPort() (named *traffic.Protocol, client int) {
	t, clients := f.table, f.clients()
	if p := t.protocol(f.recorded); p != nil && len(t.Ports) == 0 {
		if !f.udp && len(clients) > 1 && listensOn(p, f.server(clients[1])) { // Its start has been cut off.
			return p, clients[1]
		}
		return p, clients[0]
	}
	for _, client := range clients {
		switch server := f.server(client); {
		case !slices.Contains(t.Ports, server.port):
		case !t.Chosen:
			return cmp.Or(t.protocol(f.recorded), t.byUsualPort(server)), client
		case len(f.sameTransport()) > 0:
			return cmp.Or(t.byUsualPort(server), f.sameTransport()[0]), client
		}
	}
	for _, client := range clients {
		if p := t.byUsualPort(f.server(client)); p != nil && len(t.Ports) == 0 {
			return p, client
		}
	}
	for _, client := range clients {
		if p := t.redirects[f.server(client)]; p != nil {
			return p, client
		}
	}
	return nil, unknownEnd
}

func (f *flow) sameTransport() []*traffic.Protocol {
	return slices.DeleteFunc(slices.Clone(f.table.Protocols), func(p *traffic.Protocol) bool { return isUDP(p) != f.udp })
}

// rivals returns the user's protocols that the ports allow as well as the named one, which is first.
func (f *flow) rivals(named *traffic.Protocol, client int) []*traffic.Protocol {
	t := f.table
	if named == nil || !t.Chosen || len(t.Protocols) == 1 {
		return nil
	}
	rivals, server := []*traffic.Protocol{named}, f.server(client)
	anyPort := f.recorded != "" || slices.Contains(t.Ports, server.port)
	for _, p := range f.sameTransport() {
		if p != named && (anyPort || listensOn(p, server)) {
			rivals = append(rivals, p)
		}
	}
	return rivals
}

// replay gives a reader on trial all that the flow has held back.
func (f *flow) replay(r *traffic.Reader, client int) {
	if !f.udp && !f.sawHandshake {
		r.MarkLate(f.backlog[0].time)
	}
	for _, c := range f.backlog {
		c.feed(r, sideOf(c.sender, client))
	}
}

// clients returns the ends that may be the client, the likelier first.
func (f *flow) clients() []int {
	if f.sawHandshake {
		return []int{f.client}
	}
	return []int{f.first, 1 - f.first}
}

func (f *flow) server(client int) service { return service{f.udp, f.ends[1-client].Port()} }

// byUsualPort returns the protocol whose servers usually listen on a port, or nil.
func (t *table) byUsualPort(s service) *traffic.Protocol {
	for _, p := range t.Protocols {
		if listensOn(p, s) {
			return p
		}
	}
	return nil
}

func listensOn(p *traffic.Protocol, s service) bool {
	listed := p.Tracker != nil && slices.Contains(p.Tracker.Ports(), s.port)
	return isUDP(p) == s.udp && (p.Schema().ListensOn(s.port) || listed)
}

// byOpening returns the protocol that starts as the latest sender has. If the ports
// name one, no other is tried.
func (f *flow) byOpening(named *traffic.Protocol) (*traffic.Protocol, int) {
	sender := f.backlog[len(f.backlog)-1].sender
	if !slices.Contains(f.clients(), sender) {
		return nil, unknownEnd
	}
	var first []byte
	for _, c := range f.backlog {
		if c.sender != sender {
			continue
		}
		first = append(first, c.data[:min(len(c.data), openingSize)]...)
		if c.missing > 0 {
			break
		}
	}
	for _, p := range f.table.Protocols {
		if (named == nil || p == named) && isUDP(p) == f.udp && p.Tracker != nil && len(first) > 0 && p.Tracker.Opens(first) {
			return p, sender
		}
	}
	return nil, unknownEnd
}

// sentEnough reports whether an opening would have shown by now. In every game the
// server answers only a whole one.
func (f *flow) sentEnough() bool {
	var sent [2]int
	answered := false
	for _, c := range f.backlog {
		sent[c.sender] += len(c.data) + c.missing
		answered = answered || sent[1-c.sender] > 0 && (!f.sawHandshake || c.sender != f.client)
	}
	if f.sawHandshake {
		return answered || sent[f.client] >= openingSize || sent[1-f.client] >= maxBacklog || len(f.backlog) > openingSize
	}
	return answered || max(sent[0], sent[1]) >= openingSize
}

package raknet

import (
	"container/list"
	"net/netip"
	"slices"
)

// A peer is a Listener's record of one connection.
type peer struct {
	conn    *Conn
	offered bool          // It has been queued for Accept.
	held    int           // bytes, as last noted
	waiting *list.Element // its place among the unfinished, or nil
}

func (p *peer) address() netip.AddrPort { return p.conn.session.remote }

// peers are a Listener's connections. One is unfinished until its handshake is
// done and its address is proven.
type peers struct {
	byAddress      map[netip.AddrPort]*peer
	unfinished     *list.List             // oldest first
	unfinishedByIP map[netip.Addr][]*peer // likewise
	held           int                    // bytes, by them all
}

func newPeers() peers {
	return peers{make(map[netip.AddrPort]*peer), list.New(), make(map[netip.Addr][]*peer), 0}
}

func (ps *peers) add(c *Conn) *peer {
	p := &peer{conn: c}
	p.waiting = ps.unfinished.PushBack(p)
	ip := p.address().Addr()
	ps.unfinishedByIP[ip] = append(ps.unfinishedByIP[ip], p)
	ps.byAddress[p.address()] = p
	return p
}

func (ps *peers) finish(p *peer) {
	if p.waiting == nil {
		return
	}
	ps.unfinished.Remove(p.waiting)
	p.waiting = nil
	ip := p.address().Addr()
	rest := slices.DeleteFunc(ps.unfinishedByIP[ip], func(other *peer) bool { return other == p })
	if len(rest) > 0 {
		ps.unfinishedByIP[ip] = rest
	} else {
		delete(ps.unfinishedByIP, ip)
	}
}

func (ps *peers) remove(p *peer) {
	ps.finish(p)
	ps.note(p, 0)
	delete(ps.byAddress, p.address())
}

func (ps *peers) note(p *peer, held int) {
	ps.held += held - p.held
	p.held = held
}

// recount notes what has been read meanwhile, and returns the peer that holds the most.
func (ps *peers) recount() (most *peer) {
	for _, p := range ps.byAddress {
		ps.note(p, p.conn.held())
		if most == nil || p.held > most.held {
			most = p
		}
	}
	return most
}

func (ps *peers) finished() int { return len(ps.byAddress) - ps.unfinished.Len() }

// evictable returns the unfinished peer that must go before an address may add
// another, or nil. The finished ones alone must be fewer than the limit.
func (ps *peers) evictable(ip netip.Addr, limits *Config) *peer {
	if own := ps.unfinishedByIP[ip]; len(own) >= limits.MaxUnfinished {
		return own[0]
	}
	if len(ps.byAddress) >= limits.MaxConns {
		return ps.unfinished.Front().Value.(*peer)
	}
	return nil
}

func (ps *peers) all() []*Conn {
	conns := make([]*Conn, 0, len(ps.byAddress))
	for _, p := range ps.byAddress {
		conns = append(conns, p.conn)
	}
	return conns
}

package replay

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/wire"
)

// A session is a recorded client on its new connection.
type session struct {
	*client
	answers
	conn                 link.Conn
	reader               *traffic.Reader
	closed, sendingEnded bool
	// waiting are the tallies of the answers that are waited for.
	waiting []*tally
	// These are the recording's redirects and the new server's, in the same order.
	redirects    []*traffic.Message
	destinations []string
	// active is when it last sent a message, or had an answer that was waited for.
	active time.Time
	// actions holds when the client last did each thing that a [Pacer] times.
	actions map[string]mark
}

func (s *session) isOwed() bool {
	return slices.ContainsFunc(s.waiting, func(t *tally) bool { return t.owed > 0 })
}

// An arrival is what one connection's socket has given.
type arrival struct {
	session *session
	at      time.Time
	frames  []link.Frame
	err     error
}

// socketTimeout bounds connecting, and a write to a server that does not read.
const socketTimeout = 10 * time.Second

// connect returns a session that is closed if there is no server for it.
func (p *player) connect(c *client) *session {
	s := &session{client: c, closed: true, actions: map[string]mark{}}
	s.answers = newAnswers(&p.comparer)
	p.sessions[c] = s
	address := p.To
	if c.via != nil {
		from := p.sessions[c.via.from]
		address, s.dictionary.earlier = p.awaitRedirect(from, c.via.message), from.dictionary
		if address == "" {
			p.note(s, "it is not made, since the server has not sent connection %d on to it", from.connection.ID)
			return s
		}
	}
	p.hangUpFinished()
	p.listen(p.hungUp.live.Add(settleTime), nil) // The account that logs in may be the one that has just left.
	ctx, cancel := context.WithTimeout(p.ctx, socketTimeout)
	defer cancel()
	conn, err := link.Dial(ctx, p.protocol, address, p.linkOptions(c))
	switch {
	case err == nil:
		p.start(s, conn)
	case len(p.sessions) == 1:
		p.cancel(cannotConnect(address, err))
	case p.ctx.Err() == nil:
		p.failed = true
		p.note(s, "%v", cannotConnect(address, err))
	}
	return s
}

// cannotConnect quotes the address, which may be a server's text.
func cannotConnect(address string, err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New(lookup.Err)
	}
	return fmt.Errorf("cannot connect to %q: %w", address, err)
}

// awaitRedirect returns where the new server sends a client in place of a recorded redirect, or "".
func (p *player) awaitRedirect(from *session, recorded *traffic.Message) string {
	nth := slices.Index(from.redirects, recorded)
	p.listen(time.Now().Add(patience*p.Wait), func() bool {
		return from.closed || len(from.destinations) > max(nth, 0)
	})
	from.settle()
	if len(from.destinations) == 0 {
		return ""
	} else if nth < 0 || nth >= len(from.destinations) {
		nth = len(from.destinations) - 1
	}
	return from.destinations[nth]
}

func (p *player) linkOptions(c *client) link.Options {
	o := link.Options{Version: p.protocol.Version}
	for _, m := range c.opening {
		if p.Encrypt != nil && *p.Encrypt || p.Encrypt == nil && m.Extras().Encrypted {
			o.Encrypt = true
		}
	}
	if o.Encrypt && c.via == nil { // The keys depend on a version that an old client does not send first.
		o.Version = c.opening[0].Version
	}
	return o
}

func (p *player) start(s *session, conn link.Conn) {
	s.conn, s.closed, s.active = conn, false, time.Now()
	server, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	connection := &traffic.Connection{ID: s.connection.ID, Protocol: p.protocol, Server: server}
	s.reader = traffic.NewReader(connection, &p.handler)
	p.open = append(p.open, s)
	p.readers.Go(func() {
		stop := context.AfterFunc(p.ctx, func() { _ = conn.Close() })
		defer stop()
		defer func() { _ = conn.Close() }()
		for err := error(nil); err == nil; {
			a := arrival{session: s}
			a.frames, a.err = conn.Receive()
			a.at, err = time.Now(), a.err
			select {
			case p.arrivals <- a:
			case <-p.ctx.Done():
				return
			}
		}
	})
}

// expect notes a message of the recorded server.
func (p *player) expect(s *session, st *step) {
	m := st.message
	p.room += upkeep + len(m.Bytes)
	if st.redirects {
		s.redirects = append(s.redirects, m)
	}
	for _, part := range diff.Parts(m) {
		t := s.tally(part.Text())
		s.keep(t, &t.recorded, s.recordedFirst, m, part)
		if p.varying[part.Text()] || p.unasked(m) {
			continue
		}
		t.owed++
		if m.Time.Sub(p.latest.recorded) <= p.Wait {
			p.prompt++
		}
		if !slices.Contains(s.waiting, t) {
			s.waiting = append(s.waiting, t)
		}
	}
}

func (p *player) receive(a arrival) {
	s := a.session
	if s.closed {
		return
	}
	for _, f := range a.frames {
		m := traffic.Message{Time: a.at, From: wire.Server, Bytes: f.Bytes}
		m.State, m.Version = f.Context.State, f.Context.Version
		if f.Form != link.Whole {
			m.Amend().Guessed = "the server's bytes are no whole message"
		}
		s.reader.Take(m)
		p.count(s, p.result.Messages[len(p.result.Messages)-1])
	}
	if a.err != nil {
		p.lose(s, a.err)
	}
}

func (p *player) record(m *traffic.Message) {
	p.result.Add(m)
	if m.From == wire.Server {
		p.room -= upkeep + len(m.Bytes)
	}
	if p.room < 0 {
		p.cancel(fmt.Errorf("the server has sent over %d MiB more than the recording has", maxSurplus>>20))
	}
}

// count notes a message of the new server.
func (p *player) count(s *session, m traffic.Message) {
	p.answered = true
	if to := destination(&m); to != "" {
		s.destinations = append(s.destinations, to)
		for _, key := range keysOf(true, &m) {
			s.dictionary.latest[key.name] = key
		}
	}
	for _, part := range diff.Parts(&m) {
		t := s.tally(part.Text())
		if t.owed > 0 && !t.failed {
			s.active = m.Time
		}
		t.owed--
		s.keep(t, &t.live, s.liveFirst, &m, part)
	}
}

package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

// A session is a recorded client on its new connection.
type session struct {
	*client
	answers
	conn   link.Conn
	reader *traffic.Reader
	closed bool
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
	if p.hangUpFinished() {
		p.listen(p.hungUp.Add(settleTime), nil)
	}
	ctx, cancel := context.WithTimeout(p.ctx, socketTimeout)
	defer cancel()
	conn, err := link.Dial(ctx, p.protocol, address, p.linkOptions(c))
	switch {
	case err == nil:
		p.start(s, conn)
	case len(p.sessions) == 1:
		p.cancel(fmt.Errorf("cannot connect to %s: %w", address, files.Cause(err)))
	case p.ctx.Err() == nil:
		p.failed = true
		p.note(s, "cannot connect to %q: %v", address, files.Cause(err))
	}
	return s
}

// awaitRedirect returns where the new server sends a client in place of a recorded redirect, or "".
func (p *player) awaitRedirect(from *session, recorded *traffic.Message) string {
	nth := slices.Index(from.redirects, recorded)
	p.listen(time.Now().Add(patience*p.Wait), func() bool { return from.closed || len(from.destinations) > nth })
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
	s.reader = traffic.NewReader(&traffic.Connection{ID: s.connection.ID, Protocol: p.protocol}, &p.handler)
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

// hangUp gives the server a moment for any answer too many, and closes the connection.
func (p *player) hangUp(s *session) {
	if !s.hasty {
		p.listen(s.active.Add(settleTime), nil)
	}
	p.drop(s)
	p.hungUp = time.Now()
}

func (p *player) drop(s *session) {
	if !s.closed {
		s.closed, p.open = true, slices.DeleteFunc(slices.Clone(p.open), func(other *session) bool { return other == s })
		p.readers.Go(func() { _ = s.conn.Close() }) // RakNet's waits for the server.
	}
}

// expect notes a message of the recorded server.
func (p *player) expect(s *session, m *traffic.Message) {
	p.room += upkeep + len(m.Bytes)
	if m.Extras().Redirect.Port() != 0 {
		s.redirects = append(s.redirects, m)
	}
	for _, part := range diff.Parts(m) {
		t := s.tally(part.Text())
		t.owed++
		if m.Time.Sub(p.latest.recorded) <= p.Wait {
			p.prompt++
		}
		if !p.varying[part.Text()] && !slices.Contains(s.waiting, t) {
			s.waiting = append(s.waiting, t)
		}
		s.keep(t, &t.recorded, m, part)
		s.tell(m, part)
	}
}

func (p *player) receive(a arrival) {
	s := a.session
	if s.closed {
		return
	}
	for _, f := range a.frames {
		m := traffic.Message{Time: a.at, From: wire.Server, State: f.Context.State, Version: f.Context.Version, Bytes: f.Bytes}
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
	if to := destination(&m, s.conn.RemoteAddr()); to != "" {
		s.destinations = append(s.destinations, to)
	}
	for _, part := range diff.Parts(&m) {
		t := s.tally(part.Text())
		if t.owed > 0 && !t.unasked && !p.varying[part.Text()] {
			s.active = m.Time
		}
		t.owed--
		s.keep(t, &t.live, &m, part)
	}
}

// lose ends a connection that has failed. That is worth a note only if its client has more to send.
func (p *player) lose(s *session, err error) {
	p.drop(s)
	rest := p.steps[min(p.position, s.last+1) : s.last+1]
	at := slices.IndexFunc(rest, func(st step) bool { return st.client == s.client && st.action == send })
	switch {
	case p.ctx.Err() != nil:
	case !errors.Is(err, io.EOF):
		p.note(s, "it is lost: %v", files.Cause(err))
	case at >= 0:
		p.note(s, "the server hung up before message %d, %s", rest[at].number, rest[at].message.Name)
	}
}

func (p *player) send(s *session, st *step) {
	data, err := p.carryOver(s, st.message)
	if err != nil {
		p.note(s, "message %d, %s, has its recorded values: %v", st.number, st.message.Name, err)
	}
	if s.closed {
		return
	} else if data == nil {
		data = st.message.Bytes
	}
	s.active = time.Now()
	stalled := time.AfterFunc(socketTimeout, func() { _ = s.conn.Close() })
	err = s.conn.Send(link.Frame{Bytes: data})
	if !stalled.Stop() {
		err = errors.New("the server does not read what is sent")
	}
	if err != nil {
		// The server may have said why before it hung up.
		p.listen(time.Now().Add(settleTime), func() bool { return s.closed })
		if !s.closed {
			p.lose(s, err)
		}
		return
	}
	m := st.message
	s.reader.Take(traffic.Message{Time: s.active, From: m.From, State: m.State, Version: m.Version, Bytes: data})
}

// carryOver returns m with the new server's values in place of the recorded one's, or nil if it is the same.
func (p *player) carryOver(s *session, m *traffic.Message) ([]byte, error) {
	s.settle()
	if p.scratch.Load(m).Tree().Err != nil {
		return nil, nil
	}
	return rule.Rewrite(m, func(m *traffic.Message) (changed bool, _ error) {
		for _, part := range diff.Parts(m) {
			for n := range chosenIn(part) {
				recorded := valueOf(m, n)
				if live, known := p.awaitValue(s, recorded, n); known && live != recorded {
					live.assignTo(n)
					changed = true
				}
			}
		}
		return changed, nil
	})
}

// awaitValue translates a value. If the recorded server has told it and the new one not yet, it waits once.
func (p *player) awaitValue(s *session, v value, n *dynamic.Node) (live value, known bool) {
	translated := func() bool {
		s.settle()
		live, known = s.dictionary.translate(v, n)
		return known || s.closed || !s.told[v]
	}
	if !translated() && !s.dictionary.isNobody(v, n) {
		p.listen(time.Now().Add(p.Wait), translated)
		s.told[v] = false
	}
	return live, known
}

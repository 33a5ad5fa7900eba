package replay

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/files"
)

// hangUpTogether takes the step that is due and the hangups right after it. Clients that left together
// did not hear of each other's leaving.
func (p *player) hangUpTogether() {
	var leaving []*session
	for _, st := range p.steps[p.position:] {
		if st.action != hangUp || p.Paced && st.at.Sub(p.latest.recorded) > settleTime {
			break
		}
		leaving = append(leaving, p.sessions[st.client])
	}
	p.hangUp(leaving)
}

// hangUpFinished closes the connections that have no steps left, if the recording does not say when they
// were closed. It is for when a client's leaving may be what the next step needs.
func (p *player) hangUpFinished() (closed bool) {
	if p.knowsHangups {
		return false
	}
	finished := slices.DeleteFunc(slices.Clone(p.open), func(s *session) bool {
		return s.last >= p.position || s.isOwed()
	})
	if len(finished) > 0 {
		p.hangUp(finished)
	}
	return len(finished) > 0
}

// hangUp gives the server a moment for any answer too many, and closes the connections.
func (p *player) hangUp(sessions []*session) {
	for _, s := range sessions {
		if !s.hasty {
			p.listen(s.active.Add(settleTime), func() bool { return s.closed })
		}
	}
	for _, s := range sessions {
		p.drop(s)
	}
	p.hungUp = mark{p.latest.recorded, time.Now()}
}

// endSending closes the sending half of the TCP connection that was the first to have no steps left,
// since the answers that it is owed may be those to its leaving.
func (p *player) endSending() (ended bool) {
	var first *session
	for _, s := range p.open {
		finished := s.last < p.position || s.last == p.position && p.steps[s.last].action == hangUp
		if finished && !s.sendingEnded && s.isOwed() && (first == nil || s.last < first.last) {
			first = s
		}
	}
	if first == nil {
		return false
	}
	first.sendingEnded = true
	conn, isTCP := first.conn.(interface{ CloseWrite() error })
	return isTCP && conn.CloseWrite() == nil
}

func (p *player) drop(s *session) {
	if !s.closed {
		s.closed = true
		p.open = slices.DeleteFunc(slices.Clone(p.open), func(other *session) bool { return other == s })
		p.readers.Go(func() { _ = s.conn.Close() }) // RakNet's waits for the server.
	}
}

// lose ends a connection that has failed. That is worth a note only if its client has more to send.
func (p *player) lose(s *session, err error) {
	p.drop(s)
	rest := p.steps[min(p.position, s.last+1) : s.last+1]
	at := slices.IndexFunc(rest, func(st step) bool { return st.client == s.client && st.action == send })
	switch {
	case p.ctx.Err() != nil:
	case !p.answered && p.protocol.Schema().Transport == "udp": // Only now does UDP tell that nobody listens.
		p.cancel(cannotConnect(p.To, err))
	case !errors.Is(err, io.EOF) && (at >= 0 || s.isOwed()):
		p.note(s, "it is lost: %v", files.Cause(err))
	case at >= 0:
		p.note(s, "the server hung up before message %d, %s", rest[at].number, rest[at].message.Name)
	}
}

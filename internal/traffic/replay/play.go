package replay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
)

// Options say where and how a script is played.
type Options struct {
	// To is the server's host and port.
	To string
	// Wait is how long a message is held back for an answer that does not come.
	Wait time.Duration
	// Paced keeps the recorded times between messages, in place of waiting for answers.
	Paced bool
	// Encrypt, if not nil, says whether clients use ciphers that are optional. Else they do as they did.
	Encrypt *bool
	// Note is told what happens besides answers, such as that the server hangs up.
	Note func(traffic.Notice)
}

// ErrIncomplete comes with a replay in which some connection could not be made.
var ErrIncomplete = errors.New("some connections could not be made")

const (
	// settleTime is left to the server for what the recording does not tell us to wait for: an answer
	// too many, or noticing that a client has gone.
	settleTime = 150 * time.Millisecond
	// orderTime is left between the messages of two clients, so that the server takes them in order.
	orderTime, leastOrderTime = 10 * time.Millisecond, time.Millisecond
	// patience multiplies the wait for a redirect, without which a client cannot go on.
	patience = 5
	// maxSurplus bounds the bytes that a server may send beyond the recording's, with their upkeep.
	maxSurplus, upkeep = 256 << 20, 128
)

// A player runs a script. All of it is on one goroutine but the reading of sockets, so that messages
// of different clients are sent in the recorded order.
type player struct {
	*Script
	Options
	ctx    context.Context
	cancel context.CancelCauseFunc

	sessions map[*client]*session
	open     []*session
	arrivals chan arrival
	readers  sync.WaitGroup

	result   *diff.Recording
	handler  traffic.Handler
	scratch  traffic.Scratch
	comparer diff.Comparer
	varying  map[string]bool
	room     int // how many more bytes may be recorded

	position         int      // the step that is due
	latest           mark     // the latest step that was taken
	hungUp           mark     // the latest hangup
	sender           *session // of the latest message
	prompt           int      // how many answers the recorded server gave within the wait after the latest step
	answered, failed bool
}

// A mark is the time of a step in the recording, and now.
type mark struct{ recorded, live time.Time }

// due returns when the recorded pace has a later step.
func (m mark) due(later time.Time) time.Time { return m.live.Add(later.Sub(m.recorded)) }

// Play returns what was sent and answered, in which each connection has the number of the recorded
// one. With an error, it returns what has passed until then.
func (s *Script) Play(ctx context.Context, o Options) (*diff.Recording, error) {
	p := &player{
		Script: s, Options: o, sessions: map[*client]*session{}, arrivals: make(chan arrival, 1024),
		result: &diff.Recording{Name: o.To}, varying: diff.Varying(s.protocol), room: maxSurplus,
		latest: mark{s.steps[0].at, time.Now()},
	}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.handler = traffic.Handler{Message: p.record, Notice: o.Note}
	for i := 0; i < len(s.steps) && p.ctx.Err() == nil; i++ {
		p.position = i
		p.take(&s.steps[i])
	}
	p.position = len(s.steps)
	p.finish()

	err := context.Cause(p.ctx)
	p.cancel(nil) // It closes the connections.
	p.readers.Wait()
	if err == nil && p.failed {
		err = ErrIncomplete
	}
	return p.result, err
}

func (p *player) take(st *step) {
	s := p.sessions[st.client]
	if s == nil {
		p.hold(st)
		s = p.connect(st.client)
	}
	switch {
	case s.closed:
	case st.action == expect:
		p.expect(s, st)
	case st.action == hangUp:
		p.hold(st)
		p.hangUpTogether()
	default:
		previous := p.latest
		p.hold(st)
		p.holdToPace(s, st)
		p.holdToOrder(s, st, previous)
		p.send(s, st)
	}
}

// hold returns when a step may be taken.
func (p *player) hold(st *step) {
	if p.Paced {
		due := p.latest.due(st.at)
		if time.Since(due) > settleTime { // The script has been held up, and the rest is not to be rushed.
			due = time.Now()
		}
		p.listen(due, nil)
		p.latest = mark{st.at, due}
		return
	}
	p.awaitAnswers(st.at)
	p.latest = mark{st.at, time.Now()}
}

// holdToOrder gives the server time to notice what another client has done before this step.
func (p *player) holdToOrder(s *session, st *step, previous mark) {
	p.listen(p.dueAfter(p.hungUp, st, settleTime), nil)
	if p.sender != s && !p.Paced {
		p.listen(p.dueAfter(previous, st, orderTime), nil)
		p.listen(previous.live.Add(leastOrderTime), nil)
	}
	p.sender = s
}

// dueAfter returns when the recorded pace has a step after an earlier one, or when enough time has passed.
func (p *player) dueAfter(earlier mark, st *step, enough time.Duration) time.Time {
	if p.Timed() {
		enough = min(enough, st.at.Sub(earlier.recorded))
	}
	return earlier.live.Add(enough)
}

func (p *player) finish() {
	end := p.steps[len(p.steps)-1].at
	if p.Paced {
		p.listen(p.latest.due(end), nil)
	}
	p.awaitAnswers(end)
	if !p.hasAnswers { // Nothing tells what to wait for.
		p.listen(time.Now().Add(p.Wait), func() bool { return len(p.open) == 0 })
	}
	p.hangUp(p.open)
}

// listen takes in what arrives, until done reports true or the deadline has passed.
func (p *player) listen(deadline time.Time, done func() bool) bool {
	for range len(p.arrivals) {
		p.receive(<-p.arrivals)
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for done == nil || !done() {
		select {
		case a := <-p.arrivals:
			p.receive(a)
		case <-timer.C:
			return false
		case <-p.ctx.Done():
			return false
		}
	}
	return true
}

func (p *player) note(s *session, format string, args ...any) {
	p.Note(traffic.Notice{Connection: s.connection, Text: fmt.Sprintf(format, args...)})
}

package record

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// A Decoder turns what a watcher sees into messages. It numbers the connections
// from 1, and passes over those of any other protocol than its own.
type Decoder struct {
	Protocols []*traffic.Protocol
	// Message and Notice are as in a [traffic.Handler].
	Message func(*traffic.Message)
	Notice  func(traffic.Notice)
	// Flush, if set, is called after each batch of messages.
	Flush func()
	// WholeWrites says that the server writes only whole messages, as ours do. What
	// it sends on a connection older than the watcher is then sure, and not guessed.
	WholeWrites bool
	// OnePort says that all the protocols share a port, so that a connection's first
	// bytes tell which it is in, whatever the tap calls it.
	OnePort bool
	// Numbers, if set, numbers the connections.
	Numbers *tap.Numbers
}

const (
	// udpIdle is the silence that ends a connection over UDP.
	udpIdle = 2 * time.Minute
	// maxUDP bounds what datagrams from forged addresses can cost.
	maxUDP = 8192
)

// A decoderState is one run of a Decoder.
type decoderState struct {
	Decoder
	// mu lets the watch for stalls take turns with the decoding.
	mu       sync.Mutex
	handler  traffic.Handler
	tcp, udp map[tap.Flow]*connection
	count    int
	held     int // by all connections
	swept    time.Time
	muted    bool
	told     bool // The datagram's messages come in events of their own, but for the transport's.
	scratch  traffic.Scratch
}

type connection struct {
	*traffic.Reader
	flow     tap.Flow
	held     int       // as last accounted for
	passed   [2]int64  // over TCP, by side
	lastSeen time.Time // over UDP
}

// Run decodes until w is closed.
func (d Decoder) Run(w *tap.Watcher) {
	s := &decoderState{Decoder: d, tcp: map[tap.Flow]*connection{}, udp: map[tap.Flow]*connection{}}
	s.handler.Message, s.handler.Notice = s.message, s.notice
	stopWatch := s.watchForStalls()
	for events, lost := w.Next(); events != nil; events, lost = w.Next() {
		s.mu.Lock()
		for i := range events {
			switch e := &events[i]; {
			case e.Message != nil:
				d.Message(s.scratch.Load(e.Message.(*traffic.Message)))
			case e.Flow.UDP:
				s.datagram(e)
			default:
				s.segment(e)
			}
		}
		now := events[len(events)-1].Time
		if lost > 0 {
			text := fmt.Sprintf("%d bytes passed faster than they could be shown", lost)
			d.Notice(traffic.Notice{Time: now, Lost: true, Text: text})
		}
		s.sweep(now)
		s.flush()
		s.mu.Unlock()
	}
	stopWatch()
	open := s.connections()
	slices.SortFunc(open, func(a, b *connection) int { return a.Connection().ID - b.Connection().ID })
	for _, r := range open {
		r.Close()
	}
	s.flush()
}

// watchForStalls reports the connections that wait for the rest of a message, until stop is called.
// No event may ever come for those.
func (s *decoderState) watchForStalls() (stop func()) {
	const interval = 250 * time.Millisecond
	ticker, stopped := time.NewTicker(interval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case stopped <- struct{}{}:
				return
			case now := <-ticker.C:
				s.mu.Lock()
				for _, r := range s.tcp {
					r.ReportStalls(now)
				}
				s.mu.Unlock()
			}
		}
	}()
	return func() { <-stopped }
}

func (s *decoderState) flush() {
	if s.Flush != nil {
		s.Flush()
	}
}

func (s *decoderState) message(m *traffic.Message) {
	if !s.muted && (!s.told || m.Transport) {
		s.Message(m)
	}
}

func (s *decoderState) notice(n traffic.Notice) {
	if !s.muted {
		s.Notice(n)
	}
}

// begin adds a connection to a table. It returns nil if the protocol is not ours.
func (s *decoderState) begin(table map[tap.Flow]*connection, e *tap.Event) *connection {
	flow := e.Flow
	i := slices.IndexFunc(s.Protocols, func(p *traffic.Protocol) bool { return p.Name() == flow.Protocol })
	if i < 0 {
		return nil
	}
	protocol := s.Protocols[i]
	if s.OnePort {
		protocol, _ = traffic.Choose(s.Protocols, func(r *traffic.Reader) { r.Feed(e.Time, e.From, e.Data) })
	}
	s.count++
	c := &traffic.Connection{ID: s.count, Protocol: protocol, Client: flow.Client, Server: flow.Server}
	if s.Numbers != nil {
		c.ID = s.Numbers.Of(flow, e.Time)
	}
	table[flow] = &connection{Reader: traffic.NewReader(c, &s.handler), flow: flow}
	return table[flow]
}

func (s *decoderState) segment(e *tap.Event) {
	r := s.tcp[e.Flow]
	if r == nil {
		r = s.begin(s.tcp, e)
	}
	if r == nil {
		return
	}
	switch passed := &r.passed[tap.Index(e.From)]; {
	case e.End:
		s.end(r)
	case e.Past:
		s.catchUp(r, e)
	case e.Told:
	default:
		if e.Offset > *passed {
			r.Gap(e.Time, e.From, int(e.Offset-*passed), "passed unseen")
		}
		r.Feed(e.Time, e.From, e.Data)
		*passed = e.Offset + int64(len(e.Data))
		s.account(r)
	}
}

// catchUp feeds a reader the start of a connection that is older than the watcher, so
// that it learns the cipher and the version. Those old messages are not shown.
func (s *decoderState) catchUp(r *connection, e *tap.Event) {
	s.muted, r.passed = true, e.Passed
	defer func() { s.muted = false }()
	r.Feed(e.Time, wire.Client, e.Data)
	if n := int(e.Passed[tap.Index(wire.Server)]); n > 0 && s.WholeWrites {
		r.SkipWhole(wire.Server, n)
	} else if n > 0 {
		r.Gap(e.Time, wire.Server, n, "passed unseen")
	}
	if n := int(e.Passed[tap.Index(wire.Client)]) - len(e.Data); n > 0 {
		r.Gap(e.Time, wire.Client, n, "passed unseen")
	}
}

func (s *decoderState) datagram(e *tap.Event) {
	r := s.udp[e.Flow]
	if r != nil && r.Restarts(e.From, e.Data) {
		s.end(r)
		r = nil
	}
	if r == nil {
		if len(s.udp) == maxUDP {
			return
		}
		r = s.begin(s.udp, e)
		if r == nil {
			return
		}
		if len(s.udp) == maxUDP {
			s.handler.Lost("over %d addresses are sending datagrams; further ones are not shown", maxUDP)
		}
	}
	r.lastSeen, s.told = e.Time, e.Told
	r.Feed(e.Time, e.From, e.Data)
	s.told = false
	s.account(r)
}

func (s *decoderState) sweep(now time.Time) {
	if now.Sub(s.swept) < udpIdle/4 {
		return
	}
	s.swept = now
	for _, r := range s.udp {
		if now.Sub(r.lastSeen) > udpIdle {
			s.end(r)
		}
	}
}

package transport

import (
	"errors"
	"io"
	"sync/atomic"
)

// Traffic is what one game's ports have counted since the start. Over RakNet, the
// bytes are those of the game's messages alone.
type Traffic struct {
	Connections      int64            `json:"connections"`
	OpenConnections  int64            `json:"open_connections"`
	MessagesReceived int64            `json:"messages_received"`
	BytesReceived    int64            `json:"bytes_received"`
	BytesSent        int64            `json:"bytes_sent"`
	TCPWrites        int64            `json:"tcp_writes"`
	Errors           map[string]int64 `json:"errors"` // by cause, and with every cause
}

// refusedInput is the cause of the errors that WarnLimited counts.
const refusedInput = "refused_input"

// countedCloses names the reasons for a close that are errors.
var countedCloses = map[string]error{
	"fell_behind": errQueueFull,
	"timeout":     errTimeout,
	"crowded_out": errEvicted,
	"panic":       errPanic,
}

// A meter is shared by the ports of one game.
type meter struct {
	connections, open, messages, received, sent, writes atomic.Int64
	errors                                              map[string]*atomic.Int64 // its keys never change
}

func (n *Network) meterOf(game string) *meter {
	n.meters.Lock()
	defer n.meters.Unlock()
	m := n.meters.byGame[game]
	if m == nil {
		m = &meter{errors: map[string]*atomic.Int64{refusedInput: new(atomic.Int64)}}
		for cause := range countedCloses {
			m.errors[cause] = new(atomic.Int64)
		}
		n.meters.byGame[game] = m
	}
	return m
}

// Traffic returns a game's counts.
func (n *Network) Traffic(game string) Traffic {
	m := n.meterOf(game)
	t := Traffic{
		Connections: m.connections.Load(), OpenConnections: m.open.Load(), MessagesReceived: m.messages.Load(),
		BytesReceived: m.received.Load(), BytesSent: m.sent.Load(), TCPWrites: m.writes.Load(),
		Errors: make(map[string]int64),
	}
	for cause, count := range m.errors {
		t.Errors[cause] = count.Load()
	}
	return t
}

func (m *meter) countOpen() {
	m.connections.Add(1)
	m.open.Add(1)
}

func (m *meter) countClose(reason error) {
	m.open.Add(-1)
	for cause, counted := range countedCloses {
		if errors.Is(reason, counted) {
			m.errors[cause].Add(1)
		}
	}
}

// A meteredSocket counts the bytes that pass.
type meteredSocket struct {
	socket io.ReadWriter
	meter  *meter
}

func (s meteredSocket) Read(b []byte) (int, error) {
	n, err := s.socket.Read(b)
	s.meter.received.Add(int64(n))
	return n, err
}

func (s meteredSocket) Write(b []byte) (int, error) {
	n, err := s.socket.Write(b)
	s.meter.sent.Add(int64(n))
	return n, err
}

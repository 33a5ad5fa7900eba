package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A stage is how far a client has come. A handler takes a set of them.
type stage uint8

const (
	loggingIn stage = 1 << iota // on the login port
	arriving                    // on the world port, without a key so far
	selecting
	loading
	playing
	leaving // told to come back on a new connection, for another zone

	validated = selecting | loading | playing
)

// What a message counts towards the flood limit is what passing it on would cost.
const (
	messageCost = 128
	floodBurst  = 8 // seconds' worth
)

var (
	errUnknownMessage = errors.New("the message is unknown")
	errOutOfTurn      = errors.New("the message is out of turn")
)

// A connection is one client of either port.
type connection struct {
	*Server
	conn    *transport.UDPConn
	service lu.ServiceID
	done    chan struct{} // closed once it has let go of its character
	// successor brings the account's next connection.
	successor chan *connection
	// visits bounds the log lines of a client that enters and leaves without end.
	visits rate.Sometimes

	// The world's lock guards these.
	stage    stage
	login    *login // nil until it is validated
	unwatch  func() bool
	player   *player   // nil unless it is loading, playing or leaving
	arriveBy time.Time // when it is leaving
}

func (s *Server) serve(conn *transport.UDPConn, service lu.ServiceID) {
	c := &connection{Server: s, conn: conn, service: service, stage: arriving, done: make(chan struct{}), successor: make(chan *connection, 1)}
	c.visits = rate.Sometimes{First: 20, Interval: 10 * time.Second}
	if service == lu.ServiceIDAuth {
		c.stage = loggingIn
	}
	defer c.finish()
	flood := rate.NewLimiter(rate.Limit(s.options.FloodLimit), s.options.FloodLimit*floodBurst)
	for {
		packet, err := conn.Receive()
		if err != nil {
			return
		}
		c.receive(packet)
		// Only the sender waits, so a flood fills nobody else's queue. This fails only
		// as the connection closes.
		_ = flood.WaitN(conn.Context(), messageCost+min(len(packet), 2*s.options.MaxText))
	}
}

func (c *connection) receive(packet []byte) {
	m, err := lu.Decode(packet, wire.Context{From: wire.Client})
	if err != nil {
		c.conn.WarnLimited("dropped a malformed message", "err", err)
	} else if err := c.dispatch(m); err != nil {
		c.conn.WarnLimited("dropped a message", "message", m.WireInfo().Name, "err", err)
	}
}

func (c *connection) dispatch(m wire.Message) error {
	h, known := c.handlers[m.WireInfo().Name]
	if !known {
		const longestHeader = 18
		packet, _ := m.Append(nil, wire.Context{From: wire.Client}) // It was just decoded.
		return fmt.Errorf("%w: it begins % x", errUnknownMessage, packet[:min(len(packet), longestHeader)])
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case h.ignored != "":
		c.conn.Log.Debug("ignored a message", "message", h.name, "reason", h.ignored)
		return nil
	case c.stage == leaving: // What was on its way is no fault.
		return nil
	case c.stage&h.stages == 0:
		return errOutOfTurn
	}
	if m, ok := m.(lu.GameMessage); ok && m.GetSubject() != c.player.id {
		if !h.toObjects || !c.player.instance.hasObject(m.GetSubject()) {
			return fmt.Errorf("its subject, %d, is not the sender's to address", m.GetSubject())
		}
	}
	return h.run(c, m)
}

func (c *connection) send(m wire.Message) { c.conn.Send(c.encode(m)) }

// dismiss tells the client why it is dropped. It needs no lock.
func (c *connection) dismiss(reason lu.DisconnectReason, cause error) {
	c.send(&lu.DisconnectNotify{Reason: reason})
	c.conn.Close(cause)
}

func (c *connection) finish() {
	defer close(c.done)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.login == nil {
		return
	}
	c.unwatch()
	if c.stage == leaving {
		c.handOver()
	}
	c.logOut(context.Cause(c.conn.Context()))
	c.login.keepFor(c.options.KeyLifetime)
	if c.connections[c.login.account] == c {
		delete(c.connections, c.login.account)
	}
}

// logOut takes the connection's character, if it has one, out of the world.
func (c *connection) logOut(reason error) {
	p := c.player
	if p == nil {
		return
	}
	p.leaveInstance()
	delete(c.players, p.id)
	c.player, c.stage = nil, selecting
	c.visits.Do(func() { c.conn.Log.Info("left", "character", p.name, "reason", reason) })
	c.unlocked(func() { c.guilds.Exit(p.id) })
}

package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/journal"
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

var (
	errUnknownMessage = errors.New("the message is unknown")
	errOutOfTurn      = errors.New("the message is out of turn")
	errHeldTooMuch    = errors.New("too much waits for the disk")
)

// A connection is one client of either port. It implements [world.Client].
type connection struct {
	server  *Server
	conn    *transport.UDPConn
	outbox  *journal.Outbox
	service lu.ServiceID
	done    chan struct{} // closed once it has let go of its character
	// successor brings the account's next connection.
	successor chan *connection
	login     *login // set once, before others can find the connection

	// Only the connection's own goroutine uses these.
	stage     stage
	joinBy    time.Time // when it is logging in
	unwatch   func() bool
	presence  *presence     // nil unless it is loading, playing or leaving
	player    *world.Player // nil unless it is loading or playing
	hasLoaded bool          // It has been told to load a zone.
	departed  bool          // The world has sent its player to another zone.
	arriveBy  time.Time     // when it is leaving
}

func (s *Server) serve(conn *transport.UDPConn, service lu.ServiceID) {
	c := &connection{
		server: s, conn: conn, service: service, stage: arriving, joinBy: time.Now().Add(s.options.JoinTimeout),
		done: make(chan struct{}), successor: make(chan *connection, 1),
	}
	send, overflow := func(packet []byte) { conn.Send(packet) }, func() { conn.Close(errHeldTooMuch) }
	c.outbox = journal.NewOutbox(send, s.options.QueueBytes, overflow)
	if service == lu.ServiceIDAuth {
		c.stage = loggingIn
	}
	defer c.finish()
	for packet := range conn.Packets {
		conn.Charge(min(len(packet), maxCharge))
		c.receive(packet)
	}
}

func (c *connection) receive(packet []byte) {
	m, err := lu.Decode(packet, wire.Context{From: wire.Client})
	if err != nil {
		c.conn.WarnLimited("dropped a malformed message", "err", err)
		return
	}
	wire.Terminate(m)
	err = c.dispatch(m)
	if errors.Is(err, errUnknownMessage) {
		const longestHeader = 18
		err = fmt.Errorf("%w: it begins % x", err, packet[:min(len(packet), longestHeader)])
	}
	if err != nil {
		c.conn.WarnLimited("dropped a message", "message", m.WireInfo().Name, "err", err)
	}
	if c.departed {
		c.departed = false
		c.sendOn()
	}
}

func (c *connection) dispatch(m wire.Message) error {
	name := m.WireInfo().Name
	h, known := c.server.handlers[name]
	if !known && c.server.world.Handles(name) {
		h, known = handler{stages: playing, run: (*connection).passToWorld}, true
	}
	switch {
	case !known:
		return errUnknownMessage
	case h.ignored != "":
		c.conn.Log.Debug("ignored a message", "message", name, "reason", h.ignored)
		return nil
	case c.stage == leaving: // It was on its way already, which is no fault.
		return nil
	case c.stage&h.stages == 0:
		return errOutOfTurn
	}
	return h.run(c, m)
}

func (c *connection) passToWorld(m wire.Message) error { return c.player.Handle(m) }

// Send implements [world.Client].
func (c *connection) Send(packet []byte) { c.outbox.Send(packet) }

// SendNow implements [world.Client].
func (c *connection) SendNow(packets ...[]byte) { c.conn.Send(packets...) }

// SendSoon implements [world.Client].
func (c *connection) SendSoon(packet []byte) { c.conn.SendSoon(packet) }

// Hold implements [world.Client].
func (c *connection) Hold() func(error) {
	release := c.outbox.Hold()
	return func(err error) {
		if err != nil {
			c.dismiss(lu.DisconnectReasonSaveFailed, err) // A closing connection sends nothing more.
		}
		release()
	}
}

// Backlog implements [world.Client].
func (c *connection) Backlog() int { return c.conn.Backlog() }

// IsAdmin implements [world.Client].
func (c *connection) IsAdmin() bool { return c.login.session.Account().Admin }

// Transfer implements [world.Client]. The instance's lock is held, so the work is left to receive.
func (c *connection) Transfer() { c.departed = true }

// sendNow sends a message that need not wait for what the player has changed to be stored.
func (c *connection) sendNow(m wire.Message) { c.conn.Send(c.server.encode(m)) }

// answer sends a message after the confirmations of the player's earlier requests, unless those
// are stuck behind a failing disk.
func (c *connection) answer(m wire.Message) {
	if c.server.storage.Fault() != nil {
		c.sendNow(m)
		return
	}
	c.Send(c.server.encode(m))
}

func (c *connection) notice(text string) { c.answer(world.Notice(text)) }

// dismiss tells the client why it is dropped. Any goroutine may call it.
func (c *connection) dismiss(reason lu.DisconnectReason, cause error) {
	c.sendNow(&lu.DisconnectNotify{Reason: reason})
	c.conn.Close(cause)
}

func (c *connection) finish() {
	defer close(c.done)
	if c.login == nil {
		return
	}
	c.unwatch()
	if c.stage == leaving {
		c.handOver()
	}
	c.logOut(context.Cause(c.conn.Context()))
	s := c.server
	s.locked(func() {
		c.login.expires = s.env.Clock.Now().Add(s.options.KeyLifetime)
		if s.connections[c.login.account] == c {
			delete(s.connections, c.login.account)
		}
	})
}

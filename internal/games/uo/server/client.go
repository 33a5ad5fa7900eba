package server

import (
	"context"
	"errors"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	// burstSeconds of the packet rate may come at once.
	burstSeconds = 5
	// heavyCost is what a packet counts as if it reaches the disk, or is answered at
	// length or to many.
	heavyCost = 10
)

// A client is one connection, of either kind. It implements [world.Client].
type client struct {
	*transport.Conn
	server  *Server
	stream  *uo.Stream
	encoder world.Encoder
	// pace keeps a flood in its sender's socket, and out of the others' queues.
	pace    *rate.Limiter
	session *account.Session // nil before the login
}

// serve lets the first packet after the seed tell what the connection is for.
func (s *Server) serve(conn *transport.Conn) {
	c := &client{
		Conn:   conn,
		server: s,
		stream: uo.NewStream(uo.StreamConfig{}),
		pace:   rate.NewLimiter(rate.Limit(s.options.PacketRate), s.options.PacketRate*burstSeconds),
	}
	conn.Speak(c.stream, uo.Decode)
	for m := range c.messages {
		switch m := m.(type) {
		case *uo.AccountLogin:
			c.serveLogin(m)
			return
		case *uo.GameLogin:
			c.serveGame(m)
			return
		}
	}
	if reason := c.reason(); errors.Is(reason, uo.ErrOldCipher) || errors.Is(reason, uo.ErrNoLogin) {
		c.WarnLimited("closed a connection", "reason", reason)
	}
}

// messages yields what the client sends until the connection closes. It answers
// pings itself, since they come in every state.
func (c *client) messages(yield func(wire.Message) bool) {
	for c.Context().Err() == nil {
		m, err := c.Receive()
		if c.pace.WaitN(c.Context(), cost(m)) != nil {
			return
		}
		if c.session != nil {
			c.ExpectWithin(c.server.options.SilenceTimeout)
		}
		if err != nil {
			c.WarnLimited("skipped a malformed packet", "err", err)
		} else if ping, ok := m.(*uo.PingRequest); ok {
			c.send(&uo.PingAck{Sequence: ping.Sequence})
		} else if !yield(m) {
			return
		}
	}
}

func cost(m wire.Message) int {
	switch m.(type) {
	case *uo.UnicodeSpeech, *uo.ASCIISpeech, *uo.Resynchronize,
		*uo.CreateCharacterOld, *uo.CreateCharacterNew, *uo.PlayCharacter, *uo.DeleteCharacter:
		return heavyCost
	}
	return 1
}

// admit ties the connection to an account, until release is called.
func (c *client) admit(session *account.Session) (release func() bool) {
	c.session = session
	c.Admit()
	c.ExpectWithin(c.server.options.SilenceTimeout)
	return session.OnEnd(c.Close)
}

// reason tells why the connection is closing.
func (c *client) reason() error { return context.Cause(c.Context()) }

// send is for the connection's own goroutine.
func (c *client) send(m wire.Message) {
	if version, _ := c.stream.Version(); c.stream.Compressed() {
		c.Send(c.encoder.Compressed(m, version))
	} else {
		c.Send(c.encoder.Plain(m, version))
	}
}

// Account implements [world.Client].
func (c *client) Account() account.Account { return c.session.Account() }

// Record implements [world.Client].
func (c *client) Record(command, arguments string) {
	audit := account.AuditEntry{Admin: c.Account().Name, Action: "uo " + command, Detail: arguments}
	c.server.env.Accounts.Record(audit)
}

package server

import (
	"context"
	"errors"

	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// heavyCost is what a packet counts as in the flood limit if it reaches the disk, or is answered at length or to many.
const heavyCost = 10

// A client is one connection, to log in or to play.
type client struct {
	*transport.Conn
	server  *Server
	stream  *uo.Stream
	encoder world.Encoder
	session *account.Session // nil before the login
}

// serve lets the first login packet tell what the connection is for.
func (s *Server) serve(conn *transport.Conn) {
	c := &client{Conn: conn, server: s, stream: uo.NewStream(uo.StreamConfig{})}
	conn.Speak(c.stream, uo.Decode)
	for m := range c.requests {
		switch m := m.(type) {
		case *uo.AccountLogin:
			c.serveLogin(m)
			return
		case *uo.GameLogin:
			c.serveGame(m)
			return
		}
	}
	reason := c.reason()
	if errors.Is(reason, uo.ErrOldCipher) || errors.Is(reason, uo.ErrNoLogin) {
		c.WarnLimited("closed a connection", "reason", reason)
	}
	if errors.Is(reason, uo.ErrOldCipher) {
		c.rejectAtClose(reason)
	}
}

// requests yields what the client sends until the connection closes. It answers
// pings itself, since they come in every state.
func (c *client) requests(yield func(wire.Message) bool) {
	for m := range c.Messages {
		if isHeavy(m) {
			c.Charge(heavyCost - 1)
		}
		if ping, ok := m.(*uo.PingRequest); ok {
			c.Batch(func() { c.send(&uo.PingAck{Sequence: ping.Sequence}) })
		} else if !yield(m) {
			return
		}
	}
}

func isHeavy(m wire.Message) bool {
	switch m.(type) {
	case *uo.UnicodeSpeech, *uo.ASCIISpeech, *uo.PartySpeech, *uo.PartyPrivateMessage, *uo.Resynchronize,
		*uo.UseRequest, *uo.TextCommand, *uo.Animate, *uo.SetWarMode, *uo.ContextMenuResponse, *uo.HelpRequest,
		*uo.VendorBuyReply, *uo.VendorSellReply,
		*uo.CreateCharacterOld, *uo.CreateCharacterNew, *uo.PlayCharacter, *uo.DeleteCharacter:
		return true
	}
	return false
}

// admit ties the connection to an account, until release is called.
func (c *client) admit(session *account.Session) (release func() bool) {
	c.session = session
	c.Admit()
	c.ExpectEvery(c.server.options.SilenceTimeout)
	return session.OnEnd(c.Close)
}

// reason tells why the connection is closing.
func (c *client) reason() error { return context.Cause(c.Context()) }

// encode is for the connection's own goroutine. The packet is good until the next call.
func (c *client) encode(m wire.Message) []byte {
	version, _ := c.stream.Version()
	if c.stream.Compressed() {
		return c.encoder.Compressed(m, version)
	}
	return c.encoder.Plain(m, version)
}

func (c *client) send(m wire.Message) { c.Send(c.encode(m)) }

// rejectAtClose ends a connection that is not in the world with a notice. ClassicUO does
// not see that such a connection has closed, and would wait on its login screen for ever.
func (c *client) rejectAtClose(reason error) {
	rejection := uo.LoginRejectionCommunication
	switch {
	case errors.Is(reason, account.ErrUnknown), errors.Is(reason, account.ErrBadName),
		errors.Is(reason, account.ErrClosed), errors.Is(reason, account.ErrRemoved):
		rejection = uo.LoginRejectionInvalid
	case errors.Is(reason, account.ErrWrongPassword), errors.Is(reason, account.ErrBadPassword),
		errors.Is(reason, account.ErrNewPassword):
		rejection = uo.LoginRejectionBadPassword
	case errors.Is(reason, account.ErrBanned):
		rejection = uo.LoginRejectionBlocked
	}
	c.Farewell(c.encode(&uo.AccountLoginRejected{Reason: rejection}))
}

// Account implements [world.Client].
func (c *client) Account() account.Account { return c.session.Account() }

// Audit implements [world.Client].
func (c *client) Audit(command, arguments string) {
	c.server.env.Accounts.Record(account.AuditEntry{Admin: c.Account().Name, Action: "uo " + command, Detail: arguments})
}

package server

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

var errLoggedOut = errors.New("logged out")

const (
	// A user may send this many seconds' worth of the flood limit at once.
	floodBurst = 16
	// messageCost makes even a request that reaches nobody count for something.
	messageCost = 2
)

// A connection is one client. It belongs to the goroutine that serves it.
type connection struct {
	*Server
	conn  *transport.Conn
	flood *rate.Limiter

	greeted bool  // it has asked what kind of server this is
	user    *user // nil before the login
	unwatch func() bool
}

func (s *Server) serve(conn *transport.Conn) {
	conn.Speak(worlds.NewStream(), decodeWhole)
	c := &connection{Server: s, conn: conn, flood: rate.NewLimiter(rate.Limit(s.options.FloodLimit), s.options.FloodLimit*floodBurst)}
	defer c.finish()
	for conn.Context().Err() == nil {
		if m, err := conn.Receive(); err != nil {
			conn.Close(err)
		} else {
			c.handle(m)
		}
	}
}

// finish leaves one line in the log, whatever the end was.
func (c *connection) finish() {
	if c.user != nil {
		c.unwatch()
		c.world.leave(c.user)
	}
	switch reason := context.Cause(c.conn.Context()); {
	case c.user != nil:
		c.conn.Log.Info("left", "user", c.user.name, "reason", reason)
	case errors.As(reason, new(*wire.Error)) || errors.Is(reason, wire.ErrMalformed):
		c.conn.WarnLimited("dropped a client for a malformed frame", "err", reason)
	}
}

func (c *connection) handle(m wire.Message) {
	reach, err := c.dispatch(m)
	if err != nil {
		c.conn.WarnLimited("dropped a request", "user", c.user.name, "packet", m.WireInfo().Name, "err", err)
	}
	// Only the sender waits, so a flood can fill nobody else's queue. This fails
	// only as the connection closes.
	_ = c.flood.WaitN(c.conn.Context(), min(messageCost+reach, c.flood.Burst()))
	if c.user != nil {
		c.conn.ExpectWithin(c.options.SilenceTimeout)
	}
}

func (c *connection) dispatch(m wire.Message) (reach int, err error) {
	switch m := m.(type) {
	case *worlds.PropReq:
		if m.ObjID == serverID {
			c.tellFacts(m.IDs)
			return 0, nil
		}
	case *worlds.SessInit:
		if c.user == nil {
			c.login(m)
		}
		return 0, nil
	case *worlds.SessExit:
		c.logout()
		return 0, nil
	case *worlds.Whisper:
		if c.user != nil && strings.EqualFold(m.ObjID.Name, worldName) {
			return c.command(m.Text)
		}
	}
	if c.user == nil {
		return 0, nil
	}
	return c.world.handle(c.user, m)
}

func (c *connection) tellFacts(wanted []worlds.PropertyID) {
	c.conn.Send(facts(c.network, c.conn.Path, wanted))
	if c.user == nil && !c.greeted {
		c.conn.ExpectWithin(c.options.LoginTimeout)
	}
	c.greeted = true
}

func (c *connection) logout() {
	if c.user != nil {
		c.world.leave(c.user)
	}
	ok := worlds.SessionProperty{ID: worlds.SessionIDError, Value: number(worlds.ErrorCodeOK)}
	c.conn.Send(frame(&worlds.SessExit{ObjID: selfID, Properties: []worlds.SessionProperty{ok}}))
	c.conn.Close(errLoggedOut)
}

// command obeys an admin's whisper to the world. The client's Boot dialog sends
// the one; that any other text is a broadcast is unconfirmed.
func (c *connection) command(text string) (reach int, err error) {
	u := c.user
	audit := account.AuditEntry{Admin: u.name}
	switch verb, name, _ := strings.Cut(text, " "); {
	case strings.HasPrefix(text, programPrefix):
	case !u.session.Account().Admin:
		u.notice("Only admins can whisper to the world.")
	case verb == "!boot":
		if audit.Target = c.world.boot(strings.TrimSpace(name), u.name); audit.Target == "" {
			u.notice("Nobody of that name is online.")
		} else {
			audit.Action = "worlds boot"
			u.notice("Booted " + audit.Target + ".")
		}
	case strings.HasPrefix(verb, "!"):
		u.notice("The one command is !boot NAME. Other text is sent to everyone.")
	case u.maySay(text):
		audit.Action, audit.Detail = "worlds broadcast", text
		c.world.broadcast(u.name, text)
	}
	if audit.Action == "" {
		return 0, nil
	}
	return len(text), c.env.Accounts.Record(c.conn.Context(), audit)
}

package server

import (
	"context"
	"errors"
	"net/netip"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

var errLoggedOut = errors.New("logged out")

var (
	selfID   = worlds.ObjID{Short: worlds.SelfID}
	serverID = worlds.ObjID{Short: worlds.ServerID}
)

// A connection is one client, and is the [world.Client] of its session. Its fields belong
// to the goroutine that serves it.
type connection struct {
	*transport.Conn
	server   *Server
	kind     worlds.ServerType // which port this is
	roomPort netip.AddrPort    // where this client is sent for its rooms, if anywhere

	saidHello bool // It has asked what kind of server this is.

	// These are set by the login.
	name         string
	login        *account.Session
	session      *world.Session
	stopWatching func() bool // for the end of the login

	stall stallWatch
}

func (s *Server) serveUserPort(conn *transport.Conn) {
	c := &connection{Conn: conn, server: s, kind: worlds.ServerTypeUser}
	if s.roomPort != nil {
		c.roomPort = netip.AddrPortFrom(s.network.IP(conn.Path), s.roomPort.Addr().Port())
	}
	c.serve()
}

func (s *Server) serveRoomPort(conn *transport.Conn) {
	conn.Log = conn.Log.With("port", "rooms")
	c := &connection{Conn: conn, server: s, kind: worlds.ServerTypeRoom, roomPort: conn.AdvertisedAddr()}
	c.serve()
}

func (c *connection) serve() {
	if !c.roomPort.Addr().Is4() { // A redirect holds four bytes, so an IPv6 client's rooms stay where it is.
		c.roomPort = netip.AddrPort{}
	}
	c.Speak(worlds.NewStream(), c.decode)
	defer c.finish()
	for m := range c.Messages {
		c.handle(m)
	}
}

// finish leaves one line in the log for a user, or for a stranger who broke the protocol.
func (c *connection) finish() {
	switch reason := c.closeReason(); {
	case c.session != nil:
		c.stopWatching()
		c.session.Leave()
		c.endStallWatch()
		c.Log.Info("left", "user", c.name, "reason", reason)
	case errors.As(reason, new(*wire.Error)) || errors.Is(reason, wire.ErrMalformed):
		c.WarnLimited("dropped a client for a malformed frame", "err", reason)
	}
}

func (c *connection) closeReason() error { return context.Cause(c.Context()) }

func (c *connection) handle(m wire.Message) {
	switch m := m.(type) {
	case *worlds.PropReq:
		if m.ObjID == serverID {
			c.sendServerProperties(m.IDs)
			return
		}
	case *worlds.SessInit:
		if c.session == nil {
			c.logIn(m)
		}
		return
	case *worlds.SessExit:
		c.logOut()
		return
	}
	if c.session != nil {
		c.play(m)
	}
}

// play hands a user's request to the world.
func (c *connection) play(m wire.Message) {
	c.watchForStall(m)
	var cost int
	var err error
	c.Batch(func() { cost, err = c.session.Handle(m) })
	c.Charge(cost)
	if errors.Is(err, world.ErrValueEvicted) {
		c.WarnLimited(err.Error(), "user", c.name)
	} else if err != nil {
		c.WarnLimited("dropped a request", "user", c.name, "packet", m.WireInfo().Name, "err", err)
	}
	if _, asksForRoom := m.(*worlds.RoomIDRq); asksForRoom && c.roomPort.IsValid() && c.kind == worlds.ServerTypeUser {
		c.ExpectEvery(0) // The client now speaks on the room port, and some keep this connection all the same.
	}
}

func (c *connection) sendServerProperties(wanted []worlds.PropertyID) {
	c.Send(serverProperties(c.server.network, c.Path, c.kind, wanted))
	if c.session == nil && !c.saidHello {
		c.ExpectWithin(c.server.options.LoginTimeout)
	}
	c.saidHello = true
}

func (c *connection) logOut() {
	if c.session != nil {
		c.session.Leave() // Nothing may follow the answer.
	}
	ok := worlds.SessionProperty{ID: worlds.SessionIDError, Value: number(worlds.ErrorCodeOK)}
	c.Send(encode(&worlds.SessExit{ObjID: selfID, Properties: []worlds.SessionProperty{ok}}))
	c.Close(errLoggedOut)
}

// Account implements [world.Client]. It is safe anywhere, since the login never changes.
func (c *connection) Account() world.Account { return worldAccount(c.login.Account()) }

func worldAccount(a account.Account) world.Account {
	known := world.Account{ID: a.ID, Name: a.Name, Admin: a.Admin}
	if a.Mute != nil {
		known.Mute = a.Mute.String()
	}
	return known
}

// Audit implements [world.Client].
func (c *connection) Audit(action, target, detail string) {
	c.server.env.Accounts.Record(account.AuditEntry{
		Admin: c.name, Action: "worlds " + action, Target: target, Detail: detail,
	})
}

// encode returns nil for a message that does not fit in a frame.
func encode(m wire.Message) []byte {
	frame, err := m.Append(nil, wire.Context{From: wire.Server})
	if err != nil {
		return nil
	}
	return frame
}

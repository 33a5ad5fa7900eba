package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// openPort serves ZHelper on the board's port.
func (s *Server) openPort(ctx context.Context, b *board) (err error) {
	b.listener, err = s.network.Serve(ctx, b.port, transport.Protocol{
		Game:        "zhelper",
		NewConn:     zhelper.NewConn,
		Serve:       func(conn *transport.Conn) { s.serveZHelper(b, conn) },
		Flood:       transport.FloodLimit{Rate: s.options.PacketRate, Burst: 5 * time.Second, MessageCost: 1},
		JoinTimeout: s.options.JoinTimeout,
		WriteGap:    s.options.WriteGap,
		QueueLimit:  s.options.QueueLimit,
		Farewell:    world.Farewell(),
	}, s.env.Log.With("board", b.name))
	return err
}

// A zhelperConn is what the server knows of one ZHelper client.
type zhelperConn struct {
	*transport.Conn
	client *world.Client
	// name is the one in its latest handshake, and is nil before the first.
	name *string
}

func (s *Server) serveZHelper(b *board, conn *transport.Conn) {
	c := &zhelperConn{Conn: conn, client: b.ConnectZHelper(conn, conn.Path.Remote)}
	defer c.client.Leave()
	for m := range conn.Messages {
		switch m := m.(type) {
		case *wire.Unknown:
			start := fmt.Sprintf("% .8x", m.Data)
			conn.WarnLimited("skipped what a client does not send", "size", len(m.Data), "start", start)
		case *zhelper.Handshake:
			wire.Terminate(m)
			c.handshake(m.Player)
		case *zhelper.Ping: // It is never answered, since a client would answer that in turn.
			if _, joined := c.client.Player(); joined {
				conn.ExpectEvery(s.options.SilenceTimeout)
			}
		case zhelper.Packet:
			var err error
			conn.Batch(func() { err = c.client.Handle(m) })
			if err != nil {
				conn.WarnLimited("dropped a packet", "packet", m.WireInfo().Name, "err", err)
			}
		}
		keepPace(conn.Context(), c.client)
	}
	if c.name != nil {
		conn.Log.Info("left", "player", *c.name, "reason", context.Cause(conn.Context()))
	}
}

func (c *zhelperConn) handshake(who zhelper.Player) {
	err := c.client.Handshake(who)
	waiting := errors.Is(err, world.ErrWaiting)
	switch {
	case err != nil && !waiting:
		c.WarnLimited("turned a player away", "player", who.Name, "reason", err)
		return
	case c.name != nil:
	case waiting:
		c.Admit() // The board has its own limits on those who wait.
		c.Log.Warn("ZHelper asks to join; admit it in the tracker or the console, or with 'retrowire board admit'",
			"player", who.Name)
	default:
		c.Admit()
		c.Log.Info("joined", "player", who.Name)
	}
	c.name = &who.Name
}

// keepPace waits while a client is ahead of its player's share of the board's pace.
func keepPace(ctx context.Context, client *world.Client) {
	for delay := client.Delay(); delay > 0; delay = client.Delay() {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return
		}
	}
}

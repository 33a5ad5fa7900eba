package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// A tcpGate lets TCP clients onto one board.
type tcpGate struct {
	board          *hostedBoard
	silenceTimeout time.Duration
	packetRate     int
}

// A tcpClient is what the server knows of one connection.
type tcpClient struct {
	*tcpGate
	conn         *transport.Conn
	joined       *PlayerInfo // nil before the handshake
	answersPings bool
}

func (g *tcpGate) serve(conn *transport.Conn) {
	c := &tcpClient{tcpGate: g, conn: conn}
	defer g.board.leave(conn)
	const burstSeconds = 5
	for pace := rate.NewLimiter(rate.Limit(g.packetRate), burstSeconds*g.packetRate); pace.Wait(conn.Context()) == nil; {
		if m, err := conn.Receive(); err == nil {
			c.handle(m)
		} else if errors.As(err, new(*wire.Error)) {
			conn.WarnLimited("skipped a malformed packet", "err", err)
		}
	}
	if reason := context.Cause(conn.Context()); c.joined != nil {
		conn.Log.Info("left", "player", c.joined.Name, "slot", c.joined.Slot, "reason", reason)
	}
}

func (c *tcpClient) handle(m wire.Message) {
	switch m := m.(type) {
	case *wire.Unknown:
		c.conn.WarnLimited("skipped what a client does not send", "size", len(m.Data), "start", fmt.Sprintf("% .8x", m.Data))
	case *zhelper.Handshake:
		c.handshake(m)
	case *zhelper.Ping: // Never answered: a client would answer that in turn.
		c.answersPings = c.joined != nil
	case zhelper.Packet:
		c.play(m)
	}
	if c.answersPings {
		c.conn.ExpectWithin(c.silenceTimeout)
	}
}

func (c *tcpClient) handshake(m *zhelper.Handshake) {
	joined, err := c.board.join(c.conn, m.Player)
	if err != nil {
		c.conn.WarnLimited("turned a player away", "player", m.Player.Name, "reason", err)
		c.conn.Close(err)
		return
	}
	if c.joined == nil {
		c.conn.Admit()
		c.conn.Log.Info("joined", "player", joined.Name, "slot", joined.Slot)
	}
	c.joined = &joined
}

func (c *tcpClient) play(m zhelper.Packet) {
	queued, err := c.board.handle(c.conn, m)
	if err != nil {
		c.conn.WarnLimited("dropped a packet", "packet", m.WireInfo().Name, "err", err)
	}
	if queued {
		_ = c.board.pace.Wait(c.conn.Context()) // It fails only as the connection closes.
	}
}

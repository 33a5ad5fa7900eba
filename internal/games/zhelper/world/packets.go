package world

// This file is a board's side of ZHelper's protocol.

import (
	"errors"
	"net/netip"

	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

var errGone = errors.New("it has been told to leave")

// ConnectZHelper returns the client of a new connection. It is sent nothing before its handshake.
func (b *Board) ConnectZHelper(conn Conn, address netip.Addr) *Client {
	c := b.newClient(zhelperClient, conn, address)
	c.hangUp = conn.Close
	return c
}

// Handshake has a ZHelper client join or, if it has, change its name and colour. After any
// error but [ErrWaiting] the client has been told to leave.
func (c *Client) Handshake(who zhelper.Player) error {
	b := c.board
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	switch name := cleanName(who.Name); {
	case c.gone:
		return errGone
	case c.player == nil && !b.mayEnter(c.address):
		err = b.wait(c, name, who.Color)
	default:
		if b.isAdmitted(c.address) {
			b.admit(c.address) // Each use renews the admission.
		}
		err = b.join(c, name, &who.Color)
	}
	if err != nil && !errors.Is(err, ErrWaiting) {
		b.turnAway(c, err)
	}
	return err
}

// Handle acts on a packet from a ZHelper client, and ignores one that has not joined. An
// error means that a value was out of range, and changed nothing.
func (c *Client) Handle(m zhelper.Packet) error {
	b := c.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.player == nil {
		return nil
	}
	switch m := m.(type) {
	case *zhelper.SyncRequest:
		for _, packet := range b.state.Sync() {
			c.send(packet)
		}
	case *zhelper.SetPlayerLocation:
		b.setLocation(c, m.Location.Normalized())
	case *zhelper.SetAutoLevel:
		err := b.setAutoLevel(m)
		if err != nil {
			c.queue.SendLatest(latestLevels, encode(b.autoLevels()))
		}
		return err
	case *zhelper.DungeonMapRequest:
		return b.answerMapRequest(c, m)
	default:
		return b.relay(c.player, m)
	}
	return nil
}

// relay applies an update and sends it to everyone, even if it changes nothing. The
// sender gets it too (unconfirmed): otherwise two players who set one cell at the same
// time would each end with the other's value.
func (b *Board) relay(by *player, update zhelper.Packet) error {
	name, number := markOf(update)
	if name == "" {
		return nil
	}
	was, now := b.state.valueOf(name), value{number: number}
	if err := b.state.Apply(update); err != nil {
		return err
	}
	update.SetSender(int8(by.slot))
	queued, reached := b.broadcast(name, update)
	if queued || reached && was != now {
		b.pace.charge(by.slot, b.sched.Now())
	}
	if was != now {
		b.announce(by, name, was, now)
	}
	return nil
}

func (b *Board) broadcast(key any, m zhelper.Packet) (queued, reached bool) {
	return b.broadcastBytes(key, encode(m))
}

// broadcastBytes sends a packet to every ZHelper client that has joined. It reports
// whether that made any queue longer, and whether there was any such client.
func (b *Board) broadcastBytes(key any, packet []byte) (queued, reached bool) {
	for c := range b.clients {
		if c.kind == zhelperClient {
			replaced := c.queue.SendLatest(key, packet)
			queued, reached = queued || !replaced, true
		}
	}
	return queued, reached
}

func (c *Client) send(m zhelper.Packet) { c.queue.SendLatest(nil, encode(m)) }

// Farewell returns the packet that goes before every close, since a GameMaker program
// does not notice one.
func Farewell() []byte { return encode(zhelper.NewDisconnect()) }

// encode can fail only on a name, and those are cleaned as they come in.
func encode(m zhelper.Packet) []byte {
	packet, err := m.Append(nil, wire.Context{From: wire.Server})
	if err != nil {
		panic(err)
	}
	return packet
}

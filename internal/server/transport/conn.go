package transport

import (
	"bytes"
	"context"
	"crypto/cipher"
	"errors"
	"io"
	"net/netip"
	"time"

	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// linger bounds each step of a close: sending what is queued, sending the
// farewell, and waiting for the client to hang up.
const linger = time.Second

// readSize holds nearly any request. It is small because each of thousands of players has a buffer.
const readSize = 512

// A Conn is one client. Speak, Receive, Admit and ExpectWithin belong to the
// goroutine that serves it. The other methods are safe anywhere, and never wait
// for the client.
type Conn struct {
	writer writer // It is first, so that a send touches only the start of the Conn.
	baseConn

	listener *Listener
	socket   *tap.Conn
	input    readAhead
	messages *wire.Conn
}

func newConn(l *Listener, socket *tap.Conn) *Conn {
	c := &Conn{listener: l, socket: socket, input: readAhead{ReadWriter: meteredSocket{socket, l.meter}}}
	c.writer = writer{
		socket: socket, protocol: &l.protocol, flusher: &l.network.flusher, batches: &l.batches, meter: l.meter,
		farewell: l.protocol.Farewell,
		queue: queue{
			limit: l.protocol.QueueLimit, byteLimit: l.protocol.QueueBytes,
			unframed: l.protocol.Gather && l.protocol.QueueLimit == 0,
		},
	}
	if l.protocol.NewConn != nil {
		c.messages = l.protocol.NewConn(&c.input, wire.Server)
	}
	c.throttle = newThrottle(l.protocol.Flood)
	local, remote := addrPort(socket.LocalAddr()), addrPort(socket.RemoteAddr())
	c.begin(&l.port, local.Addr(), remote, l.protocol.JoinTimeout, c.interrupt)
	return c
}

// Speak gives the connection its stream layer, for a game that must keep hold of
// that. Call it before the first Receive.
func (c *Conn) Speak(stream wire.Stream, decode wire.DecodeFunc) {
	c.messages = wire.NewConn(&c.input, wire.Server, stream, decode)
	c.messages.SetReadSize(readSize)
}

// Encrypt hands over a key stream for all that is written from now on. Call it
// before the first Send. Packets stay as they are, so they can still be shared.
func (c *Conn) Encrypt(keys cipher.Stream) { c.writer.keys.Store(&keys) }

// Farewell makes a packet the last before the close, in the place of [Protocol.Farewell]. It
// is for the goroutine that serves the connection, and works also once the close has begun.
func (c *Conn) Farewell(packet []byte) { c.writer.farewell = bytes.Clone(packet) }

// AdvertisedAddr returns the address of this port as the client should be told
// it, by the rule of [Network.IP].
func (c *Conn) AdvertisedAddr() netip.AddrPort {
	return netip.AddrPortFrom(c.listener.network.IP(c.Path), addrPort(c.socket.LocalAddr()).Port())
}

// Receive returns the client's next message. A [*wire.Error] concerns that
// message alone. Any other error is why the connection is closing.
func (c *Conn) Receive() (wire.Message, error) {
	m, err := c.messages.ReadMessage()
	if errors.Is(err, io.EOF) {
		c.Close(errHungUp)
	} else if err != nil && !errors.As(err, new(*wire.Error)) {
		c.Close(err)
	}
	if c.ctx.Err() != nil {
		return nil, context.Cause(c.ctx)
	}
	c.port.meter.messages.Add(1)
	return m, err
}

// Batch runs a request, and then writes what that has queued for any client, which is cheaper than
// to leave that to another goroutine. The port's writes may be held up until then, so the request must
// wait for nothing but a world's lock. It is for the goroutine that serves the connection.
func (c *Conn) Batch(request func()) { c.writer.flusher.batch(c.writer.batches, request) }

// Send queues a copy of an encoded packet.
func (c *Conn) Send(packet []byte) { c.send(nil, packet, answer) }

// SendSoon is Send for a packet that nobody is waiting for, such as another
// player's move. When the server has no time for a write each, it is held back
// to share one with those that follow. The order never changes.
func (c *Conn) SendSoon(packet []byte) { c.send(nil, packet, news) }

// SendLatest is Send for a packet that makes an unsent one with an equal key
// pointless, and takes that one out of the queue. It reports whether there was
// one. A nil key equals no other. It needs a [Protocol.QueueLimit].
func (c *Conn) SendLatest(key any, packet []byte) (replaced bool) {
	return c.send(key, packet, answer)
}

func (c *Conn) send(key any, packet []byte, u urgency) (replaced bool) {
	if len(packet) == 0 {
		return false
	}
	replaced, overflowed := c.writer.push(key, packet, u)
	if overflowed {
		c.Close(errQueueFull)
	}
	return replaced
}

func (c *Conn) interrupt() {
	c.writer.close()
	now := time.Now()
	_ = c.socket.SetReadDeadline(now)
	_ = c.socket.SetWriteDeadline(now.Add(2 * (linger + c.listener.protocol.WriteGap)))
}

func (c *Conn) run(listening context.Context) {
	c.serve(listening, func() { c.listener.protocol.Serve(c) })
	c.writer.finish()

	// To close with input unread would send a reset, which can overtake the
	// farewell. An evicted connection is not waited for, or a flood would hold its sockets longer.
	_ = c.socket.CloseWrite()
	if !errors.Is(context.Cause(c.ctx), errEvicted) {
		_ = c.socket.SetReadDeadline(time.Now().Add(linger))
		_, _ = io.Copy(io.Discard, c.socket)
	}
	_ = c.socket.Close()
	c.end()
}

package host

import (
	"context"
	"crypto/cipher"
	"errors"
	"io"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/tap"
	"github.com/retrowire/retrowire/wire"
)

// linger bounds each step of a close: sending what is queued, sending the
// farewell, and waiting for the client to hang up.
const linger = time.Second

// keptWriteBuffer is the most memory that one burst may leave with a writer.
const keptWriteBuffer = 8 << 10

// A Conn is one client. Speak, Receive, Admit and ExpectWithin belong to the
// goroutine that serves it. The other methods are safe anywhere, and never wait
// for the client.
type Conn struct {
	visitor

	listener *Listener
	socket   *tap.Conn
	metered  meteredSocket
	messages *wire.Conn
	queue    *queue
	keys     atomic.Pointer[cipher.Stream]
}

func newConn(l *Listener, socket *tap.Conn) *Conn {
	c := &Conn{listener: l, socket: socket, metered: meteredSocket{socket, l.meter}, queue: newQueue(l.protocol.QueueLimit, l.protocol.QueueBytes, l.prompt)}
	if l.protocol.NewConn != nil {
		c.messages = l.protocol.NewConn(c.metered, wire.Server)
	}
	c.begin(&l.port, addrPort(socket.LocalAddr()).Addr(), addrPort(socket.RemoteAddr()), l.protocol.JoinTimeout, c.interrupt)
	return c
}

// Speak gives the connection its stream layer, for a game that must keep hold of
// that. Call it before the first Receive.
func (c *Conn) Speak(stream wire.Stream, decode wire.DecodeFunc) {
	c.messages = wire.NewConn(c.metered, wire.Server, stream, decode)
}

// Encrypt hands over a key stream for all that is written from now on. Call it
// before the first Send. Packets stay as they are, so they can still be shared.
func (c *Conn) Encrypt(keys cipher.Stream) { c.keys.Store(&keys) }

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
	if reason := context.Cause(c.ctx); reason != nil {
		return nil, reason
	}
	c.port.meter.messages.Add(1)
	return m, err
}

// Send queues an encoded packet. Many connections may share it, so it must not
// change afterwards.
func (c *Conn) Send(packet []byte) { c.send(entry{packet: packet}, false) }

// SendSoon is Send for a packet that nobody is waiting for, such as another
// player's move. While the port is busy, it is held back for up to 100 ms, to
// share a write with those that follow. The order never changes.
func (c *Conn) SendSoon(packet []byte) { c.send(entry{packet: packet}, true) }

// SendLatest is Send for a packet that makes an unsent one with an equal key
// pointless, and takes that one out of the queue. It reports whether there was
// one. A nil key equals no other.
func (c *Conn) SendLatest(key any, packet []byte) (replaced bool) {
	return c.send(entry{key, packet}, false)
}

func (c *Conn) send(e entry, canWait bool) (replaced bool) {
	if len(e.packet) == 0 || c.ctx.Err() != nil {
		return false
	}
	replaced, overflowed := c.queue.push(e, canWait)
	if overflowed {
		c.Close(errQueueFull)
	}
	return replaced
}

func (c *Conn) interrupt() {
	now := time.Now()
	_ = c.socket.SetReadDeadline(now)
	_ = c.socket.SetWriteDeadline(now.Add(2 * (linger + c.listener.protocol.WriteGap)))
}

func (c *Conn) run(listening context.Context) {
	var writer sync.WaitGroup
	writer.Go(c.write)

	c.serve(listening, func() { c.listener.protocol.Serve(c) })
	writer.Wait()

	// To close with input unread would send a reset, which can overtake the
	// farewell. But a flood must not get to hold its sockets that much longer.
	_ = c.socket.CloseWrite()
	if !errors.Is(context.Cause(c.ctx), errEvicted) {
		_ = c.socket.SetReadDeadline(time.Now().Add(linger))
		_, _ = io.Copy(io.Discard, c.socket)
	}
	_ = c.socket.Close()
	c.end()
}

// write takes a packet only once the gap has passed, so that a newer one can
// replace it until then.
//
// A failed write closes nothing: the reader meets the same fault, after it has
// handled what the client sent before.
func (c *Conn) write() {
	protocol := &c.listener.protocol
	var giveUp time.Time
	var own []byte // a copy, which may be encrypted in place
	for c.queue.wait(c.ctx.Done()) {
		if giveUp.IsZero() && c.ctx.Err() != nil {
			giveUp = time.Now().Add(linger)
		}
		if !giveUp.IsZero() && time.Now().After(giveUp) {
			break
		}
		if cap(own) > keptWriteBuffer {
			own = nil
		}
		if own = c.queue.take(own[:0], protocol.Gather); len(own) > 0 {
			if err := c.put(own); err != nil {
				return
			}
			time.Sleep(protocol.WriteGap)
		}
	}
	if protocol.Farewell != nil {
		_ = c.put(append(own[:0], protocol.Farewell...))
	}
}

func (c *Conn) put(own []byte) error {
	if keys := c.keys.Load(); keys != nil {
		(*keys).XORKeyStream(own, own)
	}
	_, err := c.metered.Write(own)
	return err
}

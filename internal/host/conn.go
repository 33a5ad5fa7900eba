package host

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/wire"
)

// linger bounds each step of a close: sending what is queued, sending the
// farewell, and waiting for the client to hang up.
const linger = time.Second

// The reasons for a close that no game decides.
var (
	errHungUp      = errors.New("the client hung up")
	errTimeout     = errors.New("the client was silent for too long")
	errQueueFull   = errors.New("the client fell too far behind")
	errEvicted     = errors.New("its address has too many unfinished connections")
	errPortClosing = errors.New("the server is closing")
	errPanic       = errors.New("internal error")
	errServed      = errors.New("the server had no more to say")
)

// A Conn is one client. Receive, Admit and ExpectWithin belong to the goroutine
// that serves it. The other methods are safe anywhere, and never wait for the
// client.
type Conn struct {
	// Log names the client's address in each line.
	Log *slog.Logger

	listener   *Listener
	socket     *net.TCPConn
	remote     netip.Addr
	messages   *wire.Conn
	queue      queue
	silence    *time.Timer
	complaints rate.Sometimes

	closing sync.Once
	ctx     context.Context // ends as the close begins, with its reason
	cancel  context.CancelCauseFunc
}

func newConn(l *Listener, socket *net.TCPConn) *Conn {
	remote := addrPort(socket.RemoteAddr())
	c := &Conn{
		Log:        l.log.With("client", remote),
		listener:   l,
		socket:     socket,
		remote:     remote.Addr(),
		messages:   l.protocol.NewConn(socket, wire.Server),
		queue:      queue{limit: l.protocol.QueueLimit, filled: make(chan struct{}, 1)},
		complaints: rate.Sometimes{First: 10, Interval: 10 * time.Second},
	}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	c.silence = time.AfterFunc(l.protocol.JoinTimeout, func() { c.Close(errTimeout) })
	return c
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
	return m, err
}

// Admit says that the client has joined, which frees it from the time and the
// number that unfinished connections are allowed.
func (c *Conn) Admit() {
	c.silence.Stop()
	c.listener.network.removeUnfinished(c)
}

// ExpectWithin closes the connection unless it is called again within d.
func (c *Conn) ExpectWithin(d time.Duration) { c.silence.Reset(d) }

// Send queues an encoded packet. Many connections may share it, so it must not
// change afterwards.
func (c *Conn) Send(packet []byte) { c.SendLatest(nil, packet) }

// SendLatest is Send for a packet that makes an unsent one with an equal key
// pointless, and takes that one out of the queue. It reports whether there was
// one. A nil key equals no other.
func (c *Conn) SendLatest(key any, packet []byte) (replaced bool) {
	if c.ctx.Err() != nil {
		return false
	}
	replaced, overflowed := c.queue.push(key, packet)
	if overflowed {
		c.Close(errQueueFull)
	}
	return replaced
}

// Complain logs something that the client did wrong, unless that would flood
// the log.
func (c *Conn) Complain(message string, args ...any) {
	c.complaints.Do(func() {
		if c.listener.complaints.Allow() {
			c.Log.Warn(message, args...)
		}
	})
}

// Context ends when the connection begins to close, with the reason as its
// cause.
func (c *Conn) Context() context.Context { return c.ctx }

// Close begins an orderly close: Receive fails, and what is queued has a moment
// to go out before the farewell. Only the first reason counts.
func (c *Conn) Close(reason error) {
	c.closing.Do(func() {
		c.cancel(reason)
		now := time.Now()
		_ = c.socket.SetReadDeadline(now)
		_ = c.socket.SetWriteDeadline(now.Add(2 * (linger + c.listener.protocol.WriteGap)))
	})
}

func (c *Conn) run(listening context.Context) {
	defer context.AfterFunc(listening, func() { c.Close(errPortClosing) })()
	var writer sync.WaitGroup
	writer.Go(c.write)

	c.serve()
	c.Close(errServed)
	c.silence.Stop()
	writer.Wait()

	// To close with input unread would send a reset, which can overtake the
	// farewell. But a flood must not get to hold its sockets that much longer.
	_ = c.socket.CloseWrite()
	if !errors.Is(context.Cause(c.ctx), errEvicted) {
		_ = c.socket.SetReadDeadline(time.Now().Add(linger))
		_, _ = io.Copy(io.Discard, c.socket)
	}
	_ = c.socket.Close()
	c.listener.network.removeUnfinished(c)
}

func (c *Conn) serve() {
	defer func() {
		if value := recover(); value != nil {
			c.Close(errPanic)
			if c.listener.complaints.Allow() {
				c.Log.Error("dropped a client after a panic; please report this", "panic", value, "stack", string(debug.Stack()))
			}
		}
	}()
	c.listener.protocol.Serve(c)
}

// write sends each packet in a write of its own. It takes a packet only once
// the gap has passed, so that a newer one can replace it until then.
//
// A failed write closes nothing: the reader meets the same fault, after it has
// handled what the client sent before.
func (c *Conn) write() {
	protocol := &c.listener.protocol
	var giveUp time.Time
	for c.queue.wait(c.ctx.Done()) {
		if giveUp.IsZero() && c.ctx.Err() != nil {
			giveUp = time.Now().Add(linger)
		}
		if !giveUp.IsZero() && time.Now().After(giveUp) {
			break
		}
		if packet := c.queue.pop(); packet != nil {
			if _, err := c.socket.Write(packet); err != nil {
				return
			}
			time.Sleep(protocol.WriteGap)
		}
	}
	if protocol.Farewell != nil {
		_, _ = c.socket.Write(protocol.Farewell)
	}
}

package raknet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/raknet/internal/reliable"
)

// A Conn is a connection. Its methods may be called from any goroutine. As a
// [net.Conn], each Read and each Write is one whole message.
type Conn struct {
	socket *socket
	path   udpsock.Path
	start  time.Time
	onEnd  func(*Conn)   // tells the owner of the socket
	done   chan struct{} // closed after the last datagram is written
	alarm  alarm

	mu               sync.Mutex
	session          session
	reading, writing waiter
	closed           bool // by its user
	scheduled        bool // in the socket's queue, or done for good
	alarmAt          time.Duration
}

var _ net.Conn = (*Conn)(nil)

func newConn(socket *socket, path udpsock.Path, s session, onEnd func(*Conn)) *Conn {
	c := &Conn{
		socket: socket, path: path, start: time.Now(), onEnd: onEnd, done: make(chan struct{}),
		session: s, alarmAt: reliable.Never,
	}
	c.alarm.conn = c
	c.reading.L, c.writing.L = &c.mu, &c.mu
	return c
}

// Receive waits for the next message, which is the caller's to keep. Once the
// connection has ended it gives the messages that had arrived, and then the
// reason: [io.EOF] if the peer disconnected.
func (c *Conn) Receive(ctx context.Context) (Message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.awaitMessage(ctx); err != nil {
		return Message{}, err
	}
	return c.session.take(), nil
}

// Read is Receive into b. A message that does not fit stays where it is, and
// the error wraps [io.ErrShortBuffer].
func (c *Conn) Read(b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.awaitMessage(context.Background()); err != nil {
		return 0, err
	}
	if size := len(c.session.inbox.At(0).Payload.Data); size > len(b) {
		return 0, fmt.Errorf("raknet: %w: the message has %d bytes", io.ErrShortBuffer, size)
	}
	return copy(b, c.session.take().Data), nil
}

func (c *Conn) readable() bool { return c.session.inbox.Len() > 0 || c.session.state > open }

func (c *Conn) awaitMessage(ctx context.Context) error {
	if err := c.reading.wait(ctx, c.readable); err != nil || c.session.inbox.Len() > 0 {
		return err
	}
	if err := c.failure(); !errors.Is(err, errPeerLeft) {
		return err
	}
	return io.EOF
}

// failure returns why nothing more can be sent, or nil.
func (c *Conn) failure() error {
	if c.closed {
		return net.ErrClosed
	}
	return c.session.err
}

// Send queues a copy of a message. It waits only while the backlog is full.
func (c *Conn) Send(ctx context.Context, m Message) error {
	return c.send(func() error { return c.writing.wait(ctx, c.writable) }, 0, copied(m))
}

// TrySend is Send for those who must never wait, such as the loop of a server.
// It makes no system call of its own, and ignores the deadline. If the backlog is
// full it returns [ErrBacklog], and the connection goes on without the message.
// Of several messages it takes all or none, and they share datagrams.
func (c *Conn) TrySend(messages ...Message) error {
	copies := make([]Message, 0, 8) // on the stack, as a rule
	for _, m := range messages {
		copies = append(copies, copied(m))
	}
	return c.TryShare(copies...)
}

// TryShare is TrySend for a broadcast. It keeps each message's Data and makes no
// copy, so that must never change afterwards.
func (c *Conn) TryShare(messages ...Message) error { return c.send(c.checkRoom, 0, messages...) }

// TryShareWithin is TryShare for messages that may wait for others, with which to share a datagram. They go
// with the next one that is sent for any reason, and at the latest after the wait, of which a second is the most.
func (c *Conn) TryShareWithin(wait time.Duration, messages ...Message) error {
	return c.send(c.checkRoom, min(wait, time.Second), messages...)
}

// Backlog returns how many bytes wait to be sent or acknowledged, as
// [Config.MaxBacklog] counts them. A server can spare a peer that is behind what
// will soon be outdated.
func (c *Conn) Backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.link.Queued()
}

// Ended reports whether either side has begun to close the connection, or it has failed.
// Messages that came before that may still wait to be received.
func (c *Conn) Ended() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.state > open
}

func (c *Conn) checkRoom() error {
	if !c.writable() {
		return ErrBacklog
	}
	return nil
}

// Write sends b as one message, reliable and ordered on channel 0.
func (c *Conn) Write(b []byte) (int, error) {
	if err := c.Send(context.Background(), Message{Data: b}); err != nil {
		return 0, err
	}
	return len(b), nil
}

func (c *Conn) writable() bool { return c.session.hasRoom() || c.session.state > open }

func (c *Conn) send(findRoom func() error, wait time.Duration, messages ...Message) error {
	for i := range messages {
		if err := messages[i].check(c.session.config.MaxMessage); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := findRoom(); err != nil {
		return err
	}
	if err := c.failure(); err != nil {
		return err
	}
	now := c.now()
	for i := range messages {
		c.session.send(now, now+wait, messages[i].outgoing())
	}
	c.schedule(now)
	return nil
}

// Disconnect begins to close the connection, and does not wait. What is queued
// is still sent, and then the peer is told. Calls that wait, and later ones,
// return [net.ErrClosed].
func (c *Conn) Disconnect() {
	c.update(func(now time.Duration) {
		c.closed = true
		c.session.close(now)
	})
}

// Close disconnects, and waits until the peer has acknowledged everything: as a
// rule one or two round trips, and at most six seconds. It returns nil if either
// side ended the connection cleanly, and otherwise what ended it.
func (c *Conn) Close() error {
	c.Disconnect()
	<-c.done
	if err := c.session.err; !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// LocalAddr returns the address of the socket, a [*net.UDPAddr].
func (c *Conn) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(c.session.local) }

// RemoteAddr returns the peer's address, a [*net.UDPAddr].
func (c *Conn) RemoteAddr() net.Addr { return net.UDPAddrFromAddrPort(c.session.remote) }

// DialedAddr returns the server's address as the client named it in the
// handshake. It tells a server that has several addresses, or is behind NAT, how
// this client reaches it; but it is only the client's word.
func (c *Conn) DialedAddr() netip.AddrPort { return c.session.dialed }

// SetDeadline sets both deadlines.
func (c *Conn) SetDeadline(t time.Time) error {
	c.reading.setDeadline(t)
	c.writing.setDeadline(t)
	return nil
}

// SetReadDeadline limits Receive and Read, as in [net.Conn].
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.reading.setDeadline(t)
	return nil
}

// SetWriteDeadline limits Send and Write, as in [net.Conn].
func (c *Conn) SetWriteDeadline(t time.Time) error {
	c.writing.setDeadline(t)
	return nil
}

package raknet

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/wire"
)

// Dial connects to the server at a "host:port", over IPv4. The context limits
// the handshake alone. A server that never answers is given up after four seconds.
//
// If the server asks for RakNet's secure handshake, Dial answers it, and the
// connection is encrypted. That keeps nothing secret from a determined listener.
func Dial(ctx context.Context, address string, config Config) (*Conn, error) {
	udp, err := new(net.Dialer).DialContext(ctx, "udp4", address)
	if err != nil {
		return nil, err
	}
	return Connect(ctx, udp, config)
}

// Connect is Dial over a socket of the caller's, on which each Read and Write is
// one datagram. The socket is closed when the connection ends, or is not made.
func Connect(ctx context.Context, udp net.Conn, config Config) (*Conn, error) {
	complete, err := config.complete()
	if err != nil {
		udp.Close()
		return nil, err
	}
	socket := newSocket(connectedPort{udp}, 1)
	s := newSession(complete, wire.Client, addrPort(udp.LocalAddr()), addrPort(udp.RemoteAddr()))
	c := newConn(socket, udpsock.Path{}, s, func(*Conn) {
		udp.Close()
		socket.stopWriter()
	})
	go socket.flushAll()
	go func() {
		const size = raknetwire.MaxRead + 1 // The extra byte shows that a datagram is too long.
		c.abort(socket.read(size, func(datagram []byte, _ udpsock.Path) { c.input(datagram) }, c.refused))
	}()
	if err := c.handshake(ctx); err != nil {
		c.abort(err)
		<-c.done
		return nil, fmt.Errorf("connect to %s: %w", udp.RemoteAddr(), err)
	}
	return c, nil
}

func (c *Conn) handshake(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.schedule(c.now())
	err := c.writing.wait(ctx, func() bool { return c.session.state >= open })
	if err == nil && !c.session.opened {
		err = c.session.err
	}
	if err != nil && c.session.cipher != nil {
		return fmt.Errorf("%w: %w", ErrSecure, err)
	}
	return err
}

// refused ends a handshake when the system says that nobody listens. Later such
// a report is ignored: it can overtake the server's last datagrams.
func (c *Conn) refused(err error) {
	c.update(func(time.Duration) {
		if c.session.state == opening {
			c.session.end(err)
		}
	})
}

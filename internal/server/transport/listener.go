package transport

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/wire"
)

// A Protocol says how to serve one game's TCP clients.
type Protocol struct {
	Game string // its name, for the tap
	// NewConn is the protocol package's function of that name. Without it, Serve
	// calls [Conn.Speak].
	NewConn func(io.ReadWriter, wire.Side) *wire.Conn
	// Serve runs on a goroutine of its own for each client. When it returns or
	// panics, that connection closes.
	Serve  func(*Conn)
	Flood  FloodLimit // for [Conn.Messages]
	Strict bool       // a malformed message ends the connection, and is not skipped

	JoinTimeout time.Duration // from connecting to [Conn.Admit]
	WriteGap    time.Duration // the least time between two packets to one client
	Gather      bool          // all that is queued goes out in one write
	QueueLimit  int           // a client with more unsent packets is dropped; 0 for no such limit
	QueueBytes  int           // likewise, in bytes
	Farewell    []byte        // the last packet before every close, if any
}

// A Listener serves the clients of one port.
type Listener struct {
	port
	socket   net.Listener
	protocol Protocol
	batches  atomic.Int32 // clients that are within [Conn.Batch]

	stop    context.CancelFunc
	running sync.WaitGroup
}

const acceptRetry = 100 * time.Millisecond

// Serve opens a port and serves its clients until the Listener is closed. The
// context is for the opening alone.
func (n *Network) Serve(ctx context.Context, port int, protocol Protocol, log *slog.Logger) (*Listener, error) {
	socket, err := n.ListenTCP(ctx, port)
	if err != nil {
		return nil, err
	}
	l := &Listener{port: n.newPort(protocol.Game, log), socket: socket, protocol: protocol}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.running.Go(func() { l.accept(ctx) })
	return l, nil
}

// Addr returns the address at which this machine reaches the listener.
func (l *Listener) Addr() netip.AddrPort { return Reachable(l.socket) }

// Close frees the port, closes every connection in good order and waits for
// them.
func (l *Listener) Close() {
	_ = l.socket.Close()
	l.stop()
	l.running.Wait()
}

// accept relies on package net to turn on TCP_NODELAY and keep-alive.
func (l *Listener) accept(ctx context.Context) {
	for {
		socket, err := l.socket.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // This may pass, as a shortage of file descriptors does.
			l.log.Error("cannot accept a connection", "err", err)
			time.Sleep(acceptRetry)
		default:
			c := newConn(l, l.network.Tap.TCP(l.protocol.Game, socket.(*net.TCPConn)))
			l.running.Go(func() { c.run(ctx) })
		}
	}
}

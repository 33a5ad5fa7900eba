package transport

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/retrowire/retrowire/raknet"
)

// A UDPProtocol says how to serve one game's RakNet clients.
type UDPProtocol struct {
	Game   string // its name, for the tap
	RakNet raknet.Config
	// Serve runs on a goroutine of its own for each client. When it returns or
	// panics, that connection closes.
	Serve func(*UDPConn)
	Flood FloodLimit // for [UDPConn.Packets]

	JoinTimeout time.Duration // from connecting to [UDPConn.Admit]
	Farewell    []byte        // the last message when the port closes, if any
}

// A UDPListener serves the clients of one RakNet port.
type UDPListener struct {
	port
	socket   *raknet.Listener
	protocol UDPProtocol
	gauge    loadGauge

	stop    context.CancelFunc
	running sync.WaitGroup
}

// ServeUDP is [Network.Serve] for RakNet.
func (n *Network) ServeUDP(
	ctx context.Context, port int, protocol UDPProtocol, log *slog.Logger,
) (*UDPListener, error) {
	protocol.RakNet.MaxUnfinished, protocol.RakNet.MTU = n.MaxUnfinished, n.MTU
	udp, err := n.listenUDP(ctx, port)
	if err != nil {
		return nil, err
	}
	socket, err := raknet.NewListener(n.Tap.UDP(protocol.Game, udp), protocol.RakNet)
	if err != nil {
		return nil, err
	}
	l := &UDPListener{port: n.newPort(protocol.Game, log), socket: socket, protocol: protocol}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.running.Go(func() { l.accept(ctx) })
	return l, nil
}

// Addr returns the address at which this machine reaches the listener.
func (l *UDPListener) Addr() netip.AddrPort { return Reachable(l.socket) }

// Load tells how busy the port's writer has been of late. At 1 or more it has no time to spare,
// and a game should gather what news it can.
func (l *UDPListener) Load() float64 { return l.gauge.read(l.socket.WriteTime()) }

// Close closes every connection in good order, waits for them and frees the port.
func (l *UDPListener) Close() {
	l.stop()
	l.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), linger)
	defer cancel()
	_ = l.socket.Shutdown(ctx) // A client that has not answered by then is gone.
}

func (l *UDPListener) accept(ctx context.Context) {
	for {
		link, err := l.socket.Accept(ctx)
		if err != nil {
			if ctx.Err() == nil {
				l.log.Error("the port has failed", "err", err)
			}
			return
		}
		c := &UDPConn{link: link, listener: l}
		c.throttle = newThrottle(l.protocol.Flood)
		interrupt := func() { _ = link.SetReadDeadline(time.Now()) }
		c.begin(&l.port, l.reachedAt(link), addrPort(link.RemoteAddr()), l.protocol.JoinTimeout, interrupt)
		l.running.Go(func() { c.run(ctx, &l.protocol) })
	}
}

// reachedAt returns the address by which a client knows this server. On a socket for every
// address that is the client's own word, which holds behind NAT too and misleads nobody else.
func (l *UDPListener) reachedAt(link *raknet.Conn) netip.Addr {
	dialed := link.DialedAddr().Addr()
	if addrPort(link.LocalAddr()).Addr().IsUnspecified() && dialed.IsValid() && !dialed.IsUnspecified() {
		return dialed
	}
	return l.Addr().Addr()
}

// A UDPConn is one RakNet client. Receive, Admit and ExpectWithin belong to the
// goroutine that serves it. The other methods are safe anywhere, and never wait for
// the client.
type UDPConn struct {
	baseConn
	link     *raknet.Conn
	listener *UDPListener
}

func (c *UDPConn) run(listening context.Context, protocol *UDPProtocol) {
	c.serve(listening, func() { protocol.Serve(c) })
	if errors.Is(context.Cause(c.ctx), errPortClosing) && protocol.Farewell != nil {
		_ = c.link.TrySend(raknet.Message{Data: protocol.Farewell})
	}
	c.link.Disconnect()
	c.end()
}

// Receive returns the client's next message, or why the connection is closing.
func (c *UDPConn) Receive() ([]byte, error) {
	m, err := c.link.Receive(context.Background()) // To watch c.ctx would cost more than the message.
	switch {
	case errors.Is(err, io.EOF):
		c.Close(errHungUp)
	case err != nil:
		c.Close(err)
	default:
		c.port.meter.messages.Add(1)
		c.port.meter.received.Add(int64(len(m.Data)))
	}
	return m.Data, context.Cause(c.ctx)
}

// Send queues messages, reliable and ordered, and skips an empty one. Those of one call
// share datagrams. Many connections may share them, so they must not change afterwards.
func (c *UDPConn) Send(messages ...[]byte) { c.send(0, messages) }

// SendSoon is Send for messages that nobody is waiting for. When the port's writer is busy, they
// are held back to share a datagram with those that follow. The order never changes.
func (c *UDPConn) SendSoon(messages ...[]byte) { c.send(newsWait(c.listener.Load()), messages) }

func (c *UDPConn) send(wait time.Duration, messages [][]byte) {
	batch := make([]raknet.Message, 0, 32) // on the stack, as a rule
	size := 0
	for _, data := range messages {
		if len(data) > 0 {
			batch = append(batch, raknet.Message{Data: data})
			size += len(data)
		}
	}
	c.port.meter.sent.Add(int64(size))
	// The reader meets any other failure, after it has handled what the client sent before.
	if len(batch) > 0 && c.ctx.Err() == nil && errors.Is(c.link.TryShareWithin(wait, batch...), raknet.ErrBacklog) {
		c.Close(errQueueFull)
	}
}

// Backlog is [raknet.Conn.Backlog].
func (c *UDPConn) Backlog() int { return c.link.Backlog() }

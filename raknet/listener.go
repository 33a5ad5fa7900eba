package raknet

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/wire"
)

// readBuffer holds a burst from many clients. The system may grant less.
const readBuffer = 4 << 20

// maxUDP holds any datagram, so that no stranger can make a read fail on Windows. Where reads
// come in batches they share it: there a longer datagram is cut short, and is still too long for RakNet.
const maxUDP = 64 << 10

// A Listener is a server. All its connections share its socket, and end with it.
type Listener struct {
	config  *Config
	socket  *socket
	addr    net.Addr
	backlog chan *Conn    // open, and not yet accepted
	closing chan struct{} // closed when err is set
	running sync.WaitGroup

	mu    sync.Mutex // taken before a Conn's
	peers peers
	err   error // why no more connections are taken
}

// Listen opens a server on a "host:port", over IPv4. The context limits the
// opening alone.
func Listen(ctx context.Context, address string, config Config) (*Listener, error) {
	udp, err := new(net.ListenConfig).ListenPacket(ctx, "udp4", address)
	if err != nil {
		return nil, err
	}
	return NewListener(udp, config)
}

// NewListener is Listen on a socket of the caller's, whose addresses must be
// [*net.UDPAddr]. The socket is closed with the Listener, or if that is not made.
func NewListener(udp net.PacketConn, config Config) (*Listener, error) {
	complete, err := config.complete()
	if err != nil {
		udp.Close()
		return nil, err
	}
	if buffered, ok := udp.(interface{ SetReadBuffer(int) error }); ok {
		_ = buffered.SetReadBuffer(readBuffer) // A smaller buffer only loses more datagrams.
	}
	l := &Listener{
		config:  complete,
		socket:  newSocket(portOf(udp)),
		addr:    udp.LocalAddr(),
		backlog: make(chan *Conn, min(complete.MaxConns, 1<<16)),
		closing: make(chan struct{}),
		peers:   newPeers(),
	}
	l.running.Go(l.socket.flushAll)
	l.running.Go(func() {
		err := l.socket.read(maxUDP/l.socket.batchSize, l.receive, func(error) {})
		for _, c := range l.stop(err) {
			c.abort(err)
		}
		l.socket.stopWriter()
	})
	return l, nil
}

// Addr returns the address of the socket.
func (l *Listener) Addr() net.Addr { return l.addr }

// WriteTime returns how long the listener has spent so far on making and sending datagrams. By how
// fast that grows, a server can tell when to gather its messages.
func (l *Listener) WriteTime() time.Duration { return time.Duration(l.socket.writeTime.Load()) }

// Accept waits for a client that has given the password and finished the
// handshake. After Close it returns [net.ErrClosed].
func (l *Listener) Accept(ctx context.Context) (*Conn, error) {
	select {
	case <-l.closing:
		return nil, l.err
	default:
	}
	select {
	case c := <-l.backlog:
		return c, nil
	case <-l.closing:
		return nil, l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close closes every connection as [Conn.Close] does, all at once, and then the socket.
func (l *Listener) Close() error { return l.Shutdown(context.Background()) }

// Shutdown is Close, but waits for the clients only as long as the context
// lasts. If that ends first, it returns the context's error.
func (l *Listener) Shutdown(ctx context.Context) (err error) {
	conns := l.stop(net.ErrClosed)
	for _, c := range conns {
		c.Disconnect()
	}
	for _, c := range conns {
		select {
		case <-c.done:
		case <-ctx.Done():
			err = ctx.Err()
			c.abort(err)
		}
	}
	l.socket.port.Close()
	l.running.Wait()
	return err
}

// stop takes no more connections, and returns those that there are.
func (l *Listener) stop(reason error) []*Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = reason
		close(l.closing)
	}
	return l.peers.all()
}

func (l *Listener) receive(datagram []byte, from udpsock.Path) {
	if answer := l.route(datagram, from); answer != nil {
		l.socket.port.SendBatch([]udpsock.Datagram{{Data: raknetwire.Encode(answer), Path: from}})
	}
}

// route takes a datagram to its connection, and returns any offline answer.
// Nothing is kept for a stranger before its ConnectionRequest, so a flood of
// offline requests costs no memory.
func (l *Listener) route(datagram []byte, from udpsock.Path) wire.Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.peers.byAddress[from.Remote]
	switch {
	case raknetwire.IsOffline(datagram):
		if l.err != nil || !isOpenRequest(datagram) {
			return nil
		}
		return l.answer(p)
	case p != nil:
	case l.err != nil || !isConnectionRequest(datagram):
		return nil
	case l.full():
		return &raknetwire.NoFreeIncomingConnections{}
	case !l.makeRoom(from.Remote.Addr()):
		return nil // The client will ask again.
	default:
		s := newSession(l.config, wire.Server, addrPort(l.addr), from.Remote)
		p = l.peers.add(newConn(l.socket, from, s, l.forget))
	}
	l.advance(p, p.conn.input(datagram))
	l.keepWithinBudget()
	return nil
}

func (l *Listener) keepWithinBudget() {
	if l.peers.held <= l.config.MaxHeld {
		return
	}
	if most := l.peers.recount(); l.peers.held > l.config.MaxHeld {
		most.conn.discard(errHoldsMost)
		l.peers.remove(most)
	}
}

// answer returns the answer to an offline request from p, which is nil for a stranger.
func (l *Listener) answer(p *peer) wire.Message {
	switch {
	case p != nil && p.offered:
		return &raknetwire.AlreadyConnected{}
	case p == nil && l.full():
		return &raknetwire.NoFreeIncomingConnections{}
	}
	return &raknetwire.OpenConnectionReply{}
}

func (l *Listener) full() bool { return l.peers.finished() >= l.config.MaxConns }

// evictionGrace is how long an unfinished connection is safe from newer ones. Without it
// a crowd that joins at once would push each other out in mid-handshake.
const evictionGrace = 500 * time.Millisecond

// makeRoom reports whether an address may begin another connection.
func (l *Listener) makeRoom(ip netip.Addr) bool {
	oldest := l.peers.evictable(ip, l.config)
	if oldest == nil {
		return true
	}
	if oldest.conn.now() < evictionGrace {
		return false
	}
	oldest.conn.abort(errEvicted)
	l.peers.remove(oldest)
	return true
}

func (l *Listener) advance(p *peer, now progress) {
	l.peers.note(p, now.held)
	if now.opened && !p.offered {
		p.offered = true
		select {
		case l.backlog <- p.conn:
		default:
			p.conn.abort(errNotTaken)
		}
	}
	if now.ended { // It goes at once, since the client may be back before the writer gets to it.
		l.peers.remove(p)
	} else if now.opened && now.proven {
		l.peers.finish(p)
	}
}

func (l *Listener) forget(c *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.peers.byAddress[c.session.remote]; p != nil && p.conn == c {
		l.peers.remove(p)
	}
}

package transport

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const headerTimeout = 10 * time.Second

// RequestWindow is the time over which requests are counted. It is long enough for
// a room full of browsers to open a page at once.
const RequestWindow = 10 * time.Second

// refusalDelay keeps a flood from being refused as fast as it can ask.
const refusalDelay = time.Second

// ServeWeb is [http.Server.Serve] within the network's limits. A connection is
// unfinished until [AdmitRequest], since package http knows of no limit on their
// number.
func (n *Network) ServeWeb(server *http.Server, socket net.Listener, log *slog.Logger) error {
	listener := &webListener{socket, n.newPort("console", log)}
	server.ReadHeaderTimeout, server.ReadTimeout = min(headerTimeout, n.WebTimeout), n.WebTimeout
	server.MaxHeaderBytes = n.WebHeader
	server.ErrorLog = slog.NewLogLogger(listener.port.log.Handler(), slog.LevelError)
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, &c.(*webConn).base)
	}
	return server.Serve(listener)
}

type connKey struct{}

// AdmitRequest is [Conn.Admit] for the connection of a request that has shown a
// token or a link.
func AdmitRequest(r *http.Request) {
	if c, ok := r.Context().Value(connKey{}).(*baseConn); ok {
		c.Admit()
	}
}

// AllowRequest counts a request against its address, and reports whether that is
// within the network's rate. If not, it first makes the client wait. Loopback is spared,
// since it may be a tunnel, where a limit would let one player shut out the rest.
func (n *Network) AllowRequest(r *http.Request) bool {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // Package http has written it.
	address := limitKey(remote.Addr().Unmap())
	if address.IsLoopback() || n.requests.add(address) <= n.WebRate*int(RequestWindow/time.Second) {
		return true
	}
	ctx := r.Context()
	if c, ok := ctx.Value(connKey{}).(*baseConn); ok {
		c.WarnLimited("refused a request; its address is past --console-request-rate")
		ctx = c.Context() // While a body is unread, the request's own context outlasts the connection.
	}
	select {
	case <-time.After(refusalDelay):
	case <-ctx.Done():
	}
	return false
}

// requestCounts forgets all addresses with each window, so that they cannot pile up.
type requestCounts struct {
	mu        sync.Mutex
	since     time.Time
	byAddress map[netip.Addr]int
}

// add returns how many requests the address has made in this window, with this one.
func (c *requestCounts) add(address netip.Addr) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.since) >= RequestWindow {
		c.since, c.byAddress = time.Now(), make(map[netip.Addr]int)
	}
	c.byAddress[address]++
	return c.byAddress[address]
}

type webListener struct {
	net.Listener
	port port
}

func (l *webListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &webConn{Conn: socket}
	local, remote := addrPort(socket.LocalAddr()), addrPort(socket.RemoteAddr())
	c.base.begin(&l.port, local.Addr(), remote, time.Hour, func() { _ = socket.Close() })
	c.base.silence.Stop() // Package http times each request.
	return c, nil
}

// A webConn hides its socket's ReadFrom, which would bypass the deadline that Write sets.
type webConn struct {
	net.Conn
	base baseConn
}

// Write gives up on a client that has stopped reading. An [http.Server]'s own
// timeout is for a whole answer, and would cut off a long download.
func (c *webConn) Write(b []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.base.port.network.WebTimeout))
	return c.Conn.Write(b)
}

// CloseWrite lets package http keep a reset from overtaking its answer.
func (c *webConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *webConn) Close() error {
	c.base.Close(errServed)
	c.base.end()
	return nil
}

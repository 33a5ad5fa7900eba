package host

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const headerTimeout = 10 * time.Second

// ServeWeb is [http.Server.Serve] within the network's limits. A connection is
// unfinished until [AdmitRequest], since package http knows of no limit on their
// number.
func (n *Network) ServeWeb(server *http.Server, socket net.Listener, log *slog.Logger) error {
	listener := &webListener{socket, n.newPort("console", log)}
	server.ReadHeaderTimeout, server.ReadTimeout = min(headerTimeout, n.WebTimeout), n.WebTimeout
	server.MaxHeaderBytes = 16 << 10
	server.ErrorLog = slog.NewLogLogger(listener.port.log.Handler(), slog.LevelError)
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, visitorKey{}, &c.(*webConn).visitor)
	}
	return server.Serve(listener)
}

type visitorKey struct{}

// AdmitRequest is [Conn.Admit] for the connection of a request that has shown a
// token or a link.
func AdmitRequest(r *http.Request) {
	if c, ok := r.Context().Value(visitorKey{}).(*visitor); ok {
		c.Admit()
	}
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
	c.visitor.begin(&l.port, addrPort(socket.LocalAddr()).Addr(), addrPort(socket.RemoteAddr()), time.Hour, func() { _ = socket.Close() })
	c.visitor.silence.Stop() // Package http times each request.
	return c, nil
}

// A webConn hides its socket's ReadFrom, which would go round Write.
type webConn struct {
	net.Conn
	visitor visitor
}

// Write gives up on a client that has stopped reading. An [http.Server]'s own
// timeout is for a whole answer, and would cut off a long download.
func (c *webConn) Write(b []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.visitor.port.network.WebTimeout))
	return c.Conn.Write(b)
}

// CloseWrite lets package http keep a reset from overtaking its answer.
func (c *webConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *webConn) Close() error {
	c.visitor.Close(errServed)
	c.visitor.end()
	return nil
}

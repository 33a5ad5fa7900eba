package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

const acceptRetry = 100 * time.Millisecond

func (p *Proxy) serveTCP(e *relayPort, family, listen string) error {
	listener, err := new(net.ListenConfig).Listen(p.ctx, "tcp"+family, listen)
	if err != nil {
		return err
	}
	e.address = addrPort(listener.Addr())
	p.running.Go(func() {
		<-p.ctx.Done()
		_ = listener.Close()
	})
	p.running.Go(func() {
		for {
			switch socket, err := listener.Accept(); {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // Such an error, as for too many open files, may pass.
				p.warnLimited("cannot accept a connection", "err", err)
				time.Sleep(acceptRetry)
			default:
				client := p.Tap.TCP(p.Protocol, socket.(*net.TCPConn))
				if !p.serve(client.Flow().Client, e, func() error { return p.relayTCPClient(client, e) }) {
					_ = client.Close()
				}
			}
		}
	})
	return nil
}

func (p *Proxy) relayTCPClient(client *tap.Conn, e *relayPort) error {
	defer client.Close()
	socket, err := p.dial("tcp", e)
	if err != nil {
		return err
	}
	server := socket.(*net.TCPConn)
	defer server.Close()
	ctx, abort := context.WithCancel(p.ctx)
	defer abort()
	// The tap is told later, when all reading has ended.
	context.AfterFunc(ctx, func() { _, _ = client.Conn.Close(), server.Close() })
	broken := sync.OnceFunc(func() { time.AfterFunc(linger, abort) })

	rules := p.Rules()
	clientSource, serverSource := &source{conn: client}, &source{conn: server}
	var toServer, toClient halfCloser = server, client
	if p.Interceptor != nil {
		relay := p.interceptTCP(ctx, client, server)
		defer relay.close()
		toServer, toClient = &relay.toServer, &relay.toClient
		clientSource.conn = client.Conn // Those writers show the tap the bytes themselves.
	}
	var fromClient, fromServer io.Reader = clientSource, serverSource
	if rules.Observe != nil {
		fromClient = io.TeeReader(fromClient, observer(rules.Observe))
	}
	if rules.Rewrite != nil {
		route := p.route(e, client.Flow().Server.Addr(), addrPort(server.RemoteAddr()))
		fromServer = rules.rewritten(fromServer, route)
	}
	var upstream sync.WaitGroup
	upstream.Go(func() {
		copyToEnd(toServer, fromClient, broken)
		serverSource.limitSilence()
	})
	copyToEnd(toClient, fromServer, broken)
	clientSource.limitSilence()
	upstream.Wait()
	return nil
}

// halfClosedTimeout is how long one end may be silent once the other has closed. TCP does
// not tell whether that one still listens or has gone, so the sockets are freed after this.
var halfClosedTimeout = 5 * time.Second

// A source reads from one end of a relay.
type source struct {
	conn    net.Conn
	limited atomic.Bool
}

func (s *source) Read(b []byte) (int, error) {
	if s.limited.Load() {
		s.limitSilence()
	}
	return s.conn.Read(b)
}

func (s *source) limitSilence() {
	s.limited.Store(true)
	_ = s.conn.SetReadDeadline(time.Now().Add(halfClosedTimeout)) // It fails only once the socket is closed.
}

type halfCloser interface {
	io.Writer
	CloseWrite() error
}

// copyToEnd copies one direction, and then passes on its end. The other direction stays open.
func copyToEnd(to halfCloser, from io.Reader, broken func()) {
	_, err := io.Copy(to, from)
	if err != nil {
		broken()
	}
	_ = to.CloseWrite()
	if err != nil {
		// Closing with input unread would send a reset, which can overtake the last bytes.
		_, _ = io.Copy(io.Discard, from)
	}
}

type observer func([]byte)

func (observe observer) Write(b []byte) (int, error) {
	observe(b)
	return len(b), nil
}

// rewritten reads a server's bytes as the client is to get them.
func (r Rules) rewritten(server io.Reader, route Route) io.Reader {
	return &rewriter{source: server, framer: wire.NewFramer(r.Size), rewrite: r.rewriter(route)}
}

// rewriter returns Rewrite for one client, or nil.
func (r Rules) rewriter(route Route) func(message []byte) []byte {
	if r.Rewrite == nil {
		return nil
	}
	return func(message []byte) []byte { return r.Rewrite(message, route) }
}

type rewriter struct {
	source  io.Reader
	framer  *wire.Framer // nil once the rest passes as it is
	rewrite func(message []byte) []byte
	ready   []byte
	err     error
}

func (r *rewriter) Read(b []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		if r.framer == nil {
			return r.source.Read(b)
		}
		r.fill(b)
	}
	n := copy(b, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *rewriter) fill(buffer []byte) {
	var n int
	n, r.err = r.source.Read(buffer)
	r.framer.Feed(wire.Server, buffer[:n])
	message, err := r.framer.Next(wire.Server)
	for ; len(message) > 0; message, err = r.framer.Next(wire.Server) {
		r.ready = append(r.ready, r.rewrite(message)...)
	}
	if err != nil || r.err != nil {
		r.ready, r.framer = append(r.ready, r.framer.Pending(wire.Server)...), nil
	}
}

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
	closeBoth := func() { _, _ = client.Conn.Close(), server.Close() } // The tap is told later, when all reading has ended.
	defer context.AfterFunc(p.ctx, closeBoth)()
	broken := sync.OnceFunc(func() { time.AfterFunc(linger, closeBoth) })

	rules := p.Rules()
	clientSource, serverSource := &source{conn: client}, &source{conn: server}
	var fromClient, fromServer io.Reader = clientSource, serverSource
	if rules.Observe != nil {
		fromClient = io.TeeReader(fromClient, observer(rules.Observe))
	}
	if rules.Rewrite != nil {
		route := p.route(e, client.Flow().Server.Addr(), addrPort(server.RemoteAddr()))
		fromServer = rules.rewritten(fromServer, route)
	}
	var toServer sync.WaitGroup
	toServer.Go(func() {
		copyToEnd(server, fromClient, broken)
		serverSource.limitSilence()
	})
	copyToEnd(client, fromServer, broken)
	clientSource.limitSilence()
	toServer.Wait()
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
	_ = to.CloseWrite()
	if err != nil {
		broken()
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
	rewrite := func(message []byte) []byte { return r.Rewrite(message, route) }
	return &rewriter{source: server, framer: wire.NewFramer(r.Size), rewrite: rewrite}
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

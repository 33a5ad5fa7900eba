package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

const acceptRetry = 100 * time.Millisecond

func (p *Proxy) relayTCP(e *entrance, family, listen string) error {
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
			case err != nil: // such as too many open files, which passes
				p.complain("cannot accept a connection", "err", err)
				time.Sleep(acceptRetry)
			default:
				client := p.Tap.TCP(p.Protocol, socket.(*net.TCPConn))
				if !p.serve(client.Flow().Client, e, func() error { return p.joinTCP(client, e) }) {
					_ = client.Close()
				}
			}
		}
	})
	return nil
}

func (p *Proxy) joinTCP(client *tap.Conn, e *entrance) error {
	defer client.Close()
	socket, err := p.dial("tcp", e)
	if err != nil {
		return err
	}
	server := socket.(*net.TCPConn)
	defer server.Close()
	endBy := func(t time.Time) { _, _ = client.SetDeadline(t), server.SetDeadline(t) }
	defer context.AfterFunc(p.ctx, func() { endBy(time.Now()) })()
	broken := sync.OnceFunc(func() { endBy(time.Now().Add(linger)) })

	rules := p.Rules()
	var fromClient, fromServer io.Reader = client, server
	if rules.Hear != nil {
		fromClient = io.TeeReader(client, hearer(rules.Hear))
	}
	if rules.Rewrite != nil {
		route := p.route(e, client.Flow().Server.Addr(), addrPort(server.RemoteAddr()))
		fromServer = rules.rewritten(server, route)
	}
	var upward sync.WaitGroup
	upward.Go(func() { pour(server, fromClient, broken) })
	pour(client, fromServer, broken)
	upward.Wait()
	return nil
}

type halfCloser interface {
	io.Writer
	CloseWrite() error
}

// pour copies one direction to its end, which it passes on. The other goes on.
func pour(to halfCloser, from io.Reader, broken func()) {
	_, err := io.Copy(to, from)
	_ = to.CloseWrite()
	if err != nil {
		broken()
		// To close with input unread sends a reset, which can overtake the last words.
		_, _ = io.Copy(io.Discard, from)
	}
}

type hearer func([]byte)

func (h hearer) Write(b []byte) (int, error) {
	h(b)
	return len(b), nil
}

// rewritten reads a server's bytes as the client is to get them.
func (r Rules) rewritten(server io.Reader, route Route) io.Reader {
	return &rewriter{source: server, framer: wire.NewFramer(r.Size), rewrite: func(m []byte) []byte { return r.Rewrite(m, route) }}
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

package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

func (p *Proxy) serveRakNet(e *relayPort, _, listen string) error {
	port, err := p.listenUDP(e, "4", listen)
	if err != nil {
		return err
	}
	listener, err := raknet.NewListener(port, *p.Rules().RakNet)
	if err != nil {
		return err
	}
	p.running.Go(func() {
		for {
			client, err := listener.Accept(p.ctx)
			if err != nil {
				break
			}
			if !p.serve(addrPort(client.RemoteAddr()), e, func() error { return p.relayRakNetClient(client, e) }) {
				client.Disconnect()
			}
		}
		ctx, cancel := context.WithTimeout(context.Background(), linger)
		defer cancel()
		_ = listener.Shutdown(ctx) // A client that has not answered by then is gone.
	})
	return nil
}

func (p *Proxy) relayRakNetClient(client *raknet.Conn, e *relayPort) error {
	defer client.Disconnect()
	rules := p.Rules()
	socket, err := p.dial("udp4", e)
	if err != nil {
		return err
	}
	server, err := raknet.Connect(p.ctx, socket, *rules.RakNet)
	if err != nil {
		return err
	}
	defer context.AfterFunc(p.ctx, func() { time.AfterFunc(linger, func() { _ = socket.Close() }) })()

	local := e.address.Addr()
	if local.IsUnspecified() { // The address that the client has dialed is right behind NAT too.
		local = client.DialedAddr().Addr()
	}
	route := p.route(e, local, addrPort(server.RemoteAddr()))
	relay := rakNetRelay{Proxy: p, client: client, server: server}
	if p.Interceptor != nil {
		flow := tap.Flow{Protocol: p.Protocol, UDP: true, Client: addrPort(client.RemoteAddr())}
		flow.Server = netip.AddrPortFrom(local, e.address.Port())
		protocol := p.Interceptor.Choose(wire.Client, nil)
		relay.connection = p.Interceptor.Open(p.ctx, flow, protocol, relay.end(wire.Client), relay.end(wire.Server))
		defer relay.connection.Close()
	}
	defer context.AfterFunc(p.ctx, func() {
		client.Disconnect()
		server.Disconnect()
	})()
	var upstream sync.WaitGroup
	upstream.Go(func() {
		defer server.Disconnect()
		_ = relay.forward(wire.Client, nil)
	})
	err = relay.forward(wire.Server, rules.rewriter(route))
	client.Disconnect()
	upstream.Wait()
	_ = server.Close()
	if errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

// A rakNetRelay is one client's two connections.
type rakNetRelay struct {
	*Proxy
	client, server *raknet.Conn
	connection     *intercept.Connection // nil without an interceptor
}

// end returns the connection over which the proxy speaks for one side.
func (r rakNetRelay) end(as wire.Side) link.Conn {
	if as == wire.Client {
		return link.OverRakNet(r.server, link.Options{As: as})
	}
	return link.OverRakNet(r.client, link.Options{As: as})
}

// forward passes on one side's messages with the reliability that they had, and returns why
// there are no more.
func (r rakNetRelay) forward(from wire.Side, rewrite func([]byte) []byte) error {
	in, out := r.end(from.Peer()), r.end(from)
	if r.connection != nil {
		defer r.connection.Finish(from)
	}
	for {
		frames, err := in.Receive()
		if err != nil {
			return err
		}
		if frame, size := &frames[0], len(frames[0].Bytes); rewrite != nil {
			frame.Bytes = rewrite(frame.Bytes)
			if len(frame.Bytes) != size {
				frame.Bits = 0
			}
		}
		// If that end is gone, the other direction finds out once it has passed on
		// all that came from there.
		switch {
		case r.connection == nil:
			_ = out.Send(frames...)
		case r.Interceptor.Active():
			_ = r.connection.Pass(from, frames)
		default:
			r.connection.Watch(frames)
			_ = out.Send(frames...)
		}
	}
}

package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/retrowire/retrowire/raknet"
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
	var toServer sync.WaitGroup
	toServer.Go(func() { _ = p.forward(server, client, nil, nil) })
	err = p.forward(client, server, rules.Rewrite, route)
	toServer.Wait()
	_ = server.Close()
	if errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

// forward passes on messages as they were sent, and then the end of the connection.
// It returns why from has no more.
func (p *Proxy) forward(to, from *raknet.Conn, rewrite func([]byte, Route) []byte, route Route) error {
	defer to.Disconnect()
	for {
		m, err := from.Receive(p.ctx)
		if err != nil {
			return err
		}
		if size := len(m.Data); rewrite != nil {
			m.Data = rewrite(m.Data, route)
			if len(m.Data) != size {
				m.Bits = 0
			}
		}
		// If that end is gone, the other direction finds out once it has passed on
		// all that came from there.
		_ = to.Send(p.ctx, m)
	}
}

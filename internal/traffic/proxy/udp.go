package proxy

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

const (
	maxDatagram = 64 << 10
	// udpIdle is the silence after which a client is forgotten, as a NAT router would.
	udpIdle = 2 * time.Minute
)

func (p *Proxy) listenUDP(e *relayPort, family, listen string) (*tap.PacketConn, error) {
	socket, err := new(net.ListenConfig).ListenPacket(p.ctx, "udp"+family, listen)
	if err != nil {
		return nil, err
	}
	e.address = addrPort(socket.LocalAddr())
	return p.Tap.UDP(p.Protocol, socket.(*net.UDPConn)), nil
}

// serveUDP gives each client a socket of its own towards the server.
func (p *Proxy) serveUDP(e *relayPort, family, listen string) error {
	port, err := p.listenUDP(e, family, listen)
	if err != nil {
		return err
	}
	p.running.Go(func() {
		<-p.ctx.Done()
		_ = port.Close()
	})
	r := &udpRelay{Proxy: p, relayPort: e, port: port}
	p.running.Go(r.toServer)
	return nil
}

type udpRelay struct {
	*Proxy
	relayPort *relayPort
	port      *tap.PacketConn
	clients   sync.Map // each *udpClient, by its address
}

// A udpClient is one client's socket towards the server, and what is done with each datagram.
type udpClient struct {
	server                 net.Conn
	fromClient, fromServer func(datagram []byte) error
}

func (r *udpRelay) toServer() {
	for buffer := make([]byte, maxDatagram); ; {
		n, path, err := r.port.Receive(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // The error is about one datagram, unless the network is down.
			time.Sleep(time.Millisecond)
			continue
		}
		if client := r.clientAt(path, buffer[:n]); client != nil {
			_ = client.server.SetReadDeadline(time.Now().Add(udpIdle))
			_ = client.fromClient(buffer[:n]) // A failure is a lost datagram like any other.
		}
	}
}

// clientAt returns nil for a client that cannot have a socket.
func (r *udpRelay) clientAt(path udpsock.Path, datagram []byte) *udpClient {
	address := path.Remote
	if known, ok := r.clients.Load(address); ok {
		return known.(*udpClient)
	}
	server, err := r.dial("udp", r.relayPort)
	if err != nil {
		r.warnLimited("cannot relay a client", "client", address, "err", err)
		return nil
	}
	client := &udpClient{
		server: server,
		fromClient: func(datagram []byte) error {
			_, err := server.Write(datagram)
			return err
		},
		fromServer: func(datagram []byte) error { return r.port.Send(datagram, path) },
	}
	ctx, cancel := context.WithCancel(r.ctx)
	if r.Interceptor != nil {
		r.interceptUDP(ctx, client, r.port.Flow(path), datagram)
	}
	forget := func() {
		r.clients.CompareAndDelete(address, client)
		_ = server.Close()
		cancel()
	}
	r.clients.Store(address, client)
	if !r.serve(address, r.relayPort, func() error {
		defer forget()
		defer context.AfterFunc(r.ctx, forget)()
		return client.readServer()
	}) {
		forget()
		return nil
	}
	return client
}

func (c *udpClient) readServer() error {
	for buffer := make([]byte, maxDatagram); ; {
		n, err := c.server.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil { // After a refusal, say, the client's next datagram starts afresh.
			return err
		}
		_ = c.server.SetReadDeadline(time.Now().Add(udpIdle))
		_ = c.fromServer(buffer[:n])
	}
}

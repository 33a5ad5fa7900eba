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
	servers   sync.Map // each client's net.Conn, by its address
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
		if server := r.serverFor(path); server != nil {
			_ = server.SetReadDeadline(time.Now().Add(udpIdle))
			_, _ = server.Write(buffer[:n]) // A failure is a lost datagram like any other.
		}
	}
}

// serverFor returns the client's socket, or nil if it cannot have one.
func (r *udpRelay) serverFor(path udpsock.Path) net.Conn {
	client := path.Remote
	if known, ok := r.servers.Load(client); ok {
		return known.(net.Conn)
	}
	server, err := r.dial("udp", r.relayPort)
	if err != nil {
		r.warnLimited("cannot relay a client", "client", client, "err", err)
		return nil
	}
	forget := func() {
		r.servers.CompareAndDelete(client, server)
		_ = server.Close()
	}
	r.servers.Store(client, server)
	if !r.serve(client, r.relayPort, func() error {
		defer forget()
		defer context.AfterFunc(r.ctx, forget)()
		return r.toClient(server, path)
	}) {
		forget()
		return nil
	}
	return server
}

func (r *udpRelay) toClient(server net.Conn, path udpsock.Path) error {
	for buffer := make([]byte, maxDatagram); ; {
		n, err := server.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil { // After a refusal, say, the client's next datagram starts afresh.
			return err
		}
		_ = server.SetReadDeadline(time.Now().Add(udpIdle))
		_ = r.port.Send(buffer[:n], path)
	}
}

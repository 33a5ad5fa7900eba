package raknet

import (
	"net"
	"net/netip"

	"github.com/retrowire/retrowire/internal/server/udpsock"
)

// A port sends and receives datagrams. A [udpsock.Socket] is one. A send that fails is a loss
// like any other.
type port interface {
	ReceiveBatch(batch []udpsock.Datagram) (int, error)
	SendBatch(batch []udpsock.Datagram)
	Close() error
}

// portOf looks for the very type of a socket. A caller's wrapper that embeds one must see
// every datagram, so it is used through the methods of [net.PacketConn].
func portOf(udp net.PacketConn) (_ port, batchSize int) {
	switch udp := udp.(type) {
	case *net.UDPConn:
		return udpsock.New(udp), udpsock.BatchSize()
	case port:
		return udp, udpsock.BatchSize()
	}
	return packetPort{udp}, 1
}

// A packetPort is a port made of any other [net.PacketConn].
type packetPort struct{ net.PacketConn }

func (p packetPort) ReceiveBatch(batch []udpsock.Datagram) (int, error) {
	b := batch[0].Data[:cap(batch[0].Data)]
	n, from, err := p.ReadFrom(b)
	if err != nil {
		return 0, err
	}
	batch[0] = udpsock.Datagram{Data: b[:n], Path: udpsock.Path{Remote: addrPort(from)}}
	return 1, nil
}

func (p packetPort) SendBatch(batch []udpsock.Datagram) {
	for _, d := range batch {
		_, _ = p.WriteTo(d.Data, net.UDPAddrFromAddrPort(d.Path.Remote))
	}
}

// A connectedPort is a port with one peer.
type connectedPort struct{ net.Conn }

func (p connectedPort) ReceiveBatch(batch []udpsock.Datagram) (int, error) {
	b := batch[0].Data[:cap(batch[0].Data)]
	n, err := p.Read(b)
	if err != nil {
		return 0, err
	}
	batch[0].Data = b[:n]
	return 1, nil
}

func (p connectedPort) SendBatch(batch []udpsock.Datagram) {
	for _, d := range batch {
		_, _ = p.Write(d.Data)
	}
}

func addrPort(a net.Addr) netip.AddrPort {
	udp, _ := a.(*net.UDPAddr)
	address := udp.AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

package raknet

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/raknet/internal/ring"
)

// A port sends and receives datagrams. A [udpsock.Socket] is one.
type port interface {
	Receive(b []byte) (int, udpsock.Path, error)
	Send(b []byte, path udpsock.Path) error
	Close() error
}

// portOf looks for the very type of a socket. A caller's wrapper that embeds one must see
// every datagram, so it is used through the methods of [net.PacketConn].
func portOf(udp net.PacketConn) port {
	switch udp := udp.(type) {
	case *net.UDPConn:
		return udpsock.New(udp)
	case port:
		return udp
	}
	return packetPort{udp}
}

// A packetPort is a port made of any other [net.PacketConn].
type packetPort struct{ net.PacketConn }

func (p packetPort) Receive(b []byte) (int, udpsock.Path, error) {
	n, from, err := p.ReadFrom(b)
	return n, udpsock.Path{Remote: addrPort(from)}, err
}

func (p packetPort) Send(b []byte, path udpsock.Path) error {
	_, err := p.WriteTo(b, net.UDPAddrFromAddrPort(path.Remote))
	return err
}

// A connectedPort is a port with one peer.
type connectedPort struct{ net.Conn }

func (p connectedPort) Receive(b []byte) (int, udpsock.Path, error) {
	n, err := p.Read(b)
	return n, udpsock.Path{}, err
}

func (p connectedPort) Send(b []byte, _ udpsock.Path) error {
	_, err := p.Write(b)
	return err
}

func addrPort(a net.Addr) netip.AddrPort {
	udp, _ := a.(*net.UDPAddr)
	address := udp.AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// A socket is a port with one goroutine that reads it, and one that writes for
// all its connections. So no sender waits for the network, and whatever is sent
// while the writer is busy shares a datagram.
type socket struct {
	port port

	ready struct {
		sync.Mutex // may be taken while a Conn's is held
		sync.Cond
		conns  ring.Queue[*Conn] // each at most once
		closed bool
	}
}

func newSocket(p port) *socket {
	s := &socket{port: p}
	s.ready.L = &s.ready.Mutex
	return s
}

// After so many failed reads in a row the fault is the socket's, such as a network
// that is down, and to try again at once would take a whole core.
const (
	maxQuickRetries = 100
	readPause       = 10 * time.Millisecond
)

// read hands out datagrams until the port fails for good. An error number from the
// system is taken to be about one datagram, and goes to onError: on Windows one that
// is longer than the buffer, and elsewhere, on a connected socket, one that we sent
// and that was refused. Package net turns off Windows' reports of those
// (WSAECONNRESET, WSAENETRESET), but a caller's own socket may give them.
func (s *socket) read(buffer []byte, receive func(datagram []byte, from udpsock.Path), onError func(error)) error {
	for failures := 0; ; {
		n, from, err := s.port.Receive(buffer)
		if err == nil {
			failures = 0
			receive(buffer[:n], from)
			continue
		}
		if _, passing := errors.AsType[syscall.Errno](err); !passing {
			return err
		}
		onError(err)
		failures++
		if failures > maxQuickRetries {
			time.Sleep(readPause)
		}
	}
}

func (s *socket) write(datagram []byte, to udpsock.Path) {
	_ = s.port.Send(datagram, to) // A failure is a loss like any other.
}

func (s *socket) schedule(c *Conn) {
	s.ready.Lock()
	s.ready.conns.Push(c)
	s.ready.Unlock()
	s.ready.Signal()
}

// flushAll is the writer. It returns once the socket is closed and has no work left.
func (s *socket) flushAll() {
	buffer := make([]byte, 0, raknetwire.MaxRead)
	for c := s.next(); c != nil; c = s.next() {
		c.flush(buffer)
	}
}

func (s *socket) next() *Conn {
	s.ready.Lock()
	defer s.ready.Unlock()
	for s.ready.conns.Len() == 0 {
		if s.ready.closed {
			return nil
		}
		s.ready.Wait()
	}
	return s.ready.conns.Pop()
}

// stopWriter is for when every connection has ended.
func (s *socket) stopWriter() {
	s.ready.Lock()
	s.ready.closed = true
	s.ready.Unlock()
	s.ready.Signal()
}

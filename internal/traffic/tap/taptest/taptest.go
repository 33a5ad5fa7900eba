// Package taptest makes tapped connections on loopback, for tests.
package taptest

import (
	"io"
	"net"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

var loopback = net.IPv4(127, 0, 0, 1)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closeAtEnd(t testing.TB, sockets ...io.Closer) {
	t.Cleanup(func() {
		for _, socket := range sockets {
			_ = socket.Close() // The test may have closed it already.
		}
	})
}

// A Pair is both ends of a TCP connection, of which the server's is tapped.
type Pair struct{ Client, Server net.Conn }

// TCP returns a connection that lasts until the test ends.
func TCP(t testing.TB, on *tap.Tap, protocol string) Pair {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	check(t, err)
	defer listener.Close()
	client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	check(t, err)
	server, err := listener.AcceptTCP()
	check(t, err)
	closeAtEnd(t, client, server)
	return Pair{client, on.TCP(protocol, server)}
}

// Send returns once the other side has read the data.
func (p Pair) Send(t testing.TB, from wire.Side, data []byte) {
	t.Helper()
	sender, receiver := p.Client, p.Server
	if from == wire.Server {
		sender, receiver = receiver, sender
	}
	written := make(chan error)
	go func() {
		_, err := sender.Write(data)
		written <- err
	}()
	_, err := io.ReadFull(receiver, make([]byte, len(data)))
	check(t, err)
	check(t, <-written)
}

// UDP returns a tapped port and a client of it, which last until the test ends.
func UDP(t testing.TB, on *tap.Tap, protocol string) (client net.Conn, port *tap.PacketConn) {
	t.Helper()
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback})
	check(t, err)
	client, err = net.DialUDP("udp4", nil, socket.LocalAddr().(*net.UDPAddr))
	check(t, err)
	closeAtEnd(t, client, socket)
	return client, on.UDP(protocol, socket)
}

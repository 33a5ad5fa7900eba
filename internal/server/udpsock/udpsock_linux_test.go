package udpsock_test

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/internal/testutil"
)

// These tests need Linux, where every address of 127.0.0.0/8 is the machine's own.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listen opens a socket on every address.
func listen(t *testing.T, network string) (*udpsock.Socket, uint16) {
	conn, err := net.ListenUDP(network, nil)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(testutil.Timeout)))
	return udpsock.New(conn), conn.LocalAddr().(*net.UDPAddr).AddrPort().Port()
}

func newClient(t *testing.T) *net.UDPConn {
	client, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { client.Close() })
	check(t, client.SetDeadline(time.Now().Add(testutil.Timeout)))
	return client
}

// ask has the server answer one datagram, and returns the address from which that came.
func ask(t *testing.T, client *net.UDPConn, server *udpsock.Socket, at netip.AddrPort, buffer []byte) netip.AddrPort {
	_, err := client.WriteToUDPAddrPort(buffer, at)
	check(t, err)
	n, path, err := server.Receive(buffer)
	check(t, err)
	if local := server.Local(path); local != at {
		t.Errorf("a datagram for %v arrived at %v", at, local)
	}
	check(t, server.Send(buffer[:n], path))
	_, from, err := client.ReadFromUDPAddrPort(buffer)
	check(t, err)
	return from
}

func TestAnAnswerComesFromTheAddressThatWasAsked(t *testing.T) {
	for _, network := range []string{"udp4", "udp"} {
		server, port := listen(t, network)
		client := newClient(t)
		for i := range 600 { // That is more addresses than the socket remembers.
			at := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, byte(i / 200), byte(1 + i%200)}), port)
			if from := ask(t, client, server, at, []byte("ping")); from != at {
				t.Fatalf("over %s, %v answered for %v", network, from, at)
			}
		}
	}
}

func TestABroadcastIsAnsweredToo(t *testing.T) {
	server, port := listen(t, "udp4")
	at := netip.AddrPortFrom(netip.MustParseAddr("127.255.255.255"), port)
	if from := ask(t, newClient(t), server, at, []byte("ping")); from.Addr().String() != "127.0.0.1" {
		t.Errorf("%v answered", from)
	}
}

func TestAnExchangeAllocatesNothing(t *testing.T) {
	server, port := listen(t, "udp4")
	client, at, buffer := newClient(t), netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), port), []byte("ping")
	if allocations := testing.AllocsPerRun(100, func() { ask(t, client, server, at, buffer) }); allocations > 0 {
		t.Errorf("an exchange made %v allocations", allocations)
	}
}

func TestABatchKeepsEachDatagramsPathAndOutlivesAFailure(t *testing.T) {
	for _, network := range []string{"udp4", "udp"} {
		server, port := listen(t, network)
		client := newClient(t)
		asked := []string{"127.0.0.2", "127.255.255.255", "127.0.0.3", "127.0.0.4"}
		batch := make([]udpsock.Datagram, len(asked))
		for i, ip := range asked {
			_, err := client.WriteToUDPAddrPort([]byte(ip), netip.AddrPortFrom(netip.MustParseAddr(ip), port))
			check(t, err)
			batch[i].Data = make([]byte, 0, 9)
		}
		for received := 0; received < len(batch); {
			n, err := server.ReceiveBatch(batch[received:])
			check(t, err)
			received += n
		}
		batch[2].Data = make([]byte, 1<<16) // No datagram is that long.
		server.SendBatch(batch)

		buffer := make([]byte, 100)
		for _, want := range []string{"127.0.0.2 from 127.0.0.2", "127.255.2 from 127.0.0.1", "127.0.0.4 from 127.0.0.4"} {
			n, from, err := client.ReadFromUDPAddrPort(buffer)
			check(t, err)
			if got := string(buffer[:n]) + " from " + from.Addr().String(); got != want {
				t.Errorf("over %s, got %s, want %s", network, got, want)
			}
		}
	}
}

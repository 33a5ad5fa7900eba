package raknet_test

import (
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/retrowire/retrowire/raknet"
)

// What Windows reports of single datagrams.
var windowsErrors = []syscall.Errno{
	10040, // WSAEMSGSIZE: it was longer than the buffer
	10052, // WSAENETRESET: one of ours ran out of hops
	10054, // WSAECONNRESET: one of ours met a closed port
}

// A failing socket has an error in place of the reads that its test chooses.
type failing struct {
	*lanSocket
	reads atomic.Int64
	fails func(read int64) bool
}

func (s *failing) ReadFrom(b []byte) (int, net.Addr, error) {
	if n := s.reads.Add(1); s.fails(n) {
		return 0, nil, &net.OpError{Op: "read", Err: os.NewSyscallError("wsarecvfrom", windowsErrors[n%3])}
	}
	return s.lanSocket.ReadFrom(b)
}

func TestAServerOutlivesFailedReads(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		const outage = time.Second
		start := time.Now()
		socket := &failing{lanSocket: n.socket(serverAddr), fails: func(read int64) bool {
			return time.Since(start) < outage || read%2 == 0
		}}
		l, err := raknet.NewListener(socket, lu)
		check(t, err)
		defer l.Close()
		go serveEcho(l)

		time.Sleep(outage)
		if reads := socket.reads.Load(); reads > 300 {
			t.Errorf("a socket that only fails was read %d times in a second", reads)
		}
		c, err := raknet.Connect(t.Context(), n.socket(n.newAddr(1)), lu)
		check(t, err)
		defer c.Close()
		roundTrip(t, c, message(1, 20_000))
	})
}

// A counting socket embeds a real one, whose faster methods a listener must not call behind its back.
type counting struct {
	*net.UDPConn
	reads atomic.Int64
}

func (c *counting) ReadFrom(b []byte) (int, net.Addr, error) {
	c.reads.Add(1)
	return c.UDPConn.ReadFrom(b)
}

func TestAWrapperSeesTheDatagrams(t *testing.T) {
	udp, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	wrapper := &counting{UDPConn: udp}
	l, err := raknet.NewListener(wrapper, lu)
	check(t, err)
	t.Cleanup(func() { l.Close() })
	dialLoopback(t, l.Addr().String())
	if wrapper.reads.Load() == 0 {
		t.Error("the listener bypassed the wrapper")
	}
}

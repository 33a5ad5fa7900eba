package raknet_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

var serverAddr = netip.MustParseAddrPort("10.0.0.1:1001")

// A lan is a network in memory, on the fake clock of a synctest bubble.
type lan struct {
	t *testing.T

	mu      sync.Mutex
	sockets map[netip.AddrPort]*lanSocket
	lose    func(datagram) bool
	log     []datagram // all that was sent
	ports   uint16
}

type datagram struct {
	from, to netip.AddrPort
	data     []byte
}

const lanDelay = 10 * time.Millisecond

func onLAN(t *testing.T, test func(t *testing.T, n *lan)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &lan{t: t, sockets: map[netip.AddrPort]*lanSocket{}, ports: 50100})
	})
}

func (n *lan) setLoss(lose func(datagram) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lose = lose
}

func everything(datagram) bool { return true }

func randomly(share float64, seed uint64) func(datagram) bool {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(datagram) bool { return random.Float64() < share }
}

// sentBy returns what an address has sent since this was last asked of any.
func (n *lan) sentBy(from netip.AddrPort) (sent [][]byte) {
	synctest.Wait()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, d := range n.log {
		if d.from == from {
			sent = append(sent, d.data)
		}
	}
	n.log = nil
	return sent
}

func (n *lan) send(d datagram) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.log = append(n.log, d)
	if to := n.sockets[d.to]; to != nil && (n.lose == nil || !n.lose(d)) {
		select {
		case to.arrivals <- arrival{d, time.Now().Add(lanDelay)}:
		default:
		}
	}
}

type arrival struct {
	datagram
	at time.Time
}

// A lanSocket is both a [net.PacketConn] and a [net.Conn] to the server.
type lanSocket struct {
	net.Conn // for the deadlines, which nothing may use
	lan      *lan
	addr     netip.AddrPort
	arrivals chan arrival
	closed   chan struct{}
	close    func()
}

func (n *lan) socket(addr netip.AddrPort) *lanSocket {
	s := &lanSocket{lan: n, addr: addr, arrivals: make(chan arrival, 2048), closed: make(chan struct{})}
	s.close = sync.OnceFunc(func() { close(s.closed) })
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sockets[addr] = s
	return s
}

// newAddr returns an unused port of the machine with the given number.
func (n *lan) newAddr(machine byte) netip.AddrPort {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ports++
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 1, machine}), n.ports)
}

func (s *lanSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case a := <-s.arrivals:
		// In a bubble a timer that is already due runs at once, on its maker's thread.
		// Two of those at a time crash the race detector of Go 1.26.
		if wait := time.Until(a.at); wait > 0 {
			select {
			case <-time.After(wait):
			case <-s.closed:
				return 0, nil, net.ErrClosed
			}
		}
		return copy(b, a.data), net.UDPAddrFromAddrPort(a.from), nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *lanSocket) WriteTo(b []byte, to net.Addr) (int, error) {
	s.lan.send(datagram{s.addr, to.(*net.UDPAddr).AddrPort(), slices.Clone(b)})
	return len(b), nil
}

func (s *lanSocket) Read(b []byte) (int, error) {
	n, _, err := s.ReadFrom(b)
	return n, err
}

func (s *lanSocket) Write(b []byte) (int, error) { return s.WriteTo(b, s.RemoteAddr()) }
func (s *lanSocket) LocalAddr() net.Addr         { return net.UDPAddrFromAddrPort(s.addr) }
func (s *lanSocket) RemoteAddr() net.Addr        { return net.UDPAddrFromAddrPort(serverAddr) }

func (s *lanSocket) Close() error {
	s.close()
	return nil
}

func (n *lan) listen(config raknet.Config) *raknet.Listener {
	l, err := raknet.NewListener(n.socket(serverAddr), config)
	check(n.t, err)
	n.t.Cleanup(func() { l.Close() })
	return l
}

func (n *lan) dialFrom(addr netip.AddrPort, config raknet.Config) (*raknet.Conn, error) {
	c, err := raknet.Connect(n.t.Context(), n.socket(addr), config)
	if err == nil {
		n.t.Cleanup(func() { c.Close() })
	}
	return c, err
}

func (n *lan) dial(config raknet.Config) (*raknet.Conn, error) {
	return n.dialFrom(n.newAddr(1), config)
}

// join returns the two ends of a new connection, once all is quiet.
func (n *lan) join(l *raknet.Listener) (client, server *raknet.Conn) {
	n.t.Helper()
	client, err := n.dial(lu)
	check(n.t, err)
	server, err = l.Accept(n.t.Context())
	check(n.t, err)
	time.Sleep(10 * lanDelay)
	return client, server
}

// ask sends the server a datagram, and returns in hex what it sends at once.
func (n *lan) ask(from netip.AddrPort, data []byte) string {
	n.sentBy(serverAddr)
	n.send(datagram{from, serverAddr, data})
	time.Sleep(2 * lanDelay)
	return fmt.Sprintf("%x", n.sentBy(serverAddr))
}

// messagesIn returns the messages that one side's datagrams carry.
func messagesIn(t *testing.T, datagrams [][]byte) (messages []raknet.Message) {
	t.Helper()
	var observer raknet.Observer
	for _, d := range datagrams {
		more, err := observer.Feed(wire.Client, d)
		check(t, err)
		messages = append(messages, more...)
	}
	return messages
}

func wantElapsed(t *testing.T, start time.Time, least, most time.Duration) {
	t.Helper()
	if elapsed := time.Since(start); elapsed < least || elapsed > most {
		t.Errorf("it took %v, want %v to %v", elapsed, least, most)
	}
}

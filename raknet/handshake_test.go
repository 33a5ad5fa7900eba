package raknet_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// framed returns a datagram with one reliable message.
func framed(number uint32, data []byte) []byte {
	var w raknetwire.Writer
	w.Open(nil, raknetwire.Receipt{}, raknetwire.Stamp{Time: wire.Some[uint32](41)})
	w.Add(&raknetwire.Frame{Number: number, Reliability: raknetwire.ReliabilityReliable,
		Payload: wire.Bits{Data: data, Len: len(data) * 8}})
	return w.Finish()
}

func TestTheHandshakeHasRakNetsMessages(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		n.mu.Lock()
		defer n.mu.Unlock()
		sent := map[bool][][]byte{}
		for _, d := range n.log {
			sent[d.from == serverAddr] = append(sent[d.from == serverAddr], d.data)
		}
		const clientAddr, ourAddr, pingPong = "0a000101b5c3", "0a000001e903", "unreliable 00.{8},unreliable 03.{16},"
		for fromServer, want := range map[bool]string{
			false: "unreliable 0900,reliable 04332e3235204e4431,reliable 11" + ourAddr + clientAddr + "," + pingPong,
			true:  "unreliable 0a00,reliable 0e" + clientAddr + "0000" + ourAddr + "," + pingPong,
		} {
			var got strings.Builder
			for _, m := range messagesIn(t, sent[fromServer]) {
				fmt.Fprintf(&got, "%v %x,", m.Reliability, m.Data)
			}
			if !regexp.MustCompile("^" + want + "$").MatchString(got.String()) {
				t.Errorf("got  %s\nwant %s", &got, want)
			}
		}
		if server.RemoteAddr().String() != client.LocalAddr().String() || server.DialedAddr() != serverAddr ||
			client.DialedAddr() != serverAddr {
			t.Errorf("the server sees %v, which dialed %v", server.RemoteAddr(), server.DialedAddr())
		}
	})
}

func TestHandshakeSurvivesAnyLostDatagram(t *testing.T) {
	for lost := range 8 {
		onLAN(t, func(t *testing.T, n *lan) {
			count := -1
			n.setLoss(func(datagram) bool { count++; return count == lost })
			go serveEcho(n.listen(lu))
			c, err := n.dial(lu)
			check(t, err)
			roundTrip(t, c, message(lost, 50_000))
		})
	}
}

// RakNet answers only the first offline request.
func TestDialGoesOnWithoutTheOfflineReply(t *testing.T) {
	onLAN(t, func(_ *testing.T, n *lan) {
		n.setLoss(func(d datagram) bool { return bytes.Equal(d.data, []byte{0x0a, 0}) })
		n.join(n.listen(lu))
	})
}

func TestAMessageMayOvertakeTheEndOfTheHandshake(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l, from := n.listen(lu), n.newAddr(1)
		n.ask(from, unhex(connectionRequest))
		n.ask(from, framed(2, []byte("Searly")))
		n.ask(from, framed(1, unhex("110a000001e9030a000101b5c3")))
		c, err := l.Accept(t.Context())
		check(t, err)
		wantMessage(t, c, []byte("Searly"))
	})
}

func TestAWrongPasswordGetsNowhere(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l, from := n.listen(lu), n.newAddr(1)
		for _, password := range []string{"", "3.25 ND", "3.25 ND1\x00", "\xff"} {
			_, err := n.dialFrom(from, raknet.Config{Password: password})
			wantError(t, err, raknet.ErrPassword)
		}
		stubborn := n.newAddr(1)
		n.ask(stubborn, framed(0, []byte("\x04guess")))
		n.ask(stubborn, framed(1, []byte("\x043.25 ND1")))
		n.ask(stubborn, framed(2, unhex("110a000001e9030a000101b5c3")))
		wantNoClient(t, l)

		_, err := n.dialFrom(from, lu)
		check(t, err)
	})
}

func TestAPasswordIsAnyBytes(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		config := raknet.Config{Password: "\xff\x00é"}
		n.listen(config)
		_, err := n.dial(config)
		check(t, err)
	})
}

func wantNoClient(t *testing.T, l *raknet.Listener) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := l.Accept(ctx)
	wantError(t, err, context.DeadlineExceeded)
}

func TestDialNamesTheRefusal(t *testing.T) {
	tests := []struct {
		answer []byte
		want   error
	}{
		{unhex("1200"), raknet.ErrFull},
		{unhex("1000"), raknet.ErrAlreadyConnected},
		{unhex("16"), raknet.ErrBanned},
		{framed(0, unhex("12")), raknet.ErrFull},
		{framed(0, unhex("17")), raknet.ErrPassword},
	}
	for _, test := range tests {
		onLAN(t, func(t *testing.T, n *lan) {
			from := n.newAddr(1)
			time.AfterFunc(lanDelay, func() { n.send(datagram{serverAddr, from, test.answer}) })
			_, err := n.dialFrom(from, lu)
			wantError(t, err, test.want)
		})
	}
}

func TestDialGivesUp(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		start, from := time.Now(), n.newAddr(1)
		_, err := n.dialFrom(from, lu)
		wantError(t, err, raknet.ErrTimeout)
		wantElapsed(t, start, 4*time.Second, 4*time.Second)
		if knocks := strings.Count(fmt.Sprintf(" %x", n.sentBy(from)), "0900 "); knocks != 8 {
			t.Errorf("it asked %d times", knocks)
		}

		start, from = time.Now(), n.newAddr(1)
		time.AfterFunc(lanDelay, func() { n.send(datagram{serverAddr, from, unhex("0a00")}) })
		_, err = n.dialFrom(from, lu)
		wantError(t, err, raknet.ErrTimeout)
		wantElapsed(t, start, 10*time.Second, 11*time.Second)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = raknet.Connect(ctx, n.socket(n.newAddr(1)), lu)
		wantError(t, err, context.DeadlineExceeded)
	})
}

func TestAFullServerAndATakenAddress(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l := n.listen(raknet.Config{Password: lu.Password, MaxConns: 1})
		client, _ := n.join(l)
		_, err := n.dial(lu)
		wantError(t, err, raknet.ErrFull)
		if got := n.ask(n.newAddr(2), unhex(connectionRequest)); got != "[1200]" {
			t.Errorf("a request that skips the offline one is answered with %s", got)
		}
		from := client.LocalAddr().(*net.UDPAddr).AddrPort()
		if got := n.ask(from, unhex("0900")); got != "[1000]" {
			t.Errorf("a second request from one address is answered with %s", got)
		}

		check(t, client.Close())
		_, err = n.dialFrom(from, lu)
		check(t, err)
	})
}

func TestAnUnprovenAddressIsSentLittle(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l, from := n.listen(lu), n.newAddr(1)
		for _, junk := range [][]byte{nil, {8}, {0x0a, 0}, framed(0, message(1, 900)),
			framed(5, []byte("\x043.25 ND1")), make([]byte, 5000)} {
			if got := n.ask(from, junk); got != "[]" {
				t.Errorf("%.20x is answered with %s", junk, got)
			}
		}
		for range 2 { // junk earns no ban, and the request may be repeated
			if got := n.ask(from, unhex("0900")); got != "[0a00]" {
				t.Errorf("the offline request is answered with %s", got)
			}
		}

		// A forger goes through the handshake blind, and the server has much to say.
		const headers = 28
		var in, out int
		for _, data := range [][]byte{unhex(connectionRequest), unhex("94800000630000000000"),
			framed(1, unhex("110a000001e9030a000101b5c3"))} {
			n.send(datagram{from, serverAddr, data})
			in += headers + len(data)
		}
		c, err := l.Accept(t.Context())
		check(t, err)
		check(t, c.TrySend(raknet.Message{Data: message(1, 100_000)}))
		_, err = c.Receive(t.Context())
		wantError(t, err, raknet.ErrTimeout)
		for _, data := range n.sentBy(serverAddr) {
			out += headers + len(data)
		}
		if out > 3*in {
			t.Errorf("%d bytes brought %d", in, out)
		}
	})
}

// holds reports whether the server has a connection from an address, by whether
// it acknowledges a frame.
func (n *lan) holds(from netip.AddrPort) bool {
	n.sentBy(serverAddr)
	n.send(datagram{from, serverAddr, framed(9, unhex("08"))})
	time.Sleep(2 * lanDelay)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, d := range n.log {
		if d.to == from && d.data[0]&0x80 != 0 {
			return true
		}
	}
	return false
}

func TestUnfinishedConnectionsAreCapped(t *testing.T) {
	for name, test := range map[string]struct {
		config  raknet.Config
		machine func(i int) byte
	}{
		"from one address": {raknet.Config{MaxUnfinished: 4}, func(int) byte { return 1 }},
		"in all":           {raknet.Config{MaxConns: 5}, func(i int) byte { return byte(10 + i) }},
	} {
		onLAN(t, func(t *testing.T, n *lan) {
			test.config.Password = lu.Password
			l := n.listen(test.config)
			go serveEcho(l)
			settled, err := n.dial(lu)
			check(t, err)
			roundTrip(t, settled, message(1, 10))

			var flood []netip.AddrPort
			for i := range 20 {
				flood = append(flood, n.newAddr(test.machine(i)))
				n.send(datagram{flood[i], serverAddr, unhex(connectionRequest)})
			}
			newcomer, err := n.dial(lu)
			check(t, err)
			roundTrip(t, newcomer, message(2, 10))
			roundTrip(t, settled, message(3, 10))
			for i, from := range flood {
				if got, want := n.holds(from), i >= 1 && i < 4; got != want {
					t.Errorf("%s: unfinished connection %d is held: %v", name, i, got)
				}
			}
			time.Sleep(10 * time.Second)
			if n.holds(flood[1]) {
				t.Errorf("%s: a handshake outlasts ten seconds", name)
			}
		})
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, config := range map[string]raknet.Config{
		"the password has 256 bytes": {Password: strings.Repeat("x", 256)},
		"a limit cannot be -1":       {MaxBacklog: -1},
	} {
		onLAN(t, func(t *testing.T, n *lan) {
			_, listenErr := raknet.NewListener(n.socket(serverAddr), config)
			_, dialErr := n.dial(config)
			if both := fmt.Sprint(listenErr, dialErr); strings.Count(both, want) != 2 {
				t.Errorf("got %s, want %q twice", both, want)
			}
		})
	}
}

// FuzzListener has a stranger say anything, and then a client must still be served.
func FuzzListener(f *testing.F) {
	f.Add(unhex(connectionRequest), framed(1, unhex("110a000001e9030a000101b5c3")), framed(2, unhex("0029000000")),
		framed(3, unhex("13")))
	f.Fuzz(func(t *testing.T, first, second, third, fourth []byte) {
		onLAN(t, func(t *testing.T, n *lan) {
			go serveEcho(n.listen(lu))
			from := n.newAddr(1)
			for _, data := range [][]byte{first, second, third, fourth} {
				n.ask(from, data)
			}
			c, err := n.dial(lu)
			check(t, err)
			roundTrip(t, c, message(1, 10))
		})
	})
}

// A refused socket says what a real one does when nobody listens.
type refused struct{ *lanSocket }

func (s refused) Read(b []byte) (int, error) {
	if _, err := s.lanSocket.Read(b); err != nil {
		return 0, err
	}
	return 0, &net.OpError{Op: "read", Err: syscall.ECONNREFUSED}
}

func TestDialFailsAtOnceWhenNobodyListens(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		socket := n.socket(n.newAddr(1))
		n.send(datagram{serverAddr, socket.addr, nil})
		_, err := raknet.Connect(t.Context(), refused{socket}, lu)
		wantError(t, err, syscall.ECONNREFUSED)
	})
}

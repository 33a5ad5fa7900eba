package proxy_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/games/lu"
	"github.com/retrowire/retrowire/internal/games/uo"
	"github.com/retrowire/retrowire/internal/games/worlds"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/raknet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unhex(format string, args ...any) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(fmt.Sprintf(format, args...), " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func port(a net.Addr) uint16 { return netip.MustParseAddrPort(a.String()).Port() }

func start(t *testing.T, upstream net.Addr, rules func() proxy.Rules) *proxy.Proxy {
	t.Helper()
	p, err := proxy.Start(t.Context(), proxy.Options{
		UDP: upstream.Network() == "udp", Rules: rules, Listen: "127.0.0.1:0", Upstream: upstream.String(),
		Tap: new(tap.Tap), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	check(t, err)
	t.Cleanup(p.Close)
	return p
}

func listen(t testing.TB) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func closedAtEnd[C net.Conn](t testing.TB, c C) C {
	t.Cleanup(func() { c.Close() })
	check(t, c.SetDeadline(time.Now().Add(testutil.Timeout)))
	return c
}

// connect returns both ends of a connection to a server through a port of the proxy.
func connect(t testing.TB, via uint16, to net.Listener) (client, server *net.TCPConn) {
	c, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", via))
	check(t, err)
	s, err := to.Accept()
	check(t, err)
	return closedAtEnd(t, c.(*net.TCPConn)), closedAtEnd(t, s.(*net.TCPConn))
}

// pass writes data in pieces of the given size, and returns as many bytes as arrive.
func pass(t *testing.T, from, to net.Conn, data []byte, piece int) []byte {
	t.Helper()
	go func() {
		for rest := data; len(rest) > 0; rest = rest[min(piece, len(rest)):] {
			_, _ = from.Write(rest[:min(piece, len(rest))]) // The reader notices.
		}
	}()
	got := make([]byte, len(data))
	_, err := io.ReadFull(to, got)
	check(t, err)
	return got
}

func wantBytes(t testing.TB, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Fatalf("got  %.80x\nwant %.80x", got, want)
	}
}

func passUnchanged(t *testing.T, from, to net.Conn, data []byte) {
	t.Helper()
	wantBytes(t, pass(t, from, to, data, len(data)), data)
}

func TestJunkAndHalfClosesPassUnchanged(t *testing.T) {
	for name, rules := range map[string]func() proxy.Rules{"plain": nil, "worlds": worlds.Game{}.ProxyRules, "uo": uo.Game{}.ProxyRules} {
		for _, junk := range [][]byte{bytes.Repeat([]byte("\x00\xffjunk"), 100_000), unhex("0f 01 1a 03")} {
			t.Run(name, func(t *testing.T) {
				upstream := listen(t)
				client, server := connect(t, port(start(t, upstream.Addr(), rules).Addr()), upstream)
				for _, ends := range [][2]*net.TCPConn{{client, server}, {server, client}} {
					go func() {
						_, _ = ends[0].Write(junk) // The reader notices.
						_ = ends[0].CloseWrite()
					}()
					got, err := io.ReadAll(ends[1])
					check(t, err)
					wantBytes(t, got, junk)
				}
			})
		}
	}
}

func TestWorldsRedirects(t *testing.T) {
	upstream, rooms := listen(t), listen(t)
	p := start(t, upstream.Addr(), worlds.Game{}.ProxyRules)
	client, server := connect(t, port(p.Addr()), upstream)

	const single = "04 01 63 aa  0f 01 1a 03 572352 0003 7f000001 %04x"
	got := pass(t, server, client, unhex(single, port(rooms.Addr())), 1)
	via := uint16(got[len(got)-2])<<8 | uint16(got[len(got)-1])
	wantBytes(t, got, unhex(single, via))
	if via == port(rooms.Addr()) {
		t.Fatal("the client is sent round the proxy")
	}
	client, server = connect(t, via, rooms)

	// The client tells its connections apart by address, so each server keeps its port.
	const combined = "1d fe 1a  01 03 572352 0003 7f000001 %04x  01 03 572353 0004 7f000001 %04x"
	wantBytes(t, pass(t, server, client, unhex(combined, port(rooms.Addr()), port(upstream.Addr())), 7),
		unhex(combined, via, port(p.Addr())))
}

func TestUORelay(t *testing.T) {
	const relay, seed = "8c %s %04x 01020304", "ef 0a000001 00000007 00000000 00000032 00000000"
	names := "61" + strings.Repeat("00", 29) + "70" + strings.Repeat("00", 29)
	upstream := listen(t)
	p := start(t, upstream.Addr(), uo.Game{}.ProxyRules)
	direct := unhex(relay, "7f000001", port(upstream.Addr()))

	for name, c := range map[string]struct{ opening, sent, want []byte }{
		"after a seed packet": {unhex("%s 80 %s ff", seed, names), direct, unhex(relay, "7f000001", port(p.Addr()))},
		"after a bare seed":   {unhex("0a000001 80 %s ff", names), direct, unhex(relay, "7f000001", port(p.Addr()))},
		"to nowhere":          {unhex("%s 80 %s ff", seed, names), unhex(relay, "00000000", 9), unhex(relay, "00000000", 9)},
		"only looks like one": {unhex("01020304 91 01020304 %s", names), direct, direct},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := connect(t, port(p.Addr()), upstream)
			wantBytes(t, pass(t, client, server, c.opening, 3), c.opening)
			passUnchanged(t, server, client, unhex("73 01"))
			wantBytes(t, pass(t, server, client, c.sent, 1), c.want)
			passUnchanged(t, server, client, unhex("a8 ffff")) // No packet is waited for any more.
		})
	}
}

func TestRakNetKeepsMessagesAndFollowsATransfer(t *testing.T) {
	config := *lu.Game{}.ProxyRules().RakNet
	listen := func() *raknet.Listener {
		l, err := raknet.Listen(t.Context(), "127.0.0.1:0", config)
		check(t, err)
		t.Cleanup(func() { l.Close() })
		return l
	}
	connect := func(via uint16, to *raknet.Listener) (client, server *raknet.Conn) {
		client, err := raknet.Dial(t.Context(), fmt.Sprint("127.0.0.1:", via), config)
		check(t, err)
		server, err = to.Accept(t.Context())
		check(t, err)
		return closedAtEnd(t, client), closedAtEnd(t, server)
	}
	first, second := listen(), listen()
	client, server := connect(port(start(t, first.Addr(), lu.Game{}.ProxyRules).Addr()), first)

	odd := raknet.Message{Data: bytes.Repeat([]byte{0xe0}, 5000), Bits: 5000*8 - 5,
		Reliability: raknet.ReliableSequenced, Channel: 31}
	for _, ends := range [][2]*raknet.Conn{{client, server}, {server, client}} {
		check(t, ends[0].Send(t.Context(), odd))
		got, err := ends[1].Receive(t.Context())
		check(t, err)
		wantBytes(t, got.Data, odd.Data)
		if got.Bits != odd.Bits || got.Reliability != odd.Reliability || got.Channel != odd.Channel {
			t.Errorf("got %d bits, %v, channel %d", got.Bits, got.Reliability, got.Channel)
		}
	}

	transfer := func(host string, port uint16) []byte {
		return unhex("53 0500 0e000000 00 %x%s %02x%02x 01", host, strings.Repeat("00", 33-len(host)), byte(port), port>>8)
	}
	check(t, server.Send(t.Context(), raknet.Message{Data: transfer("localhost", port(second.Addr()))}))
	check(t, server.Close())
	got, err := client.Receive(t.Context())
	check(t, err)
	via := uint16(got.Data[42])<<8 | uint16(got.Data[41])
	wantBytes(t, got.Data, transfer("127.0.0.1", via))
	if via == port(second.Addr()) {
		t.Fatal("the client is sent round the proxy")
	}
	if _, err := client.Receive(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("after the server has left, the client gets %v", err)
	}

	client, server = connect(via, second)
	check(t, client.Close())
	if _, err := server.Receive(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("after the client has left, the server gets %v", err)
	}
}

func TestAClientIsLetGoIfTheServerRefusesTheProxy(t *testing.T) {
	upstream, err := raknet.Listen(t.Context(), "127.0.0.1:0", raknet.Config{Password: "another"})
	check(t, err)
	defer upstream.Close()
	p := start(t, upstream.Addr(), lu.Game{}.ProxyRules)
	client, err := raknet.Dial(t.Context(), p.Addr().String(), *lu.Game{}.ProxyRules().RakNet)
	check(t, err)
	if _, err := closedAtEnd(t, client).Receive(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("the client gets %v", err)
	}
}

// FuzzRewriting holds that with nowhere to send a client, no byte changes or is lost.
func FuzzRewriting(f *testing.F) {
	f.Add(unhex("0a000001 80 61%s 70%[1]s ff", strings.Repeat("00", 29)), unhex("73 01 8c 7f000001 0001 01020304 a8"))
	f.Add([]byte{}, unhex("0f 01 1a 03 572352 0003 7f000001 0001 00 01"))
	f.Fuzz(func(t *testing.T, fromClient, fromServer []byte) {
		for _, rules := range []proxy.Rules{worlds.Game{}.ProxyRules(), uo.Game{}.ProxyRules()} {
			if rules.Observe != nil {
				rules.Observe(fromClient)
			}
			nowhere := func(string, uint16) (netip.AddrPort, bool) { return netip.AddrPort{}, false }
			got, err := io.ReadAll(proxy.Rewritten(rules, iotest.HalfReader(bytes.NewReader(fromServer)), nowhere))
			check(t, err)
			wantBytes(t, got, fromServer)
		}
	})
}

func TestEachUDPClientGetsItsOwnAnswers(t *testing.T) {
	upstream, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	defer upstream.Close()
	go func() {
		for buffer := make([]byte, 9000); ; {
			n, from, err := upstream.ReadFrom(buffer)
			if err != nil {
				return
			}
			_, _ = upstream.WriteTo(buffer[:n], from) // The reader notices.
		}
	}()
	p := start(t, upstream.LocalAddr(), nil)
	var clients []net.Conn
	for range 2 {
		c, err := net.Dial("udp", p.Addr().String())
		check(t, err)
		clients = append(clients, closedAtEnd(t, c))
	}
	for i := range 4 {
		passUnchanged(t, clients[i%2], clients[i%2], bytes.Repeat([]byte{byte(i)}, 1+i*2000))
	}
}

func TestUDPIsAnsweredFromTheAddressThatWasDialed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address as a rule")
	}
	upstream, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	defer upstream.Close()
	p, err := proxy.Start(t.Context(), proxy.Options{
		UDP: true, Listen: "0.0.0.0:0", Upstream: upstream.LocalAddr().String(),
		Tap: new(tap.Tap), Log: slog.New(slog.DiscardHandler),
	})
	check(t, err)
	defer p.Close()
	go func() {
		buffer := make([]byte, 100)
		if n, from, err := upstream.ReadFrom(buffer); err == nil {
			_, _ = upstream.WriteTo(buffer[:n], from) // The reader notices.
		}
	}()
	client, err := net.Dial("udp", fmt.Sprint("127.0.0.2:", port(p.Addr())))
	check(t, err)
	passUnchanged(t, closedAtEnd(t, client), client, []byte("ping"))
}

func TestEndsArePassedOn(t *testing.T) {
	for name, end := range map[string]func(*proxy.Proxy, *net.TCPConn){
		"the proxy closes": func(p *proxy.Proxy, _ *net.TCPConn) { p.Close() },
		"the server resets": func(_ *proxy.Proxy, server *net.TCPConn) {
			_ = server.SetLinger(0)
			server.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := listen(t)
			p := start(t, upstream.Addr(), nil)
			client, server := connect(t, port(p.Addr()), upstream)
			passUnchanged(t, client, server, []byte("hello"))
			end(p, server)
			if _, err := client.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
				t.Errorf("the client gets %v", err)
			}
		})
	}
}

func TestSocketsAreFreedWhenOneEndLeavesAndTheOtherStaysSilent(t *testing.T) {
	usual := *proxy.HalfClosedTimeout
	*proxy.HalfClosedTimeout = 10 * time.Millisecond
	t.Cleanup(func() { *proxy.HalfClosedTimeout = usual })
	upstream := listen(t)
	p := start(t, upstream.Addr(), nil)
	for _, clientLeaves := range []bool{true, false} {
		leaver, stayer := connect(t, port(p.Addr()), upstream)
		if !clientLeaves {
			leaver, stayer = stayer, leaver
		}
		check(t, leaver.CloseWrite())
		// The stayer never closes, so only the proxy's giving up can end this.
		if _, err := leaver.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Fatalf("the end that has left gets %v", err)
		}
		testutil.Eventually(t, "the proxy closes its other socket", func() bool {
			_, err := stayer.Write([]byte{0})
			return err != nil
		})
	}
}

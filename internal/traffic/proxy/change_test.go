package proxy_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// toy returns a protocol over the transport, whose messages start with a length of that type.
func toy(transport, length string) *traffic.Protocol {
	return parse(fmt.Sprintf(`
		protocol toy {
			transport %s
			port 1
			endian big
			framing length
		}
		group Packet {
			length: %s = size(rest)
			tag id: u8
		}
		message Say = Packet(1) from both {
			text: [u8]utf8
		}
		message Step = Packet(2) from both {
			x: u8
		}`, transport, length))
}

func parse(text string) *traffic.Protocol {
	return &traffic.Protocol{Codec: &dynamic.Codec{Protocol: must(schema.Parse(schema.NewSource("toy.wire", text)))}}
}

func builtIn(name string) *traffic.Protocol {
	all := must(games.Protocols())
	return all[slices.IndexFunc(all, func(p *traffic.Protocol) bool { return p.Name() == name })]
}

// A changing proxy has an interceptor.
type changing struct {
	*proxy.Proxy
	scope filter.Scope
}

// startChanging takes rules as on the command line: "drop FILTER", "set RULE" or "delay RULE".
func startChanging(t testing.TB, p *traffic.Protocol, upstream net.Addr, texts ...string) changing {
	t.Helper()
	var rules intercept.Rules
	scope := filter.Scope{Protocols: []*traffic.Protocol{p}}
	for _, text := range texts {
		switch kind, text, _ := strings.Cut(text, " "); kind {
		case "drop":
			rules.Drops = append(rules.Drops, must(rule.ParseDrop(scope, text)))
		case "set":
			rules.Sets = append(rules.Sets, must(rule.ParseSet(scope, text)))
		default:
			rules.Delays = append(rules.Delays, must(rule.ParseDelay(scope, text)))
		}
	}
	o := optionsFor(t, p, upstream)
	o.Interceptor = intercept.New(scope.Protocols, rules, o.Tap, o.Log)
	started := must(proxy.Start(t.Context(), o))
	t.Cleanup(started.Close)
	return changing{started, scope}
}

func optionsFor(t testing.TB, p *traffic.Protocol, upstream net.Addr) proxy.Options {
	o := proxy.Options{
		Protocol: p.Name(), UDP: upstream.Network() == "udp", Listen: "127.0.0.1:0", Upstream: upstream.String(),
		Tap: new(tap.Tap), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	game, _ := games.Find(p.Name())
	if game, ok := game.(games.WithProxyRules); ok {
		o.Rules = game.ProxyRules
	}
	return o
}

func (c changing) hold(text string) {
	c.Interceptor.SetHold(intercept.HoldFilter{Text: text, Filter: must(c.scope.Compile(text))})
}

func (c changing) awaitHeld(t *testing.T, n int) []*intercept.Held {
	t.Helper()
	testutil.Eventually(t, "messages are held", func() bool { return len(c.Interceptor.Held()) == n })
	return c.Interceptor.Held()
}

// watch returns a function that gives a line for each message that the tap has shown.
func (c changing) watch() func() string {
	w := c.Tap.Watch()
	return func() string {
		var lines strings.Builder
		w.Close()
		record.Decoder{Protocols: c.scope.Protocols, Notice: func(traffic.Notice) {}, Message: func(m *traffic.Message) {
			fmt.Fprintf(&lines, "%v %x", m.From, m.Bytes)
			if change := m.Extras().Change; change != nil {
				fmt.Fprintf(&lines, " %s by %s", change.Kind, change.By)
				if change.Before != nil {
					fmt.Fprintf(&lines, " from %x", change.Before.Bytes)
				}
			}
			lines.WriteByte('\n')
		}}.Run(w)
		return lines.String()
	}
}

func write(t testing.TB, to net.Conn, data []byte) {
	t.Helper()
	_, err := to.Write(data)
	check(t, err)
}

func expect(t testing.TB, from net.Conn, want []byte) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(from, got)
	check(t, err)
	wantBytes(t, got, want)
}

func TestRulesChangeOnlyWhatTheySelect(t *testing.T) {
	const untouched = "03 09 aabb  03 01 05 68  04 02 07 eeee" // unknown, malformed, and with spare bytes
	sent := unhex("04 01 02 6869  02 02 01  %s  02 02 c8  02 02 09", untouched)
	want := unhex("05 01 03 686921  %s  02 02 c8  02 02 12", untouched) // Twice 200 does not fit.
	for _, piece := range []int{1, 3, len(sent)} {
		upstream := listen(t)
		p := startChanging(t, toy("tcp", "u8"), upstream.Addr(),
			"drop x == 1", `set Say => text = text + "!"`, "set x > 8 => x = x * 2")
		client, server := connect(t, port(p.Addr()), upstream)
		for _, ends := range [][2]*net.TCPConn{{client, server}, {server, client}} {
			for part := range slices.Chunk(append(sent, 9, 1), piece) {
				write(t, ends[0], part)
			}
			check(t, ends[0].CloseWrite())
			wantBytes(t, must(io.ReadAll(ends[1])), append(want, 9, 1))
		}
	}
}

func TestRandomBytesPassARuleUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"zhelper", "worlds", "uo"} {
		upstream := listen(t)
		p := startChanging(t, builtIn(name), upstream.Addr(), "drop size == 0")
		for range 20 {
			client, server := connect(t, port(p.Addr()), upstream)
			for _, ends := range [][2]*net.TCPConn{{client, server}, {server, client}} {
				junk := make([]byte, random.IntN(600))
				for i := range junk {
					junk[i] = byte(random.Uint32())
				}
				for part := range slices.Chunk(junk, 1+random.IntN(200)) {
					write(t, ends[0], part)
				}
				check(t, ends[0].CloseWrite())
				wantBytes(t, must(io.ReadAll(ends[1])), junk)
			}
		}
	}
}

func TestADelayKeepsTheOrderAndOutlastsTheSender(t *testing.T) {
	upstream := listen(t)
	p := startChanging(t, toy("tcp", "u8"), upstream.Addr(), "delay Say => 100ms")
	client, server := connect(t, port(p.Addr()), upstream)
	sent, began := unhex("02 02 01  03 01 01 68  02 02 02"), time.Now()
	write(t, client, sent)
	check(t, client.Close())
	wantBytes(t, must(io.ReadAll(server)), sent)
	if took := time.Since(began); took < 100*time.Millisecond {
		t.Errorf("it came after %v", took)
	}
}

func TestAMessageWhoseRestNeverComesGoesOn(t *testing.T) {
	usual := *proxy.RestTimeout
	*proxy.RestTimeout = 200 * time.Millisecond
	t.Cleanup(func() { *proxy.RestTimeout = usual })
	upstream := listen(t)
	p := startChanging(t, toy("tcp", "u8"), upstream.Addr(), "set Step => x = 5")
	client, server := connect(t, port(p.Addr()), upstream)
	passUnchanged(t, client, server, unhex("7f 01 02"))
	write(t, client, unhex("02 02 01"))
	expect(t, server, unhex("02 02 05"))
}

func TestUnfinishedMessagesAreBoundedTogether(t *testing.T) {
	testutil.SkipIfShort(t)
	usual := *proxy.RestTimeout
	*proxy.RestTimeout = time.Hour
	t.Cleanup(func() { *proxy.RestTimeout = usual })
	upstream := listen(t)
	p := startChanging(t, toy("tcp", "u32"), upstream.Addr(), "drop Step")
	start := append(unhex("00f00000 01"), make([]byte, 12<<20)...)
	arrived := make(chan error, 3)
	var running sync.WaitGroup
	defer running.Wait()
	for range cap(arrived) {
		client, server := connect(t, port(p.Addr()), upstream)
		defer server.Close()
		running.Go(func() {
			_, err := io.ReadFull(server, make([]byte, len(start)))
			arrived <- err
		})
		write(t, client, start)
	}
	check(t, <-arrived)
}

func TestHeldMessagesAreEditedDroppedAndJoined(t *testing.T) {
	upstream := listen(t)
	p := startChanging(t, toy("tcp", "u8"), upstream.Addr())
	shown := p.watch()
	client, server := connect(t, port(p.Addr()), upstream)
	other, otherServer := connect(t, port(p.Addr()), upstream)

	// Holding begins in the middle of a message, which must stay whole.
	passUnchanged(t, client, server, unhex("03 01"))
	p.hold("Say")
	passUnchanged(t, client, server, unhex("01 61"))
	write(t, client, unhex("03 01 01 62  02 02 01  03 01 01 63"))
	held := p.awaitHeld(t, 2)
	passUnchanged(t, server, client, unhex("02 02 02"))
	passUnchanged(t, other, otherServer, unhex("02 02 03"))

	check(t, p.Interceptor.Send(1, wire.Client, unhex("02 02 04")))
	check(t, p.Interceptor.Drop(held[1].ID))
	check(t, p.Interceptor.Release(held[0].ID, unhex("04 01 02 4242")))
	if err := p.Interceptor.Drop(held[0].ID); !errors.Is(err, intercept.ErrNotHeld) {
		t.Errorf("deciding twice gives %v", err)
	}
	check(t, client.CloseWrite())
	wantBytes(t, must(io.ReadAll(server)), unhex("02 02 04  04 01 02 4242  02 02 01"))

	const want = `client 03010161
server 020202
client 020203
client 020204 added by the inspector
client 0401024242 changed by the inspector from 03010162
client 020201
client 03010163 dropped by the inspector
`
	if got := shown(); got != want {
		t.Errorf("the tap has shown:\n%s", got)
	}
}

func TestAHeldMessageGoesWithItsConnection(t *testing.T) {
	upstream := listen(t)
	p := startChanging(t, toy("tcp", "u8"), upstream.Addr())
	p.hold("Say")
	client, server := connect(t, port(p.Addr()), upstream)
	write(t, client, unhex("03 01 01 62"))
	p.awaitHeld(t, 1)
	check(t, errors.Join(client.Close(), server.Close()))
	p.awaitHeld(t, 0)
	testutil.Eventually(t, "the connection is forgotten", func() bool { return p.Interceptor.Connections() == nil })
}

func TestRulesOverUDP(t *testing.T) {
	upstream := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer upstream.Close()
	check(t, upstream.SetDeadline(time.Now().Add(testutil.Timeout)))
	p := startChanging(t, toy("udp", "u8"), upstream.LocalAddr(), "drop x == 1", `set Say => text = "yes"`)
	client, buffer := closedAtEnd(t, must(net.Dial("udp", p.Addr().String()))), make([]byte, 100)
	write(t, client, unhex("02 02 01"))
	for sent, want := range map[string]string{
		"02 02 01  03 01 01 61  02 02 02  7f": "05 01 03 796573  02 02 02  7f",
		"":                                    "",
	} {
		write(t, client, unhex("%s", sent))
		n, from, err := upstream.ReadFrom(buffer)
		check(t, err)
		wantBytes(t, buffer[:n], unhex("%s", want))
		must(upstream.WriteTo(unhex("%s", sent), from))
		wantBytes(t, buffer[:must(client.Read(buffer))], unhex("%s", want))
	}
}

func TestRulesOverRakNet(t *testing.T) {
	lu := builtIn("lu")
	config := *must(games.Find("lu")).(games.WithProxyRules).ProxyRules().RakNet
	upstream := must(raknet.Listen(t.Context(), "127.0.0.1:0", config))
	defer upstream.Close()
	p := startChanging(t, lu, upstream.Addr(), `drop text == "N"`, `set WorldGeneralChatMessage => text = text + "!"`)
	client := closedAtEnd(t, must(raknet.Dial(t.Context(), p.Addr().String(), config)))
	server := closedAtEnd(t, must(upstream.Accept(t.Context())))

	const chat = "53 0400 0e000000 00 04 0000 %02x000000 %s 0000"
	odd := raknet.Message{Data: bytes.Repeat([]byte{0xe0}, 5000), Bits: 5000*8 - 5}
	for _, m := range []raknet.Message{{Data: unhex(chat, 2, "4e00")}, {Data: unhex(chat, 2, "4800")}, odd} {
		m.Channel = 3
		check(t, client.Send(t.Context(), m))
	}
	for _, want := range []raknet.Message{{Data: unhex(chat, 3, "4800 2100"), Bits: 21 * 8}, odd} {
		got := must(server.Receive(t.Context()))
		wantBytes(t, got.Data, want.Data)
		if got.Bits != want.Bits || got.Channel != 3 || got.Reliability != want.Reliability {
			t.Errorf("got %d bits, %v, channel %d", got.Bits, got.Reliability, got.Channel)
		}
	}
}

// A uoEnd is a client or a server with a stream of its own.
type uoEnd struct {
	net.Conn
	as     wire.Side
	stream *uo.Stream
}

func (e uoEnd) encode(m wire.Message) []byte { return must(m.Append(nil, wire.Context{From: e.as})) }

func (e uoEnd) wrap(m wire.Message) []byte { return must(e.stream.Wrap(nil, e.as, e.encode(m))) }

func (e uoEnd) next() []byte {
	for buffer := make([]byte, 1); ; {
		if packet := must(e.stream.Next(e.as.Peer())); packet != nil {
			return packet
		}
		e.stream.Feed(e.as.Peer(), buffer[:must(e.Read(buffer))])
	}
}

func loginToUO(t testing.TB, via net.Addr, upstream net.Listener, encrypt bool) (client, server uoEnd) {
	c, s := connect(t, port(via), upstream)
	client = uoEnd{c, wire.Client, uo.NewStream(uo.StreamConfig{Encrypt: encrypt})}
	server = uoEnd{s, wire.Server, uo.NewStream(uo.StreamConfig{})}
	login := &uo.GameLogin{Key: 0x01020304, Account: "ann", Password: "secret"}
	write(t, client, client.wrap(login))
	wantBytes(t, server.next(), client.encode(login))
	return client, server
}

func TestUOCiphersStayInStepWhenChangingBeginsLate(t *testing.T) {
	for _, encrypt := range []bool{false, true} {
		upstream := listen(t)
		p := startChanging(t, builtIn("uo"), upstream.Addr())
		client, server := loginToUO(t, p.Addr(), upstream, encrypt)
		exchange := func() {
			for i := range 40 {
				write(t, client, client.wrap(&uo.PingRequest{Sequence: uint8(i)}))
				wantBytes(t, server.next(), unhex("73 %02x", i))
				write(t, server, server.wrap(&uo.PingAck{Sequence: uint8(i)}))
				wantBytes(t, client.next(), unhex("73 %02x", i))
			}
		}
		exchange()
		check(t, p.Interceptor.Send(1, wire.Server, unhex("73 fe")))
		wantBytes(t, client.next(), unhex("73 fe"))
		check(t, p.Interceptor.Send(1, wire.Client, unhex("73 ff")))
		wantBytes(t, server.next(), unhex("73 ff"))
		exchange()
	}
}

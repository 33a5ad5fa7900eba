package link_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/link"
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

func game(name string) *traffic.Protocol { return must(games.Protocol(must(games.Find(name)))) }

func toy(transport string) *traffic.Protocol {
	return &traffic.Protocol{Codec: &dynamic.Codec{Protocol: must(schema.Parse(schema.NewSource("toy.wire", `
		protocol toy {
			transport `+transport+`
			port 1
			endian big
			framing id
		}
		group Packet {
			tag id: u8
		}
		message Step = Packet(1) from both {
			x: u16
		}`)))}}
}

func wantBytes(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Fatalf("got  %.80x\nwant %.80x", got, want)
	}
}

// relay passes data from one end to the other in pieces, and returns what that one would write.
func relay(in, out *link.End, data []byte, piece int) (written []byte, err error) {
	for part := range slices.Chunk(data, piece) {
		written, err = out.Append(written, in.Feed(part)...)
		if err != nil {
			return nil, err
		}
	}
	return out.Append(written, in.Flush()...)
}

// wrap returns the bytes in which a stream sends messages.
func wrap(s *uo.Stream, from wire.Side, messages ...wire.Message) (b []byte) {
	for _, m := range messages {
		b = must(s.Wrap(b, from, must(m.Append(nil, s.Context(from)))))
	}
	return b
}

func TestAPairGivesBackEveryKindOfUOConnection(t *testing.T) {
	protocol, ping := game("uo"), &uo.PingRequest{}
	seed := &uo.LoginServerSeed{Seed: 0x0a000001, Major: 7, Revision: 50}
	account := &uo.AccountLogin{Account: "Ann", Password: "secret"}
	for name, opening := range map[string][]wire.Message{
		"login":            {seed, account},
		"login, bare seed": {account},
		"game":             {&uo.GameLogin{Key: 0x01020304, Account: "Ann", Password: "secret"}},
	} {
		for _, encrypt := range []bool{false, true} {
			for _, piece := range []int{1, 1000} {
				t.Run(name, func(t *testing.T) {
					peers := uo.NewStream(uo.StreamConfig{Encrypt: encrypt, Version: wire.NewVersion(5, 0, 9, 0)})
					facingClient, facingServer := link.NewPair(protocol)
					sent := wrap(peers, wire.Client, append(opening, ping, ping)...)
					wantBytes(t, must(relay(facingClient, facingServer, sent, piece)), sent)
					answer := wrap(peers, wire.Server, ping, ping)
					wantBytes(t, must(relay(facingServer, facingClient, answer, piece)), answer)
				})
			}
		}
	}
}

func TestAChangedVersionChangesTheLoginCipherTowardsTheServer(t *testing.T) {
	client, server := uo.NewStream(uo.StreamConfig{Encrypt: true}), uo.NewStream(uo.StreamConfig{})
	facingClient, facingServer := link.NewPair(game("uo"))
	account := &uo.AccountLogin{Account: "Ann", Password: "secret"}
	frames := facingClient.Feed(wrap(client, wire.Client, &uo.LoginServerSeed{Seed: 1, Major: 7, Revision: 50}, account))
	frames[0].Bytes = must((&uo.LoginServerSeed{Seed: 2, Major: 6, Revision: 14}).Append(nil, frames[0].Context))

	server.Feed(wire.Client, must(facingServer.Append(nil, frames...)))
	must(server.Next(wire.Client))
	wantBytes(t, must(server.Next(wire.Client)), must(account.Append(nil, frames[1].Context)))
	if !server.Encrypted() {
		t.Error("the server got the login in the clear")
	}
}

func TestAppendTakesOverFromFollowInTheMiddleOfTheCiphers(t *testing.T) {
	peers, ping := uo.NewStream(uo.StreamConfig{Encrypt: true}), &uo.PingRequest{}
	facingClient, facingServer := link.NewPair(game("uo"))
	login := wrap(peers, wire.Client, &uo.GameLogin{Key: 7, Account: "Ann", Password: "secret"})
	facingServer.Follow(facingClient.Feed(login), len(login))
	// This server compresses several packets as one, which Append would not.
	answer := must(peers.Wrap(nil, wire.Server, bytes.Repeat(must(ping.Append(nil, wire.Context{From: wire.Server})), 9)))
	facingClient.Follow(facingServer.Feed(answer), len(answer))

	sent, answer := wrap(peers, wire.Client, ping), wrap(peers, wire.Server, ping)
	wantBytes(t, must(relay(facingClient, facingServer, sent, 100)), sent)
	wantBytes(t, must(relay(facingServer, facingClient, answer, 100)), answer)
}

func TestNothingWaitsOnceTheFramingIsLost(t *testing.T) {
	end := link.NewEnd(toy("tcp"), link.Options{As: wire.Server})
	for _, c := range []struct {
		data  string
		forms []link.Form
	}{
		{"\x01ab\x01c", []link.Form{link.Whole}},
		{"d\x09unknown", []link.Form{link.Whole, link.Whole}},
		{"\x01", []link.Form{link.Raw}}, // This looks like the start of a Step, but is more of the unknown one.
		{"\x01ab\x01cd", []link.Form{link.Whole, link.Whole}},
		{"\x01", nil},
	} {
		var forms []link.Form
		for _, frame := range end.Feed([]byte(c.data)) {
			forms = append(forms, frame.Form)
		}
		if !slices.Equal(forms, c.forms) {
			t.Fatalf("%q gave frames of the forms %v, want %v", c.data, forms, c.forms)
		}
	}
}

// FuzzPair holds that whatever a client sends reaches the server unchanged.
func FuzzPair(f *testing.F) {
	protocols := []*traffic.Protocol{game("uo"), game("worlds"), game("zhelper"), toy("tcp")}
	f.Add(bytes.Repeat([]byte("\x00\xffjunk"), 100), uint8(7))
	f.Add([]byte("\xef\x00\x00\x00\x01\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x00\x32\x00\x00\x00\x00\xad\x00\x00junk"), uint8(3))
	f.Add([]byte("\x7f\x00\x00\x01\xf1\x00\x04\xff"), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, piece uint8) {
		for _, p := range protocols {
			facingClient, facingServer := link.NewPair(p)
			wantBytes(t, must(relay(facingClient, facingServer, data, int(piece)+1)), data)
		}
	})
}

// exchange sends two messages to a server that echoes, and expects them back.
func exchange(t *testing.T, p *traffic.Protocol, address net.Addr, messages ...string) link.Conn {
	t.Helper()
	conn := must(link.Dial(t.Context(), p, address.String(), link.Options{}))
	t.Cleanup(func() { conn.Close() })
	var sent, received []link.Frame
	for _, m := range messages {
		sent = append(sent, link.Frame{Bytes: []byte(m)})
	}
	if err := conn.Send(sent...); err != nil {
		t.Fatal(err)
	}
	for len(received) < len(sent) {
		received = append(received, must(conn.Receive())...)
	}
	for i, frame := range received {
		wantBytes(t, frame.Bytes, sent[i].Bytes)
	}
	return conn
}

func TestDialTCP(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		server := must(listener.Accept())
		defer server.Close()
		_, _ = io.CopyN(server, server, 6) // The client notices.
	}()
	conn := exchange(t, toy("tcp"), listener.Addr(), "\x01ab", "\x01cd")
	if _, err := conn.Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("at the end, Receive gives %v", err)
	}
}

func TestDialUDP(t *testing.T) {
	server := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer server.Close()
	go func() {
		buffer := make([]byte, 100)
		n, client, _ := server.ReadFrom(buffer)
		_, _ = server.WriteTo(buffer[:n], client) // The client notices.
	}()
	exchange(t, toy("udp"), server.LocalAddr(), "\x01ab", "\x01cd")
}

func TestDialRakNet(t *testing.T) {
	p := game("lu")
	listener := must(raknet.Listen(t.Context(), "127.0.0.1:0", p.Tracker.(link.RakNetGame).RakNet()))
	defer listener.Close()
	go func() {
		server := must(listener.Accept(t.Context()))
		_, _ = io.Copy(server, server) // The client notices.
	}()
	exchange(t, p, listener.Addr(), "\x53ab", "\x53cd")
}

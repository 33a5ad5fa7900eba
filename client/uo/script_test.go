package uo

import (
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A script plays the server, one packet at a time, within a synctest bubble.
// Packets are given in hex, so that the client is held to the bytes.
type script struct {
	*testing.T
	relays   uo.Relays
	accepted chan *scripted
}

// A scripted is the server's end of one connection.
type scripted struct {
	*testing.T
	address string
	socket  net.Conn
	stream  *uo.Stream
	conn    *wire.Conn
	inbox   chan wire.Message
	pings   chan struct{}
}

func scriptTest(t *testing.T, test func(*script)) {
	synctest.Test(t, func(t *testing.T) { test(&script{T: t, accepted: make(chan *scripted, 2)}) })
}

func (s *script) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	clientEnd, serverEnd := net.Pipe()
	c := &scripted{
		T: s.T, address: address, socket: serverEnd, stream: uo.NewStream(uo.StreamConfig{Relays: &s.relays}),
		inbox: make(chan wire.Message, 1000), pings: make(chan struct{}, 1000),
	}
	c.conn = c.stream.Conn(serverEnd, wire.Server)
	s.Cleanup(func() { _ = serverEnd.Close() })
	go func() {
		for {
			switch m, _ := c.conn.ReadMessage(); m.(type) {
			case nil:
				return
			case *uo.PingRequest:
				c.pings <- struct{}{}
			default:
				c.inbox <- m
			}
		}
	}()
	s.accepted <- c
	return clientEnd, nil
}

// compact drops the spaces of a packet in hex, and expands each zN to N zero bytes.
func compact(text string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if count, ok := strings.CutPrefix(word, "z"); ok {
			n, _ := strconv.Atoi(count)
			word = strings.Repeat("00", n)
		}
		out.WriteString(word)
	}
	return out.String()
}

// send returns once the client has dealt with the packets.
func (c *scripted) send(packets ...string) {
	c.Helper()
	for _, packet := range packets {
		b, err := hex.DecodeString(compact(packet))
		if err == nil {
			err = c.conn.WriteMessage(&wire.Unknown{Data: b})
		}
		if err != nil {
			c.Fatalf("send %s: %v", packet, err)
		}
	}
	synctest.Wait()
}

// want waits for the client's next packets, pings apart.
func (c *scripted) want(packets ...string) {
	c.Helper()
	for _, packet := range packets {
		select {
		case m := <-c.inbox:
			b, err := m.Append(nil, wire.Context{From: wire.Client})
			if got := hex.EncodeToString(b); got != compact(packet) {
				c.Fatalf("the client sent %s, %v\nwant %s", got, err, compact(packet))
			}
		case <-time.After(time.Minute):
			c.Fatalf("the client did not send %s", packet)
		}
	}
}

func (c *scripted) wantNothing() {
	c.Helper()
	time.Sleep(5 * time.Second)
	if len(c.inbox) > 0 {
		c.Fatalf("the client sent %+v", <-c.inbox)
	}
}

// start runs f in the background, and returns a function that waits for it.
func start(f func() error) func() error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	return func() error { return <-result }
}

const (
	credentials = "616e6e z27 70617373 z26"
	shardList   = "a8 0056 5d 0002  0003 486f6d65 z28 00 00 0100007f  0007 54657374 z28 00 00 0100007f"
	relay       = "8c 7f000002 c96f 01020304"
	slots       = "02 416e6e z57 z60" // Ann, and a free one.
)

// dial starts to log in, and returns once the login has arrived.
func (s *script) dial(config Config) (login *scripted, result func() (*Client, error)) {
	s.Helper()
	config.Account, config.Password, config.Dialer = "ann", "pass", s
	var c *Client
	wait := start(func() (err error) {
		c, err = Dial(s.Context(), "127.0.0.1:2593", config)
		return err
	})
	login = <-s.accepted
	if config.Version.AtLeast(firstSeedPacket) {
		if _, ok := (<-login.inbox).(*uo.LoginServerSeed); !ok {
			s.Fatal("the client did not start with a seed packet")
		}
	}
	login.want("80" + credentials + " ff")
	return login, func() (*Client, error) {
		err := wait()
		return c, err
	}
}

// lobby takes a client to its list of characters.
func (s *script) lobby(config Config) (*Client, *scripted) {
	s.Helper()
	login, result := s.dial(config)
	login.send(shardList)
	login.want("a0 0003")
	login.send(relay)
	game := <-s.accepted
	game.want("91 01020304" + credentials)
	if config.Version.AtLeast(uo.VersionCityPlaces) {
		game.send("b9 00ff82db", "a9 00dc"+slots+" 01 00 596577 z85 00000000 ffff")
	} else {
		game.send("a9 00c0" + slots + " 01 00 596577 z59 00000000")
	}
	c, err := result()
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = c.Close() })
	return c, game
}

// admit puts the player, serial 7, at 100, 200, -5 and facing east.
func (c *scripted) admit(version string) {
	c.Helper()
	c.send("1b 00000007 z4 0190 0064 00c8 fffb 02 00 ffffffff z4 1c00 1000 z6", "55")
	c.want(fmt.Sprintf("bd %04x %x 00", len(version)+4, version), "34 edededed 04 00000007", "c8 18")
}

// world takes a client into the world.
func (s *script) world(config Config) (*Client, *scripted) {
	s.Helper()
	c, game := s.lobby(config)
	played := start(func() error { return c.Play(s.Context(), "ANN") })
	game.want("5d edededed 416e6e z29 0000003f z24 00000000 z4")
	game.admit("7.0.95.0")
	if err := played(); err != nil {
		s.Fatal(err)
	}
	return c, game
}

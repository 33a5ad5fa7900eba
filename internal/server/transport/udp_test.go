package transport

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/raknet"
)

// serveUDPEcho sends each message back. Some do more. The channel has why each
// connection ended.
func serveUDPEcho(t *testing.T, n *Network) (*UDPListener, chan error) {
	t.Helper()
	ends := make(chan error, 10)
	serve := func(c *UDPConn) {
		for {
			message, err := c.Receive()
			if err != nil {
				ends <- err
				return
			}
			switch string(message) {
			case "admit":
				c.Admit()
			case "panic":
				panic("a bug")
			case "flood":
				for c.Context().Err() == nil {
					c.Send(message, message)
				}
			}
			c.Send(message)
		}
	}
	protocol := UDPProtocol{RakNet: raknet.Config{MaxBacklog: 4096}, Serve: serve, JoinTimeout: time.Hour,
		Farewell: []byte("bye")}
	l, err := n.ServeUDP(t.Context(), 0, protocol, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l, ends
}

// talk connects, and says one word.
func talk(t *testing.T, l *UDPListener, word string) *raknet.Conn {
	t.Helper()
	conn, err := raknet.Dial(t.Context(), l.Addr().String(), raknet.Config{})
	if err == nil {
		t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
		_, err = io.WriteString(conn, word)
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

// hear wants the word next, or the end if it is empty.
func hear(t *testing.T, conn *raknet.Conn, word string) {
	t.Helper()
	if m, err := conn.Receive(t.Context()); string(m.Data) != word || word == "" && !errors.Is(err, io.EOF) {
		t.Fatalf("got %q and %v, want %q", m.Data, err, word)
	}
}

func TestOneUDPClientHarmsNoOther(t *testing.T) {
	n := NewNetwork()
	n.MaxUnfinished = 1
	l, ends := serveUDPEcho(t, n)
	wantEnd := func(want error) {
		t.Helper()
		if err := <-ends; !errors.Is(err, want) {
			t.Fatalf("it ended with %v, want %v", err, want)
		}
	}
	good := talk(t, l, "admit")
	hear(t, good, "admit")

	hear(t, talk(t, l, "panic"), "")
	talk(t, l, "flood")
	wantEnd(errQueueFull)
	idle := talk(t, l, "hello")
	hear(t, idle, "hello")
	hear(t, talk(t, l, "hello"), "hello")
	wantEnd(errEvicted)
	hear(t, idle, "")

	l.Close()
	hear(t, good, "bye")
	hear(t, good, "")
}

func TestAUDPPortInUseComesWithAdvice(t *testing.T) {
	n := NewNetwork()
	l, _ := serveUDPEcho(t, n)
	_, err := n.ServeUDP(t.Context(), int(l.Addr().Port()), UDPProtocol{}, slog.New(slog.DiscardHandler))
	if advice := AdviseFixedPort(err, "move").Error(); !strings.HasSuffix(advice, "stop the program that has it, or move") {
		t.Errorf("for a port in use: %s", advice)
	}
}

func TestTheFloodOfAUDPClientThatHasGoneIsNotReadToItsEnd(t *testing.T) {
	ended := make(chan error, 1)
	protocol := UDPProtocol{
		JoinTimeout: time.Hour, Flood: FloodLimit{Rate: 10, Burst: time.Second, MessageCost: 1},
		Serve: func(c *UDPConn) {
			c.Packets(func([]byte) bool { return true })
			ended <- context.Cause(c.Context())
		},
	}
	l, err := NewNetwork().ServeUDP(t.Context(), 0, protocol, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	flooder := talk(t, l, "a")
	for range 3000 { // That is enough for five minutes.
		if _, err := io.WriteString(flooder, "a"); err != nil {
			t.Fatal(err)
		}
	}
	_ = flooder.Close()
	expectHangUp(t, ended)
}

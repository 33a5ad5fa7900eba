package raknet_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"testing"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/raknet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var lu = raknet.Config{Password: "3.25 ND1"}

// connectionRequest is the first datagram with frames of a real RakNet client.
const connectionRequest = "4a40000000000000124804332e3235204e4431"

func unhex(text string) []byte {
	b, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return b
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// message returns a message of the given size whose bytes depend on n.
func message(n, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(n>>(i%4*8) + i/4)
	}
	return append([]byte{0x53}, data[:size-1]...)
}

// echo sends back what a connection receives, until it ends.
func echo(c *raknet.Conn) {
	defer c.Close()
	for ctx := context.Background(); ; {
		m, err := c.Receive(ctx)
		if err != nil || c.Send(ctx, m) != nil {
			return
		}
	}
}

func serveEcho(l *raknet.Listener) {
	for {
		c, err := l.Accept(context.Background())
		if err != nil {
			return
		}
		go echo(c)
	}
}

// loopbackEcho starts an echo server on a real socket.
func loopbackEcho(t testing.TB) (address string) {
	l, err := raknet.Listen(t.Context(), "127.0.0.1:0", lu)
	check(t, err)
	t.Cleanup(func() { l.Close() })
	go serveEcho(l)
	return l.Addr().String()
}

func dialLoopback(t testing.TB, address string) *raknet.Conn {
	c, err := raknet.Dial(t.Context(), address, lu)
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func wantMessage(t testing.TB, c *raknet.Conn, want []byte) {
	t.Helper()
	m, err := c.Receive(t.Context())
	check(t, err)
	if !bytes.Equal(m.Data, want) {
		t.Fatalf("received %d bytes, %.16x; want %d, %.16x", len(m.Data), m.Data, len(want), want)
	}
}

// roundTrip has an echo server send a message back.
func roundTrip(t testing.TB, c *raknet.Conn, data []byte) {
	t.Helper()
	_, err := c.Write(data)
	check(t, err)
	wantMessage(t, c, data)
}

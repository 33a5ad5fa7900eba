package transport

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// newLetterConn speaks a protocol in which each byte is a message.
func newLetterConn(rw io.ReadWriter, as wire.Side) *wire.Conn {
	size := func([]byte, wire.Context) (int, error) { return 1, nil }
	return wire.NewConn(rw, as, wire.NewFramer(size), func(b []byte, _ wire.Context) (wire.Message, error) {
		return &wire.Unknown{Data: bytes.Clone(b)}, nil
	})
}

// echo sends each letter back. Some do more.
func echo(c *Conn) {
	for {
		m, err := c.Receive()
		if err != nil {
			return
		}
		letter := m.(*wire.Unknown).Data
		c.Send(letter)
		switch string(letter) {
		case "A":
			c.Admit()
		case "P":
			panic("a bug")
		case "Q":
			return
		case "G":
			c.Close(errServed)
			c.Farewell([]byte("?"))
		case "H":
			c.WatchWhile(func() { <-c.Context().Done() })
		case "S":
			c.WatchWhile(func() { c.Send([]byte("s")) })
		case "W":
			c.WarnLimited("a wrong letter")
		case "F":
			flood := make([]byte, 1<<20)
			for range 200 {
				c.Send(flood)
			}
		}
	}
}

func serveEcho(t *testing.T, n *Network, joinTimeout time.Duration, log io.Writer) *Listener {
	t.Helper()
	protocol := Protocol{NewConn: newLetterConn, Serve: echo, JoinTimeout: joinTimeout, QueueLimit: 100,
		Farewell: []byte("!")}
	l, err := n.Serve(t.Context(), 0, protocol, slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l
}

type client struct {
	t *testing.T
	net.Conn
}

func connect(t *testing.T, l *Listener) client {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(testutil.Timeout))
	return client{t, conn}
}

func (c client) send(letters string) {
	c.t.Helper()
	if _, err := io.WriteString(c, letters); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) echoes(letters string) {
	c.t.Helper()
	c.send(letters)
	got := make([]byte, len(letters))
	if _, err := io.ReadFull(c, got); string(got) != letters {
		c.t.Fatalf("got %q, %v; want %q", got, err, letters)
	}
}

func (c client) endsWith(want string) {
	c.t.Helper()
	if got, err := io.ReadAll(c); string(got) != want || err != nil {
		c.t.Fatalf("the connection ended with %q, %v; want %q", got, err, want)
	}
	_ = c.Close()
}

func TestAPanicDropsThatClientAlone(t *testing.T) {
	var log strings.Builder
	l := serveEcho(t, NewNetwork(), time.Hour, &log)
	good, bad := connect(t, l), connect(t, l)
	good.echoes("A")
	bad.send("P")
	bad.endsWith("P!")
	good.echoes("still here")

	_ = good.Close()
	l.Close()
	if !strings.Contains(log.String(), "a bug") {
		t.Errorf("the log lacks the panic: %s", &log)
	}
}

func TestQueuedPacketsPrecedeTheFarewellDespiteUnreadInput(t *testing.T) {
	c := connect(t, serveEcho(t, NewNetwork(), time.Hour, io.Discard))
	c.send("byeQ" + strings.Repeat("x", 20000))
	c.endsWith("byeQ!")
}

func TestAConnectionMayChooseItsFarewellOnceItIsClosing(t *testing.T) {
	c := connect(t, serveEcho(t, NewNetwork(), time.Hour, io.Discard))
	c.send("G")
	c.endsWith("G?")
}

func TestSlowWorkEndsWhenTheClientHangsUp(t *testing.T) {
	c := connect(t, serveEcho(t, NewNetwork(), time.Hour, io.Discard))
	c.echoes("H")
	c.send("unread")
	_ = c.Conn.(*net.TCPConn).CloseWrite()
	c.endsWith("!")
}

func TestWhatArrivesDuringSlowWorkIsReadAfterIt(t *testing.T) {
	c := connect(t, serveEcho(t, NewNetwork(), time.Hour, io.Discard))
	letters := strings.Repeat("a", 60)
	for range 20 {
		c.send("S")
		c.send(letters)
		got := make([]byte, 2+len(letters))
		if _, err := io.ReadFull(c, got); string(got) != "Ss"+letters {
			t.Fatalf("got %q, %v", got, err)
		}
	}
}

func TestCloseTellsClientsAndDoesNotWaitOnThem(t *testing.T) {
	l := serveEcho(t, NewNetwork(), time.Hour, io.Discard)
	c := connect(t, l)
	c.echoes("A")
	l.Close()
	c.endsWith("!")
}

func TestOnlyAnUnadmittedClientTimesOut(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	l := serveEcho(t, NewNetwork(), time.Second, io.Discard)
	admitted := connect(t, l)
	admitted.echoes("A")
	connect(t, l).endsWith("!")
	admitted.echoes("still here")
}

func TestAnAddressLosesItsOldestUnfinishedConnection(t *testing.T) {
	n := NewNetwork()
	n.MaxUnfinished = 2
	l := serveEcho(t, n, time.Hour, io.Discard)
	admitted := connect(t, l)
	admitted.echoes("A.")
	oldest, second, third := connect(t, l), connect(t, l), connect(t, l)
	oldest.endsWith("!")
	for _, c := range []client{admitted, second, third} {
		c.echoes("still here")
	}
}

func TestAClientThatNeverReadsIsDropped(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	l := serveEcho(t, NewNetwork(), time.Hour, io.Discard)
	stalled, good := connect(t, l), connect(t, l)
	stalled.send("F")
	good.echoes("unharmed")
	testutil.Eventually(t, "the connection is closed", func() bool {
		_, err := stalled.Write([]byte("."))
		return err != nil
	})
}

func TestWarningsDoNotFloodTheLog(t *testing.T) {
	var log strings.Builder
	l := serveEcho(t, NewNetwork(), time.Hour, &log)
	c := connect(t, l)
	c.echoes(strings.Repeat("W", 90))
	_ = c.Close()
	l.Close()
	if lines := strings.Count(log.String(), "a wrong letter"); lines == 0 || lines > 15 {
		t.Errorf("got %d lines", lines)
	}
}

func TestAPortInUseComesWithAdvice(t *testing.T) {
	n := NewNetwork()
	port := int(serveEcho(t, n, time.Hour, io.Discard).Addr().Port())
	_, err := n.ListenTCP(t.Context(), port)
	if !errors.Is(err, ErrPortInUse) || !strings.HasSuffix(AdvisePort(err, "move").Error(),
		"stop the program that has it, or move") {
		t.Fatalf("got %v", err)
	}

	random := NewNetwork()
	random.RandomPorts = true
	listener, err := random.ListenTCP(t.Context(), port)
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
}

// flipCase is a cipher that shows in letters.
type flipCase struct{}

func (flipCase) XORKeyStream(dst, src []byte) {
	for i, b := range src {
		dst[i] = b ^ ' '
	}
}

func TestEncryptionLeavesSharedPacketsAlone(t *testing.T) {
	shared := []byte("ab")
	l, err := NewNetwork().Serve(t.Context(), 0,
		Protocol{JoinTimeout: time.Hour, QueueLimit: 2, Gather: true, Farewell: []byte("z"),
			Serve: func(c *Conn) {
				c.Encrypt(flipCase{})
				c.Send(shared)
				c.Send(shared)
			}}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	connect(t, l).endsWith("ABABZ")
	connect(t, l).endsWith("ABABZ")
}

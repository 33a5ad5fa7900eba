package tap_test

import (
	"bytes"
	"io"
	"net"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var loopback = net.IPv4(127, 0, 0, 1)

func tcpPair(t testing.TB) (client, server *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	check(t, err)
	defer listener.Close()
	client, err = net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	check(t, err)
	server, err = listener.AcceptTCP()
	check(t, err)
	t.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return client, server
}

// A line is a connection whose server's end is tapped.
type line struct{ client, server net.Conn }

func tcpLine(t testing.TB, on *tap.Tap, protocol string) line {
	client, server := tcpPair(t)
	return line{client, on.TCP(protocol, server)}
}

// send returns once the other side has read the data.
func (l line) send(t testing.TB, from wire.Side, data []byte) {
	t.Helper()
	sender, receiver := l.client, l.server
	if from == wire.Server {
		sender, receiver = receiver, sender
	}
	written := make(chan error)
	go func() {
		_, err := sender.Write(data)
		written <- err
	}()
	_, err := io.ReadFull(receiver, make([]byte, len(data)))
	check(t, err)
	check(t, <-written)
}

func drain(w *tap.Watcher) (all []tap.Event, lost int) {
	w.Close()
	for events, n := w.Next(); events != nil; events, n = w.Next() {
		all, lost = append(all, events...), lost+n
	}
	return all, lost
}

func TestEachWatcherSeesItsOwnTime(t *testing.T) {
	var on tap.Tap
	l := tcpLine(t, &on, "game")
	early := on.Watch()
	l.send(t, wire.Client, []byte("hello"))
	l.send(t, wire.Server, []byte("yes?"))
	late := on.Watch()
	earlyEvents, _ := drain(early)
	l.send(t, wire.Server, []byte("bye"))
	check(t, l.server.Close())
	lateEvents, _ := drain(late)

	same := func(a, b tap.Event) bool {
		return a.From == b.From && bytes.Equal(a.Data, b.Data) && a.Offset == b.Offset && a.Past == b.Past && a.Passed == b.Passed && a.End == b.End &&
			a.Flow.Protocol == "game" && a.Flow.Client.String() == l.client.LocalAddr().String()
	}
	if !slices.EqualFunc(earlyEvents, []tap.Event{{From: wire.Client, Data: []byte("hello")}, {From: wire.Server, Data: []byte("yes?")}}, same) {
		t.Errorf("the early watcher saw %+v", earlyEvents)
	}
	if !slices.EqualFunc(lateEvents, []tap.Event{
		{From: wire.Client, Data: []byte("hello"), Past: true, Passed: [2]int64{5, 4}},
		{From: wire.Server, Data: []byte("bye"), Offset: 4},
		{From: wire.Server, End: true},
	}, same) {
		t.Errorf("the late watcher saw %+v", lateEvents)
	}
}

func TestAWatcherThatDoesNotReadHoldsUpNothing(t *testing.T) {
	const megabytes = 40
	var on tap.Tap
	w, l := on.Watch(), tcpLine(t, &on, "game")
	for range megabytes {
		l.send(t, wire.Server, make([]byte, 1<<20))
	}
	check(t, l.server.Close())
	events, lost := drain(w)
	if kept := len(events) - 1; kept != 32 || lost != (megabytes-kept)<<20 || !events[kept].End {
		t.Errorf("%d events were kept and %d bytes lost", len(events), lost)
	}
}

func TestWatchersAgreeOnTheTime(t *testing.T) {
	var on tap.Tap
	a, b := on.Watch(), on.Watch()
	tcpLine(t, &on, "game").send(t, wire.Client, []byte("hello"))
	first, _ := drain(a)
	second, _ := drain(b)
	if first[0].Time.IsZero() || !first[0].Time.Equal(second[0].Time) {
		t.Errorf("one has %v, and the other %v", first[0].Time, second[0].Time)
	}
}

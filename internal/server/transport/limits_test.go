package transport

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
)

func TestAnAddressPastItsLimitLosesItsNewestConnection(t *testing.T) {
	n := NewNetwork()
	n.MaxPerAddress = 2
	p := n.newPort("game", slog.New(slog.DiscardHandler))
	var all []*baseConn
	join := func(address string, want error) {
		t.Helper()
		c := new(baseConn)
		c.begin(&p, netip.Addr{}, netip.AddrPortFrom(netip.MustParseAddr(address), 1), time.Hour, func() {})
		c.Admit()
		c.Admit()
		if got := context.Cause(c.ctx); !errors.Is(got, want) {
			t.Errorf("connection %d, from %s: got %v, want %v", len(all), address, got, want)
		}
		all = append(all, c)
	}
	for _, network := range [][]string{{"192.0.2.1", "192.0.2.1", "192.0.2.1"},
		{"2001:db8::1", "2001:db8::2", "2001:db8::3"}} {
		join(network[0], nil)
		join(network[1], nil)
		join(network[2], errTooMany)
	}
	for range 3 {
		join("127.0.0.1", nil)
	}
	all[0].end()
	all[2].end()
	join("192.0.2.1", nil)

	for _, c := range all {
		c.end()
		c.Admit()
	}
	if len(n.counts.byAddress) > 0 {
		t.Errorf("still counted: %v", n.counts.byAddress)
	}
}

func TestAFloodedLogSaysWhatItLeftOutAndKeepsErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		log := NewNetwork().LimitLog(slog.New(slog.NewTextHandler(&text, nil)))
		for client := range 5000 {
			log.With("client", client).Info("joined")
			log.Warn("junk")
		}
		log.Error("a panic")
		time.Sleep(time.Second)
		log.Warn("later")
		for line, want := range map[string]int{"joined": 1000, "junk": 100, "a panic": 1, "later lines_left_out=4900": 1} {
			if got := strings.Count(text.String(), line); got != want {
				t.Errorf("%q is there %d times, want %d", line, got, want)
			}
		}
	})
}

func serveWeb(t *testing.T, n *Network, handler http.HandlerFunc) *Listener {
	t.Helper()
	socket, err := n.ListenTCP(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: handler}
	var serving sync.WaitGroup
	serving.Go(func() { _ = n.ServeWeb(server, socket, slog.New(slog.DiscardHandler)) })
	t.Cleanup(serving.Wait)
	t.Cleanup(func() { _ = server.Close() })
	return &Listener{socket: socket}
}

const webRequest = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"

func TestAWebClientThatNeverReadsIsDropped(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	n := NewNetwork()
	n.WebTimeout = 2 * time.Second
	failed := make(chan error, 1)
	connect(t, serveWeb(t, n, func(w http.ResponseWriter, _ *http.Request) {
		_, err := w.Write(make([]byte, 32<<20))
		failed <- err
	})).send(webRequest)
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the answer ended with %v", err)
	}
}

func TestSilentWebClientsPushOutOnlyEachOther(t *testing.T) {
	n := NewNetwork()
	n.MaxUnfinished = 1
	admitted, crowded := make(chan struct{}), make(chan struct{})
	l := serveWeb(t, n, func(w http.ResponseWriter, r *http.Request) {
		AdmitRequest(r)
		close(admitted)
		<-crowded
		w.Header().Set("Connection", "close")
	})
	operator := connect(t, l)
	operator.send(webRequest)
	<-admitted
	oldest, _ := connect(t, l), connect(t, l)
	oldest.endsWith("")
	close(crowded)
	if answer, _ := io.ReadAll(operator); !strings.Contains(string(answer), "200 OK") {
		t.Errorf("the operator got %q", answer)
	}
}

package app_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	luclient "github.com/retrowire/retrowire/client/lu"
	zhelperclient "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
)

func (s server) sendToStart(game, name string) {
	s.t.Helper()
	character, _ := s.find("/api/"+game+"/characters", name)
	check(s.t, s.post("/api/"+game+"/characters/"+character.ID+"/send-to-start", nil))
}

func (s server) awaitNobody(game string) {
	s.t.Helper()
	testutil.Eventually(s.t, "all have left", func() bool { return len(get[[]host.Player](s, "/api/"+game+"/players")) == 0 })
}

func TestAUOCharacterThatHasJustLeftIsSentToTheStart(t *testing.T) {
	s := serve(t, "uo")
	c := s.playUO(newLines())
	check(t, c.Step(t.Context(), uo.DirectionEast)) // So that it has a change to save.
	check(t, c.Close())
	s.awaitNobody("uo")
	s.sendToStart("uo", "Ann")
	if at := s.playUO(newLines()).Self(); at.X != 1496 || at.Y != 1628 {
		t.Errorf("it came back at %+v", at.Position)
	}
}

func TestAnLUCharacterInAnotherZoneIsSentToTheStart(t *testing.T) {
	s := serve(t, "lu")
	s.addAccount("Ann", true)
	for _, online := range []bool{true, false} {
		c := s.playLU("Ann", luclient.Config{})
		start := c.Self().Position
		check(t, c.Command("/zone 1200"))
		check(t, c.Until(t.Context(), func() bool { return c.Zone().Map == 1200 && c.Self().ID != 0 }))
		check(t, c.MoveTo(lu.Vec3{X: 5, Y: 6, Z: 7}))
		testutil.Eventually(t, "she has moved", func() bool {
			p, _ := s.find("/api/lu/players", "Ann")
			return p.Area == "Nimbus Station" && *p.Position == host.Position{X: 5, Y: 6, Z: 7}
		})
		if !online {
			check(t, c.Close())
			s.awaitNobody("lu")
		}
		s.sendToStart("lu", "Ann")
		s.awaitNobody("lu")
		c = s.playLU("Ann", luclient.Config{})
		if c.Zone().Map != 1000 || c.Self().Position != start {
			t.Errorf("online %t: it came back in %v at %v", online, c.Zone(), c.Self().Position)
		}
		check(t, c.Close())
	}
}

func TestRefusalsOfActionsOnPlayers(t *testing.T) {
	s := serve(t, "zhelper", "uo", "lu")
	line := func(text string) any { return map[string]string{"text": text} }
	for _, test := range []struct {
		route   string
		request any
		status  int
	}{
		{"/api/zhelper/players/default.0/kick", nil, http.StatusNotFound},
		{"/api/uo/players/Ann/kick", nil, http.StatusNotFound},
		{"/api/uo/characters/99999999999999999999/send-to-start", nil, http.StatusNotFound},
		{"/api/lu/players/1/kick", nil, http.StatusNotFound},
		{"/api/lu/characters/18446744073709551615/send-to-start", nil, http.StatusNotFound},
		{"/api/worlds/players/Ann/kick", nil, http.StatusConflict},
		{"/api/worlds/broadcast", line("hello"), http.StatusConflict},
		{"/api/broadcast", line("  "), http.StatusBadRequest},
		{"/api/broadcast", line("two\nlines"), http.StatusBadRequest},
		{"/api/broadcast", line(strings.Repeat("é", 201)), http.StatusBadRequest},
	} {
		if refusal, ok := errors.AsType[*httpapi.Error](s.post(test.route, test.request)); !ok || refusal.Status != test.status {
			t.Errorf("%s: got %+v, want %d", test.route, refusal, test.status)
		}
	}
}

func TestMetricsCountWhatAClientDoes(t *testing.T) {
	s := serve(t, "zhelper")
	await := func(samples ...string) {
		t.Helper()
		for _, sample := range samples {
			testutil.Eventually(t, "the metrics have "+sample, func() bool {
				var text strings.Builder
				check(t, s.Console.Call(t.Context(), http.MethodGet, "/metrics", nil, &text))
				return strings.Contains(text.String(), "\nretrowire_"+sample+"\n")
			})
		}
	}
	const game = `{game="zhelper"} `
	await("players"+game+"0", "received_bytes_total"+game+"0", "accounts 0")

	var wire countingDialer
	c, err := zhelperclient.Dial(t.Context(), s.address("zhelper"), zhelperclient.Config{Name: "Link", Dialer: &wire})
	check(t, err)
	await("players"+game+"1", "open_connections"+game+"1")
	check(t, s.post("/api/zhelper/players/default.0/kick", nil))
	_ = c.Wait() // That is the kick.
	await("players"+game+"0", "open_connections"+game+"0", "connections_total"+game+"1",
		fmt.Sprint("sent_bytes_total", game, wire.read.Load()))
}

func TestProfilesAreInGosFormat(t *testing.T) {
	s := serve(t, "zhelper")
	for name, want := range map[string]string{"cpu?seconds=1": "nanoseconds", "heap": "inuse_space", "goroutine": "console"} {
		var profile bytes.Buffer
		check(t, s.Console.Call(t.Context(), http.MethodGet, "/api/profiles/"+name, nil, &profile))
		unzipped, err := gzip.NewReader(&profile)
		check(t, err)
		if text, err := io.ReadAll(unzipped); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s does not name %s: %v", name, want, err)
		}
	}
	for name, want := range map[string]string{"cmdline": "no profile", "cpu?seconds=301": "1 to 300", "cpu?seconds=1m": "1 to 300"} {
		err := s.Console.Call(t.Context(), http.MethodGet, "/api/profiles/"+name, nil, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// A countingDialer counts what its client is sent.
type countingDialer struct {
	net.Conn
	read atomic.Int64
}

func (d *countingDialer) DialContext(ctx context.Context, network, address string) (_ net.Conn, err error) {
	d.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
	return d, err
}

func (d *countingDialer) Read(b []byte) (int, error) {
	n, err := d.Conn.Read(b)
	d.read.Add(int64(n))
	return n, err
}

package extend

import (
	"io"
	"log/slog"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/examples/endless"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

func TestRulesKeepAGamesOwnCipherAndSequenceRight(t *testing.T) {
	scope := filter.Scope{Protocols: []*traffic.Protocol{endlessProtocol()}}
	rules := intercept.Rules{
		Drops: []*rule.Drop{must(rule.ParseDrop(scope, "Say"))},
		Sets:  []*rule.Set{must(rule.ParseSet(scope, "Walk => to.x = to.x + 100"))},
	}
	upstream := must(net.Listen("tcp", "127.0.0.1:0"))
	defer upstream.Close()
	o := proxy.Options{
		Protocol: "endless", Listen: "127.0.0.1:0", Upstream: upstream.Addr().String(),
		Tap: new(tap.Tap), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	o.Interceptor = intercept.New(scope.Protocols, rules, o.Tap, o.Log)
	relay := must(proxy.Start(t.Context(), o))
	defer relay.Close()
	client := must(net.Dial("tcp", relay.Addr().String()))
	defer client.Close()
	server := must(upstream.Accept())
	defer server.Close()
	expect := func(at net.Conn, want []byte) {
		t.Helper()
		_ = at.SetDeadline(time.Now().Add(testutil.Timeout))
		got := make([]byte, len(want))
		if _, err := io.ReadFull(at, got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got % x, %v; want % x", got, err, want)
		}
	}

	// The server is to get what a client would write that had only taken the other step.
	actual, pretended := newStream(), newStream()
	must(server.Write(send(pretended, keys)))
	expect(client, send(actual, keys))
	must(client.Write(send(actual, &endless.Say{Text: "unheard"})))
	must(client.Write(send(actual, &endless.Walk{To: endless.Place{X: 1}})))
	expect(server, send(pretended, &endless.Walk{To: endless.Place{X: 101}}))
}

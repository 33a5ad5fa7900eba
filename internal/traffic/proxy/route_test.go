package proxy

import (
	"log/slog"
	"net/netip"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic/tap"
)

func TestAFarServerCannotMeanThisMachine(t *testing.T) {
	far, near := netip.MustParseAddr("192.0.2.7"), netip.MustParseAddr("127.0.0.1")
	for _, host := range []string{"", "LocalHost", "127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::ffff:127.0.0.1"} {
		if got := IntendedHost(host, far); got != far.String() {
			t.Errorf("%q means %s", host, got)
		}
	}
	for host, server := range map[string]netip.Addr{"192.0.2.8": far, "world.example.org": far, "127.0.0.2": near} {
		if got := IntendedHost(host, server); got != host {
			t.Errorf("%q means %s", host, got)
		}
	}
}

func TestLoopsAreSeen(t *testing.T) {
	for _, c := range []struct {
		listen, upstream string
		loop             bool
	}{
		{"127.0.0.1:7", "127.0.0.1:7", true},
		{"127.0.0.1:7", "0.0.0.0:7", true},
		{"0.0.0.0:7", "127.0.0.2:7", true},
		{"127.0.0.1:7", "127.0.0.2:7", false},
		{"0.0.0.0:7", "127.0.0.1:8", false},
		{"0.0.0.0:7", "203.0.113.77:7", false},
	} {
		if e := (relayPort{address: netip.MustParseAddrPort(c.listen)}); e.isAt(netip.MustParseAddrPort(c.upstream)) != c.loop {
			t.Errorf("wrong about %+v", c)
		}
	}
}

// No client connects here, so the addresses are never dialed.
func TestRedirectsOpenOnlySoManyPorts(t *testing.T) {
	server := netip.MustParseAddrPort("127.0.0.1:1")
	p, err := Start(t.Context(), Options{Listen: "127.0.0.1:0", Upstream: server.String(), Tap: new(tap.Tap),
		Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	route := p.route(p.main, server.Addr(), server)
	if via, _ := route("127.0.0.1", p.main.address.Port()); via != p.main.address {
		t.Errorf("a redirect to the proxy itself goes to %v", via)
	}
	for i := range uint16(maxPorts + 1) {
		if _, ok := route("127.0.0.1", 2+i); ok != (i < maxPorts) {
			t.Fatalf("redirect %d: %v", i, ok)
		}
	}
}

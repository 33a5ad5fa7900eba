package transport

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// machine returns the neighbors of one that has those addresses, behind that gateway.
func machine(gateway string, addresses ...string) func() neighbors {
	n := neighbors{gateways: []netip.Addr{netip.MustParseAddr(gateway)}}
	for _, address := range addresses {
		n.subnets = append(n.subnets, subnetOf(netip.MustParsePrefix(address)))
	}
	return func() neighbors { return n }
}

func resolve(t *testing.T, n *Network) {
	t.Helper()
	if err := n.Resolve(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestLinksLeadToAnAddressThatOthersCanReach(t *testing.T) {
	const lan, local, far = "http://192.168.1.5:8420", "127.0.0.1:5000", "198.51.100.1:5000"
	home := []netip.Addr{netip.MustParseAddr("192.168.1.5"), netip.MustParseAddr("172.17.0.1")}
	for _, test := range []struct {
		name, host, public   string
		addresses            []netip.Addr
		pageHost, pageRemote string
		want, wantOnPage     string
	}{
		{"the host's own page", "0.0.0.0", "", home, "localhost:8420", local, lan, lan},
		{"the same by IPv6", "::", "", home, "[::1]:8420", "[::1]:5000", lan, lan},
		{"a page through a tunnel", "0.0.0.0", "", home, "tunnel.example", local, lan, ""},
		{"a visitor who claims to be local", "0.0.0.0", "", home, "localhost:8420", far, lan, ""},
		{"no network", "0.0.0.0", "", nil, "localhost:8420", local, "http://127.0.0.1:8420", ""},
		{"this machine alone", "127.0.0.1", "", home, "localhost:8420", local, "http://127.0.0.1:8420", ""},
		{
			"a public address", "0.0.0.0", "203.0.113.7", home, "192.168.1.5:8420", far,
			"http://203.0.113.7:8420", "http://203.0.113.7:8420",
		},
	} {
		n := NewNetwork()
		n.Host, n.PublicAddress, n.ConsolePort = test.host, test.public, 8420
		n.findLANAddresses = func() []netip.Addr { return test.addresses }
		resolve(t, n)
		onPage := n.LinkBaseFor(&http.Request{Host: test.pageHost, RemoteAddr: test.pageRemote})
		if got := n.LinkBase(); got != test.want || onPage != test.wantOnPage {
			t.Errorf("%s: links begin with %q, and the page's with %q", test.name, got, onPage)
		}
	}
}

func TestOnlyNeighborsAreSentToTheLocalAddress(t *testing.T) {
	const local, public = "172.17.0.2", "203.0.113.7"
	home := machine("192.168.1.1", "192.168.1.5/24", "100.90.1.1/32", "fe80::5/64")
	container := machine("172.17.0.1", "172.17.0.2/16")
	for _, test := range []struct {
		name    string
		machine func() neighbors
		forAll  bool
		client  string
		want    string
	}{
		{"the Internet", home, false, "198.51.100.1", public},
		{"this machine", home, false, "127.0.0.1", local},
		{"the same subnet", home, false, "192.168.1.20", local},
		{"the same link", home, false, "fe80::7%eth0", local},
		{"the same VPN", home, false, "100.101.1.2", local},
		{"another private network", home, false, "10.1.2.3", public},
		{"a router that hides its clients", home, false, "192.168.1.1", public},
		{"another container", container, false, "172.17.0.3", local},
		{"the container's host", container, false, "172.17.0.1", public},
		{"the network of the container's host", container, false, "192.168.1.20", public},
		{"a VPN that the container is not in", container, false, "100.101.1.2", public},
		{"a tunnel", home, true, "127.0.0.1", public},
		{"the same subnet, when all are sent", home, true, "192.168.1.20", public},
	} {
		n := NewNetwork()
		n.PublicAddress, n.PublicAddressForAll, n.ConsolePort, n.findNeighbors = public, test.forAll, 8420, test.machine
		resolve(t, n)
		path := Path{Local: netip.MustParseAddr(local), Remote: netip.MustParseAddr(test.client)}
		if ip, url := n.IP(path).String(), n.ConsoleURL(path); ip != test.want || url != "http://"+test.want+":8420" {
			t.Errorf("a client from %s is sent to %s and %s, want %s", test.name, ip, url, test.want)
		}
	}
}

func TestWithoutAPublicAddressEveryClientIsSentWhereItCame(t *testing.T) {
	n := NewNetwork()
	n.PublicURL = "https://games.example/rw/"
	resolve(t, n)
	path := Path{Local: netip.MustParseAddr("192.168.1.5"), Remote: Internet}
	if ip, url := n.IP(path), n.ConsoleURL(path); ip != path.Local || url != "https://games.example/rw" {
		t.Errorf("got %v and %s", ip, url)
	}
}

func TestAPublicNameAndTheSubnetsAreLookedUpAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := make(chan string, 1)
		n := NewNetwork()
		n.PublicAddress, n.findNeighbors = "home.example", machine("10.0.0.1", "10.0.0.2/24")
		n.lookUp = func(context.Context, string, string) (found []netip.Addr, err error) {
			for address := range strings.FieldsSeq(<-answers) {
				found = append(found, netip.MustParseAddr(address))
			}
			if found == nil {
				return nil, errors.New("no such host")
			}
			return found, nil
		}
		answers <- "203.0.113.1"
		resolve(t, n)
		n.findNeighbors = machine("10.0.1.1", "10.0.1.2/24")

		var log strings.Builder
		ctx, stop := context.WithCancel(t.Context())
		go n.KeepResolved(ctx, slog.New(slog.NewTextHandler(&log, nil)))
		for _, step := range []struct{ answer, want string }{
			{"203.0.113.2", "203.0.113.2"}, {"", "203.0.113.2"}, {"", "203.0.113.2"},
			{"203.0.113.3 203.0.113.2", "203.0.113.2"}, {"203.0.113.3", "203.0.113.3"},
		} {
			answers <- step.answer
			time.Sleep(resolvePeriod)
			synctest.Wait()
			if got := n.IP(Path{Remote: netip.MustParseAddr("10.0.0.9")}); got.String() != step.want {
				t.Errorf("after the answer %q, clients are sent to %v", step.answer, got)
			}
		}
		stop()
		synctest.Wait()
		if strings.Count(log.String(), "no such host") != 1 || strings.Count(log.String(), "has changed") != 2 {
			t.Errorf("the log has:\n%s", log.String())
		}
	})
}

func TestBadPublicSettingsAreRefusedByName(t *testing.T) {
	for _, url := range []string{
		"games.example", "ftp://a", "http://", "http://u:p@a", "http://a/?q", "http://a/b c", "http://" + strings.Repeat("a", 120),
	} {
		n := NewNetwork()
		n.PublicURL = url
		if err := n.Resolve(t.Context()); err == nil || !strings.Contains(err.Error(), "--public-url") {
			t.Errorf("%s: got %v", url, err)
		}
	}
	n := NewNetwork()
	n.PublicAddressForAll = true
	if err := n.Resolve(t.Context()); err == nil || !strings.Contains(err.Error(), "needs --public-address") {
		t.Errorf("got %v", err)
	}
}

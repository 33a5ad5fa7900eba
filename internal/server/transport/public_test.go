package transport

import (
	"net/netip"
	"strings"
	"testing"
)

func TestWhereClientsAreSent(t *testing.T) {
	const local, public = "192.168.1.5", "203.0.113.7"
	for _, test := range []struct{ publicAddress, publicURL, remote, wantIP, wantURL string }{
		{"", "", "198.51.100.1", local, "http://192.168.1.5:8420"},
		{public, "", "198.51.100.1", public, "http://203.0.113.7:8420"},
		{public, "", "127.0.0.1", local, "http://192.168.1.5:8420"},
		{public, "", "10.1.2.3", local, "http://192.168.1.5:8420"},
		{public, "", "100.101.1.2", local, "http://192.168.1.5:8420"},
		{public, "https://games.example/rw/", "127.0.0.1", local, "https://games.example/rw"},
	} {
		n := NewNetwork()
		n.PublicAddress, n.PublicURL, n.ConsolePort = test.publicAddress, test.publicURL, 8420
		if err := n.Resolve(t.Context()); err != nil {
			t.Fatal(err)
		}
		path := Path{Local: netip.MustParseAddr(local), Remote: netip.MustParseAddr(test.remote)}
		if ip, url := n.IP(path).String(), n.ConsoleURL(path); ip != test.wantIP || url != test.wantURL {
			t.Errorf("%+v: got %s and %s", test, ip, url)
		}
	}
}

func TestBadPublicURLs(t *testing.T) {
	for _, url := range []string{"games.example", "ftp://a", "http://", "http://u:p@a", "http://a/?q", "http://a/b c", "http://" + strings.Repeat("a", 120)} {
		n := NewNetwork()
		n.PublicURL = url
		if err := n.Resolve(t.Context()); err == nil || !strings.Contains(err.Error(), "--public-url") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

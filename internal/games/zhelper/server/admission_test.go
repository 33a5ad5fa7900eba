package server

import (
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/testutil"
)

// allRemote has the server treat this machine as it does any other.
func allRemote(o *Options) { o.IsLocal = func(netip.Addr) bool { return false } }

// ask sends a handshake and a sync request, and returns once the board lists the client as waiting.
func (s *testServer) ask(c tracker, name string) tracker {
	s.t.Helper()
	before := len(s.defaultBoard().Waiting)
	c.send("00 ff" + playerBytes(name) + "03 ff  67 ff 00 01")
	testutil.EventuallyEqual(s.t, func() int { return len(s.defaultBoard().Waiting) }, before+1)
	return c
}

func TestOnlyLoopbackIsLocalByDefault(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1": true, "::1": true, "192.168.1.2": false, "fe80::1": false} {
		if got := DefaultOptions().IsLocal(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}

func TestAStrangerGetsNothingButADisconnect(t *testing.T) {
	t.Parallel()
	s := start(t, allRemote)
	s.openPage(s.defaultBoard().ViewLink).sit("Eve") // The view link admits nobody.
	eve := s.ask(s.connect(), "Eve")
	operate[api.Waiter](s, http.MethodPost, "/default/refuse", `{"name": "eve"}`)
	eve.expectEnd()
	if _, exported := s.request(http.MethodGet, "/default/export", ""); strings.Contains(exported, "icons") {
		t.Errorf("the board has %s", exported)
	}
	if log := s.FinalLog(); !strings.Contains(log, "retrowire board admit") {
		t.Errorf("the log lacks the remedy:\n%s", log)
	}
}

func TestAnAdmissionOutlivesTheServerButNotTheEditLink(t *testing.T) {
	t.Parallel()
	s := start(t, allRemote)
	link := s.ask(s.connect(), "Link")
	admitted := operate[api.Waiter](s, http.MethodPost, "/default/admit", `{"name": "Link"}`)
	link.expect("01 ff 00")
	if _, exported := s.request(http.MethodGet, "/default/export", ""); strings.Contains(exported, "127.0.0.1") {
		t.Errorf("the export names the address %s", admitted.Address)
	}
	s.Stop()

	s = startIn(t, s.dir, allRemote)
	link = s.join("Link", 0)
	operate[api.Board](s, http.MethodPost, "/default/links", `{"edit": true}`)
	link.expectEnd()
	s.ask(s.connect(), "Link")
}

func TestOpeningTheEditLinkAdmitsItsAddressAlone(t *testing.T) {
	t.Parallel()
	s := start(t, allRemote)
	elsewhere := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2)}}
	conn, err := elsewhere.DialContext(t.Context(), "tcp", s.defaultBoard().Address)
	if err != nil {
		t.Skipf("this machine has no second loopback address: %v", err)
	}
	eve := s.ask(newTracker(t, conn), "Eve")
	link := s.ask(s.connect(), "Link")
	s.openPage(s.defaultBoard().EditLink)
	link.expect("01 ff 00")
	if waiting := s.defaultBoard().Waiting; len(waiting) != 1 || waiting[0].Address.String() != "127.0.0.2" {
		t.Errorf("%+v wait", waiting)
	}

	operate[api.Board](s, http.MethodPut, "/default/open", "")
	eve.expect("01 ff 01")
	if note := s.Endpoints()[0].Note; !strings.Contains(note, "anyone") {
		t.Errorf("the note on an open board is %q", note)
	}
}

package follow

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	client "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/server"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a server that can be restarted behind one address. It stands under a path, as behind a proxy.
type site struct {
	*servertest.Host
	t      *testing.T
	dir    string
	url    string
	server *server.Server
	public atomic.Pointer[http.ServeMux]
}

func newSite(t *testing.T) *site {
	s := &site{t: t, dir: t.TempDir()}
	s.start()
	front := httptest.NewServer(http.StripPrefix("/games", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.public.Load().ServeHTTP(w, r)
	})))
	t.Cleanup(front.Close)
	s.url = front.URL + "/games"
	return s
}

func (s *site) start() {
	options := server.DefaultOptions()
	options.WriteGap, options.PositionPeriod = 0, pollPeriod/2
	s.server = server.New(options)
	s.Host = servertest.Start(s.t, s.dir, s.server, server.Migrations())
	s.public.Store(s.Public)
}

const editLink, viewLink = 0, 1

func (s *site) link(which int) Link {
	_, secret, _ := strings.Cut(s.server.Endpoints()[0].Links[which].URL, "#")
	link, err := ParseLink(s.url + api.PageRoute + "#" + secret)
	check(s.t, err)
	return link
}

func (s *site) operate(method, action, body string) string {
	s.t.Helper()
	answer, route := httptest.NewRecorder(), api.Route+"/default/"+action
	s.API.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), method, route, strings.NewReader(body)))
	if answer.Code != http.StatusOK {
		s.t.Fatalf("%s: %s", action, answer.Body)
	}
	return answer.Body.String()
}

// zhelper joins beside the follower, as the same player.
func (s *site) zhelper() *client.Client {
	c, err := client.Dial(s.t.Context(), s.server.Endpoints()[0].Address.String(), client.Config{Name: "Link"})
	check(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	return c
}

func awaitPin(t *testing.T, c *client.Client, want zhelper.Location) {
	t.Helper()
	testutil.EventuallyEqual(t, func() zhelper.Location { return c.Board().Locations[c.Slot()] }, want)
}

func onOverworld(screen uint8) zhelper.Location {
	return zhelper.Location{Screen: screen, Area: zhelper.AreaOverworld, Map: zhelper.None, Room: zhelper.None}
}

// A run is a follower in the background.
type run struct {
	t      *testing.T
	result chan error

	mu  sync.Mutex
	log strings.Builder
}

func (r *run) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (s *site) follow(config Config) *run {
	r := &run{t: s.t, result: make(chan error, 1)}
	config.Name, config.Log = "Link", slog.New(slog.NewTextHandler(r, nil))
	if config.Link == (Link{}) {
		config.Link = s.link(editLink)
	}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.result <- Run(ctx, config) })
	s.t.Cleanup(func() {
		stop()
		running.Wait()
		if strings.Contains(r.log.String(), config.Link.secret) {
			s.t.Error("the link's secret was logged")
		}
		s.t.Logf("the follower logged:\n%s", &r.log)
	})
	return r
}

// awaitStatus returns once the last line of the log has the words.
func (r *run) awaitStatus(words string) {
	r.t.Helper()
	testutil.Eventually(r.t, "the follower says "+words, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		log := strings.TrimSpace(r.log.String())
		return strings.Contains(log[strings.LastIndex(log, "\n")+1:], words)
	})
}

func listenUDP(t *testing.T) net.PacketConn {
	conn, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

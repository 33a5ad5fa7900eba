package app_test

// These tests hold the console to what happened: an action that took place is never shown as
// failed, and one that failed never as done.

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync"
	"testing"

	luclient "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/lu"
)

// lockDatabase takes the lock that another program would, until unlock.
func lockDatabase(t *testing.T, dir string) (unlock func()) {
	db, err := sql.Open("sqlite", filepath.Join(dir, "retrowire.db")+"?_txlock=immediate&_busy_timeout=60000")
	check(t, err)
	lock, err := db.Begin()
	check(t, err)
	unlock = sync.OnceFunc(func() {
		check(t, lock.Rollback())
		check(t, db.Close())
	})
	t.Cleanup(unlock)
	return unlock
}

func TestWhatIsDoneWhileTheDatabaseIsLockedIsShownAsDoneAndLoggedLater(t *testing.T) {
	t.Parallel()
	dir, heard := t.TempDir(), newLines()
	s := serveIn(t, dir, "uo")
	s.playUO(heard)
	p := s.open("uo")
	p.WaitFor(`button[aria-label="Kick: Ann"]`)

	unlock := lockDatabase(t, dir)
	broadcast(t, p, heard)
	kick(p, "Ann")
	p.WaitText(".alarm", "has locked the database")
	unlock()

	p.Click(`nav a[href="./log"]`)
	for _, action := range []string{"uo broadcastSupper at eight", "uo kickAnn"} {
		p.WaitText(panel("Entries")+"tr", "operator"+action)
	}
}

func TestSendingToTheStartWhileTheDatabaseIsLockedIsReportedTruly(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for game, enter := range map[string]func(server){
		"uo": func(s server) { s.playUO(newLines()) },
		"lu": func(s server) {
			check(s.t, s.playLU("Ann", luclient.Config{}).MoveTo(lu.Vec3{X: 5, Y: 6, Z: 7}))
			testutil.Eventually(s.t, "she has moved", func() bool {
				p, _ := s.find("/api/lu/players", "Ann")
				return *p.Position == host.Position{X: 5, Y: 6, Z: 7}
			})
		},
	} {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			dir, players := t.TempDir(), "/api/"+game+"/players"
			s := serveIn(t, dir, game)
			enter(s)
			before, _ := s.find(players, "Ann")
			lockDatabase(t, dir)
			err := s.post("/api/"+game+"/characters/"+before.ID+"/send-to-start", nil)
			after, online := s.find(players, "Ann")
			if moved := !online || *after.Position != *before.Position; moved != (err == nil) {
				t.Errorf("she went from %v to %v, and the action gave %v", before.Position, after.Position, err)
			}
		})
	}
}

// pausable returns an address for the server's console, whose requests wait while pause is locked.
func (s server) pausable(pause *sync.RWMutex) string {
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL = &url.URL{Scheme: "http", Host: s.Console.Address, Path: r.In.URL.Path, RawQuery: r.In.URL.RawQuery}
	}, ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pause.RLock()
		defer pause.RUnlock()
		proxy.ServeHTTP(w, r)
	}))
	s.t.Cleanup(front.Close)
	return front.URL
}

func TestAPausedOrStoppedServerShowsOnThePage(t *testing.T) {
	t.Parallel()
	const box = `[...document.querySelectorAll(".switch")].find(s => s.textContent.startsWith("Locked")).firstChild`
	var pause sync.RWMutex
	s := serve(t, "zhelper")
	p := browsertest.Open(t, s.pausable(&pause)+"/zhelper#"+s.Console.Token)
	toggle := func() { p.Wait("(" + box + ".click(), true)") }
	wantTicked := func(want bool) {
		t.Helper()
		if got := browsertest.Eval[bool](p, box+".checked"); got != want {
			t.Errorf("the box is ticked: %t", got)
		}
	}
	p.Wait(box)

	pause.Lock()
	resume := sync.OnceFunc(pause.Unlock)
	defer resume()
	toggle()
	p.WaitText(".toasts", "may still happen")
	p.WaitText(".alarm", "is not answering")
	wantTicked(false)
	resume()
	p.Wait(box + ".checked")
	p.WaitGone(".alarm")

	check(t, s.Close(t.Context()))
	toggle()
	p.WaitText(".toasts .problem", "has not confirmed")
	wantTicked(true)
}

func TestThePageOfAGameThatIsNotRunningSaysSo(t *testing.T) {
	p := serve(t, "zhelper").open("uo")
	p.WaitText("h1", "Ultima Online is not running")
	p.WaitFor(`nav a[href="./zhelper"]`)
	p.WaitGone(`nav a[href="./uo"]`)
}

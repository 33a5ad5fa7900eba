//go:build unix

package main

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"
)

var (
	kills    = flag.Int("kills", 4, "times that the server is killed under load")
	killSeed = flag.Uint64("kill-seed", 1, "seed of the moments")
)

func TestKillsUnderLoadLoseNothingThatWasPromised(t *testing.T) {
	t.Parallel()
	site, players := newSite(t), newPlayers(t)
	random := rand.New(rand.NewPCG(*killSeed, 0))
	moment := func(within time.Duration) { time.Sleep(time.Duration(random.Int64N(int64(within)))) }
	var startUp time.Duration
	for kill := range *kills {
		if kill%5 == 1 { // One more, while it recovers from the last.
			starting := site.launch()
			moment(startUp)
			starting.kill()
		}
		launched := time.Now()
		server := site.serve()
		startUp = time.Since(launched)
		stop := players.play(server)
		if kill == 0 { // Even a short run must have something of each kind that may not be lost.
			players.awaitPromisedChanges()
		}
		moment(2 * time.Second)
		players.crash(server, stop)
	}
	players.play(site.serve())()
	for _, l := range players.ledgers {
		t.Logf("%s: %d changes confirmed; the oldest that a kill lost was %v old",
			l.name, l.total, l.oldestLost.Round(time.Millisecond))
	}
}

func TestABackupUnderLoadRestoresToAWorkingServer(t *testing.T) {
	t.Parallel()
	site, players := newSite(t), newPlayers(t)
	backup := filepath.Join(t.TempDir(), "backup.db")
	server := site.serve()
	stop := players.play(server)
	players.awaitProgress(2)
	begun := time.Now()
	if out, err := site.run("backup", backup); err != nil {
		t.Fatal(out, err)
	}
	players.awaitProgress(1)
	players.crash(server, stop)

	site.data = t.TempDir()
	if out, err := site.run("restore", backup); err != nil {
		t.Fatal(out, err)
	}
	players.mayLoseAfter(begun)
	players.play(site.serve())
	players.awaitProgress(1)
}

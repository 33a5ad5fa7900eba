package main

import (
	"database/sql"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/retrowire/retrowire/internal/testutil"
)

// diskFaults each keep a server from saving, until mend. The cause is what it then says.
var diskFaults = map[string]struct {
	cause string
	begin func(*testing.T, site, *process) (mend func())
}{
	// A limit on the size of files needs no privilege, as a small file system would.
	"full": {"the disk refuses to write", func(t *testing.T, _ site, p *process) func() {
		var former unix.Rlimit
		check(t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, nil, &former))
		check(t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: former.Max}, nil))
		return func() { check(t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &former, nil)) }
	}},
	"locked": {"another program has locked the database", func(t *testing.T, s site, _ *process) func() {
		db, err := sql.Open("sqlite", filepath.Join(s.data, "retrowire.db")+"?_txlock=immediate&_busy_timeout=60000")
		check(t, err)
		lock, err := db.BeginTx(t.Context(), nil)
		check(t, err)
		return func() {
			check(t, lock.Rollback())
			check(t, db.Close())
		}
	}},
}

func (p *process) health(t *testing.T) (status int, body string) {
	answer, err := http.Get("http://" + p.ready["console"] + "/healthz")
	check(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	check(t, err)
	return answer.StatusCode, string(text)
}

func TestAFailingDiskIsReportedConfirmsNothingAndIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	for name, fault := range diskFaults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, all := newSite(t), newPlayers(t)
			server := site.serve()
			stop := all.play(server)
			all.awaitProgress(1)

			mend := fault.begin(t, site, server)
			testutil.Eventually(t, "/healthz fails", func() bool {
				status, body := server.health(t)
				return status == http.StatusServiceUnavailable && strings.Contains(body, "storage")
			})
			playing, refused := playerSet{t: t}, make(map[*ledger]int)
			for _, l := range all.ledgers {
				if l.periodic {
					playing.ledgers = append(playing.ledgers, l)
				} else {
					refused[l], _ = l.progress()
				}
			}
			for _, command := range []string{"account add late --password-stdin", "board reset default", "board add another"} {
				if out, err := site.run(strings.Fields(command)...); err == nil || !strings.Contains(out, fault.cause) {
					t.Errorf("%s: got %v, and %s", command, err, out)
				}
			}
			backup := filepath.Join(t.TempDir(), "backup.db")
			if out, err := site.run("backup", backup); err != nil || !strings.Contains(out, fault.cause) {
				t.Errorf("the backup must be made, with a warning: got %v, and %s", err, out)
			}
			elsewhere := site
			elsewhere.data = t.TempDir()
			if out, err := elsewhere.run("restore", backup); err != nil {
				t.Errorf("the backup cannot be restored: %v, and %s", err, out)
			}
			playing.awaitProgress(5)
			stop()
			for l, before := range refused { // One answer may have been on its way.
				if now, _ := l.progress(); now > before+1 {
					t.Errorf("%s: %d changes were confirmed meanwhile", l.name, now-before)
				}
			}

			mend()
			testutil.Eventually(t, "saving works again", func() bool {
				status, _ := server.health(t)
				return status == http.StatusOK && strings.Contains(server.log(), "saving works again")
			})
			if log := server.log(); strings.Count(log, "nothing can be saved") != 1 || !strings.Contains(log, fault.cause) {
				t.Errorf("the log is:\n%s", log)
			}
			all.mayLoseAfter(time.Now())
			stop = all.play(server)
			all.awaitProgress(1)
			all.crash(server, stop)
			all.play(site.serve())
		})
	}
}

package app_test

import (
	"database/sql"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/testutil"
)

// damagedServer serves a folder in whose database the admins' log has been overwritten with zeros.
func damagedServer(t *testing.T) server {
	dir := t.TempDir()
	first := serveIn(t, dir)
	first.addAccount("Ann", false)
	testutil.Eventually(t, "the day has its copy", func() bool {
		copies, _ := filepath.Glob(filepath.Join(dir, "backups", "daily-*.db"))
		return len(copies) == 1
	})
	check(t, first.Close(t.Context()))

	path := filepath.Join(dir, "retrowire.db")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	var start, size int
	check(t, db.QueryRowContext(t.Context(), `SELECT (rootpage - 1) * page_size, page_size
		FROM sqlite_schema, pragma_page_size WHERE name = 'admin_log'`).Scan(&start, &size))
	check(t, db.Close())
	data, err := os.ReadFile(path)
	check(t, err)
	clear(data[start : start+size])
	check(t, os.WriteFile(path, data, 0o600))
	return serveIn(t, dir)
}

func TestDamageReachesTheHealthCheckAndTheConsoleWithItsRemedy(t *testing.T) {
	const remedy = "put back the newest good copy: retrowire restore"
	s := damagedServer(t)
	for _, route := range []string{console.AdminLogRoute, "/api/backup"} {
		err := s.Console.Call(t.Context(), http.MethodGet, route, nil, io.Discard)
		if err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%s gave %v", route, err)
		}
	}
	status, body := s.visit(console.Route{Pattern: "GET /healthz"})
	if status != http.StatusServiceUnavailable || strings.Contains(body, ".db") {
		t.Errorf("the health check, which anyone may see, gave %d: %s", status, body)
	}
	s.open("").WaitText(".alarm", remedy)
}

//go:build unix

package main

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/testutil"
)

// awaitSaved returns once a route's answer would satisfy holds after a crash. It asks a copy of the
// running server's database, since a backup would make that server save.
func awaitSaved[T any](t *testing.T, data, route string, holds func(T) bool) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(data, "retrowire.db")+"?_busy_timeout=60000")
	check(t, err)
	defer db.Close()
	testutil.Eventually(t, "the change is on the disk", func() bool {
		dir := t.TempDir()
		_, err := db.ExecContext(t.Context(), "VACUUM INTO ?", filepath.Join(dir, "retrowire.db"))
		check(t, err)
		var answer T
		check(t, app.Operate(t.Context(), dir, func(api console.Access) error {
			return api.Call(t.Context(), http.MethodGet, route, nil, &answer)
		}))
		return holds(answer)
	})
}

// awaitSavedAt is awaitSaved for the position of any character of a game.
func awaitSavedAt(t *testing.T, data, game string, at host.Position) {
	t.Helper()
	awaitSaved(t, data, "/api/"+game+"/characters", func(characters []host.Player) bool {
		return slices.ContainsFunc(characters, func(c host.Player) bool { return c.Position != nil && *c.Position == at })
	})
}

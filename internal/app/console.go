package app

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/store"
)

// BackupRoute is where the operator API gives a copy of the database.
const BackupRoute = "/api/backup"

// addRoutes adds the routes and pages that are no one game's. The games are open.
func (a *App) addRoutes(data *store.Store, log *slog.Logger) {
	a.Console.AddCheck("storage", func(context.Context) error { return data.Fault() })
	api := a.Console.Operator
	api.Handle("GET /api/status", httpapi.Action(a.status))
	api.Handle("GET /api/history", httpapi.Action(a.history.list))
	api.Handle("GET /metrics", a.metrics())
	api.HandleFunc("GET "+BackupRoute, func(w http.ResponseWriter, r *http.Request) { a.serveBackup(w, r, data) })
	console.AccountRoutes(api, a.Accounts)
	console.InvitationRoutes(a.Console, a.Accounts, log)
	console.PlayerRoutes(api, a.Games, a.Accounts)

	const bundle = "console"
	a.Console.AddPage(console.Page{Title: "Overview"}, bundle)
	for _, game := range a.running() {
		a.Console.AddPage(console.Page{Path: game.Name, Title: game.Title}, bundle)
	}
	a.Console.AddPage(console.Page{Path: "accounts", Title: "Accounts"}, bundle)
	a.Console.AddPage(console.Page{Path: "log", Title: "Admins' log"}, bundle)
}

func (a *App) running() []Game {
	return slices.DeleteFunc(slices.Clone(a.Games), func(game Game) bool { return !game.Running })
}

func (a *App) serveBackup(w http.ResponseWriter, r *http.Request, data *store.Store) {
	for _, game := range a.Games {
		if err := game.Save(r.Context()); err != nil {
			httpapi.WriteError(w, err)
			return
		}
	}
	if err := a.journal.Save(); err != nil {
		httpapi.WriteError(w, err)
		return
	}
	err := data.Snapshot(r.Context(), func(snapshot *os.File) {
		w.Header().Set("Content-Type", "application/vnd.sqlite3")
		http.ServeContent(w, r, "", time.Time{}, snapshot)
	})
	if err != nil {
		httpapi.WriteError(w, err)
	}
}

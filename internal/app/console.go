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

// furnishConsole adds the routes and pages that are no one game's. The games are open.
func (in *Instance) furnishConsole(data *store.Store, log *slog.Logger) {
	in.Console.AddCheck("storage", func(context.Context) error { return data.Fault() })
	api := in.Console.Operator
	api.Handle("GET /api/status", httpapi.Action(in.status))
	api.Handle("GET /api/history", httpapi.Action(in.history.list))
	api.Handle("GET /metrics", in.metrics())
	api.HandleFunc("GET "+BackupRoute, func(w http.ResponseWriter, r *http.Request) { in.serveBackup(w, r, data) })
	console.AccountRoutes(api, in.Accounts)
	console.InvitationRoutes(in.Console, in.Accounts, log)
	console.PlayerRoutes(api, in.Games, in.Accounts)

	const bundle = "console"
	in.Console.AddPage(console.Page{Title: "Overview"}, bundle)
	for _, game := range in.running() {
		in.Console.AddPage(console.Page{Path: game.Name, Title: game.Title}, bundle)
	}
	in.Console.AddPage(console.Page{Path: "accounts", Title: "Accounts"}, bundle)
	in.Console.AddPage(console.Page{Path: "log", Title: "Admins' log"}, bundle)
}

func (in *Instance) running() []Game {
	return slices.DeleteFunc(slices.Clone(in.Games), func(game Game) bool { return !game.Running() })
}

func (in *Instance) serveBackup(w http.ResponseWriter, r *http.Request, data *store.Store) {
	for _, game := range in.Games {
		if err := game.Save(r.Context()); err != nil {
			httpapi.WriteError(w, err)
			return
		}
	}
	err := data.Snapshot(r.Context(), func(snapshot *os.File) {
		w.Header().Set("Content-Type", "application/vnd.sqlite3")
		http.ServeContent(w, r, "", time.Time{}, snapshot)
	})
	if err != nil {
		httpapi.WriteError(w, err)
	}
}

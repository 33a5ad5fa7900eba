package app

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/store"
)

// addRoutes adds the routes and pages that are no one game's. The games are open.
func (a *App) addRoutes(data *store.Store, log *slog.Logger) {
	a.Console.AddCheck("storage", func(context.Context) error { return cmp.Or(data.Damage(), a.journal.Fault()) })
	api := a.Console.Operator
	api.Handle("GET "+statusRoute, httpapi.Action(a.status))
	api.Handle("GET /api/history", httpapi.Action(a.history.list))
	api.Handle("GET /metrics", a.metrics())
	api.HandleFunc("GET "+backupRoute, func(w http.ResponseWriter, r *http.Request) { a.serveBackup(w, r, data) })
	console.ProfileRoutes(api)
	console.AccountRoutes(api, a.Accounts)
	console.InvitationRoutes(api, a.Accounts)
	console.GuestRoutes(a.Console, a.Accounts, a.Games, log)
	console.PlayerRoutes(api, a.Games, a.Accounts)

	const bundle = "console"
	a.Console.AddPage(console.Page{Title: "Overview"}, bundle)
	for _, game := range a.Games {
		page := console.Page{Path: game.Name, Title: game.Title}
		if game.Running {
			a.Console.AddPage(page, bundle)
		} else {
			a.Console.AddUnlistedPage(page, bundle) // It tells a bookmark that the game is not running.
		}
	}
	a.Console.AddPage(console.Page{Path: "accounts", Title: "Accounts"}, bundle)
	a.Console.AddPage(console.Page{Path: "log", Title: "Admins' log"}, bundle)
}

func (a *App) running() []Game {
	return slices.DeleteFunc(slices.Clone(a.Games), func(game Game) bool { return !game.Running })
}

package app

import (
	"net/http"
	"runtime/debug"
	"time"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

const statusRoute = "/api/status"

// Version returns what the Go toolchain stamped from the tag or the commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type status struct {
	Version          string            `json:"version"`
	Started          time.Time         `json:"started"`
	Problems         []console.Problem `json:"problems"`
	Accounts         int               `json:"accounts"`
	RegistrationOpen bool              `json:"registration_open"`
	Players          int               `json:"players"`
	Advice           string            `json:"advice"`
	Games            []gameStatus      `json:"games"`
}

type gameStatus struct {
	Name      string            `json:"name"`
	Title     string            `json:"title"`
	Running   bool              `json:"running"`
	Players   int               `json:"players"`
	Endpoints []host.Endpoint   `json:"endpoints"`
	Traffic   transport.Traffic `json:"traffic"`
}

func (a *App) status(r *http.Request) (any, error) {
	s := status{
		Version: Version(), Started: a.started, Problems: a.Console.Problems(r.Context()),
		Accounts: a.Accounts.Count(), RegistrationOpen: a.Accounts.RegistrationOpen(), Advice: a.NetworkAdvice(),
	}
	for _, game := range a.Games {
		g := gameStatus{
			Name: game.Name, Title: game.Title, Running: game.Running, Players: game.PlayerCount(),
			Endpoints: append([]host.Endpoint{}, game.Endpoints()...), Traffic: a.Network.Traffic(game.Name),
		}
		s.Players += g.Players
		s.Games = append(s.Games, g)
	}
	return s, nil
}

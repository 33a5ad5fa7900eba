package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// maxBroadcast is in characters.
const maxBroadcast = 200

// A Game is a game's server, with the game's names.
type Game struct {
	Name  string // as commands and routes spell it
	Title string // as people do
	host.Service
	// Running says that the game listens. The methods below may be called either way.
	Running bool
}

// Endpoints tells what listens where.
func (g Game) Endpoints() []host.Endpoint {
	if !g.Running {
		return nil
	}
	return g.Service.Endpoints()
}

// Players returns those who are online, in no order.
func (g Game) Players() []host.Player {
	if !g.Running {
		return nil
	}
	return g.Service.Players()
}

// PlayerCount returns how many are online.
func (g Game) PlayerCount() int {
	if !g.Running {
		return 0
	}
	return g.Service.PlayerCount()
}

type character struct {
	host.Player
	Online bool `json:"online"`
}

type playerRoutes struct {
	Game
	accounts *account.Registry // for the admins' log
}

// PlayerRoutes adds the actions that are alike in all games.
func PlayerRoutes(api host.Router, games []Game, accounts *account.Registry) {
	var withChat []playerRoutes
	for _, game := range games {
		g, base := playerRoutes{game, accounts}, "/api/"+game.Name
		api.Handle("GET "+base+"/players", httpapi.Action(g.listPlayers))
		api.Handle("POST "+base+"/players/{id}/kick", g.onPlayer("kick", func(_ context.Context, id string) (string, error) {
			return game.Kick(id)
		}))
		if _, ok := game.Service.(host.Broadcaster); ok {
			withChat = append(withChat, g)
			api.Handle("POST "+base+"/broadcast", broadcast(g))
		}
		if keeper, ok := game.Service.(host.CharacterKeeper); ok {
			api.Handle("GET "+base+"/characters", g.listCharacters(keeper))
			api.Handle("POST "+base+"/characters/{id}/send-to-start", g.onPlayer("send to start", keeper.SendToStart))
		}
	}
	api.Handle("POST /api/broadcast", broadcast(withChat...))
}

func byName(a, b host.Player) int {
	return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.ID, b.ID))
}

func (g playerRoutes) listPlayers(*http.Request) (any, error) {
	players := append([]host.Player{}, g.Players()...)
	slices.SortFunc(players, byName)
	return players, nil
}

func (g playerRoutes) listCharacters(keeper host.CharacterKeeper) httpapi.Action {
	return func(r *http.Request) (any, error) {
		saved, err := keeper.Characters(r.Context())
		slices.SortFunc(saved, byName)
		online := make(map[string]bool)
		for _, p := range g.Players() {
			online[p.ID] = true
		}
		characters := make([]character, len(saved))
		for i, c := range saved {
			characters[i] = character{c, online[c.ID]}
		}
		return characters, err
	}
}

// A playerAction acts on a player or a character, and returns their name.
type playerAction func(ctx context.Context, id string) (name string, _ error)

// onPlayer runs an action on the player or character that the route names, and logs it.
func (g playerRoutes) onPlayer(action string, act playerAction) httpapi.Action {
	return func(r *http.Request) (any, error) {
		if !g.Running {
			return nil, httpapi.Errorf(http.StatusConflict, "%s is not running", g.Title)
		}
		id := r.PathValue("id")
		name, err := act(r.Context(), id)
		switch {
		case errors.Is(err, host.ErrNoPlayer):
			return nil, httpapi.Errorf(http.StatusNotFound, "%s has nobody with the id %.40q now", g.Title, id)
		case errors.Is(err, host.ErrInTransit):
			return nil, httpapi.Errorf(http.StatusConflict, "%v", err)
		case err != nil:
			return nil, err
		}
		g.accounts.Record(account.AuditEntry{Admin: account.Operator, Action: g.Name + " " + action, Target: name})
		return host.Player{ID: id, Name: name}, nil
	}
}

// broadcast shows a line in those of the games that are running.
func broadcast(games ...playerRoutes) httpapi.Action {
	return func(r *http.Request) (any, error) {
		var request struct {
			Text string `json:"text"`
		}
		if err := httpapi.ReadJSON(r, &request); err != nil {
			return nil, err
		}
		text := strings.TrimSpace(request.Text)
		if text == "" || utf8.RuneCountInString(text) > maxBroadcast || strings.ContainsFunc(text, unicode.IsControl) {
			return nil, httpapi.Errorf(http.StatusBadRequest, "give the text as one line of 1 to %d characters", maxBroadcast)
		}
		running := slices.DeleteFunc(slices.Clone(games), playerRoutes.stopped)
		if len(running) == 0 {
			return nil, httpapi.Errorf(http.StatusConflict, "no game that could show the line is running")
		}
		var reached int
		for _, g := range running {
			reached += g.PlayerCount()
			g.Service.(host.Broadcaster).Broadcast(text)
			g.accounts.Record(account.AuditEntry{Admin: account.Operator, Action: g.Name + " broadcast", Detail: text})
		}
		return map[string]int{"players": reached}, nil
	}
}

func (g playerRoutes) stopped() bool { return !g.Running }

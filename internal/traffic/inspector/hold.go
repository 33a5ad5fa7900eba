package inspector

import (
	"errors"
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
)

// A changer has the routes with which a page changes a proxy's traffic.
type changer struct {
	*Inspector
	interceptor *intercept.Interceptor
}

// canChange reports whether the traffic is a proxy's.
func (in *Inspector) canChange() bool { return in.live != nil && in.live.Interceptor != nil }

func (c changer) mount(api host.Router) {
	api.Handle("GET /api/proxy", httpapi.Action(c.state))
	api.Handle("PUT /api/proxy/hold", httpapi.Action(c.setHold))
	api.Handle("DELETE /api/proxy/held/{id}", httpapi.Action(c.drop))
	api.Handle("POST /api/proxy/release", httpapi.Action(c.releaseAll))
	api.Handle("GET /api/proxy/connections/{id}/messages", httpapi.Action(c.listComposable))
	api.Handle("POST /api/proxy/draft", httpapi.Action(c.showDraft))
	api.Handle("POST /api/proxy/send", httpapi.Action(c.send))
}

// maxHeldRows is how many of the oldest held messages are listed.
const maxHeldRows = 50

// A proxyState is what waits in the proxy, and where a message can be sent.
type proxyState struct {
	Hold        string           `json:"hold"`
	Held        []row            `json:"held"`
	HeldCount   int              `json:"held_count"`
	Connections []openConnection `json:"connections"`
}

type openConnection struct {
	ID       int            `json:"id"`
	Protocol string         `json:"protocol"`
	Client   netip.AddrPort `json:"client"`
}

func (c changer) state(*http.Request) (any, error) {
	held := c.interceptor.Held()
	s := proxyState{Hold: c.interceptor.Hold().Text, Held: []row{}, HeldCount: len(held), Connections: []openConnection{}}
	var scratch traffic.Scratch
	for _, h := range held[:min(len(held), maxHeldRows)] {
		s.Held = append(s.Held, newRow(h.ID, scratch.Load(h.Message), false))
	}
	for _, open := range c.interceptor.Connections() {
		s.Connections = append(s.Connections, openConnection{open.ID, open.Protocol.Name(), open.Client})
	}
	return s, nil
}

func (c changer) setHold(r *http.Request) (any, error) {
	var typed struct{ Filter string }
	if err := httpapi.ReadJSON(r, &typed); err != nil {
		return nil, err
	}
	scope, err := c.scope(false)
	if err != nil {
		return nil, err
	}
	compiled, err := scope.Compile(typed.Filter)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	c.interceptor.SetHold(intercept.HoldFilter{Text: strings.TrimSpace(typed.Filter), Filter: compiled})
	return c.state(r)
}

func (c changer) drop(r *http.Request) (any, error) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if err := c.interceptor.Drop(id); err != nil {
		return nil, refusal(err)
	}
	return c.state(r)
}

func (c changer) releaseAll(r *http.Request) (any, error) {
	for _, h := range c.interceptor.Held() {
		_ = c.interceptor.Release(h.ID, h.Message.Bytes) // It fails only for one that has gone meanwhile.
	}
	return c.state(r)
}

// refusal gives an error of the interceptor or of an edit its status.
func refusal(err error) error {
	if errors.Is(err, intercept.ErrNotHeld) || errors.Is(err, intercept.ErrClosed) {
		return httpapi.Errorf(http.StatusNotFound, "%v", err)
	}
	return badRequest("%v", err)
}

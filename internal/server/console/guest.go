package console

import (
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console/pages"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// invitePage is where the invited go.
const invitePage = "/invite"

// guestRoutes are for a friend who has the secret of an invitation.
type guestRoutes struct {
	server   *Server
	accounts *account.Registry
	games    []Game
	log      *slog.Logger
}

// GuestRoutes adds the page on which an invitation is accepted, and what it calls.
func GuestRoutes(s *Server, accounts *account.Registry, games []Game, log *slog.Logger) {
	g := guestRoutes{s, accounts, games, log}
	s.Public.Handle("GET "+invitePage, pages.Page("invite", "Invitation"))
	s.Public.Handle("POST "+invitePage+"/open", g.invited(g.open))
	s.Public.Handle("POST "+invitePage+"/check", g.invited(g.check))
	s.Public.Handle("POST "+invitePage+"/accept", g.invited(g.accept))
}

// invited runs an action if the request bears the secret of an open invitation, and words the
// refusals for a guest.
func (g guestRoutes) invited(act func(*http.Request, account.Invitation) (any, error)) httpapi.Action {
	return func(r *http.Request) (result any, _ error) {
		invitation, err := g.accounts.Invitation(r.Context(), tokenOf(r))
		if err == nil {
			result, err = act(r, invitation)
		}
		switch {
		case err == nil, errors.As(err, new(*httpapi.Error)):
			return result, err
		case errors.Is(err, account.ErrNoInvitation):
			return nil, httpapi.Errorf(http.StatusForbidden, "%v; ask your host for another", err)
		case errors.Is(err, account.ErrTaken):
			return nil, httpapi.Errorf(http.StatusConflict, "the name is taken; choose another")
		case errors.Is(err, account.ErrBadName), errors.Is(err, account.ErrBadPassword):
			return nil, httpapi.Errorf(http.StatusBadRequest, "%v", err)
		case r.Context().Err() == nil:
			g.log.Error("an invitation failed", "err", err) // The guest is not told, since it may name the host's folders.
		}
		return nil, errors.New("the server has a problem; its host can see more in its log")
	}
}

// open leaves out the note, which is the operator's.
func (guestRoutes) open(_ *http.Request, invitation account.Invitation) (any, error) {
	invitation.Note = ""
	return invitation, nil
}

type credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// check tells which games could not be played with a name and password, while the link is unspent.
func (g guestRoutes) check(r *http.Request, invitation account.Invitation) (any, error) {
	var chosen credentials
	if err := httpapi.ReadJSON(r, &chosen); err != nil {
		return nil, err
	}
	found := g.accounts.Incompatibilities(chosen.Name, chosen.Password)
	if invitation.Account != "" { // The guest cannot change the name.
		found = slices.DeleteFunc(found, func(i account.Incompatibility) bool { return i.Field == "name" })
	}
	return append([]account.Incompatibility{}, found...), nil
}

// An acceptedInvitation is the guest's account, and where to use it.
type acceptedInvitation struct {
	ChangedAccount
	Games []guestGame `json:"games"`
	// LocalOnly says that the games' addresses are good only on the server's machine, and that the
	// guest is elsewhere.
	LocalOnly bool `json:"local_only,omitempty"`
}

type guestGame struct {
	Name  string     `json:"name"`
	Title string     `json:"title"`
	Paste host.Paste `json:"paste,omitzero"`
}

func (g guestRoutes) accept(r *http.Request, _ account.Invitation) (any, error) {
	var chosen credentials
	if err := httpapi.ReadJSON(r, &chosen); err != nil {
		return nil, err
	}
	made, err := g.accounts.Accept(r.Context(), tokenOf(r), chosen.Name, chosen.Password)
	if err != nil {
		return nil, err
	}
	path := g.server.pathOf(r)
	accepted := acceptedInvitation{
		ChangedAccount: ChangedAccount{made, g.accounts.Incompatibilities(made.Name, chosen.Password)},
		Games:          []guestGame{},
		LocalOnly:      path.Remote == transport.Internet && g.server.network.IP(path).IsLoopback(),
	}
	for _, game := range g.games {
		if !game.Running {
			continue
		}
		listed := guestGame{Name: game.Name, Title: game.Title}
		if guide, ok := game.Service.(host.SetupGuide); ok {
			listed.Paste = guide.ClientSetup(path)
		}
		accepted.Games = append(accepted.Games, listed)
	}
	return accepted, nil
}

// pathOf returns the way by which the games' clients would come, from the machine that sent a request.
func (s *Server) pathOf(r *http.Request) transport.Path {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // Package http has written it.
	local := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).AddrPort()
	path := transport.Path{Local: local.Addr().Unmap(), Remote: remote.Addr().Unmap()}
	name := (&url.URL{Host: r.Host}).Hostname()
	if wasForwarded(r) || !s.isDirectName(name) {
		path.Remote = transport.Internet
	} else if typed, err := netip.ParseAddr(name); err == nil {
		path.Local = typed // Behind a router or a container's port, it is not the socket's own address.
	}
	return path
}

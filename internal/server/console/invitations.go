package console

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console/pages"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// InvitationsRoute is where the operator API has the invitations.
const InvitationsRoute = "/api/invitations"

// invitePage is where the invited go.
const invitePage = "/invite"

// A NewInvitation asks for one. Each field may be left out.
type NewInvitation struct {
	Account string    `json:"account,omitempty"`
	Admin   bool      `json:"admin,omitempty"`
	Note    string    `json:"note,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// A MadeInvitation is the one answer that has the link.
type MadeInvitation struct {
	account.Invitation
	Link string `json:"link"`
}

type invitationRoutes struct {
	*account.Registry
	log *slog.Logger
}

// InvitationRoutes adds the operator's actions on invitations, and the page on
// which one is accepted.
func InvitationRoutes(s *Server, registry *account.Registry, log *slog.Logger) {
	i := invitationRoutes{registry, log}
	s.Operator.Handle("GET "+InvitationsRoute, httpapi.Action(func(r *http.Request) (any, error) { return i.Invitations(r.Context()) }))
	s.Operator.Handle("POST "+InvitationsRoute, httpapi.Action(i.invite))
	s.Operator.Handle("DELETE "+InvitationsRoute+"/{id}", httpapi.Action(i.uninvite))

	s.Public.Handle("GET "+invitePage, pages.Page("invite", "Invitation"))
	s.Public.Handle("POST "+invitePage+"/open", i.forGuest(i.open))
	s.Public.Handle("POST "+invitePage+"/accept", i.forGuest(i.accept))
}

func (i invitationRoutes) invite(r *http.Request) (any, error) {
	var request NewInvitation
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	base, err := i.LinkBase(r.Context())
	if err != nil {
		return nil, err
	}
	made, secret, err := i.Invite(r.Context(), account.Operator,
		account.Invitation{Account: request.Account, Admin: request.Admin, Note: request.Note, Expires: request.Expires})
	base = cmp.Or(base, fmt.Sprint("http://127.0.0.1:", DefaultPort))
	return MadeInvitation{made, base + invitePage + "#" + secret}, accountRefusal(err)
}

func (i invitationRoutes) uninvite(r *http.Request) (any, error) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // What is no number finds none.
	withdrawn, err := i.Uninvite(r.Context(), account.Operator, id)
	if errors.Is(err, account.ErrNoInvitation) {
		return nil, httpapi.Errorf(http.StatusNotFound, "no open invitation has the id %.20q; 'retrowire account invitations' shows them", r.PathValue("id"))
	}
	return withdrawn, err
}

// forGuest runs an action for one who bears an invitation's secret, and words the
// refusals for them.
func (i invitationRoutes) forGuest(act func(*http.Request, account.Invitation) (any, error)) httpapi.Action {
	return func(r *http.Request) (result any, _ error) {
		invitation, err := i.Invitation(r.Context(), tokenOf(r))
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
			i.log.Error("an invitation failed", "err", err) // It may name the host's folders.
		}
		return nil, errors.New("the server has a problem; its host can see more in its log")
	}
}

// open leaves out the note, which is the operator's.
func (invitationRoutes) open(_ *http.Request, invitation account.Invitation) (any, error) {
	invitation.Note = ""
	return invitation, nil
}

func (i invitationRoutes) accept(r *http.Request, _ account.Invitation) (any, error) {
	var request struct {
		Name     string `json:"name"`
		Password string `json:"password"`
	}
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	accepted, err := i.Accept(r.Context(), tokenOf(r), request.Name, request.Password)
	return ChangedAccount{accepted, i.Incompatibilities(accepted.Name, request.Password)}, err
}

package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// InvitationsRoute is where the operator API has the invitations.
const InvitationsRoute = "/api/invitations"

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

type invitationRoutes struct{ *account.Registry }

// InvitationRoutes adds the operator's actions on invitations.
func InvitationRoutes(api host.Router, registry *account.Registry) {
	i := invitationRoutes{registry}
	api.Handle("GET "+InvitationsRoute, httpapi.Action(func(r *http.Request) (any, error) {
		return i.Invitations(r.Context())
	}))
	api.Handle("POST "+InvitationsRoute, httpapi.Action(i.invite))
	api.Handle("DELETE "+InvitationsRoute+"/{id}", httpapi.Action(i.uninvite))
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
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // Text that is not a number gives 0, which no invitation has.
	withdrawn, err := i.Uninvite(r.Context(), account.Operator, id)
	if errors.Is(err, account.ErrNoInvitation) {
		return nil, httpapi.Errorf(http.StatusNotFound,
			"no open invitation has the id %.20q; it may have been used, or have expired", r.PathValue("id"))
	}
	return withdrawn, err
}

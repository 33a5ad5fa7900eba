package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// Where the operator API has the accounts, and the admins' log.
const (
	AccountsRoute = "/api/accounts"
	AdminLogRoute = "/api/admin-log"
)

// A NewAccount asks for an account.
type NewAccount struct {
	Name     string `json:"name"`
	Password string `json:"password"`
	Admin    bool   `json:"admin,omitempty"`
}

// A NewPassword replaces an account's.
type NewPassword struct {
	Password string `json:"password"`
}

// A ChangedAccount is the answer to every change.
type ChangedAccount struct {
	account.Account
	// Incompatibilities is filled in when a password is set.
	Incompatibilities []account.Incompatibility `json:"misfits,omitempty"`
}

type accountRoutes struct{ *account.Registry }

// AccountRoutes adds the operator's actions on accounts.
func AccountRoutes(api host.Router, registry *account.Registry) {
	const one = AccountsRoute + "/{name}"
	a := accountRoutes{registry}
	api.Handle("GET "+AccountsRoute, httpapi.Action(func(*http.Request) (any, error) { return a.List(), nil }))
	api.Handle("POST "+AccountsRoute, httpapi.Action(a.add))
	api.Handle("DELETE "+one, httpapi.Action(a.remove))
	api.Handle("PUT "+one+"/password", httpapi.Action(a.setPassword))
	for _, method := range []string{http.MethodPut, http.MethodDelete} {
		api.Handle(method+" "+one+"/admin", httpapi.Action(a.setAdmin))
		api.Handle(method+" "+one+"/mute", setSanction(a.SetMute))
		api.Handle(method+" "+one+"/ban", setSanction(a.SetBan))
	}
	api.Handle("GET "+AdminLogRoute, httpapi.Action(a.adminLog))
}

func (a accountRoutes) add(r *http.Request) (any, error) {
	var request NewAccount
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	added, err := a.Add(r.Context(), account.Operator, request.Name, request.Password, request.Admin)
	return ChangedAccount{added, a.Incompatibilities(added.Name, request.Password)}, accountRefusal(err)
}

func (a accountRoutes) setPassword(r *http.Request) (any, error) {
	var request NewPassword
	if err := httpapi.ReadJSON(r, &request); err != nil {
		return nil, err
	}
	changed, err := a.SetPassword(r.Context(), account.Operator, r.PathValue("name"), request.Password)
	return ChangedAccount{changed, a.Incompatibilities(changed.Name, request.Password)}, accountRefusal(err)
}

func (a accountRoutes) setAdmin(r *http.Request) (any, error) {
	changed, err := a.SetAdmin(r.Context(), account.Operator, r.PathValue("name"), r.Method == http.MethodPut)
	return changed, accountRefusal(err)
}

func (a accountRoutes) remove(r *http.Request) (any, error) {
	removed, err := a.Remove(r.Context(), account.Operator, r.PathValue("name"))
	return removed, accountRefusal(err)
}

type sanctionSetter func(ctx context.Context, by, name string, s *account.Sanction) (account.Account, error)

func setSanction(set sanctionSetter) httpapi.Action {
	return func(r *http.Request) (any, error) {
		var sanction *account.Sanction
		if r.Method == http.MethodPut {
			sanction = new(account.Sanction)
			if err := httpapi.ReadJSON(r, sanction); err != nil {
				return nil, err
			}
		}
		changed, err := set(r.Context(), account.Operator, r.PathValue("name"), sanction)
		return changed, accountRefusal(err)
	}
}

func (a accountRoutes) adminLog(r *http.Request) (any, error) {
	last, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("last"), "100"))
	if err != nil || last < 1 {
		return nil, httpapi.Errorf(http.StatusBadRequest, "last is a number of lines, from 1 up")
	}
	return a.Log(r.Context(), last)
}

func accountRefusal(err error) error {
	switch {
	case errors.Is(err, account.ErrUnknown):
		return httpapi.Errorf(http.StatusNotFound, "%v", err)
	case errors.Is(err, account.ErrTaken):
		return httpapi.Errorf(http.StatusConflict, "%v; choose another, or give that one a new password", err)
	case errors.Is(err, account.ErrBadName), errors.Is(err, account.ErrBadPassword), errors.Is(err, account.ErrBadSanction),
		errors.Is(err, account.ErrBadInvitation):
		return httpapi.Errorf(http.StatusBadRequest, "%v", err)
	}
	return err
}

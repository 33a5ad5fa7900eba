package server

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// What the login's fields hold, less their NULs.
const (
	longestName     = 32
	longestPassword = 40
	longestHost     = 32
)

// loginTimeout covers a crowd's wait for the password hashers.
const loginTimeout = 2 * time.Minute

var (
	errReplaced = errors.New("the account logged in again elsewhere")
	errMovedOn  = errors.New("the player went on to another zone")
	errBadKey   = errors.New("the session key is wrong, or too old")
)

// AccountRules returns the limits of the client's login.
func AccountRules() account.Rules {
	upTo := func(most int) func(string) error {
		return func(text string) error {
			if wire.UTF16LE.Units(text) > most {
				return fmt.Errorf("it takes up to %d characters", most)
			}
			return nil
		}
	}
	return account.Rules{Name: upTo(longestName), Password: upTo(longestPassword)}
}

// A login is an account's right to connect to the world port. Its key ends with its session, as
// by a ban or a new password.
type login struct {
	session *account.Session
	account int64
	key     string
	// visitLog bounds the log lines of a client that enters and leaves without end.
	visitLog rate.Sometimes

	// Server.mu guards these.
	expires  time.Time   // unless a connection uses it
	traveler lu.ObjectID // the character that the next connection is for, after a transfer
}

func (c *connection) handshake(m *lu.Handshake) error {
	if m.NetworkVersion != lu.NetworkVersion {
		err := fmt.Errorf("the client's network version is %d, and not the %d of 1.10.64", m.NetworkVersion,
			lu.NetworkVersion)
		c.sendNow(&lu.DisconnectNotify{Reason: lu.DisconnectReasonWrongGameVersion, ExpectedVersion: lu.NetworkVersion})
		c.conn.Close(err)
		return err
	}
	answer := lu.NewHandshake()
	answer.Sender = c.service
	c.sendNow(answer)
	return nil
}

// logIn counts the client as joined only once its password is right. Until then it is held to the
// limit on unfinished connections, and a failure gives it no more time.
func (c *connection) logIn(m *lu.LoginRequest) error {
	s := c.server
	left := time.Until(c.joinBy)
	c.conn.ExpectWithin(loginTimeout)
	session, err := s.env.Accounts.Login(c.conn.Context(), c.conn.Path.Remote, m.Username, m.Password)
	if err != nil {
		c.conn.WarnLimited("refused a login", "account", m.Username, "reason", err)
		c.sendNow(refuseLogin(err))
		c.conn.ExpectWithin(max(left, 0))
		return nil
	}
	c.conn.Admit()
	c.conn.ExpectWithin(s.options.JoinTimeout) // The client has no more use for this port, and hangs up.

	key := make([]byte, 16)
	_, _ = rand.Read(key) // It never fails.
	l := &login{
		session: session, account: session.Account().ID, key: hex.EncodeToString(key),
		visitLog: rate.Sometimes{First: 20, Interval: 10 * time.Second},
		expires:  s.env.Clock.Now().Add(s.options.KeyLifetime),
	}
	s.locked(func() {
		s.logins[l.account] = l
		if former := s.connections[l.account]; former != nil {
			former.dismiss(lu.DisconnectReasonDuplicateLogin, errReplaced)
		}
	})

	answer := lu.NewLoginResponse()
	answer.Result, answer.SessionKey, answer.Events[0] = lu.LoginResultSuccess, l.key, guildsFeature
	answer.WorldHost, answer.WorldPort = c.worldAddress()
	c.sendNow(answer)
	return nil
}

func refuseLogin(cause error) *lu.LoginResponse {
	answer := lu.NewLoginResponse()
	switch {
	case errors.Is(cause, account.ErrUnknown), errors.Is(cause, account.ErrWrongPassword):
		answer.Result = lu.LoginResultWrongNameOrPassword
	case errors.Is(cause, account.ErrBanned):
		answer.Result, answer.ErrorText = lu.LoginResultBanned, cause.Error()
	case errors.Is(cause, account.ErrBadName), errors.Is(cause, account.ErrBadPassword):
		answer.Result, answer.ErrorText = lu.LoginResultCustomError,
			"The account was not made, because "+cause.Error()+"."
	default:
		answer.Result = lu.LoginResultFailure
	}
	return answer
}

// worldAddress returns the world port as this client can reach it.
func (c *connection) worldAddress() (name string, port uint16) {
	s := c.server
	name = s.network.HostName(c.conn.Path)
	if len(name) > longestHost {
		name = s.network.IP(c.conn.Path).String()
	}
	return name, s.worldPort.Addr().Port()
}

// validate makes this the account's one connection to the world port.
func (c *connection) validate(m *lu.ClientValidation) error {
	former, err := c.redeem(m)
	if err != nil {
		c.dismiss(lu.DisconnectReasonInvalidSessionKey, err)
		return err
	}
	c.conn.Admit()
	c.stage = selecting
	c.unwatch = c.login.session.OnEnd(func(reason error) {
		c.sendNow(world.Notice("You are logged out: " + reason.Error() + "."))
		c.dismiss(lu.DisconnectReasonKicked, reason)
	})
	if former != nil {
		former.successor <- c
		<-former.done
	}

	var traveler lu.ObjectID
	c.server.locked(func() { traveler, c.login.traveler = c.login.traveler, 0 })
	switch {
	case c.presence != nil:
		return c.loadZone()
	case traveler != 0: // It came too late to be handed over.
		return c.play(traveler)
	}
	return nil
}

// redeem checks a key, and returns the connection that this one replaces, which it has closed.
func (c *connection) redeem(m *lu.ClientValidation) (former *connection, err error) {
	s := c.server
	a, _ := s.env.Accounts.Find(m.Username)
	s.mu.Lock()
	defer s.mu.Unlock()
	l, former := s.logins[a.ID], s.connections[a.ID]
	if l == nil || subtle.ConstantTimeCompare([]byte(l.key), []byte(m.SessionKey)) != 1 ||
		l.session.Err() != nil || former == nil && s.env.Clock.Now().After(l.expires) {
		return nil, errBadKey
	}
	c.login, s.connections[a.ID] = l, c
	switch {
	case former == nil:
	case former.login == l && l.traveler != 0:
		former.conn.Close(errMovedOn)
	default:
		former.dismiss(lu.DisconnectReasonDuplicateLogin, errReplaced)
	}
	return former, nil
}

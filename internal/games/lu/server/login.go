package server

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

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

// loginPatience covers a crowd's wait for the password hashers.
const loginPatience = 2 * time.Minute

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

// A login is an account's right to connect to the world port.
type login struct {
	session *account.Session
	account int64
	key     string
	expires time.Time // unless a connection uses it
	// traveler is the character that the next connection is for, after a transfer.
	traveler lu.ObjectID
}

func (l *login) keepFor(life time.Duration) { l.expires = time.Now().Add(life) }

func (c *connection) handshake(m *lu.Handshake) error {
	if m.NetworkVersion != lu.NetworkVersion {
		err := fmt.Errorf("the client's network version is %d, and not the %d of 1.10.64", m.NetworkVersion, lu.NetworkVersion)
		c.send(&lu.DisconnectNotify{Reason: lu.DisconnectReasonWrongGameVersion, ExpectedVersion: lu.NetworkVersion})
		c.conn.Close(err)
		return err
	}
	answer := lu.NewHandshake()
	answer.Sender = c.service
	c.send(answer)
	return nil
}

func (c *connection) logIn(m *lu.LoginRequest) error {
	c.conn.Admit()
	c.conn.ExpectWithin(loginPatience)
	defer c.conn.ExpectWithin(c.options.JoinTimeout) // The client hangs up, or tries again.

	var session *account.Session
	var err error
	c.unlocked(func() {
		session, err = c.env.Accounts.Login(c.conn.Context(), c.conn.Path.Remote, m.Username, m.Password)
	})
	if err != nil {
		c.conn.WarnLimited("refused a login", "account", m.Username, "reason", err)
		c.send(refuseLogin(err))
		return nil
	}

	key := make([]byte, 16)
	_, _ = rand.Read(key) // It never fails.
	l := &login{session: session, account: session.Account().ID, key: hex.EncodeToString(key)}
	l.keepFor(c.options.KeyLifetime)
	c.logins[l.account] = l
	if former := c.connections[l.account]; former != nil {
		former.dismiss(lu.DisconnectReasonDuplicateLogin, errReplaced)
	}

	answer := lu.NewLoginResponse()
	answer.Result, answer.SessionKey = lu.LoginResultSuccess, l.key
	answer.Events[0] = "guilds" // Without it, the client shows none.
	answer.WorldHost, answer.WorldPort = c.worldAddress()
	c.send(answer)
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
		answer.Result, answer.ErrorText = lu.LoginResultCustomError, "The account was not made, because "+cause.Error()+"."
	default:
		answer.Result = lu.LoginResultFailure
	}
	return answer
}

// worldAddress returns the world port as this client can reach it.
func (c *connection) worldAddress() (name string, port uint16) {
	if name = c.network.HostName(c.conn.Path); len(name) > longestHost {
		name = c.network.IP(c.conn.Path).String()
	}
	return name, c.worldPort.Addr().Port()
}

// validate makes this the account's one connection to the world.
func (c *connection) validate(m *lu.ClientValidation) error {
	a, _ := c.env.Accounts.Find(m.Username)
	l, former := c.logins[a.ID], c.connections[a.ID]
	if l == nil || subtle.ConstantTimeCompare([]byte(l.key), []byte(m.SessionKey)) != 1 ||
		l.session.Err() != nil || former == nil && time.Now().After(l.expires) {
		c.dismiss(lu.DisconnectReasonInvalidSessionKey, errBadKey)
		return errBadKey
	}
	c.conn.Admit()
	c.login, c.stage, c.connections[a.ID] = l, selecting, c
	c.unwatch = l.session.OnEnd(func(reason error) {
		c.send(notice("You are logged out: " + reason.Error() + "."))
		c.dismiss(lu.DisconnectReasonKicked, reason)
	})

	if former != nil {
		if former.login == l && l.traveler != 0 {
			former.conn.Close(errMovedOn)
		} else {
			former.dismiss(lu.DisconnectReasonDuplicateLogin, errReplaced)
		}
		former.successor <- c
		c.unlocked(func() { <-former.done })
	}
	traveler := l.traveler
	l.traveler = 0
	switch {
	case c.player != nil:
		return c.loadZone()
	case traveler != 0: // It came too late to be handed over.
		return c.play(traveler)
	}
	return nil
}

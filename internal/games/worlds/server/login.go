package server

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

const (
	oldestProtocol = 18
	firstChannel   = "dimension-1"
	maxSerial      = 64 // bytes, of which the answer can repeat any
)

// A refusal is an error code that needs no more words.
type refusal worlds.ErrorCode

func (r refusal) Error() string { return worlds.ErrorCode(r).String() }

var refusalCodes = map[error]worlds.ErrorCode{
	account.ErrUnknown:       worlds.ErrorCodeNoSuchUser,
	account.ErrRemoved:       worlds.ErrorCodeNoSuchUser,
	account.ErrWrongPassword: worlds.ErrorCodeBadPassword,
	account.ErrBadPassword:   worlds.ErrorCodeBadPassword,
	account.ErrBanned:        worlds.ErrorCodeBadAccount,
	account.ErrTaken:         worlds.ErrorCodeTakenUser,
	account.ErrClosed:        worlds.ErrorCodeBadSerial,
	account.ErrBadName:       worlds.ErrorCodeBadUser,
}

func codeOf(err error) worlds.ErrorCode {
	if r, ok := errors.AsType[refusal](err); ok {
		return worlds.ErrorCode(r)
	}
	for cause, code := range refusalCodes {
		if errors.Is(err, cause) {
			return code
		}
	}
	return worlds.ErrorCodeFatal // The client tries again.
}

func (c *connection) login(request *worlds.SessInit) {
	name, _ := request.Lookup(worlds.SessionIDUsername)
	session, err := c.authenticate(request, name)
	if err != nil {
		c.conn.WarnLimited("refused a login", "user", fmt.Sprintf("%.32s", name), "reason", err)
		c.conn.Send(frame(answerLogin(codeOf(err))))
		c.conn.Close(err)
		return
	}
	a := session.Account()
	if typeable.MatchString(a.Name) { // If not, it only folds to what was typed.
		name = a.Name
	}
	u := newUser(c.conn, name, session, request)
	c.user = u
	c.conn.Admit()
	c.conn.Log.Info("joined", "user", name)
	c.world.join(u, c.welcome(request, name, a.Admin))
	c.unwatch = session.OnEnd(func(reason error) {
		u.notice("You are logged out: " + reason.Error())
		u.Close(reason)
	})
}

// authenticate lets a user in or registers them, and then makes the changes
// that they ask for.
func (c *connection) authenticate(request *worlds.SessInit, name string) (*account.Session, error) {
	password, _ := request.Lookup(worlds.SessionIDPassword)
	serial, hasSerial := request.Lookup(worlds.SessionIDSerial)
	_, loggingOn := request.Lookup(worlds.SessionIDLogOnOff)
	registering := hasSerial && !loggingOn
	newName, _ := request.Lookup(worlds.SessionIDNewUsername)
	newPassword, _ := request.Lookup(worlds.SessionIDNewPassword)
	version, hasVersion := request.Lookup(worlds.SessionIDProtocol)
	switch protocol, _ := strconv.Atoi(version); {
	case hasVersion && protocol < oldestProtocol:
		return nil, refusal(worlds.ErrorCodeBadProtocol)
	case !typeable.MatchString(name), newName != "" && !typeable.MatchString(newName):
		return nil, refusal(worlds.ErrorCodeBadUser)
	case newPassword != "" && !typeable.MatchString(newPassword):
		return nil, refusal(worlds.ErrorCodeBadPassword)
	case registering && serial == "", wire.ModifiedUTF8.Units(serial) > maxSerial:
		return nil, refusal(worlds.ErrorCodeBadSerial)
	}

	enter := c.env.Accounts.Login
	if registering {
		enter = c.env.Accounts.Register
	}
	session, err := enter(c.conn.Context(), c.conn.Path.Remote, name, password)
	if err != nil {
		return nil, err
	}
	if code := c.world.refusal(session.Account()); code != worlds.ErrorCodeOK {
		return nil, refusal(code)
	}
	if newName != "" || newPassword != "" {
		return session.Change(c.conn.Context(), newName, newPassword)
	}
	return session, nil
}

func newUser(p peer, name string, session *account.Session, request *worlds.SessInit) *user {
	avatars, _ := request.Lookup(worlds.SessionIDAvatars)
	limit, err := strconv.Atoi(avatars)
	if err != nil || limit < 0 {
		limit = unlimited
	}
	u := &user{peer: p, name: name, session: session, account: session.Account().ID, buddies: make(set[string]), view: newView(limit)}
	// Being awake is said aloud, since the client reuses the avatars of those who left.
	u.properties = properties{{ID: worlds.PropertyIDAsleep, Flags: worlds.PropertyFlagsAutoUpdate, Access: worlds.PropertyAccessPossess}}
	if build, ok := request.Lookup(worlds.SessionIDClient); ok {
		u.properties = u.properties.with(fact(worlds.PropertyIDClient, build))
	}
	return u
}

func answerLogin(code worlds.ErrorCode) *worlds.SessInit {
	reply := &worlds.SessInit{ObjID: selfID}
	reply.Add(worlds.SessionIDError, number(code))
	return reply
}

// welcome returns the answer to a login, and the greeting. The client allows
// only a few properties in it, and any other is fatal.
func (c *connection) welcome(request *worlds.SessInit, name string, admin bool) []byte {
	privileges := worlds.PrivilegesVIP | worlds.PrivilegesFullVIP // Anyone may wear any avatar.
	if admin {
		privileges |= worlds.PrivilegesBroadcast
	}
	reply := answerLogin(worlds.ErrorCodeOK)
	reply.Add(worlds.SessionIDAppName, serverName)
	reply.Add(worlds.SessionIDProtocol, number(worlds.ProtocolVersion))
	reply.Add(worlds.SessionIDServerType, number(worlds.ServerTypeUser))
	reply.Add(worlds.SessionIDUsername, name)
	if password, _ := request.Lookup(worlds.SessionIDNewPassword); password != "" {
		reply.Add(worlds.SessionIDPassword, password)
	}
	if serial, ok := request.Lookup(worlds.SessionIDSerial); ok {
		reply.Add(worlds.SessionIDSerial, serial)
	}
	reply.Add(worlds.SessionIDPrivileges, number(privileges))
	reply.Add(worlds.SessionIDChannel, firstChannel)

	packets := frame(reply)
	for line := range strings.Lines(strings.ToValidUTF8(c.options.Greeting, "?")) {
		if line = strings.TrimSpace(line); line != "" {
			packets = append(packets, chatLines(serverName, line)...)
		}
	}
	return packets
}

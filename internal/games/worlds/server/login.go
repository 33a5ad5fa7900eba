package server

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

const (
	oldestProtocol = 18
	firstChannel   = "dimension-1"
	maxSerial      = 64 // in bytes; the answer repeats it, and must fit in a frame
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
	world.ErrFull:            worlds.ErrorCodeMaxOrdinary,
}

func codeOf(err error) worlds.ErrorCode {
	if r, ok := errors.AsType[refusal](err); ok {
		return worlds.ErrorCode(r)
	}
	if errors.As(err, new(*world.BootError)) {
		return worlds.ErrorCodeBadAccount
	}
	for cause, code := range refusalCodes {
		if errors.Is(err, cause) {
			return code
		}
	}
	return worlds.ErrorCodeFatal // The client tries again.
}

func (c *connection) logIn(request *worlds.SessInit) {
	name, _ := request.Lookup(worlds.SessionIDUsername)
	var login *account.Session
	var err error
	// A client that hangs up gives up its place in the line for a hasher.
	c.WatchWhile(func() { login, err = c.authenticate(request, name) })
	if err != nil {
		c.WarnLimited("refused a login", "user", fmt.Sprintf("%.32s", name), "reason", err)
		c.refuse(err)
		return
	}
	// The account's own spelling is used, unless the client could not have typed it.
	if stored := login.Account().Name; world.Typeable(stored) {
		name = stored
	}
	c.name, c.login = name, login
	c.Admit()
	c.ExpectEvery(c.server.options.SilenceTimeout)
	c.Log.Info("joined", "user", name)
	c.session = c.server.world.Join(c, c.describeLogin(request))
	c.stopWatching = login.OnEnd(func(reason error) {
		c.Send(world.Notice("You are logged out: " + reason.Error()))
		c.Close(reason)
	})
}

// refuse ends a login. The answer can hold only a code, so someone who was sent away is
// told why in a line after it.
func (c *connection) refuse(reason error) {
	packets := encode(loginAnswer(codeOf(reason)))
	if boot, booted := errors.AsType[*world.BootError](reason); booted {
		packets = append(packets, world.Notice(boot.Sentence())...)
	} else if errors.Is(reason, account.ErrBanned) {
		packets = append(packets, world.Notice("You cannot log in: "+reason.Error())...)
	}
	c.Send(packets)
	c.Close(reason)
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
	case !world.Typeable(name), newName != "" && !world.Typeable(newName):
		return nil, refusal(worlds.ErrorCodeBadUser)
	case newPassword != "" && !world.Typeable(newPassword):
		return nil, refusal(worlds.ErrorCodeBadPassword)
	case registering && serial == "", wire.ModifiedUTF8.Units(serial) > maxSerial:
		return nil, refusal(worlds.ErrorCodeBadSerial)
	}

	enter := c.server.env.Accounts.Login
	if registering {
		enter = c.server.env.Accounts.Register
	}
	session, err := enter(c.Context(), c.Path.Remote, name, password)
	if err != nil {
		return nil, err
	}
	if err := c.server.world.CheckEntry(worldAccount(session.Account())); err != nil {
		return nil, err
	}
	if newName != "" || newPassword != "" {
		return session.Change(c.Context(), newName, newPassword)
	}
	return session, nil
}

func (c *connection) describeLogin(request *worlds.SessInit) world.Login {
	login := world.Login{
		Name: c.name, MaxInView: world.Unlimited, Answer: encode(c.acceptance(request)),
		RoomPort: c.roomPort, OnRoomPort: c.kind == worlds.ServerTypeRoom,
	}
	avatars, _ := request.Lookup(worlds.SessionIDAvatars)
	if limit, err := strconv.Atoi(avatars); err == nil && limit >= 0 {
		login.MaxInView = limit
	}
	if build, ok := request.Lookup(worlds.SessionIDClient); ok {
		login.Properties = append(login.Properties, storedProperty(worlds.PropertyIDClient, build))
	}
	return login
}

func loginAnswer(code worlds.ErrorCode) *worlds.SessInit {
	reply := &worlds.SessInit{ObjID: selfID}
	reply.Add(worlds.SessionIDError, number(code))
	return reply
}

// acceptance returns the answer to a good login. The client allows only a few properties
// in it, and any other is fatal.
func (c *connection) acceptance(request *worlds.SessInit) *worlds.SessInit {
	privileges := worlds.PrivilegesVIP | worlds.PrivilegesFullVIP // Anyone may wear any avatar.
	if c.Account().Admin {
		privileges |= worlds.PrivilegesBroadcast
	}
	reply := loginAnswer(worlds.ErrorCodeOK)
	reply.Add(worlds.SessionIDAppName, world.ServerName)
	reply.Add(worlds.SessionIDProtocol, number(worlds.ProtocolVersion))
	reply.Add(worlds.SessionIDServerType, number(c.kind))
	reply.Add(worlds.SessionIDUsername, c.name)
	if password, _ := request.Lookup(worlds.SessionIDNewPassword); password != "" {
		reply.Add(worlds.SessionIDPassword, password)
	}
	if serial, ok := request.Lookup(worlds.SessionIDSerial); ok {
		reply.Add(worlds.SessionIDSerial, serial)
	}
	reply.Add(worlds.SessionIDPrivileges, number(privileges))
	if c.kind == worlds.ServerTypeUser { // By the room port's login, the user may have changed channels.
		reply.Add(worlds.SessionIDChannel, firstChannel)
	}
	return reply
}

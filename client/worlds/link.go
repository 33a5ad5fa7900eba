package worlds

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

const (
	logoutTimeout = time.Second

	// What WorldsPlayer's build 1900 says of itself.
	clientBuild    = "2004080500"
	defaultAvatars = 24
)

var (
	selfID   = worlds.ObjID{Short: worlds.SelfID}
	serverID = worlds.ObjID{Short: worlds.ServerID}
)

// A link is the connection to one server.
type link struct {
	address  string
	socket   net.Conn
	messages *wire.Conn
	names    []string // by short id; guarded by the client's mu
}

func (l *link) send(m wire.Message) error {
	if info := m.WireInfo(); !info.From.Has(wire.Client) {
		return fmt.Errorf("a client cannot send %s", info.Name)
	}
	_ = l.socket.SetWriteDeadline(time.Now().Add(session.WriteTimeout))
	err := l.messages.WriteMessage(m)
	if err != nil && !errors.As(err, new(*wire.Error)) {
		_ = l.socket.Close() // Half a frame may have gone out.
	}
	return err
}

func (l *link) nameOf(id worlds.ObjID) string {
	if id.Short == worlds.LongID {
		return id.Name
	}
	if int(id.Short) < len(l.names) {
		return l.names[id.Short]
	}
	return ""
}

func (l *link) setName(id uint8, name string) {
	for len(l.names) <= int(id) {
		l.names = append(l.names, "")
	}
	l.names[id] = name
}

// connect logs in to one more server, which from then on takes the requests.
func (c *Client) connect(ctx context.Context, address string) (*link, error) {
	socket, err := c.config.Dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	l := &link{address: address, socket: socket, messages: worlds.NewConn(socket, wire.Client)}
	stopWatching := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = c.login(l)
	if !stopWatching() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}

	c.mu.Lock()
	c.links[address], c.latest = l, l
	introduction := c.buddyList()
	if c.avatar != "" {
		introduction = append(introduction, ownProperty(worlds.PropertyIDBitmap, c.avatar))
	}
	c.mu.Unlock()
	err = c.send(l, introduction...)
	c.readers.Go(func() { c.read(l) })
	return l, err
}

func (c *Client) login(l *link) error {
	described, err := exchange[*worlds.PropUpd](c, l, &worlds.PropReq{ObjID: serverID})
	if err != nil {
		return err
	}
	var kind uint64
	for _, p := range described.Properties {
		if p.ID == worlds.PropertyIDServerType {
			kind, _ = strconv.ParseUint(p.Value, 10, 8)
		}
	}
	if kind < uint64(worlds.ServerTypeUser) || kind > uint64(worlds.ServerTypeAnonymousRoom) {
		return errors.New("the server does not say what kind it is")
	}

	reply, err := exchange[*worlds.SessInit](c, l, c.loginRequest(worlds.ServerType(kind)))
	if err != nil {
		return err
	}
	text, hasCode := reply.Lookup(worlds.SessionIDError)
	if !hasCode {
		return nil
	}
	code, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		return fmt.Errorf("the server answered the login with the error %q", text)
	}
	if code != uint64(worlds.ErrorCodeOK) {
		return &RefusedError{worlds.ErrorCode(code)}
	}
	return nil
}

// exchange sends a request before the link has a reader, and returns the next
// message of the answer's type.
func exchange[Answer wire.Message](c *Client, l *link, request wire.Message) (answer Answer, err error) {
	if err := l.send(request); err != nil {
		return answer, err
	}
	for {
		m, err := l.messages.ReadMessage()
		if err != nil {
			return answer, err
		}
		c.receive(l, m)
		if answer, ok := m.(Answer); ok {
			return answer, nil
		}
	}
}

// loginRequest has what WorldsPlayer sends to that kind of server, in its order.
func (c *Client) loginRequest(kind worlds.ServerType) *worlds.SessInit {
	c.mu.Lock()
	defer c.mu.Unlock()
	hasRooms := kind == worlds.ServerTypeRoom || kind == worlds.ServerTypeAnonymousRoom
	first := c.latest == nil

	m := &worlds.SessInit{ObjID: selfID}
	m.Add(worlds.SessionIDProtocol, strconv.Itoa(worlds.ProtocolVersion))
	m.Add(worlds.SessionIDClient, clientBuild)
	if c.config.MaxInView > 0 {
		m.Add(worlds.SessionIDAvatars, strconv.Itoa(c.config.MaxInView))
	} else if hasRooms {
		m.Add(worlds.SessionIDAvatars, strconv.Itoa(defaultAvatars))
	}
	m.Add(worlds.SessionIDUsername, c.name)
	if kind == worlds.ServerTypeUser || kind == worlds.ServerTypeRoom && c.config.Password != "" {
		m.Add(worlds.SessionIDPassword, c.config.Password)
	}
	if first && kind == worlds.ServerTypeUser && c.config.Serial != "" {
		m.Add(worlds.SessionIDSerial, c.config.Serial)
	} else if first && !hasRooms {
		m.Add(worlds.SessionIDLogOnOff, "1")
	}
	return m
}

// read serves a link to its end. Once the session is over it logs out, and reads
// on to the answer: to close with input unread could lose what was sent last.
func (c *Client) read(l *link) {
	defer func() { _ = l.socket.Close() }()
	defer context.AfterFunc(c.session.Context(), func() {
		_ = l.socket.SetReadDeadline(time.Now().Add(logoutTimeout))
		last := worlds.SessionProperty{ID: worlds.SessionIDLogOnOff, Value: "1"}
		_ = l.send(&worlds.SessExit{ObjID: selfID, Properties: []worlds.SessionProperty{last}})
	})()
	for {
		m, err := l.messages.ReadMessage()
		if _, loggedOut := m.(*worlds.SessExit); loggedOut {
			err = errors.New("the server logged the user out")
		}
		if m != nil && c.session.Err() == nil {
			c.receive(l, m)
		}
		if err != nil {
			c.lose(l, err)
			return
		}
	}
}

// lose ends the session, unless it can do without that link.
func (c *Client) lose(l *link, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.links, l.address)
	if l == c.latest || c.here != nil && l == c.here.link {
		c.session.End(fmt.Errorf("the connection to %s was lost: %w", l.address, err))
	}
}

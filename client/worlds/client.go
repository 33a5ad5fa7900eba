// Package worlds is a headless Worlds user. It logs in, enters rooms, moves,
// talks, and keeps a live list of who is in view. When a room is on another
// server, it logs in there too, with the same password.
//
// It has never been run against the official servers.
package worlds

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// keepAlivePeriod is WorldsPlayer's own.
const keepAlivePeriod = 40 * time.Second

// A Dialer opens connections, as a [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Config says how to log in.
//
// The callbacks run one at a time, and hold up reading from the server. They may
// use the Client, but for the methods that wait: [Client.Enter], [Client.Until],
// [Client.Wait] and [Expect].
type Config struct {
	Name, Password string
	// Serial, if set, asks for a new account.
	Serial string
	// Avatar is a URL such as "avatar:pengo.mov".
	Avatar string
	// MaxInView, if set, asks to be shown only that many users, the nearest.
	MaxInView int
	// Dialer is a plain [net.Dialer] if nil.
	Dialer Dialer

	// OnAppear is called when a user comes into view. Their avatar follows later.
	OnAppear func(c *Client, u User)
	// OnMove is called when a user in view has moved or turned.
	OnMove func(c *Client, u User)
	// OnVanish is called when a user goes out of view.
	OnVanish func(c *Client, u User)
	// OnLine is called for each line of chat, this user's own among them, and for
	// each whisper.
	OnLine func(c *Client, line Line)
	// OnBuddy is called when a buddy is found online, logs in or logs out.
	OnBuddy func(c *Client, name string, online bool)
	// OnMessage is called for every message from a server, from the first on, once
	// the client has taken it in. A combined frame is one message.
	OnMessage func(c *Client, m wire.Message)
}

// A User is someone in view.
type User struct {
	Name   string
	Room   string // its full name
	Place  worlds.Place
	Avatar string
	Asleep bool
}

// A Line is something said. Text that begins with "&|+", such as a gesture, is
// meant for a program.
type Line struct {
	From, Text string
	Whispered  bool
}

// A RefusedError is a server's answer to a login that it does not allow.
type RefusedError struct{ Code worlds.ErrorCode }

func (e *RefusedError) Error() string { return "the server refused the login: " + e.Code.String() }

// A Client is one user. It is safe for concurrent use.
type Client struct {
	config Config

	session *session.Session
	readers sync.WaitGroup // one for each link

	entering    sync.Mutex
	dispatching sync.Mutex // held around callbacks; taken before mu

	mu      sync.Mutex // never held during I/O
	name    string
	channel string
	avatar  string
	links   map[string]*link // by address
	latest  *link            // the one that logged in last, which takes the requests
	here    *room            // nil before the first Enter
	place   worlds.Place
	rooms   map[worlds.Room]string // the numbers that it knows
	inView  map[string]*drone
	buddies map[string]buddy // by name, in lower case
}

// Dial logs in to the server at address. The context bounds the login alone. A
// refusal is a [*RefusedError].
func Dial(ctx context.Context, address string, config Config) (*Client, error) {
	c := newClient(config)
	if _, err := c.connect(ctx, address); err != nil {
		c.session.End(err)
		return nil, fmt.Errorf("log in to Worlds at %s: %w", address, err)
	}
	go c.run()
	return c, nil
}

func newClient(config Config) *Client {
	if config.Dialer == nil {
		config.Dialer = new(net.Dialer)
	}
	return &Client{
		config:  config,
		session: session.New(func() {}), // Each link logs out by itself when the session ends.
		name:    config.Name,
		avatar:  config.Avatar,
		links:   make(map[string]*link),
		rooms:   make(map[worlds.Room]string),
		inView:  make(map[string]*drone),
		buddies: make(map[string]buddy),
	}
}

// Name returns the user's name, as the server spells it.
func (c *Client) Name() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.name
}

// Send sends any message that a client may send, as it is, to the server of the
// room that the user is in. To send bytes, use a [wire.Unknown].
func (c *Client) Send(m wire.Message) error {
	c.mu.Lock()
	l := c.latest
	if c.here != nil {
		l = c.here.link
	}
	c.mu.Unlock()
	return c.send(l, m)
}

// request sends a message that is not about one room. Those go to the server of the latest login.
func (c *Client) request(m wire.Message) error {
	c.mu.Lock()
	l := c.latest
	c.mu.Unlock()
	return c.send(l, m)
}

func (c *Client) send(l *link, messages ...wire.Message) error {
	for _, m := range messages {
		if err := c.session.Err(); err != nil {
			return err
		}
		if l == nil {
			return errors.New("the login is not complete")
		}
		if err := l.send(m); err != nil {
			return err
		}
	}
	return nil
}

// run lasts as long as the session, and then until the last callback has returned.
func (c *Client) run() {
	c.keepAlive()
	c.entering.Lock() // An Enter that is under way may yet start a reader.
	defer c.entering.Unlock()
	c.readers.Wait()
	c.session.Finish()
}

// keepAlive speaks to each server now and then. It leaves a failure to the link's reader,
// which meets it too.
func (c *Client) keepAlive() {
	for ticks := time.Tick(keepAlivePeriod); ; {
		select {
		case <-ticks:
		case <-c.session.Context().Done():
			return
		}
		reminders := make(map[*link]wire.Message)
		c.mu.Lock()
		for _, l := range c.links {
			reminders[l] = &worlds.PropReq{ObjID: serverID}
		}
		if c.here != nil {
			reminders[c.here.link] = &worlds.LongLoc{ObjID: selfID, Place: c.place}
		}
		c.mu.Unlock()
		for l, m := range reminders {
			_ = c.send(l, m)
		}
	}
}

// Wait returns why the session ended, once it has and the last callback has
// returned. After [Client.Close] that is nil.
func (c *Client) Wait() error { return c.session.Wait() }

// Close begins to log out. To be sure that the last words have arrived, as before
// the program exits, call [Client.Wait].
func (c *Client) Close() error {
	c.session.Close()
	return nil
}

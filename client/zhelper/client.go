// Package zhelper is a headless ZHelper 4 tracker. It joins a shared board,
// keeps a live copy of it, reports its changes and makes marks.
//
// It has been run against retrowire's server alone, and never against ZHelper's.
package zhelper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

var (
	// ErrFull means that the server turned the client away. The protocol does not say
	// why: all eight slots may be taken, the board may be locked, or nobody may have
	// admitted the client.
	ErrFull = errors.New("the server turned the client away: the board is full or locked, or nobody admitted it")
	// ErrDisconnected means that the server told the client to leave: it was
	// kicked, or the server is stopping.
	ErrDisconnected = errors.New("the server ended the session")
)

// A Dialer opens connections, as a [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Config says how to join. Its zero value is valid.
//
// The callbacks run one at a time, on the goroutine that reads from the server,
// and hold it up. They may use the Client, except for the methods that wait:
// [Client.Wait], [Client.Until] and [Client.DungeonMap].
type Config struct {
	// Name is at most 16 bytes of UTF-8. Without one, the server chooses. On retrowire's
	// server, clients with one name are one player, and share a slot.
	Name  string
	Color zhelper.Color
	// Dialer is a plain [net.Dialer] if nil.
	Dialer Dialer

	// OnChange is called for each packet that has changed the board since the
	// first sync, the echoes of this client's own marks among them.
	OnChange func(c *Client, change zhelper.Packet)
	// OnMessage is called for every message from the server, from the first on,
	// once the board has taken it in.
	OnMessage func(c *Client, m wire.Message)
}

// A Client is one player on a board. It is safe for concurrent use.
type Client struct {
	config   Config
	socket   net.Conn
	messages *wire.Conn
	session  *session.Session

	// asking keeps mapWaiters in the order in which their requests were sent.
	asking sync.Mutex

	shared struct {
		sync.Mutex
		stage      stage
		slot       int8
		board      zhelper.Board
		mapWaiters []chan<- uint8
	}
}

// Dial joins the board at address, and returns once it has all of that board. From
// another machine, that may take until a player or the host has admitted the client.
// The context bounds the joining alone.
func Dial(ctx context.Context, address string, config Config) (*Client, error) {
	c, err := dial(ctx, address, config)
	if err != nil {
		return nil, fmt.Errorf("join ZHelper board at %s: %w", address, err)
	}
	return c, nil
}

func dial(ctx context.Context, address string, config Config) (*Client, error) {
	name := config.Name
	if len(name) > zhelper.MaxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		const rule = "the name %q must be at most %d bytes of UTF-8, without control characters"
		return nil, fmt.Errorf(rule, name, zhelper.MaxName)
	}
	if config.Dialer == nil {
		config.Dialer = new(net.Dialer)
	}
	socket, err := config.Dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := newClient(socket, config)
	defer context.AfterFunc(ctx, func() { c.session.End(context.Cause(ctx)) })()

	handshake := zhelper.NewHandshake()
	handshake.Player = zhelper.Player{Color: config.Color, Name: name}
	_ = c.Send(handshake) // A failure ends the session, and shows below.
	go c.read()
	err = c.Until(context.WithoutCancel(ctx), func() bool { return c.stage() == playing })
	switch {
	case err == nil:
		return c, nil
	case ctx.Err() != nil && c.stage() == awaitingSlot:
		return nil, fmt.Errorf("no answer came, and a player or the host may have to admit the client: %w", err)
	}
	return nil, err
}

func newClient(socket net.Conn, config Config) *Client {
	c := &Client{
		config:   config,
		socket:   socket,
		messages: zhelper.NewConn(socket, wire.Client),
		session:  session.New(func() { _ = socket.Close() }),
	}
	c.shared.slot, c.shared.board = zhelper.Nobody, zhelper.NewBoard()
	return c
}

// Slot returns the player's slot, from 0 to 7.
func (c *Client) Slot() int {
	c.shared.Lock()
	defer c.shared.Unlock()
	return int(c.shared.slot)
}

// Board returns a copy of the board as the server last told it. The client's
// own mark is on it once the server has relayed that.
func (c *Client) Board() zhelper.Board {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.board
}

// Send sends any message that a client may send, and sets its sender to do so.
// It refuses a value out of range, which may crash other trackers. To send bytes
// as they are, use a [wire.Unknown].
func (c *Client) Send(m wire.Message) error {
	info := m.WireInfo()
	if !info.From.Has(wire.Client) {
		return fmt.Errorf("a client cannot send %s", info.Name)
	}
	if err := m.Validate(wire.Context{From: wire.Client}); err != nil {
		return fmt.Errorf("%s: %w", info.Name, err)
	}
	if packet, ok := m.(zhelper.Packet); ok {
		packet.SetSender(int8(c.Slot()))
	}
	return c.session.Write(c.socket, c.messages, m)
}

// Until returns once the condition holds. It tests that now, and again after messages
// have been taken in and shown to the callbacks. The condition may use the Client.
func (c *Client) Until(ctx context.Context, condition func() bool) error {
	return c.session.Until(ctx, condition)
}

// Wait returns why the session ended, once it has and the last callback has
// returned. After [Client.Close] that is nil.
func (c *Client) Wait() error { return c.session.Wait() }

// Close leaves the board. The player's markers stay on it.
func (c *Client) Close() error {
	c.session.Close()
	return nil
}

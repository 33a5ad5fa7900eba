// Package uo is a headless Ultima Online client. It logs in as any version from
// 2.0.4 on, encrypted or not, and makes and plays characters. It walks, talks, moves
// and uses items, fights, shops and casts, and keeps a live view of the mobiles and
// items in sight.
//
// It reads none of the game's files. So it learns of a wall only by being turned
// back, and does not follow the height of the ground.
package uo

import (
	"context"
	"fmt"
	"net"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A Dialer opens connections, as a [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Config says how to log in.
//
// The callbacks run one at a time, on the goroutine that reads from the server,
// and hold it up. They may use the Client, but must not call [Client.Wait] or a
// method that takes a context, since those wait for that goroutine.
type Config struct {
	// Account and Password are at most 30 characters of Latin-1 each. Encrypted or
	// not, anyone who sees the connection can read them.
	Account, Password string
	// Version is the version to speak. Zero means 7.0.95.0.
	Version wire.Version
	// Encrypt turns on the ciphers, which many servers do not know.
	Encrypt bool
	// Shard names one of the login server's shards. Empty means the first.
	Shard string
	// Dialer opens both connections: to the address given, and then to wherever
	// the server relays the client. It is a plain [net.Dialer] if nil.
	Dialer Dialer

	// OnSpeech is called for all that the player hears, their own words included.
	OnSpeech func(c *Client, speech Speech)
	// OnMessage is called for every message from the server, on both connections,
	// once the client has taken it in.
	OnMessage func(c *Client, m wire.Message)
}

// A RefusedError means that the server has refused to log in, to create, play or
// delete a character, or to let an item be lifted.
type RefusedError struct {
	// Reason is a [uo.LoginRejection], a [uo.Popup], a [uo.DeleteRefusal] or a [uo.LiftRefusal].
	Reason fmt.Stringer
}

func (e *RefusedError) Error() string { return "the server refused: " + e.Reason.String() }

// A Client is one account's session. It is safe for concurrent use.
type Client struct {
	config  Config
	session *session.Session

	choosing *semaphore.Weighted // held for a request at the list of characters
	steps    *pacer
	actions  *pacer            // lifts and double clicks
	pushes   chan uo.Direction // from the reader, which cannot wait to step

	shared struct {
		sync.Mutex
		link link
		view
	}
}

// A link is the login connection or the game connection.
type link struct {
	socket   net.Conn
	messages *wire.Conn
}

// Send sends any message that a client may send. To send bytes as they are, use
// a [wire.Unknown]. The client's own state does not follow: it takes the answer
// to a [uo.MovementRequest] sent this way for a fault, and asks where it is.
func (c *Client) Send(m wire.Message) error {
	if info := m.WireInfo(); !info.From.Has(wire.Client) {
		return fmt.Errorf("a client cannot send %s", info.Name)
	}
	l := c.link()
	return c.session.Write(l.socket, l.messages, m)
}

// sendInWorld sends messages that only a character in the world may send.
func (c *Client) sendInWorld(messages ...wire.Message) error {
	if !c.playing() {
		return errNotPlaying
	}
	for _, m := range messages {
		if err := c.Send(m); err != nil {
			return err
		}
	}
	return nil
}

// Expect runs action, and returns the first M that c receives from then on. Since
// it listens first, it cannot miss a quick answer.
func Expect[M wire.Message](ctx context.Context, c *Client, action func() error) (M, error) {
	return session.Expect[M](ctx, c.session, action)
}

// Until returns once the condition holds. It tests that now, and again after each
// message has been taken in and shown to the callbacks. The condition may use the Client.
func (c *Client) Until(ctx context.Context, condition func() bool) error {
	return c.session.Until(ctx, condition)
}

// Wait returns why the session ended, once it has and the last callback has
// returned. After [Client.Close] that is nil.
func (c *Client) Wait() error { return c.session.Wait() }

// Close logs out.
func (c *Client) Close() error {
	c.session.Close()
	return nil
}

func (c *Client) hangUp() {
	if socket := c.link().socket; socket != nil {
		_ = socket.Close()
	}
}

func (c *Client) link() link {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.link
}

// inView returns what get finds in the view, which it is given under the lock.
func inView[T any](c *Client, get func(*view) T) T {
	c.shared.Lock()
	defer c.shared.Unlock()
	return get(&c.shared.view)
}

// await calls try under the lock, now and after each message, until it is done or fails.
func (c *Client) await(ctx context.Context, try func(*view) (done bool, err error)) error {
	var failure error
	err := c.Until(ctx, func() bool {
		return inView(c, func(v *view) (done bool) {
			done, failure = try(v)
			return done || failure != nil
		})
	})
	if err != nil {
		return err
	}
	return failure
}

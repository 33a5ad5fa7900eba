// Package uo is a headless Ultima Online client. It logs in as any version from
// 2.0.4 on, encrypted or not, makes and plays characters, walks, talks, and keeps
// a live list of the mobiles in sight.
//
// It reads none of the game's files. So it learns of a wall only by being turned
// back, and does not follow the height of the ground.
package uo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const writeTimeout = 10 * time.Second

// A Dialer opens connections, as a [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Config says how to log in.
//
// The callbacks run one at a time, on the goroutine that reads from the server,
// and hold it up. They may use the Client, but for [Client.Wait] and the methods
// that take a context.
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

// A RefusedError is the server's no to logging in, or to creating, playing or
// deleting a character.
type RefusedError struct {
	// Reason is a [uo.LoginRejection], a [uo.Popup] or a [uo.DeleteRefusal].
	Reason fmt.Stringer
}

func (e *RefusedError) Error() string { return "the server refused: " + e.Reason.String() }

// A Client is one account's session. It is safe for concurrent use.
type Client struct {
	config Config

	ctx  context.Context // ends with the session, and has its reason
	end  context.CancelCauseFunc
	done chan struct{} // closed when all the client's goroutines have stopped

	choosing *semaphore.Weighted // held for a request at the list of characters
	stepping *semaphore.Weighted // held to send a step
	nextStep time.Time           // guarded by stepping
	pushes   chan uo.Direction   // from the reader, which cannot wait to step

	shared struct {
		sync.Mutex
		link    link
		changed chan struct{} // closed by the next message; nil if nobody waits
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
	_ = l.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	err := l.messages.WriteMessage(m)
	if err == nil || errors.As(err, new(*wire.Error)) {
		return err
	}
	c.stop(err) // Half a packet may have gone out.
	return context.Cause(c.ctx)
}

// Wait returns why the session ended, once it has and the last callback has
// returned. After [Client.Close] that is nil.
func (c *Client) Wait() error {
	<-c.done
	if err := context.Cause(c.ctx); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Close logs out.
func (c *Client) Close() error {
	c.stop(net.ErrClosed)
	return nil
}

func (c *Client) stop(reason error) {
	c.end(reason)
	if socket := c.link().socket; socket != nil {
		_ = socket.Close()
	}
}

func (c *Client) link() link {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.link
}

// await calls try, with the lock held, now and after each message until it is
// done or fails.
func (c *Client) await(ctx context.Context, try func(*view) (done bool, err error)) error {
	for ended := false; ; {
		changed, err := c.attempt(try)
		if changed == nil {
			return err
		} else if ended {
			return context.Cause(c.ctx)
		}
		select {
		case <-changed:
		case <-c.done: // The last message may be the answer.
			ended = true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *Client) attempt(try func(*view) (bool, error)) (changed <-chan struct{}, err error) {
	c.shared.Lock()
	defer c.shared.Unlock()
	if done, err := try(&c.shared.view); done || err != nil {
		return nil, err
	}
	if c.shared.changed == nil {
		c.shared.changed = make(chan struct{})
	}
	return c.shared.changed, nil
}

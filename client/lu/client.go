// Package lu is a headless LEGO Universe 1.10.64 client. It logs in, makes and plays
// characters, follows them from zone to zone, and keeps a live view of the players, objects
// and loot around. It moves, chats, smashes, collects, builds, trades with vendors, flies
// rockets, and has friends, a team, a guild and a mailbox.
//
// Only the game's files say how an object is laid out and what a skill sends. So to see where
// objects are, and to fight, a client needs [Config.Files]. It knows no scenery either way.
package lu

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

const closeTimeout = time.Second

// A Dialer opens sockets, as a [net.Dialer] does. It is asked for "udp4": each Read
// and Write must be one datagram.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Config says how to log in.
//
// The callbacks run one at a time, on the goroutine that reads from the server,
// and hold it up. They may use the Client, but for [Client.Wait] and whatever takes
// a context.
type Config struct {
	// Account is at most 32 characters and Password at most 40. Anyone who sees the
	// connection can read them.
	Account, Password string
	// Dialer opens every connection: to the address given, and then to wherever the
	// server sends the client. It is a plain [net.Dialer] if nil.
	Dialer Dialer
	// Files are those of a game client, which the server must have too. They may be nil.
	Files *Files

	// OnChat is called for each line of chat, the player's own included.
	OnChat func(c *Client, chat Chat)
	// OnMessage is called for every message from the server, on all connections,
	// once the client has taken it in.
	OnMessage func(c *Client, m wire.Message)
	// ReuseUpdates spares the garbage collector in a crowded zone. A
	// [*lu.ReplicaSerialization] is then valid only until OnMessage returns.
	ReuseUpdates bool
}

// A RefusedError is the server's no to a request.
type RefusedError struct {
	// Reason is the result in the answer, such as a [lu.LoginResult] or a [lu.VendorResult].
	// It is nil if the answer has none.
	Reason fmt.Stringer
	// Text is what the server has to say about a login, if anything.
	Text string
}

func (e *RefusedError) Error() string {
	switch {
	case e.Text != "":
		return fmt.Sprintf("the server refused: %q", e.Text)
	case e.Reason != nil:
		return "the server refused: " + e.Reason.String()
	}
	return "the server refused"
}

// A DisconnectedError means that the server has ended the session, and said why.
type DisconnectedError struct {
	Reason lu.DisconnectReason
}

func (e *DisconnectedError) Error() string {
	return "the server ended the session: " + e.Reason.String()
}

// A Client is one account's session. It is safe for concurrent use.
type Client struct {
	config Config
	key    string // from the login, for every world

	session *session.Session
	asking  *semaphore.Weighted // held for a request, since answers do not name theirs
	handles atomic.Uint32       // the last one given to a skill or to a part of one

	shared struct {
		sync.Mutex
		link link
		view
	}
}

// A link is the connection to the login server, or to one world.
type link struct {
	socket   *raknet.Conn
	messages *lu.Conn
	// earlier is closed once the links before this one have ended.
	earlier <-chan struct{}
}

// retire hangs up, and returns a channel that is closed once this link and all earlier
// ones have ended.
func (l link) retire() <-chan struct{} {
	ended := make(chan struct{})
	l.hangUp()
	go func() {
		defer close(ended)
		if l.socket != nil {
			_ = l.socket.Close()
			<-l.earlier
		}
	}()
	return ended
}

// Send sends any message that a client may send. If it is a game message with no
// subject, Send sets that to the player. To send bytes as they are, use a
// [wire.Unknown].
func (c *Client) Send(m wire.Message) error {
	if m, ok := m.(lu.GameMessage); ok && m.GetSubject() == 0 {
		m.SetSubject(c.Self().ID)
	}
	err := c.link().send(m)
	if err != nil && c.session.Err() != nil {
		return c.session.Err()
	}
	return err
}

func (l link) send(m wire.Message) error {
	_ = l.socket.SetWriteDeadline(time.Now().Add(session.WriteTimeout)) // The write reports a closed socket.
	return l.messages.WriteMessage(m)
}

// Wait returns why the session ended, once it has and the last callback has
// returned. After [Client.Close] that is nil.
func (c *Client) Wait() error { return c.session.Wait() }

// Close logs out. It waits up to a second for the server to have heard, so that
// the program may then exit.
func (c *Client) Close() error {
	c.session.Close()
	select {
	case <-c.link().retire():
	case <-time.After(closeTimeout):
	}
	return nil
}

func (l link) hangUp() {
	if l.socket != nil {
		l.socket.Disconnect()
	}
}

func (c *Client) link() link {
	c.shared.Lock()
	defer c.shared.Unlock()
	return c.shared.link
}

// Package bot runs a crowd of headless players against a server, and holds what
// the server tells each of them against what the others did. It knows no game:
// each has a [Script], built on its public client.
package bot

import (
	"context"
	"errors"
	"net"
	"time"
)

// A Script says how bots play one game.
type Script struct {
	// DefaultCount is how many bots make the game look alive, and leave room for people.
	DefaultCount int
	// DefaultGroupSize is how many keep together, unless the options say otherwise.
	DefaultGroupSize int
	// NewFleet returns what the bots on one server share.
	NewFleet func() Fleet
}

// A Fleet is the bots on one server.
type Fleet interface {
	// Join logs in, and returns once the bot is in the game. The context bounds
	// that alone.
	Join(ctx context.Context, b *Bot) (Player, error)
}

// A Player is a bot that is in the game. An error from it ends its visit.
type Player interface {
	// Settle does what must be done before play, such as going to the others.
	Settle(ctx context.Context) error
	// Act does what was due at that time, and returns when the next thing is.
	Act(ctx context.Context, due time.Time) (next time.Time, err error)
	// Check looks for faults that show only once all the bots have stopped.
	Check(ctx context.Context) error

	// Close and Wait are the client's own.
	Close() error
	Wait() error
}

// A Dialer opens connections, as a [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// ErrNoAccount is among the errors of a login that was refused for its name or
// its password. Most servers do not say which.
var ErrNoAccount = errors.New("either registration is closed, or the account has another password")

// A Cause is a kind of fault.
type Cause string

// The causes, as reports spell them.
const (
	FailedLogin    Cause = "failed_login"
	Dropped        Cause = "dropped"
	NoAnswer       Cause = "no_answer"
	WrongPosition  Cause = "wrong_position"
	LostChat       Cause = "lost_chat"
	LostMark       Cause = "lost_mark"
	DifferentBoard Cause = "different_board"
	Refused        Cause = "refused"
)

// An Event is something that a bot waits for.
type Event struct {
	// Name labels its latency.
	Name string
	// Missing is the fault if it never comes.
	Missing Cause
}

// The events that several games have.
var (
	ChatEcho  = Event{"chat_echo", LostChat}
	ChatHeard = Event{"chat_heard", LostChat}
)

// The latencies that are of no [Event].
const (
	Login    = "login"
	MoveSeen = "move_seen"
)

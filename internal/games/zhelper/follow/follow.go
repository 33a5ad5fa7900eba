// Package follow reads The Legend of Zelda in a running emulator, and moves its player's
// pin on a board. It only reads, and passes on only what the game's screen shows.
package follow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
)

const (
	pollPeriod  = 100 * time.Millisecond
	retryPeriod = time.Second
	// serverTimeout is three of the server's heartbeats.
	serverTimeout = 15 * time.Second
)

// Config says whom to follow, and where.
type Config struct {
	Link Link
	Name string
	// These are the places to look for an emulator. One that is empty is left out.
	RetroArch  string // an address
	ScriptFile string
	// Log is told whenever the follower begins to wait for something, or to follow.
	Log *slog.Logger
}

// A refusal is an answer of the server after which there is no use in trying again.
type refusal struct{ reason string }

func (r refusal) Error() string { return fmt.Sprintf("the server says: %q", r.reason) }

type follower struct {
	Config
	pass    string
	watcher watcher
	status  string // what was last logged
}

// Run follows the game until ctx ends, and then returns nil. It outlasts the emulator and
// the server, and fails only if the server turns it away.
func Run(ctx context.Context, config Config) error {
	f := &follower{Config: config, pass: rand.Text(), watcher: watcher{now: time.Now, sighting: nowhere}}
	if config.ScriptFile != "" {
		f.watcher.emulators = append(f.watcher.emulators, scriptFile(config.ScriptFile))
	}
	if config.RetroArch != "" {
		f.watcher.emulators = append(f.watcher.emulators, newRetroArch(config.RetroArch))
	}
	for {
		err := f.followOnce(ctx)
		if errors.As(err, new(refusal)) {
			return err
		}
		if ctx.Err() == nil {
			f.report("waiting for the server", "at", f.Link.socket.Host, "reason", shortReason(err))
		}
		select {
		case <-time.After(retryPeriod):
		case <-ctx.Done():
			return nil
		}
	}
}

// shortReason leaves out the steps that led to a failure, and the port numbers that differ on each try.
func shortReason(err error) string {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err.Error()
	}
	if closed, ok := errors.AsType[websocket.CloseError](err); ok {
		return closed.Reason
	}
	if errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded) {
		return "it does not answer"
	}
	return err.Error()
}

// report logs a state, unless it is the one that was logged last.
func (f *follower) report(message string, args ...any) {
	if status := fmt.Sprint(message, args); status != f.status {
		f.status = status
		f.Log.Info(message, args...)
	}
}

// followOnce returns why one connection to the server has ended.
func (f *follower) followOnce(ctx context.Context) error {
	dialing, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	conn, _, err := websocket.Dial(dialing, f.Link.socket.String(), nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()

	// A write that fails has closed the connection, and then the reader tells why.
	send := func(r world.Request) { _ = wsjson.Write(ctx, conn, r) }
	send(world.Request{Hello: &world.Hello{Secret: f.Link.secret, Pass: f.pass, Follower: true}})
	send(world.Request{Join: &world.Join{Name: f.Name}})

	connected, end := context.WithCancelCause(ctx)
	defer end(nil)
	news := make(chan world.News)
	go func() { end(readNews(connected, conn, news)) }()

	var board boardState
	for ticks := time.Tick(pollPeriod); ; {
		select {
		case n := <-news:
			f.receive(&board, n)
		case <-ticks:
			if sighting, isNew := f.poll(connected, &board); isNew {
				send(world.Request{Sighting: &sighting})
			}
		case <-connected.Done():
			return context.Cause(connected)
		}
	}
}

// readNews passes on what the server says, and returns why it has stopped.
func readNews(ctx context.Context, conn *websocket.Conn, news chan<- world.News) error {
	for {
		var batch []world.News
		reading, cancel := context.WithTimeout(ctx, serverTimeout)
		err := wsjson.Read(reading, conn, &batch)
		cancel()
		if closed, ok := errors.AsType[websocket.CloseError](err); ok && closed.Code == api.StatusFinal {
			return refusal{closed.Reason}
		}
		if err != nil {
			return err
		}
		for _, n := range batch {
			if n.Seat != nil && n.Seat.Refusal != "" {
				return refusal{n.Seat.Refusal}
			}
			select {
			case news <- n:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// boardState is what one connection knows of its board.
type boardState struct {
	name         string
	joined, race bool
	sent         *world.Sighting // nil while the board has none
}

func (f *follower) receive(board *boardState, n world.News) {
	if n.Welcome != nil {
		board.name = n.Welcome.Name
	}
	if n.Race != nil {
		board.race = *n.Race
	}
	if board.race {
		board.sent = nil
	}
	if n.Seat == nil {
		return
	}
	if !board.joined || n.Seat.Name != f.Name {
		f.report("joined the board", "board", board.name, "player", n.Seat.Name)
	}
	// The player may change their name in a page, and only the new one leads back to them.
	board.joined, f.Name = true, n.Seat.Name
}

// poll returns where the player is, and whether the board has yet to be told of that.
func (f *follower) poll(ctx context.Context, board *boardState) (s world.Sighting, isNew bool) {
	if !board.joined {
		return s, false
	}
	if board.race {
		f.report("waiting, since the board is in race mode")
		return s, false
	}
	switch err := f.watcher.poll(ctx); {
	case ctx.Err() != nil:
		return s, false
	case err != nil:
		f.report("waiting for an emulator", "reason", err)
	case f.watcher.sighting == nowhere:
		f.report("waiting for the game to begin", "in", f.watcher.current)
	default:
		f.report("following the game", "in", f.watcher.current)
	}
	s = f.watcher.sighting
	isNew = board.sent == nil || *board.sent != s
	board.sent = &s
	return s, isNew
}

package transport

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The reasons for a close that no game decides.
var (
	errHungUp      = errors.New("the client hung up")
	errTimeout     = errors.New("the client was silent for too long")
	errQueueFull   = errors.New("the client fell too far behind")
	errEvicted     = errors.New("its address has too many unfinished connections")
	errCrowded     = errors.New("its address has too many connections; see --max-per-address")
	errPortClosing = errors.New("the server is closing")
	errPanic       = errors.New("internal error")
	errServed      = errors.New("the server had no more to say")
)

// A port is what the clients of one listener share.
type port struct {
	network *Network
	log     *slog.Logger // limited
	meter   *meter
}

func (n *Network) newPort(game string, log *slog.Logger) port {
	return port{network: n, log: n.LimitLog(log), meter: n.meterOf(game)}
}

// A visitor is the life of a client's connection, whatever carries its messages.
type visitor struct {
	// Log names the client's address in each line.
	Log *slog.Logger
	// Path has the addresses of both ends.
	Path Path

	port       *port
	standing   standing
	silence    *time.Timer
	complaints rate.Sometimes

	// These belong to the goroutine that serves the connection.
	throttle     throttle
	silenceLimit time.Duration

	closing   sync.Once
	ctx       context.Context // ends as the close begins, with its reason
	cancel    context.CancelCauseFunc
	interrupt func() // makes a Receive that waits return
}

// begin counts the connection as unfinished, and starts its time to join.
func (c *visitor) begin(p *port, local netip.Addr, remote netip.AddrPort, joinTimeout time.Duration, interrupt func()) {
	c.Log, c.Path = p.log.With("client", remote), Path{Local: local, Remote: remote.Addr()}
	c.port, c.interrupt = p, interrupt
	c.complaints = rate.Sometimes{First: 10, Interval: 10 * time.Second}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	c.silence = time.AfterFunc(joinTimeout, func() { c.Close(errTimeout) })
	p.meter.countOpen()
	p.network.count(c, unfinished)
}

// end is for when the socket is closed.
func (c *visitor) end() { c.port.network.count(c, uncounted) }

// Admit says that the client has joined, which frees it from the time and the
// number that unfinished connections are allowed.
func (c *visitor) Admit() {
	c.silence.Stop()
	c.port.network.count(c, admitted)
}

// ExpectWithin closes the connection unless it is called again within d.
func (c *visitor) ExpectWithin(d time.Duration) { c.silence.Reset(d) }

// WarnLimited logs something that the client did wrong, unless that would flood
// the log.
func (c *visitor) WarnLimited(message string, args ...any) {
	c.port.meter.errors[refusedInput].Add(1)
	c.complaints.Do(func() { c.Log.Warn(message, args...) })
}

// Context ends when the connection begins to close, with the reason as its
// cause.
func (c *visitor) Context() context.Context { return c.ctx }

// Close begins an orderly close: Receive fails, and what is queued has a moment
// to go out before the farewell. Only the first reason counts.
func (c *visitor) Close(reason error) {
	c.closing.Do(func() {
		c.port.meter.countClose(reason)
		c.cancel(reason)
		c.interrupt()
	})
}

// serve runs a game's code for the client, and then begins the close.
func (c *visitor) serve(listening context.Context, game func()) {
	defer context.AfterFunc(listening, func() { c.Close(errPortClosing) })()
	defer func() {
		if value := recover(); value != nil {
			c.Close(errPanic)
			c.Log.Error("dropped a client after a panic; please report this", "panic", value, "stack", string(debug.Stack()))
		}
		c.Close(errServed)
		c.silence.Stop()
	}()
	game()
}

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

// These are the reasons for a close that no game decides.
var (
	errHungUp      = errors.New("the client hung up")
	errTimeout     = errors.New("the client was silent for too long")
	errQueueFull   = errors.New("the client fell too far behind")
	errEvicted     = errors.New("its address has too many unfinished connections")
	errTooMany     = errors.New("its address has too many connections; see --max-per-address")
	errPortClosing = errors.New("the server is closing")
	errPanic       = errors.New("internal error")
	errServed      = errors.New("the server had no more to say")
)

// A port is what the clients of one listener share.
type port struct {
	network *Network
	log     *slog.Logger // within [Network.LogLimit]
	meter   *meter
}

func (n *Network) newPort(game string, log *slog.Logger) port {
	return port{network: n, log: n.LimitLog(log), meter: n.meterOf(game)}
}

// A baseConn is what every kind of connection has: its limits, its log and its orderly end.
type baseConn struct {
	// Log names the client's address in each line.
	Log *slog.Logger
	// Path has the addresses of both ends.
	Path Path

	port      *port
	admission admission
	silence   *time.Timer
	warnings  rate.Sometimes

	// These belong to the goroutine that serves the connection.
	throttle     throttle
	silenceLimit time.Duration

	closing   sync.Once
	ctx       context.Context // ends as the close begins, with its reason
	cancel    context.CancelCauseFunc
	interrupt func() // makes a Receive that waits return
}

// begin counts the connection as unfinished, and starts its time to join.
func (c *baseConn) begin(p *port, local netip.Addr, remote netip.AddrPort, timeout time.Duration, interrupt func()) {
	c.Log, c.Path = p.log.With("client", remote), Path{Local: local, Remote: remote.Addr()}
	c.port, c.interrupt = p, interrupt
	c.warnings = rate.Sometimes{First: 10, Interval: 10 * time.Second}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	c.silence = time.AfterFunc(timeout, func() { c.Close(errTimeout) })
	p.meter.countOpen()
	p.network.setAdmission(c, unfinished)
}

// end stops counting the connection, once its socket is closed.
func (c *baseConn) end() { c.port.network.setAdmission(c, uncounted) }

// Admit says that the client has joined. That lifts its time to join, and it no longer
// counts among its address's unfinished connections.
func (c *baseConn) Admit() {
	c.silence.Stop()
	c.port.network.setAdmission(c, admitted)
}

// ExpectWithin closes the connection unless it is called again within d.
func (c *baseConn) ExpectWithin(d time.Duration) { c.silence.Reset(d) }

// WarnLimited logs something that the client did wrong, unless that would flood
// the log.
func (c *baseConn) WarnLimited(message string, args ...any) {
	c.port.meter.errors[refusedInput].Add(1)
	c.warnings.Do(func() { c.Log.Warn(message, args...) })
}

// Context ends when the connection begins to close, with the reason as its
// cause.
func (c *baseConn) Context() context.Context { return c.ctx }

// Close begins an orderly close: Receive fails, and what is queued has a moment
// to go out before the farewell. Only the first reason counts.
func (c *baseConn) Close(reason error) {
	c.closing.Do(func() {
		c.port.meter.countClose(reason)
		c.cancel(reason)
		c.interrupt()
	})
}

// serve runs a game's code for the client, and then begins the close.
func (c *baseConn) serve(listening context.Context, game func()) {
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

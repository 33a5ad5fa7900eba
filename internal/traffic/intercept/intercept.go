// Package intercept decides what a proxy does with each message: it applies the rules, keeps
// messages that are delayed or held, and sends those that a person composes. It has no sockets.
//
// Nothing overtakes within one direction of a connection, so what comes behind a message that
// waits, waits too. Only what a person sends goes at once.
package intercept

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// Rules are applied to each message in the order of these fields. Each sees what the earlier
// ones have made of it.
type Rules struct {
	Drops  []*rule.Drop
	Sets   []*rule.Set
	Hooks  []*rule.Hook
	Delays []*rule.Delay
}

// Empty reports whether there is no rule.
func (r Rules) Empty() bool { return len(r.Drops)+len(r.Sets)+len(r.Hooks)+len(r.Delays) == 0 }

// An Interceptor serves all the connections of one proxy. It is safe for concurrent use.
type Interceptor struct {
	protocols []*traffic.Protocol
	numbers   tap.Numbers
	rules     Rules
	tap       *tap.Tap
	log       *slog.Logger
	warnings  *rate.Limiter
	active    atomic.Bool
	hold      atomic.Pointer[HoldFilter]

	mu          sync.Mutex
	connections map[int]*Connection
	held        map[int]*Held
	lastHeld    int
	lastWarning map[warningKey]string
}

// New returns an Interceptor that tells the tap of each message, once it is active.
func New(protocols []*traffic.Protocol, rules Rules, t *tap.Tap, log *slog.Logger) *Interceptor {
	i := &Interceptor{
		protocols: protocols, rules: rules, tap: t, log: log, warnings: rate.NewLimiter(1, 100),
		connections: map[int]*Connection{}, held: map[int]*Held{}, lastWarning: map[warningKey]string{},
	}
	i.hold.Store(new(HoldFilter))
	if !rules.Empty() {
		i.activate()
	}
	return i
}

// Choose returns the protocol of a connection that starts with these bytes.
func (i *Interceptor) Choose(from wire.Side, first []byte) *traffic.Protocol {
	p, _ := traffic.Choose(i.protocols, func(r *traffic.Reader) { r.Feed(time.Now(), from, first) })
	return p
}

// Numbers is for whatever shows the traffic, so that it numbers connections as the rules do.
// It is nil if i is.
func (i *Interceptor) Numbers() *tap.Numbers {
	if i == nil {
		return nil
	}
	return &i.numbers
}

// Active reports whether messages must go through [Connection.Pass]. That is so for good from
// the first rule, hold filter or composed message. Until then a proxy passes bytes on as they come.
func (i *Interceptor) Active() bool { return i.active.Load() }

func (i *Interceptor) activate() {
	i.tap.TellDatagrams()
	i.active.Store(true)
}

// Connections returns the open connections, the oldest first.
func (i *Interceptor) Connections() (open []*traffic.Connection) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(i.connections)) {
		open = append(open, i.connections[id].shown)
	}
	return open
}

// ErrClosed means that a connection has ended, or has never been.
var ErrClosed = errors.New("the connection is closed")

func (i *Interceptor) connection(id int) (*Connection, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if c := i.connections[id]; c != nil {
		return c, nil
	}
	return nil, ErrClosed
}

// Template returns a message without bytes, as one side of a connection would send it now.
func (i *Interceptor) Template(connection int, from wire.Side) (*traffic.Message, error) {
	c, err := i.connection(connection)
	if err != nil {
		return nil, err
	}
	return c.template(c.direction(from).out.Context()), nil
}

// Send adds a message to a connection, in the name of one side.
func (i *Interceptor) Send(connection int, from wire.Side, data []byte) error {
	c, err := i.connection(connection)
	if err != nil {
		return err
	}
	i.activate()
	m := c.added(c.direction(from).out.Context(), data, byInspector)
	if err := c.direction(from).out.Send(link.Frame{Bytes: data}); err != nil {
		return err
	}
	c.tell(m)
	return nil
}

func (c *Connection) tell(m *traffic.Message) {
	told := *m
	told.Time = time.Now()
	c.interceptor.tap.Tell(c.flow, &told)
}

// A warningKey is a rule, by its index, and a kind of message.
type warningKey struct {
	rule    int
	message string
}

// warnOfSet logs why a rule has failed, unless that was the last cause for this kind of message.
func (i *Interceptor) warnOfSet(index int, m *traffic.Message, err error) {
	key := warningKey{index, m.Name}
	i.mu.Lock()
	fresh := i.lastWarning[key] != err.Error() && i.warnings.Allow()
	if fresh {
		i.lastWarning[key] = err.Error()
	}
	i.mu.Unlock()
	if fresh {
		i.log.Warn("a --set rule failed, and left the message as it was", "rule", index+1,
			"field", i.rules.Sets[index].Field(), "message", m.Name, "connection", m.Connection.ID, "err", err)
	}
}

func (i *Interceptor) warn(text string, details ...any) {
	if i.warnings.Allow() {
		i.log.Warn(text, details...)
	}
}

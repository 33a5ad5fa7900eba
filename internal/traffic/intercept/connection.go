package intercept

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// A Sender is the way to the client, or to the server. It is safe for concurrent use.
type Sender interface {
	// Send and Context are as in [link.Conn].
	Send(frames ...link.Frame) error
	Context() wire.Context
}

// A Connection is one client's. What one side sends is handed to it by one goroutine at a time.
type Connection struct {
	interceptor *Interceptor
	flow        tap.Flow
	shown       *traffic.Connection
	directions  [2]direction

	ctx context.Context // ends at Close
	// silent ends once neither side sends any more, when there is no point in holding messages.
	silent           context.Context
	stop, markSilent context.CancelFunc
	finished         atomic.Int32
	running          sync.WaitGroup

	reading struct {
		sync.Mutex
		reader *traffic.Reader
		latest traffic.Message
	}
}

// Open adds a connection, which lasts until its Close. What waits is given up once ctx ends.
func (i *Interceptor) Open(
	ctx context.Context, flow tap.Flow, p *traffic.Protocol, toServer, toClient Sender,
) *Connection {
	c := &Connection{interceptor: i, flow: flow}
	c.shown = &traffic.Connection{ID: i.numbers.Of(flow, time.Now()), Protocol: p, Client: flow.Client, Server: flow.Server}
	c.ctx, c.stop = context.WithCancel(ctx)
	c.silent, c.markSilent = context.WithCancel(c.ctx)
	c.direction(wire.Client).init(c, wire.Client, toServer)
	c.direction(wire.Server).init(c, wire.Server, toClient)
	c.reading.reader = traffic.NewReader(c.shown, &traffic.Handler{
		Message: func(m *traffic.Message) { c.reading.latest = *m },
		Notice:  func(traffic.Notice) {}, // Whole messages give none.
	})
	i.mu.Lock()
	defer i.mu.Unlock()
	i.connections[c.shown.ID] = c
	return c
}

func (c *Connection) direction(from wire.Side) *direction { return &c.directions[tap.Index(from)] }

// Watch takes the place of Pass while the interceptor is not active, for frames that the caller
// sends on itself.
func (c *Connection) Watch(frames []link.Frame) {
	if !c.shown.Protocol.Latest().Remembers() {
		return
	}
	c.reading.Lock()
	defer c.reading.Unlock()
	for _, frame := range frames {
		if frame.Form == link.Whole {
			c.reading.reader.Take(*newMessage(frame.Context, frame.Bytes))
		}
	}
}

// Pass applies the rules to frames that came together, and sends the result on or has it wait.
// It blocks while too much waits. Its error is that of this or an earlier sending.
func (c *Connection) Pass(from wire.Side, frames []link.Frame) error {
	d := c.direction(from)
	var batch []item
	for _, frame := range frames {
		batch = d.applyRules(batch, frame)
	}
	return d.enqueue(batch)
}

// Finish says that one side sends no more, and waits until all that it has sent has gone on.
func (c *Connection) Finish(from wire.Side) {
	if c.finished.Add(1) == 2 {
		c.markSilent()
	}
	c.direction(from).awaitEmpty()
}

// Close gives up what still waits. It comes after the last Pass has returned.
func (c *Connection) Close() {
	c.stop()
	c.running.Wait()
	i := c.interceptor
	i.numbers.End(c.flow)
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.connections[c.shown.ID] == c {
		delete(i.connections, c.shown.ID)
	}
}

func newMessage(ctx wire.Context, data []byte) *traffic.Message {
	return &traffic.Message{Time: time.Now(), From: ctx.From, State: ctx.State, Version: ctx.Version, Bytes: data}
}

// template returns a message of this connection that has no bytes yet.
func (c *Connection) template(ctx wire.Context) *traffic.Message {
	m := newMessage(ctx, nil)
	m.Connection = c.shown.With(c.shown.Protocol.Latest())
	return m
}

// read returns a copy of the bytes as a message, with what earlier messages tell about it.
func (c *Connection) read(ctx wire.Context, data []byte) *traffic.Message {
	c.reading.Lock()
	defer c.reading.Unlock()
	c.reading.reader.Take(*newMessage(ctx, data))
	return new(c.reading.latest.Clone())
}

// readUnframed is read for bytes that are no whole message, and so must tell nothing about later ones.
func (c *Connection) readUnframed(frame link.Frame) *traffic.Message {
	m := rule.WithBytes(c.template(frame.Context), slices.Clone(frame.Bytes))
	m.Amend().Guessed = "these bytes are no whole message, so they have passed without the rules"
	return m
}

package lu

import (
	"context"
	"fmt"
	"sync"

	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// Password is the [raknet.Config] password of every client and server.
const Password = "3.25 ND1"

// A Conn reads and writes messages over a RakNet connection, as either side. One
// goroutine may read while any number write. Deadlines and closing stay with the
// connection's owner.
type Conn struct {
	link    *raknet.Conn
	as      wire.Side
	session wire.Session // the reader's own
	reuses  bool
	update  *ReplicaSerialization // the last one read, if that is to be reused
}

// updates is shared by all connections, so that a crowd of clients decodes into memory that is still in the cache.
var updates = sync.Pool{New: func() any { return new(ReplicaSerialization) }}

var updateID = func() byte {
	empty, _ := NewReplicaSerialization().Append(nil, wire.Context{From: wire.Server}) // Its defaults are valid.
	return empty[0]
}()

// NewConn returns a Conn that speaks LEGO Universe over link as the given side.
func NewConn(link *raknet.Conn, as wire.Side) *Conn { return &Conn{link: link, as: as} }

// ReuseUpdates has [Conn.ReadMessage] reuse the memory of each [*ReplicaSerialization],
// which is then valid until the next read begins. They are most of what a client gets, and
// take 2 KB each. Call it before the first read.
func (c *Conn) ReuseUpdates() { c.reuses = true }

// ReadMessage returns the peer's next message: a [*wire.Unknown] if the schema does
// not have its id. A [*wire.Error] concerns that message alone, and reading may go
// on, as it may after a deadline; any other error is final.
func (c *Conn) ReadMessage() (wire.Message, error) {
	if c.update != nil {
		updates.Put(c.update)
		c.update = nil
	}
	m, err := c.link.Receive(context.Background())
	if err != nil {
		return nil, err
	}
	coding := wire.Context{From: c.as.Peer(), Session: &c.session}
	if c.reuses && m.Data[0] == updateID {
		c.update = updates.Get().(*ReplicaSerialization)
		if c.update.Decode(m.Data, coding) == nil {
			return c.update, nil
		}
	}
	return Decode(m.Data, coding)
}

// WriteMessage sends m, reliable and ordered. It refuses a message that only the
// other side may send.
func (c *Conn) WriteMessage(m wire.Message) error {
	if info := m.WireInfo(); !info.From.Has(c.as) {
		return fmt.Errorf("a %s cannot send %s", c.as, info.Name)
	}
	data, err := m.Append(nil, wire.Context{From: c.as})
	if err != nil {
		return err
	}
	return c.link.Send(context.Background(), raknet.Message{Data: data})
}

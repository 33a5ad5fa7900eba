package wire

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// A DecodeFunc identifies and decodes one whole message.
type DecodeFunc func(b []byte, c Context) (Message, error)

// A Conn reads and writes a protocol's messages over a connection, as either
// side. One goroutine may read while any number write. Deadlines and closing
// stay with the connection's owner.
type Conn struct {
	rw     io.ReadWriter
	as     Side
	decode DecodeFunc

	shared struct {
		sync.Mutex // never held during I/O
		stream     Stream
	}
	in struct {
		size  int
		chunk []byte
		err   error
	}
	out struct {
		sync.Mutex
		plain, wrapped []byte
	}
}

// NewConn returns a Conn that speaks as the given side. Protocol packages have
// a shorter form.
func NewConn(rw io.ReadWriter, as Side, stream Stream, decode DecodeFunc) *Conn {
	c := &Conn{rw: rw, as: as, decode: decode}
	c.shared.stream = stream
	c.in.size = 4096
	if _, ofDatagrams := stream.(*DatagramStream); ofDatagrams {
		c.in.size = maxDatagram
	}
	return c
}

// SetReadSize sets the most bytes that one read takes. Otherwise that is 4,096 or, with a
// [DatagramStream], enough for any datagram. A server with thousands of clients can save memory
// so, but a longer datagram would be cut short. Call it before the first ReadMessage.
func (c *Conn) SetReadSize(bytes int) { c.in.size = max(bytes, 1) }

// ReadMessage returns the peer's next message: an [*Unknown] if the schema does
// not have its id. An [*Error] concerns that message alone, and reading may go
// on, as it may after a deadline; any other error is final. A message that the
// end of the connection cuts short is dropped.
func (c *Conn) ReadMessage() (Message, error) {
	for {
		if m, err := c.next(); m != nil || err != nil {
			return m, err
		}
		if c.in.err != nil {
			return nil, c.in.err
		}
		if c.in.chunk == nil {
			c.in.chunk = make([]byte, c.in.size)
		}
		n, err := c.rw.Read(c.in.chunk)
		c.shared.Lock()
		c.shared.stream.Feed(c.as.Peer(), c.in.chunk[:n])
		c.shared.Unlock()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, err
		}
		c.in.err = err
	}
}

func (c *Conn) next() (Message, error) {
	c.shared.Lock()
	defer c.shared.Unlock()
	plain, err := c.shared.stream.Next(c.as.Peer())
	if plain == nil {
		return nil, err
	}
	return c.decode(plain, c.shared.stream.Context(c.as.Peer()))
}

// WriteMessage sends m in one Write. It refuses a message that only the other
// side may send.
func (c *Conn) WriteMessage(m Message) error {
	if info := m.WireInfo(); !info.From.Has(c.as) {
		return fmt.Errorf("a %s cannot send %s", c.as, info.Name)
	}
	c.out.Lock()
	defer c.out.Unlock()
	if err := c.encode(m); err != nil {
		return err
	}
	_, err := c.rw.Write(c.out.wrapped)
	return err
}

func (c *Conn) encode(m Message) (err error) {
	c.shared.Lock()
	defer c.shared.Unlock()
	c.out.plain, err = m.Append(c.out.plain[:0], c.shared.stream.Context(c.as))
	if err != nil {
		return err
	}
	c.out.wrapped, err = c.shared.stream.Wrap(c.out.wrapped[:0], c.as, c.out.plain)
	return err
}

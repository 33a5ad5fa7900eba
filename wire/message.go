// Package wire is what generated codecs stand on: a bit-exact [Reader] and
// [Writer], the [Message] interface that every packet implements, and the
// [Stream] and [Conn] that turn a connection's bytes into whole messages.
//
// Most programs use it through a protocol package, and meet only [Context],
// [Side] and [Error].
package wire

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/hot"
)

// A Message is one packet of a protocol. Implementations are generated from a
// schema.
type Message interface {
	// WireInfo tells what kind of message this is.
	WireInfo() Info

	// Append appends the whole message, headers included, to b. On failure it
	// returns b as it was and an [*Error].
	Append(b []byte, c Context) ([]byte, error)

	// Decode replaces the message with the one in b, and keeps no reference to
	// b. Bytes past the last field are ignored. A failure is an [*Error].
	Decode(b []byte, c Context) error

	// Validate returns an [*Error] for the first field that is outside the
	// range the schema gives it. Append and Decode do not check ranges.
	Validate(c Context) error
}

// Info describes a kind of message.
type Info struct {
	Name string // as in the schema
	From Side   // who may send it
}

// A Side is one end of a connection, or both.
type Side uint8

// The sides.
const (
	Client Side = 1 << iota
	Server
	Both = Client | Server
)

// Has reports whether s includes other.
func (s Side) Has(other Side) bool { return s&other != 0 }

// Peer returns Server for Client, and Client for Server.
func (s Side) Peer() Side { return s ^ Both }

// String returns "client", "server" or "both".
func (s Side) String() string {
	switch s {
	case Client:
		return "client"
	case Server:
		return "server"
	case Both:
		return "both"
	}
	return fmt.Sprintf("Side(%d)", uint8(s))
}

// A Context is what a codec must know besides the bytes. The zero Context
// serves any message whose bytes do not depend on who sends it, in the newest
// layout.
type Context struct {
	// From is the sender. It is needed to identify a message by its id.
	From Side
	// State is the sender's state, in a protocol that has states. Like From, it is needed to
	// identify a message. Zero means the first.
	State State
	// Version is the client's version. Zero means the newest.
	Version Version
	// Session holds what earlier messages have told. It may be nil.
	Session *Session
}

// A Session holds the values that one connection's messages leave for later
// ones, such as the kind of object that a network id stands for. The zero
// Session is empty. It is not safe for concurrent use.
type Session struct {
	tables []sessionTable // a handful
}

type sessionTable struct {
	name string
	// Keys have 16 bits, which bounds what a peer can make us remember. Go's maps
	// are quicker with 32.
	values *hot.Map[uint32, int64]
}

func (s *Session) table(name string) *hot.Map[uint32, int64] {
	if s != nil {
		for _, t := range s.tables {
			if t.name == name {
				return t.values
			}
		}
	}
	return nil
}

// Remember stores a value. On a nil Session it does nothing.
func (s *Session) Remember(table string, key uint16, value int64) {
	if s == nil {
		return
	}
	if s.table(table) == nil {
		s.tables = append(s.tables, sessionTable{table, new(hot.Map[uint32, int64])})
	}
	s.table(table).Set(uint32(key), value)
}

// Recall returns the value stored under key.
func (s *Session) Recall(table string, key uint16) (value int64, known bool) {
	if values := s.table(table); values != nil {
		return values.Get(uint32(key))
	}
	return 0, false
}

// Optional is a value that a message may leave out.
type Optional[T any] struct {
	Value   T
	Present bool
}

// Some returns an Optional that holds v.
func Some[T any](v T) Optional[T] { return Optional[T]{Value: v, Present: true} }

// Bits is a run of bits that need not fill whole bytes.
type Bits struct {
	Data []byte // filled from the top bit of the first byte
	Len  int    // in bits
}

// Unknown is a message whose id the schema does not have.
type Unknown struct {
	Data []byte // all of it, from its first byte
}

// WireInfo implements [Message].
func (*Unknown) WireInfo() Info { return Info{Name: "Unknown", From: Both} }

// Append implements [Message].
func (m *Unknown) Append(b []byte, _ Context) ([]byte, error) { return append(b, m.Data...), nil }

// Decode implements [Message].
func (m *Unknown) Decode(b []byte, _ Context) error {
	m.Data = append([]byte(nil), b...)
	return nil
}

// Validate implements [Message].
func (*Unknown) Validate(Context) error { return nil }

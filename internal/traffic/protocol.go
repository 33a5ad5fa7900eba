// Package traffic turns what passes over a connection into messages, and shows
// them. It is the same for a capture, a log, a proxy and a server: a [Reader] takes
// one [Connection]'s bytes or datagrams, and gives [Message] values to a [Handler].
package traffic

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A Protocol is a schema, and what is known of its traffic besides. One value
// serves all the connections of a capture, a proxy or a server.
type Protocol struct {
	Codec *dynamic.Codec
	// File is where the schema is reloaded from, or nil. See [Protocol.Latest].
	File *SchemaFile
	// Tracker is nil for a protocol that is all in its schema.
	Tracker Tracker
	// Version, if not zero, is the clients' version whatever they say.
	Version wire.Version
	// State, if not zero, is the state in which both sides start.
	State wire.State

	latest   atomic.Pointer[Protocol]
	once     sync.Once
	stateful map[string]bool
	layouts  []wire.Version
}

// Name returns the protocol's name, as commands and JSON spell it.
func (p *Protocol) Name() string { return p.Schema().Name }

// Schema returns the protocol's checked schema.
func (p *Protocol) Schema() *schema.Protocol { return p.Codec.Protocol }

func (p *Protocol) analyze() {
	p.layouts, p.stateful = p.Schema().Versions(), map[string]bool{}
	for _, m := range p.Schema().Messages {
		if usesSession(m.Body, map[*schema.Struct]bool{}) {
			p.stateful[m.Name] = true
		}
	}
}

// versions returns one client version for each set of layouts, the newest first.
func (p *Protocol) versions() []wire.Version {
	p.once.Do(p.analyze)
	return p.layouts
}

// Remembers reports whether what a message means can depend on earlier ones.
func (p *Protocol) Remembers() bool {
	p.once.Do(p.analyze)
	_, labels := p.Tracker.(Labeler)
	return labels || len(p.stateful) > 0
}

// usesSession reports whether a message leaves something for later ones, or takes
// what earlier ones have left.
func (p *Protocol) usesSession(message string) bool {
	p.once.Do(p.analyze)
	return p.stateful[message]
}

func usesSession(block schema.Block, seen map[*schema.Struct]bool) bool {
	return slices.ContainsFunc(slices.Collect(block.All()), func(stmt schema.Stmt) bool {
		f, isField := stmt.(*schema.Field)
		if !isField {
			_, remembers := stmt.(*schema.Remember)
			return remembers
		}
		switch t := schema.Innermost(f.Type).(type) {
		case *schema.GroupRef: // It may hold any message.
			return true
		case *schema.StructRef:
			again := seen[t.Struct]
			seen[t.Struct] = true
			return !again && usesSession(t.Struct.Body, seen)
		default:
			return f.Recall != nil
		}
	})
}

// PayloadsName is the name of the protocol of [Payloads].
const PayloadsName = "unknown"

// Payloads returns the protocol of an unknown game: each segment or datagram is a
// message named Payload.
func Payloads() *Protocol {
	p, err := schema.Parse(&schema.Source{Text: `
		protocol ` + PayloadsName + ` {
			transport udp
			port 1
			endian big
			framing datagram
		}
		group Anything {
			tag first: u8
		}
		message Payload = Anything(else) from both {
			data: [..]byte
		}`})
	if err != nil {
		panic(err)
	}
	return &Protocol{Codec: &dynamic.Codec{Protocol: p}}
}

// A Tracker is what a game knows about its traffic that no schema says. It holds
// what one connection tells about another, and is safe for concurrent use.
type Tracker interface {
	// Ports returns the server's usual ports, besides the schema's.
	Ports() []uint16
	// Opens reports whether a client that starts with these bytes plays this game.
	// It may be asked again with more of them.
	Opens(first []byte) bool
	// Track returns the session of a new connection, or nil if it needs none.
	Track(c *Connection) Session
	// AddressFields names the fields that hold a host or an address in another
	// type than ipv4, and the enum values that say so of the text beside them.
	AddressFields() []string
}

// An Explainer is a [Tracker] that knows more about a message than the traffic tells, such as from a game's files.
type Explainer interface {
	// Explain may add to a message's facts, before the handler sees it.
	Explain(m *Message)
}

// A Labeler is a [Tracker] whose sessions tell what some numbers stand for, in [Extras.Names].
type Labeler interface {
	// Labels reports whether fields of that name may get a label.
	Labels(field string) bool
}

func (p *Protocol) explain(m *Message) *Message {
	if explainer, ok := p.Tracker.(Explainer); ok {
		explainer.Explain(m)
	}
	return m
}

// A Session follows one connection. If the game's messages are not plain on the
// wire, it is a [Stream] or [Datagrams] too.
type Session interface {
	// Observe sees each message before the handler does, and may add to it.
	Observe(m *Message)
}

// A Stream is the reading half of a [wire.Stream] that can go on after a gap.
type Stream interface {
	Feed(from wire.Side, data []byte)
	Next(from wire.Side) (message []byte, err error)
	Context(from wire.Side) wire.Context
	// Pending returns the plain bytes that Next has not handed out.
	Pending(from wire.Side) []byte
	// Skip drops the pending bytes and passes over n that are missing. It reports
	// whether those stood for n plain bytes, which compressed ones do not.
	Skip(from wire.Side, n int) (exact bool)
	// Assumed reports whether Skip has passed over what tells how both sides are coded.
	Assumed() bool
}

// A Holder is a [Stream] that makes bytes plain only once their whole message has come.
type Holder interface {
	// Holds returns how many bytes wait for that.
	Holds(from wire.Side) int
}

// Datagrams is a transport of messages over UDP.
type Datagrams interface {
	// Feed returns the messages that a datagram completes or releases. They may come
	// with an error, and feeding goes on.
	Feed(from wire.Side, datagram []byte) ([][]byte, error)
	// Restarts reports whether a datagram begins a new connection, and so ends this one.
	Restarts(from wire.Side, datagram []byte) bool
	// Waiting returns how many whole messages wait for an earlier one.
	Waiting(from wire.Side) int
	// Release gives up on the missing messages, and returns those that waited. Its
	// error says what is lost.
	Release(from wire.Side) ([][]byte, error)
	// Held returns about how many bytes wait for a missing part or an earlier message.
	Held() int
	// End says what is lost, if the connection ends here.
	End() error
}

// A Connection is what its messages have in common. It does not change.
type Connection struct {
	// ID numbers a capture's connections from 1. It is 0 for loose messages.
	ID       int
	Protocol *Protocol
	// The addresses are not valid where the source has none, as in a log.
	Client, Server netip.AddrPort
}

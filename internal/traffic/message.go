package traffic

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A Message is one whole, plain message that was seen on a connection. It holds
// all that its decoding depends on, so it can be kept, and decoded at any time.
//
// One that a [Handler] is given is valid during that call: keep its Clone.
type Message struct {
	// Time is zero if the source has no times, and in the year 0 if it has no dates.
	Time       time.Time
	Connection *Connection
	From       wire.Side
	// State is its sender's state, in a protocol that has states.
	State wire.State
	// Transport marks the transport's own messages, such as RakNet's pings.
	Transport bool
	Version   wire.Version
	// Name is the message's name in the schema, or [dynamic.UnknownName].
	Name  string
	Bytes []byte

	extras  *Extras
	scratch *Scratch
}

// Extras holds what only few messages have, so that the others stay small.
type Extras struct {
	// Guessed says why the message may not be what was sent. Whatever shows the
	// message must show this too.
	Guessed string
	// Note is what its source says about it.
	Note string
	// Unknown says why the message has no name, and ID is the tag that the schema lacks.
	Unknown string
	ID      dynamic.ID
	// Cut says that Bytes is only the start of the message.
	Cut error
	// Blanked says that Bytes is rebuilt without its secrets, which cannot be
	// revealed. Size is then the true size.
	Blanked bool
	Size    int
	// Facts are what earlier messages have told, as far as this one needs them.
	Facts []dynamic.Fact
	// Names are what short ids stand for, by the paths of their fields.
	Names map[string]string
	// Redirect is where the message sends the client. If the host is given by name,
	// it has only a port.
	Redirect netip.AddrPort
	// Change is nil unless a proxy has changed, dropped or added the message.
	Change *Change
	// Encrypted marks the login of a client that has chosen to encrypt.
	Encrypted bool

	treeOnly *dynamic.Message // set if the message has no bytes
}

// NoteHidden is the note on a message of which a log gives only the id and size.
const NoteHidden = "the log hides its bytes"

// SetTreeOnly makes m a message that has no bytes, and is only known as a tree.
func (m *Message) SetTreeOnly(tree *dynamic.Message) {
	extras := m.Amend()
	extras.treeOnly, extras.Blanked, extras.Size = tree, true, tree.Size
	m.Name, m.Bytes = tree.Root.Value.(string), nil
}

// Extras returns what else is known about the message.
func (m *Message) Extras() Extras {
	if m.extras == nil {
		return Extras{}
	}
	return *m.extras
}

// Amend returns the extras for changing. It is for those who make the message.
func (m *Message) Amend() *Extras {
	if m.extras == nil {
		m.extras = new(Extras)
	}
	if m.scratch != nil {
		m.scratch.tree = nil
	}
	return m.extras
}

// Size returns the number of bytes in the message.
func (m *Message) Size() int {
	if m.extras != nil && m.extras.Blanked {
		return m.extras.Size
	}
	return len(m.Bytes)
}

// Clone returns a copy that stays valid, and is safe for concurrent use.
func (m *Message) Clone() Message {
	kept := *m
	kept.Bytes, kept.scratch = slices.Clone(m.Bytes), nil
	return kept
}

// Context returns the sender, its state and the client's version.
func (m *Message) Context() wire.Context {
	return wire.Context{From: m.From, State: m.State, Version: m.Version}
}

// StateName returns the name of its sender's state, or "" if the protocol has no states.
func (m *Message) StateName() string {
	if p := m.Connection.Protocol.Schema(); p.HasStates() {
		return p.StateName(m.State)
	}
	return ""
}

// Tree decodes the message. In a [Handler] or a [Scratch] that is done once, and
// the result is valid as long as the message is.
func (m *Message) Tree() *dynamic.Message {
	if m.scratch == nil {
		return m.decode(new(dynamic.Decoder))
	}
	if m.scratch.tree == nil {
		m.scratch.tree = m.decode(&m.scratch.decoder)
	}
	return m.scratch.tree
}

func (m *Message) decode(d *dynamic.Decoder) *dynamic.Message {
	ctx, codec, extras := m.Context(), m.Connection.Protocol.Codec, m.extras
	if extras == nil {
		return d.Decode(codec, m.Bytes, ctx)
	} else if extras.treeOnly != nil {
		return extras.treeOnly
	}
	ctx.Session = new(wire.Session)
	remember(ctx.Session, extras.Facts)
	tree := d.Decode(codec, m.Bytes, ctx)
	tree.Size = m.Size()
	if tree.Err == nil && extras.Cut != nil { // An unknown message has no layout that would notice the cut.
		tree.Err = &wire.Error{Bit: len(m.Bytes) * 8, Err: extras.Cut}
	}
	if extras.Names != nil {
		for path, n := range tree.Root.All() {
			n.Label = extras.Names[path]
		}
	}
	return tree
}

func remember(session *wire.Session, facts []dynamic.Fact) {
	for _, f := range facts {
		session.Remember(f.Table, f.Key, f.Value)
	}
}

// A Scratch decodes many kept messages in the same memory. The zero Scratch is
// ready, and is for one goroutine.
type Scratch struct {
	decoder dynamic.Decoder
	message Message
	tree    *dynamic.Message
}

// Load returns a copy of m whose Tree costs next to no memory. It is valid until
// the next Load.
func (s *Scratch) Load(m *Message) *Message {
	s.message, s.tree = *m, nil
	s.message.scratch = s
	return &s.message
}

// A Notice tells of something that is no message: bytes that were lost, say.
type Notice struct {
	Time       time.Time
	Connection *Connection // nil if it is about the whole input
	Text       string
	// Lost is set if some of the input could not be read.
	Lost bool
}

// String returns the text after its place.
func (n Notice) String() string {
	var place []string
	if n.Connection != nil && n.Connection.ID != 0 {
		place = append(place, fmt.Sprint("connection ", n.Connection.ID))
	}
	if !n.Time.IsZero() {
		place = append(place, "at "+string(appendTime(nil, n.Time, textTime)))
	}
	if place == nil {
		return n.Text
	}
	return strings.Join(place, ", ") + ": " + n.Text
}

// A Handler takes what readers find. Those of one goroutine may share it.
type Handler struct {
	Message func(*Message)
	Notice  func(Notice)
	// Hangup, if not nil, is told when a side closes a TCP connection, which only a capture shows.
	Hangup func(*Connection, time.Time)

	scratch Scratch
	frames  []Message
}

// Deliver hands over a message that has come through no [Reader], and names it.
func (h *Handler) Deliver(m *Message) {
	if m.Name == "" {
		h.scratch.identify(m)
	}
	h.Message(m.Connection.Protocol.explain(h.scratch.Load(m)))
}

func (s *Scratch) identify(m *Message) {
	name, unknown := s.decoder.Identify(m.Connection.Protocol.Codec, m.Bytes, m.Context())
	m.Name = name
	if unknown != nil {
		m.Amend().Unknown, m.Amend().ID = unknown.Why, unknown.ID
	}
}

// Note gives a notice about the whole input.
func (h *Handler) Note(format string, args ...any) {
	h.Notice(Notice{Text: fmt.Sprintf(format, args...)})
}

// Lost is Note for some of the input that could not be read.
func (h *Handler) Lost(format string, args ...any) {
	h.Notice(Notice{Text: fmt.Sprintf(format, args...), Lost: true})
}

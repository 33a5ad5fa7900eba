package traffic

import (
	"encoding/json"
	"fmt"
	"net/netip"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// A LineParser reads back what [Message.AppendJSON] writes.
type LineParser struct {
	// Protocol finds a protocol by its name.
	Protocol func(name string) (*Protocol, error)

	connections map[Connection]*Connection
}

// maxLineConnections bounds the connections that a LineParser shares among messages.
const maxLineConnections = 4096

// Parse returns the message of one line. Its bytes are rebuilt from its fields, so
// an edit shows.
func (p *LineParser) Parse(text []byte) (m Message, err error) {
	line, err := dynamic.ParseLine(text)
	if err != nil {
		return m, err
	}
	var keys struct {
		Time, Guessed, Note string
		Connection          int
		Client, Server      netip.AddrPort
		Transport           bool
		Names               map[string]string
		Change              *struct {
			Kind   ChangeKind
			By     string
			Before json.RawMessage
		}
	}
	if err := json.Unmarshal(text, &keys); err != nil {
		return m, dynamic.DescribeJSONError(err)
	}
	protocol, err := p.Protocol(line.Protocol)
	if err != nil {
		return m, err
	}
	ctx, err := protocol.Latest().Codec.Context(line)
	if err != nil {
		return m, err
	}
	m = Message{
		Connection: p.connection(Connection{keys.Connection, protocol.Latest(), withoutZone(keys.Client), withoutZone(keys.Server)}),
		From:       ctx.From, State: ctx.State, Version: ctx.Version, Transport: keys.Transport,
	}
	if keys.Time != "" {
		m.Time, err = ParseTime(keys.Time)
		if err != nil {
			return m, fmt.Errorf(`"time": %w`, err)
		}
	}
	if keys.Guessed != "" || keys.Note != "" || keys.Names != nil {
		m.extras = &Extras{Guessed: keys.Guessed, Note: keys.Note, Names: keys.Names}
	}
	if c := keys.Change; c != nil {
		m.Amend().Change = &Change{Kind: c.Kind, By: c.By, Before: m.parseBefore(c.Before)}
	}
	return m, m.rebuild(line)
}

// parseBefore returns what a changed message was. That only describes the message, so it is nil
// if the text is missing or odd.
func (m *Message) parseBefore(text []byte) *Message {
	before := &Message{Time: m.Time, Connection: m.Connection, From: m.From, State: m.State, Version: m.Version}
	line, err := dynamic.ParseLine(text)
	if err != nil || before.rebuild(line) != nil {
		return nil
	}
	before.Name = before.Tree().Root.Value.(string)
	return before
}

func (m *Message) rebuild(line *dynamic.Line) error {
	codec := m.Connection.Protocol.Codec
	rebuilt, err := codec.Rebuild(line)
	told := line.Told()
	switch hasNoBytes := err != nil && (told.Err != nil || m.Extras().Note == NoteHidden); {
	case hasNoBytes:
		m.SetTreeOnly(told)
		return nil
	case err != nil:
		return err
	case told.Err != nil:
		m.Amend().Cut = told.Err.Err
	case rebuilt.Blanked:
		m.Amend().Blanked, m.Amend().Size = true, told.Size
	}
	m.Bytes = rebuilt.Bytes
	if rebuilt.Facts != nil {
		m.Amend().Facts = rebuilt.Facts
	}
	return nil
}

// withoutZone drops the one part of an address that may be any text.
func withoutZone(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().WithZone(""), a.Port())
}

func (p *LineParser) connection(c Connection) *Connection {
	if p.connections[c] == nil {
		if len(p.connections) == maxLineConnections || p.connections == nil {
			p.connections = map[Connection]*Connection{}
		}
		p.connections[c] = &c
	}
	return p.connections[c]
}

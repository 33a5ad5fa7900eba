package capture

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// The packets with which a client of Ultima Online starts a connection.
const (
	idAccountLogin, idGameLogin, idSeed = 0x80, 0x91, 0xef
	bareSeedSize                        = 4
)

// A logSession makes connections of a log's entries, and carries the client's version
// from one to the next.
type logSession struct {
	protocol *traffic.Protocol
	handler  *traffic.Handler

	reader      *traffic.Reader
	connections int
	version     wire.Version
	seeded      bool      // the latest entry was a seed packet
	held        *logEntry // a bare seed, if a login comes next
}

func (s *logSession) take(e *logEntry) {
	sent := e.from == wire.Client
	bare := sent && e.size == bareSeedSize
	login := sent && !bare && (e.id == idAccountLogin || e.id == idGameLogin)
	if held := s.held; held != nil && !login && s.mayBePacket(held) {
		s.deliver(held)
	}
	if s.held = nil; bare {
		s.held = e
		return
	}
	seed := sent && e.id == idSeed
	if seed || login && !s.seeded {
		if s.reader = nil; e.id == idAccountLogin {
			s.version = 0
		}
	}
	s.seeded = seed
	s.deliver(e)
}

// mayBePacket is false for four bytes that are no known packet: as a relay key is a
// secret, they are not shown.
func (s *logSession) mayBePacket(e *logEntry) bool {
	size, err := s.protocol.Schema().FrameSize(e.bytes, wire.Context{From: e.from, Version: s.version})
	if err != nil || size != e.size {
		s.handler.Note("line %d: four bytes from the client are taken for a seed, which is no message", e.line)
		return false
	}
	return true
}

// end ends one run of the program that wrote the log.
func (s *logSession) end() {
	if s.held != nil && s.mayBePacket(s.held) {
		s.deliver(s.held)
	}
	s.held, s.reader, s.version, s.seeded = nil, nil, 0, false
}

func (s *logSession) deliver(e *logEntry) {
	if s.reader == nil {
		s.connections++
		s.reader = traffic.NewReader(&traffic.Connection{ID: s.connections, Protocol: s.protocol}, s.handler)
	}
	m := traffic.Message{Time: e.time, From: e.from, Version: cmp.Or(s.protocol.Version, s.version), Bytes: e.bytes}
	switch {
	case e.hidden:
		tree := s.protocol.Codec.Decode([]byte{e.id}, m.Context())
		tree.Root.Children, tree.Bytes, tree.Size, tree.Err = nil, nil, e.size, nil
		m.Connection = s.reader.Connection()
		m.Tell(tree)
		m.Amend().Note = traffic.NoteHidden
		s.handler.Deliver(&m)
		return
	case len(e.bytes) < e.size:
		m.Amend().Cut = fmt.Errorf("%w: it should have %d bytes", wire.ErrShort, e.size)
	case m.Version == 0:
		s.reader.Fit(&m)
	}
	if e.note != "" {
		m.Amend().Note = strings.TrimSuffix(e.note+"; "+m.Extras().Note, "; ")
	}
	s.reader.Take(m)
	s.version = cmp.Or(s.reader.Version(), s.version)
}

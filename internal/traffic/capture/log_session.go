package capture

import (
	"bytes"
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

	buffer   []byte // the latest receiveBuffer
	finished int    // how many of its bytes were whole packets
}

// runUOPoolSize is the size of the buffers that RunUO and ServUO use again and again. They
// log all of one, though only its first packet is new and the rest may be anyone's.
const runUOPoolSize = 4096

// add takes the packets of an entry.
func (s *logSession) add(e *logEntry) {
	switch {
	case e.hidden:
		if e.size == 0 {
			e.size = s.packetSize(e, []byte{byte(e.id)})
		}
		s.take(e)
	case e.content == onePacket || len(e.bytes) < e.size:
		s.takeBytes(e, e.bytes, e.size)
	case e.content == bufferRest && bytes.HasSuffix(s.buffer, e.bytes):
	case e.size == 0 && len(e.bytes) == runUOPoolSize:
		s.takeBytes(e, e.bytes[:min(s.packetSize(e, e.bytes), runUOPoolSize)], 0)
	default:
		s.addBuffer(e)
	}
}

// addBuffer cuts a buffer into packets. One that ends in an unfinished packet is logged
// again from its start, once more bytes have come.
func (s *logSession) addBuffer(e *logEntry) {
	if s.finished == len(s.buffer) || !bytes.HasPrefix(e.bytes, s.buffer) {
		s.finished = 0
	}
	s.buffer = e.bytes
	for rest := e.bytes[s.finished:]; len(rest) > 0; {
		size := s.packetSize(e, rest)
		packet := rest[:min(size, len(rest))]
		s.takeBytes(e, packet, 0)
		if size == len(packet) {
			s.finished += size
		}
		rest = rest[len(packet):]
	}
}

// packetSize returns the size of the packet with which data starts, or else that of data.
func (s *logSession) packetSize(e *logEntry, data []byte) int {
	size, err := s.protocol.Schema().FrameSize(data, wire.Context{From: e.from, Version: s.currentVersion()})
	if err != nil || size == 0 {
		return len(data)
	}
	return size
}

func (s *logSession) currentVersion() wire.Version { return cmp.Or(s.protocol.Version, s.version) }

// takeBytes takes one packet of an entry. Its size is 0 if the log does not give it.
func (s *logSession) takeBytes(e *logEntry, data []byte, size int) {
	packet := *e
	packet.id, packet.bytes, packet.size = int(data[0]), data, cmp.Or(size, len(data))
	s.take(&packet)
}

func (s *logSession) take(e *logEntry) {
	sent := e.from == wire.Client
	bare := sent && e.size == bareSeedSize
	login := sent && !bare && (e.id == idAccountLogin || e.id == idGameLogin)
	if s.held != nil && !login && s.mayBePacket(s.held) {
		s.deliver(s.held)
	}
	s.held = nil
	if bare {
		s.held = e
		return
	}
	seed := sent && e.id == idSeed
	if seed || login && !s.seeded {
		s.reader = nil
		if e.id == idAccountLogin {
			s.version = 0
		}
	}
	s.seeded = seed
	s.deliver(e)
}

// mayBePacket is false for four bytes that are no known packet. They may be a relay
// key, which is a secret, so they are not shown.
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
	m := traffic.Message{Time: e.time, From: e.from, Version: s.currentVersion(), Bytes: e.bytes}
	switch {
	case e.hidden:
		tree := s.protocol.Codec.Decode([]byte{byte(e.id)}, m.Context())
		tree.Root.Children, tree.Bytes, tree.Size, tree.Err = nil, nil, e.size, nil
		m.Connection = s.reader.Connection()
		m.SetTreeOnly(tree)
		m.Amend().Note = traffic.NoteHidden
		s.handler.Deliver(&m)
		return
	case len(e.bytes) < e.size:
		m.Amend().Cut = fmt.Errorf("%w: it should have %d bytes", wire.ErrShort, e.size)
	case m.Version == 0:
		s.reader.InferVersion(&m)
	}
	if e.note != "" {
		m.Amend().Note = strings.TrimSuffix(e.note+"; "+m.Extras().Note, "; ")
	}
	s.reader.Take(m)
	s.version = cmp.Or(s.reader.Version(), s.version)
}

package world

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// An Encoder makes the server's packets in buffers of its own, so each is good only
// until the next call. It panics on a message that cannot be encoded: what players
// send is checked before it gets into one. The zero Encoder is ready, and is not safe
// for concurrent use.
type Encoder struct{ plain, compressed []byte }

// Plain returns a packet for a login connection.
func (e *Encoder) Plain(m wire.Message, version wire.Version) []byte {
	var err error
	e.plain, err = m.Append(e.plain[:0], wire.Context{From: wire.Server, Version: version})
	if err != nil {
		panic(err)
	}
	return e.plain
}

// Compressed returns a packet for a game connection.
func (e *Encoder) Compressed(m wire.Message, version wire.Version) []byte {
	e.compressed = uo.Compress(e.compressed[:0], e.Plain(m, version))
	return e.compressed
}

// A broadcast encodes one message once for all who get the same bytes. Those differ
// by the client's version and, for a mobile, by the notoriety that the viewer sees.
type broadcast struct {
	count    int
	variants [8]variant // Any more are encoded each time, so that a search stays short.
}

type variant struct {
	version   wire.Version
	notoriety uo.Notoriety
	packet    []byte
}

// packetFor returns a packet that never changes. It calls build only if there is none for the viewer yet.
func (b *broadcast) packetFor(p *Player, notoriety uo.Notoriety, build func() wire.Message) []byte {
	for i := range b.count {
		if v := &b.variants[i]; v.version == p.version && v.notoriety == notoriety {
			return v.packet
		}
	}
	packet := bytes.Clone(p.encode(build()))
	if b.count < len(b.variants) {
		b.variants[b.count] = variant{p.version, notoriety, packet}
		b.count++
	}
	return packet
}

// packet is packetFor for a message that is the same for every viewer.
func (b *broadcast) packet(p *Player, m wire.Message) []byte {
	return b.packetFor(p, 0, func() wire.Message { return m })
}

// nameLength is the size of the packets' fields for a name.
const nameLength = 30

// latin1 makes an operator's text fit a field of so many Latin-1 characters.
func latin1(text string, length int) string {
	return strings.Map(func(r rune) rune {
		length--
		switch {
		case length < 0:
			return -1
		case r > unicode.MaxLatin1 || unicode.IsControl(r):
			return '?'
		}
		return r
	}, text)
}

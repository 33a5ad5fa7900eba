package world

import (
	"bytes"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// An Encoder makes the server's packets, with one allocation each. It panics on
// a message that cannot be encoded: what players send is checked before it gets
// into one. The zero Encoder is ready, and is not safe for concurrent use.
type Encoder struct{ plain, compressed []byte }

// Plain returns a packet for a login connection.
func (e *Encoder) Plain(m wire.Message, version wire.Version) []byte {
	return bytes.Clone(e.encode(m, version))
}

// Compressed returns a packet for a game connection.
func (e *Encoder) Compressed(m wire.Message, version wire.Version) []byte {
	e.compressed = uo.Compress(e.compressed[:0], e.encode(m, version))
	return bytes.Clone(e.compressed)
}

func (e *Encoder) encode(m wire.Message, version wire.Version) []byte {
	var err error
	if e.plain, err = m.Append(e.plain[:0], wire.Context{From: wire.Server, Version: version}); err != nil {
		panic(err)
	}
	return e.plain
}

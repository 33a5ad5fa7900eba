package zhelper

import (
	"io"

	"github.com/retrowire/retrowire/wire"
)

// NewStream returns the stream layer of one connection. An unknown id has no
// size, so it comes out as one message with all the bytes received behind it.
func NewStream() wire.Stream { return wire.NewFramer(FrameSize) }

// NewConn returns a Conn that speaks ZHelper over rw as the given side.
func NewConn(rw io.ReadWriter, as wire.Side) *wire.Conn {
	return wire.NewConn(rw, as, NewStream(), Decode)
}

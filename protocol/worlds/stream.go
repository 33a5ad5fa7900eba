package worlds

import (
	"io"

	"github.com/retrowire/retrowire/wire"
)

// NewStream returns the stream layer of one connection.
func NewStream() wire.Stream { return wire.NewFramer(FrameSize) }

// NewConn returns a Conn that speaks Worlds over rw as the given side.
func NewConn(rw io.ReadWriter, as wire.Side) *wire.Conn {
	return wire.NewConn(rw, as, NewStream(), Decode)
}

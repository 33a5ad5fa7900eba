// Package reliable is RakNet 3.25's reliability layer: acknowledgements,
// resends, ordering, splitting and congestion control. It has no socket and no
// clock. Times are durations since any fixed moment, and never go back.
//
// A [Link] is one end of a connection. Its [Receiver] also works alone, for
// those who only listen.
package reliable

import (
	"errors"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

// ErrLimit is the cause of every error that ends a connection here.
var ErrLimit = errors.New("raknet: the peer broke a limit")

// A Message is what one or several frames carry.
type Message struct {
	Payload     wire.Bits
	Reliability raknetwire.Reliability
	Channel     uint8
}

// overhead is about what it takes to keep a payload in a queue or a map. Limits
// count it, so that they hold for tiny messages too.
const overhead = 128

// Cost returns the memory that it takes to keep a payload.
func Cost(payload wire.Bits) int { return len(payload.Data) + overhead }

// before reports whether a comes before b, of two counts that wrap around.
func before(a, b uint32) bool { return int32(a-b) < 0 }

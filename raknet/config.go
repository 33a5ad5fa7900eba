package raknet

import (
	"cmp"
	"fmt"

	"github.com/retrowire/retrowire/raknet/internal/reliable"
)

// The default and the range of [Config.MTU].
const (
	DefaultMTU = reliable.DefaultMTU
	MinMTU     = 400
	MaxMTU     = 1492 // RakNet's own default
)

// A Config holds the settings of a client or a server. A limit left at 0 takes
// its default.
type Config struct {
	// Password must be the same at both ends, and at most 255 bytes. It travels
	// in clear, and mostly tells games apart: LEGO Universe's is "3.25 ND1".
	Password string

	// MTU is the size of the largest IP packet to send, with its 28 bytes of headers. A
	// connection starts at no more than 548, and works up to this as far as its path allows.
	MTU int

	// MaxMessage is the size of the largest message, in either direction. The
	// default is 4 MiB.
	MaxMessage int

	// MaxBacklog is how many bytes may wait on one connection to be sent and
	// acknowledged, and how many to be received. Each message counts 128 more
	// than its size, and the last one may go over. The default is 1 MiB.
	MaxBacklog int

	// MaxHeld is how many bytes all of a server's connections together may hold of
	// messages that are incomplete, out of turn or unread. Past that, the one that
	// holds the most is ended. The default is 64 MiB, or four times MaxMessage if that is more.
	MaxHeld int

	// MaxConns is how many connections a server holds. The default is 4,096.
	MaxConns int

	// MaxUnfinished is how many of those may be one IP address's unfinished
	// handshakes; past that, its oldest goes. The default is 256.
	MaxUnfinished int
}

// maxPassword is what RakNet keeps of one.
const maxPassword = 255

// complete checks the settings, and fills in the defaults.
func (c Config) complete() (*Config, error) {
	if len(c.Password) > maxPassword {
		return nil, fmt.Errorf("raknet: the password has %d bytes, where the limit is %d", len(c.Password), maxPassword)
	}
	if least := min(c.MaxMessage, c.MaxBacklog, c.MaxHeld, c.MaxConns, c.MaxUnfinished); least < 0 {
		return nil, fmt.Errorf("raknet: a limit cannot be %d", least)
	}
	c.MTU = cmp.Or(c.MTU, DefaultMTU)
	if c.MTU < MinMTU || c.MTU > MaxMTU {
		return nil, fmt.Errorf("raknet: the MTU is %d, and must be from %d to %d", c.MTU, MinMTU, MaxMTU)
	}
	c.MaxMessage = cmp.Or(c.MaxMessage, 4<<20)
	c.MaxBacklog = cmp.Or(c.MaxBacklog, 1<<20)
	c.MaxHeld = cmp.Or(c.MaxHeld, max(64<<20, 4*c.MaxMessage))
	c.MaxConns = cmp.Or(c.MaxConns, 4096)
	c.MaxUnfinished = cmp.Or(c.MaxUnfinished, 256)
	return &c, nil
}

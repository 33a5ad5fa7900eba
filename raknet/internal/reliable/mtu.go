package reliable

import (
	"crypto/aes"
	"time"

	"github.com/retrowire/retrowire/raknet/internal/secure"
)

// An MTU is the size of the largest IP packet that a path carries.
const (
	// DefaultMTU gives datagrams of 1,200 bytes.
	DefaultMTU = 1228
	// safeMTU is what a path is taken to carry until it has shown more.
	safeMTU = 548
)

// After a lost probe the next one waits, each time twice as long.
const (
	minProbePause = time.Second
	maxProbePause = time.Minute
)

// datagramSize returns the size of the largest datagram that fits an MTU even when it is
// encrypted, which adds a header and fills the last block.
func datagramSize(mtu int) int {
	return (mtu-headerBytes)/aes.BlockSize*aes.BlockSize - secure.HeaderSize
}

// A pathSize finds out how large a datagram the path carries. Some paths drop the larger
// ones without a word, and RakNet 3.25 has no message with which to ask.
//
// A message that has been split cannot be split again, so no reliable frame is made larger
// than a datagram that has arrived. But several frames may share a larger one, which is
// then a probe: if it is lost they are sent again in smaller ones, and if it is
// acknowledged the path is known to carry that much.
type pathSize struct {
	known int // The path carries this much.
	limit int // No datagram is larger.

	nextProbe time.Duration
	pause     time.Duration // that followed the last lost probe
}

func newPathSize(mtu int) pathSize {
	return pathSize{known: datagramSize(min(mtu, safeMTU)), limit: datagramSize(mtu)}
}

// arrived notes the size of a datagram that the peer has acknowledged.
func (p *pathSize) arrived(size int) {
	if size > p.known {
		p.known, p.pause = size, 0
	}
}

// lost notes the size of one that it has not.
func (p *pathSize) lost(now time.Duration, size int) {
	if size > p.known && now >= p.nextProbe {
		p.pause = min(max(2*p.pause, minProbePause), maxProbePause)
		p.nextProbe = now + p.pause
	}
}

package reliable

import "time"

// fullDatagram is about the size of one at the default MTU, and is the unit of the window.
const fullDatagram = 1194

// The congestion window, in bytes of reliable frames on their way.
const (
	minWindow     = 4 * fullDatagram
	initialWindow = 10 * fullDatagram
	maxWindow     = 96 << 10 // what RakNet's socket buffer of 256 KiB surely holds
)

const (
	// initialTimeout is the wait before a resend while the round trip is unknown.
	initialTimeout = 300 * time.Millisecond
	// peerAckDelay allows for RakNet, which acknowledges only at its next update.
	peerAckDelay = 30 * time.Millisecond
	// maxBackoff leaves a frame some twenty tries before the peer is given up.
	maxBackoff = 500 * time.Millisecond
)

// A window grows and shrinks as TCP's does: it doubles each round trip until
// the first loss, then gains a datagram each round trip, and loses three tenths
// in a round trip with any loss.
type window struct {
	size      int
	threshold int           // where doubling ends
	gained    int           // bytes acknowledged towards the next datagram
	shrunkAt  time.Duration // losses of what was sent before this are the same event
}

func newWindow() window { return window{size: initialWindow, threshold: maxWindow, shrunkAt: -1} }

func (w *window) acked(bytes int) {
	if w.size < w.threshold {
		w.size += bytes
	} else {
		w.gained += bytes
		if w.gained >= w.size {
			w.size, w.gained = w.size+fullDatagram, 0
		}
	}
	w.size = min(w.size, maxWindow)
}

func (w *window) lost(now, sentAt time.Duration) {
	if sentAt > w.shrunkAt {
		size := max(w.size*7/10, minWindow)
		*w = window{size: size, threshold: size, shrunkAt: now}
	}
}

// A roundTrip is estimated as in RFC 6298.
type roundTrip struct {
	mean, variation time.Duration
	known           bool
}

func (r *roundTrip) sample(d time.Duration) {
	if !r.known {
		*r = roundTrip{d, d / 2, true}
		return
	}
	r.variation += ((r.mean - d).Abs() - r.variation) / 4
	r.mean += (d - r.mean) / 8
}

// timeout returns how long a frame waits for its acknowledgement, when it has
// been sent so many times.
func (r *roundTrip) timeout(sends uint8) time.Duration {
	wait := initialTimeout
	if r.known {
		wait = r.mean + 4*r.variation + peerAckDelay
	}
	return min(wait<<min(sends-1, 5), max(wait, maxBackoff))
}

// overtaken returns how long it waits once a later frame is acknowledged, which
// allows for some reordering.
func (r *roundTrip) overtaken() time.Duration { return r.mean + r.mean/4 + 2*time.Millisecond }

package reliable

import (
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
)

const (
	// ackDelay gives an answer the time to carry the acknowledgement with it.
	ackDelay = 5 * time.Millisecond
	// ackBytes of datagrams are acknowledged at once, so that a sender with a
	// small window never stands still.
	ackBytes = fullDatagram * 3 / 2
	// maxOwed ranges are kept. The peer sends any other frames again.
	maxOwed = 1024
)

// acks are the acknowledgements that the peer is owed.
type acks struct {
	ranges []raknetwire.Range
	due    time.Duration
	bytes  int
}

func (a *acks) add(now, due time.Duration, f *raknetwire.Frame) {
	if len(a.ranges) == 0 {
		a.due, a.bytes = due, 0
	}
	a.bytes += f.Size()
	if a.bytes >= ackBytes {
		a.due = now
	}
	switch n := len(a.ranges); {
	case n > 0 && f.Number != 0 && a.ranges[n-1].Last() == f.Number-1: // No range wraps around.
		a.ranges[n-1].Single, a.ranges[n-1].High = false, f.Number
	case n < maxOwed:
		a.ranges = append(a.ranges, raknetwire.Range{Single: true, Low: f.Number})
	}
}

func (a *acks) areDue(now time.Duration) bool { return len(a.ranges) > 0 && now >= a.due }

// sent forgets the first n ranges.
func (a *acks) sent(n int) { a.ranges = a.ranges[:copy(a.ranges, a.ranges[n:])] }

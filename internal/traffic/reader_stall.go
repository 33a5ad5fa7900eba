package traffic

import (
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/plural"
)

// stallTimeout is how long live bytes may wait for the rest of their message before that is
// reported. A wrong length would otherwise hold back all that follows it, without a word.
const stallTimeout = time.Second

// A stall is the wait of one side's bytes for the rest of their message.
type stall struct {
	since    time.Time // zero if nothing has come since the latest message
	reported bool
}

// ReportStalls gives a notice, once, of each side whose bytes have long made no message.
// It is for live traffic, whose end may be hours away.
func (r *Reader) ReportStalls(now time.Time) {
	for i := range r.sides {
		s := &r.sides[i]
		if r.stream == nil || s.resync != nil || s.stall.reported || s.stall.since.IsZero() {
			continue
		}
		pending := r.stream.Pending(s.from)
		held := len(pending) + r.holds(s)
		if held == 0 || now.Sub(s.stall.since) < stallTimeout {
			continue
		}
		awaited := "a header that is not whole"
		if size, _ := r.conn.Protocol.Schema().FrameSize(pending, r.contextOf(s.from, pending)); size > len(pending) {
			awaited = fmt.Sprintf("a message of %d bytes", size)
		} else if len(pending) == 0 {
			awaited = "a message"
		}
		s.stall.reported = true
		r.note("the %s's stream seems to have lost its framing%s: it has sent %s of %s, and the rest is overdue",
			s.from, after(s.last), plural.Of(held, "byte"), awaited)
	}
}

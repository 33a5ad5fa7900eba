package journal

import "sync"

// An Outbox keeps one client's packets in order while some of them wait for a commit.
// Without it, the news that an item has gone could overtake the confirmation of its
// arrival. What cannot conflict with a confirmation, such as a move, should go straight
// to the connection, so that it never waits for the disk.
//
// An Outbox is safe for concurrent use.
type Outbox struct {
	send     func(packet []byte)
	limit    int
	overflow func()

	mu    sync.Mutex
	holds []*hold // oldest first
	size  int     // of all that is held
}

// A hold has the packets that were sent from one call of Hold to the next.
type hold struct {
	released bool
	packets  [][]byte
}

// NewOutbox returns an outbox that passes packets to send. Past limit bytes held it calls
// overflow, which is to drop the client. Neither function may wait.
func NewOutbox(send func(packet []byte), limit int, overflow func()) *Outbox {
	return &Outbox{send: send, limit: limit, overflow: overflow}
}

// Hold keeps back all that is sent from now on, until release and the release of every
// earlier hold have been called. An entry calls it from both Confirm and Failed.
func (o *Outbox) Hold() (release func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	h := new(hold)
	o.holds = append(o.holds, h)
	return func() { o.release(h) }
}

// Send passes a packet on as soon as no hold is before it. The packet must not change
// afterwards.
func (o *Outbox) Send(packet []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case len(o.holds) == 0:
		o.send(packet)
	case o.size+len(packet) > o.limit:
		o.overflow()
	default:
		last := o.holds[len(o.holds)-1]
		last.packets = append(last.packets, packet)
		o.size += len(packet)
	}
}

func (o *Outbox) release(h *hold) {
	o.mu.Lock()
	defer o.mu.Unlock()
	h.released = true
	for len(o.holds) > 0 && o.holds[0].released {
		for _, packet := range o.holds[0].packets {
			o.size -= len(packet)
			o.send(packet)
		}
		o.holds[0] = nil
		o.holds = o.holds[1:]
	}
}

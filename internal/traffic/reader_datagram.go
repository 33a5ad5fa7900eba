package traffic

import "time"

// missingDatagramTimeout is how long messages wait for a datagram that has not been seen. A peer
// that had missed it too would have got it again by then, or hung up.
const missingDatagramTimeout = 15 * time.Second

func (r *Reader) feedDatagram(s *side, datagram []byte) {
	messages, err := r.datagrams.Feed(s.from, datagram)
	r.takeAll(s, messages)
	r.reportLossOnce(err)

	waiting := r.datagrams.Waiting(s.from)
	if s.waiting == 0 || waiting < s.waiting {
		s.since = r.now
	}
	s.waiting = waiting
	if r.now.Sub(s.since) > missingDatagramTimeout {
		r.release(s)
	}
}

func (r *Reader) release(s *side) {
	messages, err := r.datagrams.Release(s.from)
	r.reportLoss(err)
	r.takeAll(s, messages)
	s.waiting = 0
}

func (r *Reader) takeAll(s *side, messages [][]byte) {
	for _, message := range messages {
		r.Take(Message{Time: r.now, From: s.from, Version: r.Version(), Bytes: message})
	}
}

package capture

import (
	"slices"
	"time"
)

// A half puts one direction of a TCP connection in order. gopacket's reassembly is not
// used, because it cannot be told of bytes that the snap length has cut, nor learn
// from an acknowledgment that a gap will never fill.
type half struct {
	started, ended, acknowledged bool
	// The sequence numbers of the first byte, of the one that is due, of the FIN, and
	// of the first that the peer has not acknowledged.
	start, next, end, ack uint32

	held  []segment // in order
	since time.Time // when the gap before them opened
	waits int       // packets of the flow since then
}

type segment struct {
	seq uint32
	chunk
}

// A gap is given up on in three cases: the peer has acknowledged its bytes, and the capture
// has had time and packets enough to show them late; the sender would long have stopped
// resending; or too much waits behind it.
const (
	reorderTime, reorderPackets = 2 * time.Second, 32
	resendTime                  = 2 * time.Minute
	maxHeldSegments             = 16 << 10
	maxGapBytes                 = 16 << 20 // in all flows
	fewSegments                 = 16       // may wait whatever other flows hold
	segmentOverhead             = 96
)

// ahead returns how far a is past b, across a wrap-around.
func ahead(a, b uint32) int { return int(int32(a - b)) }

func (h *half) begin(seq uint32) {
	if !h.started {
		h.started, h.start, h.next = true, seq, seq
	}
}

func (f *flow) segment(p *packet, sender int) {
	h, peer := &f.halves[sender], &f.halves[1-sender]
	seq, size := p.tcp.Seq, len(p.payload)+p.cut
	if p.tcp.SYN {
		seq++
	}
	if p.tcp.SYN && f.stage == undecided {
		f.sawHandshake, f.client = true, sender
		if p.tcp.ACK {
			f.client = 1 - sender
			peer.begin(p.tcp.Ack)
		}
	}
	if p.tcp.SYN || size > 0 && !p.tcp.RST {
		h.begin(seq)
	}
	if p.tcp.ACK && !p.tcp.RST && (!peer.acknowledged || ahead(p.tcp.Ack, peer.ack) > 0) {
		peer.acknowledged, peer.ack = true, p.tcp.Ack
	}
	if p.tcp.FIN {
		h.ended, h.end = true, seq+uint32(size)
	}
	if size > 0 && !p.tcp.RST {
		f.order(h, segment{seq, chunk{p.time, sender, p.payload, p.cut, whySnapped}})
	}
	f.giveUpOnGaps(sender)
	f.giveUpOnGaps(1 - sender)
	if (p.tcp.FIN || p.tcp.RST) && f.reader != nil {
		f.reader.Hangup(p.time)
	}
	if h.complete() && peer.complete() {
		f.close()
	}
}

func (h *half) complete() bool { return h.ended && (!h.started || ahead(h.end, h.next) <= 0) }

func (f *flow) order(h *half, s segment) {
	if ahead(s.seq, h.next) <= 0 {
		f.deliver(h, s)
		f.release(h)
		return
	}
	if len(h.held) == 0 {
		h.since, h.waits = s.time, 0
	}
	s.data = slices.Clone(s.data)
	at, _ := slices.BinarySearchFunc(h.held, s.seq, func(held segment, seq uint32) int { return ahead(held.seq, seq) })
	h.held = slices.Insert(h.held, at, s)
	f.countGapBytes(len(s.data) + segmentOverhead)
}

func (f *flow) countGapBytes(n int) {
	f.gapBytes += n
	f.table.gapBytes += n
}

// deliver passes on what is new in a segment that leaves no gap.
func (f *flow) deliver(h *half, s segment) {
	old := ahead(h.next, s.seq)
	if old < 0 || old >= len(s.data)+s.missing { // One that is exactly 2 GiB away is behind in both directions.
		return
	}
	s.data, s.missing = s.data[min(old, len(s.data)):], s.missing-max(old-len(s.data), 0)
	h.next += uint32(len(s.data) + s.missing)
	f.take(s.chunk)
}

func (f *flow) release(h *half) {
	for len(h.held) > 0 && ahead(h.held[0].seq, h.next) <= 0 {
		s := h.held[0]
		h.held[0], h.held = segment{}, h.held[1:]
		f.countGapBytes(-len(s.data) - segmentOverhead)
		f.deliver(h, s)
		h.since, h.waits = s.time, len(h.held)
	}
}

// giveUpOnGaps passes over the gaps in one direction that will not fill.
func (f *flow) giveUpOnGaps(sender int) {
	h, t := &f.halves[sender], f.table
	h.waits++
	for len(h.held) > 0 {
		waited := t.now.Sub(h.since)
		arrived := h.acknowledged && ahead(h.ack, h.next) > 0
		hopeless := h.waits > reorderPackets && (waited > resendTime || arrived && waited > reorderTime)
		if !hopeless && len(h.held) < maxHeldSegments && (t.gapBytes < maxGapBytes || len(h.held) < fewSegments) {
			return
		}
		f.skipTo(sender, h.held[0].seq, h.held[0].time)
	}
}

func (f *flow) skipTo(sender int, seq uint32, at time.Time) {
	h := &f.halves[sender]
	f.deliver(h, segment{h.next, chunk{at, sender, nil, ahead(seq, h.next), whyMissed}})
	f.release(h)
}

// flush gives up on all gaps, the client's first, and on bytes at the end that only a
// FIN or an acknowledgment tells of.
func (f *flow) flush() {
	client := max(f.client, 0)
	for _, sender := range []int{client, 1 - client} {
		h := &f.halves[sender]
		for len(h.held) > 0 {
			f.skipTo(sender, h.held[0].seq, h.held[0].time)
		}
		switch {
		case h.started && h.ended:
			f.skipTo(sender, h.end, f.last)
		case h.started && h.acknowledged && ahead(h.ack, h.next) > 1: // A single one may stand for a FIN.
			f.skipTo(sender, h.ack, f.last)
		}
	}
}

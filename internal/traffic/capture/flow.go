package capture

import (
	"container/list"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// A flow is the packets between two ends, which are numbered as its key has them.
type flow struct {
	flowKey
	table    *table
	number   int
	stage    stage
	place    *list.Element
	recorded string // the protocol that a recording names

	first        int       // the end that was seen first
	client       int       // or unknownEnd
	sawHandshake bool      // TCP's handshake was seen
	packets      int       // that have not been counted as other traffic
	last         time.Time // of its latest packet
	halves       [2]half

	gapBytes, heldBytes int // its part of the table's
	holdingPlace        *list.Element

	backlog []chunk         // while undecided
	reader  *traffic.Reader // while it is a game's connection
}

const unknownEnd = -1

// shortFlow is the number of packets from which a connection is likely to last.
const shortFlow = 16

type stage int

const (
	undecided stage = iota
	young           // a game's connection of few packets; scans leave many that are never closed
	established
	finished // kept only so that its retransmissions are recognised
	passedOver
	stages
)

// A chunk is a datagram, or the next part of a TCP stream: bytes, and then some that
// are missing.
type chunk struct {
	time    time.Time
	sender  int
	data    []byte
	missing int
	why     string
}

const (
	whySnapped = "cut off by the capture's snap length"
	whyMissed  = "missing from the capture"
)

// endsBefore reports whether p begins another connection between the same ends.
func (f *flow) endsBefore(p *packet, sender int) bool {
	if p.tcp == nil {
		return f.reader != nil && f.reader.Restarts(f.side(sender), p.payload)
	}
	h := &f.halves[sender]
	return p.tcp.SYN && !p.tcp.ACK && (f.stage == finished || h.ended || h.started && h.start != p.tcp.Seq+1)
}

func (f *flow) add(p *packet, sender int) {
	f.last = p.time
	f.packets++
	if f.stage == young && f.packets >= shortFlow {
		f.table.enter(f, established)
	}
	switch {
	case f.stage == passedOver:
		f.table.other.count(f)
	case f.stage == finished:
	case p.tcp != nil:
		f.segment(p, sender)
	default:
		f.take(chunk{p.time, sender, p.payload, p.cut, whySnapped})
	}
}

func (f *flow) side(end int) wire.Side { return sideOf(end, f.client) }

func sideOf(end, client int) wire.Side {
	if end == client {
		return wire.Client
	}
	return wire.Server
}

func (f *flow) take(c chunk) {
	switch {
	case len(c.data) == 0 && c.missing == 0:
	case f.stage == undecided:
		f.backlog = append(f.backlog, c)
		f.decide(false)
		if f.stage == undecided {
			f.backlog[len(f.backlog)-1].data = slices.Clone(c.data)
		}
	case f.reader != nil:
		c.feed(f.reader, f.side(c.sender))
	}
}

func (c chunk) feed(r *traffic.Reader, from wire.Side) {
	if c.missing > 0 {
		r.FeedCut(c.time, from, c.data, c.missing, c.why)
	} else {
		r.Feed(c.time, from, c.data)
	}
}

// startReading makes the flow a connection, and reads what it has held back.
func (f *flow) startReading(p *traffic.Protocol, client int, late bool) {
	t := f.table
	t.connections++
	f.client = client
	connection := &traffic.Connection{ID: t.connections, Protocol: p, Client: f.ends[client], Server: f.ends[1-client]}
	f.reader = traffic.NewReader(connection, &t.handler)
	t.enter(f, young)
	if late {
		f.reader.MarkLate(f.backlog[0].time)
	}
	for _, c := range f.backlog {
		f.take(c)
	}
	f.backlog = nil
}

func (f *flow) passOver() {
	f.table.enter(f, passedOver)
	f.table.other.count(f)
	f.backlog = nil
}

// close gives out all that waits.
func (f *flow) close() {
	if !f.udp {
		f.flush()
	}
	if f.stage == undecided {
		f.decide(true)
	}
	if f.reader != nil {
		f.reader.Close()
		f.reader = nil
		f.table.enter(f, finished)
	}
}

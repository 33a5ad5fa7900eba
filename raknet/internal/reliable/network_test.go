package reliable

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

const testMaxMessage = 1 << 20

func (l *Link) Send(now time.Duration, m Message) { l.SendBy(now, now, m) }

// An end is a Link and all that it has delivered.
type end struct {
	*Link
	got                      []Message
	full                     bool
	sentBytes, sentDatagrams int
	busyUntil                time.Duration // of its path's bottleneck
}

func newEnd() *end {
	return &end{Link: NewLink(Options{MaxMessage: testMaxMessage, MTU: DefaultMTU, Origin: 0xffff_ff00, Proven: true})}
}

func (e *end) Wants(raknetwire.Frame) bool { return !e.full }
func (e *end) Deliver(m Message)           { e.got = append(e.got, m) }

// drain returns all the datagrams that are due.
func (e *end) drain(now time.Duration) (datagrams [][]byte) {
	for d := e.Output(now, nil); d != nil; d = e.Output(now, nil) {
		datagrams = append(datagrams, d)
		e.sentBytes += len(d)
		e.sentDatagrams++
	}
	return datagrams
}

// A path is what a network does to datagrams, both ways.
type path struct {
	loss, duplication float64
	delay, jitter     time.Duration // jitter reorders
	bytesPerSecond    int           // 0 is no limit
	mtu               int           // A larger packet is dropped. 0 is no limit.
	maxQueueing       time.Duration // at the bottleneck, which drops the rest
}

// A network runs two ends in simulated time.
type network struct {
	path
	t        *testing.T
	random   *rand.Rand
	now      time.Duration
	a, b     *end
	onTheWay []transit // in order of arrival
}

type transit struct {
	at       time.Duration
	to       *end
	datagram []byte
}

func newNetwork(t *testing.T, seed uint64, p path) *network {
	return &network{path: p, t: t, random: rand.New(rand.NewPCG(seed, 0)), a: newEnd(), b: newEnd()}
}

func (n *network) carry(from, to *end) {
	for _, datagram := range from.drain(n.now) {
		if len(datagram) > from.out.path.limit {
			n.t.Fatalf("a datagram of %d bytes", len(datagram))
		}
		if n.mtu > 0 && len(datagram)+headerBytes > n.mtu {
			continue
		}
		leaves := n.now
		if n.bytesPerSecond > 0 {
			if from.busyUntil > n.now+n.maxQueueing {
				continue
			}
			leaves = max(from.busyUntil, n.now) + time.Duration(len(datagram))*time.Second/time.Duration(n.bytesPerSecond)
			from.busyUntil = leaves
		}
		for again := true; again; again = n.random.Float64() < n.duplication {
			if n.random.Float64() >= n.loss {
				at := leaves + n.delay + time.Duration(n.random.Int64N(int64(n.jitter)+1))
				i, _ := slices.BinarySearchFunc(n.onTheWay, at+1,
					func(t transit, at time.Duration) int { return cmp.Compare(t.at, at) })
				n.onTheWay = slices.Insert(n.onTheWay, i, transit{at, to, datagram})
			}
		}
	}
}

// run lets time pass until the given moment, or with Never until all is quiet.
func (n *network) run(until time.Duration) {
	for {
		n.carry(n.a, n.b)
		n.carry(n.b, n.a)
		next := min(n.a.Due(), n.b.Due(), until)
		if next <= n.now && next != until {
			n.t.Fatalf("at %v something is due, and nothing comes", n.now)
		}
		if len(n.onTheWay) > 0 && n.onTheWay[0].at <= next {
			arrival := n.onTheWay[0]
			n.now, n.onTheWay = arrival.at, n.onTheWay[1:]
			if err := arrival.to.Input(n.now, arrival.datagram, arrival.to); err != nil {
				n.t.Fatal(err)
			}
			continue
		}
		if next == Never {
			return
		}
		n.now = next
		if n.now >= min(n.a.TimesOutAt(), n.b.TimesOutAt()) {
			n.t.Fatalf("an end has timed out at %v", n.now)
		}
		if next == until {
			return
		}
	}
}

func bytesOf(data []byte) wire.Bits { return wire.Bits{Data: data, Len: len(data) * 8} }

func ordered(size int) Message {
	return Message{Payload: bytesOf(make([]byte, size)), Reliability: raknetwire.ReliabilityReliableOrdered}
}

// datagramOf returns what a peer of the test's own making sends.
func datagramOf(acks *raknetwire.Acks, frames ...raknetwire.Frame) []byte {
	var receipt raknetwire.Receipt
	if acks != nil {
		receipt.Acks = wire.Some(*acks)
	}
	var w raknetwire.Writer
	w.Open(nil, receipt, raknetwire.Stamp{Time: wire.Optional[uint32]{Value: 41, Present: len(frames) > 0}})
	for _, f := range frames {
		w.Add(&f)
	}
	return w.Finish()
}

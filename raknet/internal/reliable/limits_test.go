package reliable

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

func heapSize() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func partOf(id, part, parts int) wire.Optional[raknetwire.Split] {
	return wire.Some(raknetwire.Split{ID: uint16(id), Part: uint32(part), Parts: uint32(parts)})
}

func TestWhatCannotBeDeliveredIsBounded(t *testing.T) {
	const reliable, inOrder = raknetwire.ReliabilityReliable, raknetwire.ReliabilityReliableOrdered
	floods := map[string]func(i int) raknetwire.Frame{
		"an ordering gap": func(i int) raknetwire.Frame {
			return raknetwire.Frame{Reliability: inOrder,
				Index: uint32(i + 1)}
		},
		"a gap on each channel": func(i int) raknetwire.Frame {
			return raknetwire.Frame{Reliability: inOrder, Channel: uint8(i % 32), Index: uint32(i + 1)}
		},
		"first parts only": func(i int) raknetwire.Frame {
			return raknetwire.Frame{Reliability: reliable, Split: partOf(i, 0, 4000)}
		},
		"all parts but one": func(i int) raknetwire.Frame {
			return raknetwire.Frame{Reliability: reliable, Split: partOf(i/65, i%65, 66)}
		},
	}
	for name, frame := range floods {
		for _, size := range []int{1, 1025} {
			// The first flood finds where it ends, and the second is weighed just before that.
			flood := func(most int) (r *Receiver, count int, err error) {
				for r = (&Receiver{MaxMessage: testMaxMessage}); count < most && err == nil; count++ {
					f := frame(count)
					f.Number, f.Payload = uint32(count), bytesOf(make([]byte, size))
					err = r.Add(&f, func(Message) { t.Fatalf("%s: something was delivered", name) })
				}
				return r, count, err
			}
			_, count, err := flood(1 << 17)
			if !errors.Is(err, ErrLimit) {
				t.Fatalf("%s: after %d frames of %d bytes the error is %v", name, count, size, err)
			}
			start := heapSize()
			r, _, _ := flood(count - 1)
			if used := heapSize() - start; used > r.maxHeld()*9/8 {
				t.Errorf("%s: frames of %d bytes take %d, where the limit is %d", name, size, used, r.maxHeld())
			}
		}
	}
}

func TestBadPartsEndTheConnection(t *testing.T) {
	tests := map[string]struct {
		bits  int
		parts []wire.Optional[raknetwire.Split]
	}{
		"millions of parts":  {8, []wire.Optional[raknetwire.Split]{partOf(0, 0, 5_000_000)}},
		"2^32 - 1 parts":     {8, []wire.Optional[raknetwire.Split]{wire.Some(raknetwire.Split{Parts: math.MaxUint32})}},
		"no parts":           {8, []wire.Optional[raknetwire.Split]{partOf(0, 0, 0)}},
		"past the last":      {8, []wire.Optional[raknetwire.Split]{partOf(0, 0, 2), partOf(0, 2, 2)}},
		"one part twice":     {8, []wire.Optional[raknetwire.Split]{partOf(0, 0, 2), partOf(0, 0, 2)}},
		"counts that differ": {8, []wire.Optional[raknetwire.Split]{partOf(0, 0, 2), partOf(0, 1, 3)}},
		"half a byte inside": {4, []wire.Optional[raknetwire.Split]{partOf(0, 0, 2), partOf(0, 1, 2)}},
		"too large together": {8 * 1400, []wire.Optional[raknetwire.Split]{partOf(0, 0, 5), partOf(0, 1, 5)}},
	}
	for name, test := range tests {
		r := Receiver{MaxMessage: 2000}
		var err error
		for i, split := range test.parts {
			payload := wire.Bits{Data: make([]byte, (test.bits+7)/8), Len: test.bits}
			f := raknetwire.Frame{Number: uint32(i), Reliability: raknetwire.ReliabilityReliable, Split: split,
				Payload: payload}
			err = r.Add(&f, func(Message) { t.Errorf("%s: something was delivered", name) })
		}
		if !errors.Is(err, ErrLimit) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestTheLargestMessageArrivesBehindALoss(t *testing.T) {
	n := newNetwork(t, 1, path{loss: .05, delay: ms})
	for range 3 {
		n.a.Send(0, ordered(testMaxMessage))
	}
	n.run(Never)
	if len(n.b.got) != 3 {
		t.Errorf("%d of 3 came", len(n.b.got))
	}
}

// RakNet splits unreliable messages too, and never repeats a lost part.
func TestIncompleteUnreliableMessagesAreForgotten(t *testing.T) {
	r := Receiver{MaxMessage: testMaxMessage}
	var got []string
	add := func(number int, split wire.Optional[raknetwire.Split], text string) {
		f := raknetwire.Frame{Number: uint32(number), Split: split, Payload: bytesOf([]byte(text))}
		if err := r.Add(&f, func(m Message) { got = append(got, string(m.Payload.Data)) }); err != nil {
			t.Fatal(err)
		}
	}
	for id := range 50_000 {
		add(2*id, partOf(id, 0, 2), "old")
	}
	if r.Held() > maxUnreliable*400 {
		t.Errorf("%d bytes are held", r.Held())
	}
	add(100_000+idCycle, partOf(49_999, 1, 2), " end")
	add(100_001+idCycle, partOf(49_999, 0, 2), "new")
	if !slices.Equal(got, []string{"new end"}) {
		t.Errorf("delivered %q", got)
	}
}

func TestSeenIsLikeASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const start = math.MaxUint32 - 5000
	s, model := seen{next: start}, map[uint32]bool{}
	for i := range 30_000 {
		n := start + uint32(i/2+random.IntN(200))
		if got := s.add(n); got == model[n] {
			t.Fatalf("step %d: %d is new: %v", i, n, got)
		}
		model[n] = true
	}
}

func TestGapsInNumbersAreBounded(t *testing.T) {
	for _, step := range []uint32{2, maxAhead} {
		var s seen
		for i := range uint32(50_000) {
			if n := i * step; s.tooFar(n) || !s.add(n) || s.add(n) || len(s.gaps) > maxGaps {
				t.Fatalf("number %d is misjudged, or %d gaps are too many", n, len(s.gaps))
			}
		}
		if !s.add(s.next-2) || !s.tooFar(s.next+maxAhead+1) {
			t.Error("the newest gap is forgotten, or a number from far ahead is believed")
		}
	}
}

// Counting through these ranges would take hours.
func TestHugeAckRanges(t *testing.T) {
	e := newEnd()
	e.Send(0, ordered(100_000))
	e.drain(0)
	unsent := e.Queued() - e.out.span
	everything := datagramOf(&raknetwire.Acks{Ranges: slices.Repeat([]raknetwire.Range{{High: math.MaxUint32},
		{Low: 9, High: 1}}, 80)})
	for range 100 {
		if err := e.Input(ms, everything, e); err != nil {
			t.Fatal(err)
		}
	}
	if e.Queued() != unsent || unsent == 0 {
		t.Errorf("%d bytes are queued, want the %d that were never sent", e.Queued(), unsent)
	}
}

func TestAPeerThatNeverAcknowledges(t *testing.T) {
	e := newEnd()
	e.Send(time.Second, ordered(testMaxMessage))
	for now := time.Second; now < e.TimesOutAt(); now = e.Due() {
		e.drain(now)
	}
	if e.TimesOutAt() != 11*time.Second || e.sentBytes > 150_000 {
		t.Errorf("it is given up at %v, after %d bytes", e.TimesOutAt(), e.sentBytes)
	}
}

func TestAPeerThatAcknowledgesAllButTheFirst(t *testing.T) {
	e := newEnd()
	for range 4 {
		e.Send(0, ordered(testMaxMessage))
	}
	for now := time.Duration(0); now < e.TimesOutAt(); now += 10 * ms {
		e.drain(now)
		if err := e.Input(now, datagramOf(&raknetwire.Acks{Ranges: []raknetwire.Range{{Low: 1,
			High: math.MaxUint32}}}), e); err != nil {
			t.Fatal(err)
		}
	}
	if e.sentBytes > maxSpan {
		t.Errorf("it was sent %d bytes", e.sentBytes)
	}
}

func TestOwedAcksAreBounded(t *testing.T) {
	e := newEnd()
	for i := range uint32(5000) {
		f := raknetwire.Frame{Number: 2 * i, Reliability: raknetwire.ReliabilityReliable, Payload: bytesOf([]byte{1})}
		if err := e.Input(0, datagramOf(nil, f), e); err != nil {
			t.Fatal(err)
		}
	}
	if owed := len(e.acks.ranges); owed != maxOwed || len(e.drain(0)) < 2 || e.Due() != Never {
		t.Errorf("%d ranges were owed, and %d still are", owed, len(e.acks.ranges))
	}
}

func TestOnlyTheRightEchoLiftsTheLimitOnAStranger(t *testing.T) {
	const origin = 123_456_789
	e := &end{Link: NewLink(Options{MaxMessage: testMaxMessage, MTU: DefaultMTU, Origin: origin})}
	e.Send(0, ordered(20))
	e.Send(0, ordered(100_000))
	var in, out int
	ackAll := func(now time.Duration, echo uint32) {
		datagram := datagramOf(&raknetwire.Acks{Echo: echo, Ranges: []raknetwire.Range{{High: math.MaxUint32}}})
		if err := e.Input(now, datagram, e); err != nil {
			t.Fatal(err)
		}
		in += len(datagram) + headerBytes
		for _, d := range e.drain(now) {
			out += len(d) + headerBytes
		}
	}
	for guess := range uint32(100) {
		ackAll(time.Duration(guess)*ms, guess*40_000_000)
		if e.Proven() || out > amplification*in {
			t.Fatalf("proven: %v; %d bytes were sent for %d", e.Proven(), out, in)
		}
	}
	for try := 0; try < 20 && !e.Proven(); try++ { // until there is a new frame to acknowledge
		ackAll(100*ms, origin+99)
	}
	if !e.Proven() || out < initialWindow {
		t.Errorf("proven: %v; %d bytes were sent", e.Proven(), out)
	}
}

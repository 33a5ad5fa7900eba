package reliable

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

const ms = time.Millisecond

// randomMessage returns a message that begins with its serial number.
func randomMessage(random *rand.Rand, serial int) Message {
	size := 5 + random.IntN(100)
	switch random.IntN(30) {
	case 0:
		size = 5 + random.IntN(20_000)
	case 1:
		size = raknetwire.MaxPayload(datagramSize([]int{safeMTU, DefaultMTU}[random.IntN(2)]))
		size = size*(1+random.IntN(2)) + random.IntN(3) - 1
	}
	data := binary.BigEndian.AppendUint32(make([]byte, 0, size), uint32(serial))
	for len(data) < size {
		data = append(data, byte(random.Uint32()))
	}
	spare := random.IntN(8)
	data[size-1] &= 0xff << spare
	m := Message{Payload: wire.Bits{Data: data, Len: size*8 - spare}, Reliability: raknetwire.Reliability(random.IntN(5))}
	if m.Reliability.IsSequenced() || m.Reliability == raknetwire.ReliabilityReliableOrdered {
		m.Channel = uint8(random.IntN(1 + random.IntN(raknetwire.Channels)))
	}
	return m
}

// checkPromises holds what was delivered to what each reliability promises.
func checkPromises(t *testing.T, sent, got []Message) {
	t.Helper()
	type lane struct {
		channel   uint8
		sequenced bool
	}
	newest, arrived := map[lane]int{}, make([]bool, len(sent))
	for _, m := range got {
		serial := int(binary.BigEndian.Uint32(m.Payload.Data))
		original := sent[serial]
		if arrived[serial] || !reflect.DeepEqual(m.Payload, original.Payload) || m.Channel != original.Channel {
			t.Fatalf("message %d (%v) came twice, or changed", serial, original.Reliability)
		}
		arrived[serial] = true
		if r := original.Reliability; r.IsSequenced() || r == raknetwire.ReliabilityReliableOrdered {
			l := lane{m.Channel, r.IsSequenced()}
			if serial < newest[l] {
				t.Fatalf("message %d (%v) came after %d", serial, r, newest[l])
			}
			newest[l] = serial
		}
	}
	for serial, m := range sent {
		superseded := m.Reliability.IsSequenced() && newest[lane{m.Channel, true}] > serial
		if m.Reliability.IsReliable() && !arrived[serial] && !superseded {
			t.Fatalf("message %d (%v) never came", serial, m.Reliability)
		}
	}
}

// exchange sends random messages both ways, in bursts, and checks what arrives.
func (n *network) exchange(count int) {
	var fromA, fromB []Message
	for i := range count {
		fromA, fromB = append(fromA, randomMessage(n.random, i)), append(fromB, randomMessage(n.random, i))
		n.a.Send(n.now, fromA[i])
		n.b.Send(n.now, fromB[i])
		if n.random.IntN(10) == 0 {
			n.run(n.now + time.Duration(n.random.IntN(200))*ms)
		}
	}
	n.run(Never)
	checkPromises(n.t, fromA, n.b.got)
	checkPromises(n.t, fromB, n.a.got)
	if left := n.a.Queued() + n.b.Queued() + n.a.Held() + n.b.Held() + n.a.out.inFlight + n.b.out.inFlight; left != 0 {
		n.t.Errorf("%d bytes are left over", left)
	}
}

func TestPromisesHoldOnBadNetworks(t *testing.T) {
	paths := map[string]path{
		"perfect":    {},
		"5% loss":    {loss: .05, delay: 20 * ms},
		"30% loss":   {loss: .3, delay: 20 * ms},
		"duplicates": {duplication: .3, delay: ms, jitter: 10 * ms},
		"reordering": {delay: 5 * ms, jitter: 300 * ms},
		"satellite":  {loss: .02, delay: 600 * ms, jitter: 20 * ms},
		"narrow":     {delay: 30 * ms, bytesPerSecond: 16_000, maxQueueing: 200 * ms},
		"mtu 548":    {delay: 20 * ms, mtu: 548},
		"mtu 800":    {loss: .05, delay: 20 * ms, mtu: 800},
		"everything": {loss: .3, duplication: .2, delay: 50 * ms, jitter: 150 * ms},
	}
	seeds := uint64(12)
	if testing.Short() {
		seeds = 2
	}
	for name, p := range paths {
		for seed := range seeds {
			t.Run(fmt.Sprint(name, " seed ", seed), func(t *testing.T) { newNetwork(t, seed, p).exchange(400) })
		}
	}
}

func TestNothingIsLostOrRepeatedOnAGoodNetwork(t *testing.T) {
	n := newNetwork(t, 1, path{delay: 40 * ms})
	n.exchange(1000)
	if len(n.b.got) != 1000 || n.a.out.window.shrunkAt >= 0 {
		t.Errorf("%d of 1000 came, and the last loss was seen at %v", len(n.b.got), n.a.out.window.shrunkAt)
	}
}

func TestEveryCountWrapsAround(t *testing.T) {
	for seed := range uint64(10) {
		n := newNetwork(t, seed, path{loss: .2, duplication: .1, delay: 10 * ms, jitter: 30 * ms})
		for _, e := range []*end{n.a, n.b} {
			const late = math.MaxUint32 - 100
			e.out.base, e.in.seen.next, e.out.sendings, e.out.newestArrived = late, late, late, late
			e.out.splitID = math.MaxUint16 - 3
			for c := range raknetwire.Channels {
				e.out.channels[c] = nextIndexes{math.MaxUint32 - 2, math.MaxUint32 - 2}
			}
			e.in.channels = e.out.channels
		}
		n.exchange(400)
	}
}

func TestCongestionControlFillsABottleneckWithoutFloodingIt(t *testing.T) {
	const size, rate = 1 << 20, 100_000
	n := newNetwork(t, 1, path{delay: 25 * ms, bytesPerSecond: rate, maxQueueing: 100 * ms})
	n.a.Send(0, ordered(size))
	n.run(Never)
	ideal := size * time.Second / rate
	if len(n.b.got) != 1 || n.now > ideal*12/10 || n.a.sentBytes > size*12/10 {
		t.Errorf("%d bytes took %v and %d bytes on the wire, where the path needs %v", size, n.now, n.a.sentBytes, ideal)
	}
}

func TestDatagramsGrowAsFarAsThePathAllows(t *testing.T) {
	const count, size = 100, 10_000
	for mtu, wantAverage := range map[int]int{548: 450, 1500: 900} {
		n := newNetwork(t, 1, path{delay: 10 * ms, mtu: mtu})
		for range count {
			n.a.Send(n.now, ordered(size))
			n.run(n.now + 200*ms)
		}
		n.run(Never)
		average := n.a.sentBytes / n.a.sentDatagrams
		if len(n.b.got) != count || average < wantAverage || n.a.sentBytes > count*size*115/100 {
			t.Errorf("with an MTU of %d, %d messages came, in %d bytes and datagrams of %d on average",
				mtu, len(n.b.got), n.a.sentBytes, average)
		}
	}
}

func TestTheMTUSettingBoundsEveryDatagram(t *testing.T) {
	const mtu = 400
	n := newNetwork(t, 1, path{delay: 10 * ms, mtu: mtu})
	n.a.out.path, n.b.out.path = newPathSize(mtu), newPathSize(mtu)
	n.exchange(400)
	if len(n.b.got) != 400 {
		t.Errorf("%d of 400 came", len(n.b.got))
	}
}

func TestAnOvertakenFrameIsResentBeforeItsTimeout(t *testing.T) {
	n := newNetwork(t, 1, path{delay: 10 * ms})
	n.a.Send(0, ordered(10))
	n.a.drain(0) // lost
	n.a.Send(0, ordered(10))
	n.run(50 * ms)
	if len(n.b.got) != 2 {
		t.Errorf("%d of 2 have come", len(n.b.got))
	}
}

func TestAPatientMessageWaitsForCompanyUntilItIsDue(t *testing.T) {
	const ms = time.Millisecond
	n := newNetwork(t, 1, path{})
	expect := func(at time.Duration, messages, datagrams int) {
		t.Helper()
		if due := n.a.Due(); due != at {
			t.Fatalf("due at %v, want %v", due, at)
		}
		n.now = at
		n.run(at + 10*ms)
		if len(n.b.got) != messages || n.a.sentDatagrams != datagrams {
			t.Fatalf("%d messages in %d datagrams", len(n.b.got), n.a.sentDatagrams)
		}
	}
	for _, due := range []time.Duration{50 * ms, 30 * ms, 40 * ms} {
		n.a.SendBy(0, due, ordered(10))
	}
	expect(30*ms, 3, 1)
	n.a.SendBy(40*ms, 90*ms, ordered(10))
	expect(90*ms, 4, 2)
	n.a.SendBy(100*ms, time.Second, ordered(10))
	n.a.Send(110*ms, ordered(10))
	expect(110*ms, 6, 3)
}

func TestAcknowledgesAsRakNetDoes(t *testing.T) {
	request, _ := hex.DecodeString("4a40000000000000124804332e3235204e4431")
	e := newEnd()
	for _, now := range []time.Duration{0, time.Second} { // a duplicate too
		if err := e.Input(now, request, e); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", e.drain(e.Due())); got != "[94800000630000000000]" || e.Due() != Never {
			t.Errorf("answered %s", got)
		}
	}
	if len(e.got) != 1 || string(e.got[0].Payload.Data) != "\x043.25 ND1" {
		t.Errorf("delivered %v", e.got)
	}
}

func TestAcksComeWithinTenMillisecondsAsRanges(t *testing.T) {
	var frames []raknetwire.Frame
	for _, number := range []uint32{0, 1, 2, 3, 4, 7} {
		frames = append(frames, raknetwire.Frame{Number: number, Reliability: raknetwire.ReliabilityReliable,
			Payload: bytesOf([]byte{1})})
	}
	frames[3].Reliability = raknetwire.ReliabilityUnreliable
	e := newEnd()
	if err := e.Input(0, datagramOf(nil, frames...), e); err != nil {
		t.Fatal(err)
	}
	want := datagramOf(&raknetwire.Acks{Echo: 41,
		Ranges: []raknetwire.Range{{Low: 0, High: 2}, {Single: true, Low: 4}, {Single: true, Low: 7}}})
	if got := e.drain(10 * ms); !reflect.DeepEqual(got, [][]byte{want}) {
		t.Errorf("answered %x, want %x", got, want)
	}
}

func TestAListenerAcknowledgesAtOnceOnlyOnAQuietLink(t *testing.T) {
	e := newEnd()
	e.listens = true
	var number uint32
	expect := func(what string, now, wait time.Duration) {
		t.Helper()
		frame := raknetwire.Frame{Number: number, Reliability: raknetwire.ReliabilityReliable, Payload: bytesOf([]byte{1})}
		number++
		if err := e.Input(now, datagramOf(nil, frame), e); err != nil {
			t.Fatal(err)
		}
		if got := e.Due() - now; got != wait || len(e.drain(e.Due())) != 1 {
			t.Errorf("%s is acknowledged after %v, want %v", what, got, wait)
		}
	}
	expect("news", 100*ms, 0)
	expect("more right behind it", 101*ms, ackDelay)
	expect("later news", 120*ms, 0)
	e.Send(140*ms, ordered(10))
	e.drain(140 * ms)
	expect("an answer", 141*ms, ackDelay)
}

func TestAFullSinkDelaysAndLosesNothing(t *testing.T) {
	n := newNetwork(t, 1, path{delay: ms})
	n.b.full = true
	for range 100 {
		n.a.Send(0, ordered(500))
	}
	n.run(5 * time.Second)
	if len(n.b.got) != 0 {
		t.Fatal("a full sink was given messages")
	}
	n.b.full = false
	n.run(Never)
	if len(n.b.got) != 100 {
		t.Errorf("%d of 100 came", len(n.b.got))
	}
}

func FuzzLink(f *testing.F) {
	part := raknetwire.Frame{Reliability: raknetwire.ReliabilityReliableOrdered,
		Split: wire.Some(raknetwire.Split{Parts: 2}), Payload: bytesOf([]byte("ab"))}
	other := part
	other.Number, other.Split.Value.Part = 1, 1
	f.Add(datagramOf(nil, part), datagramOf(nil, other),
		datagramOf(&raknetwire.Acks{Ranges: []raknetwire.Range{{Low: 1, High: 9}}}))
	f.Fuzz(func(t *testing.T, first, second, third []byte) {
		e := newEnd()
		e.Send(0, ordered(30_000))
		for i, datagram := range [][]byte{first, second, third, first} {
			now := time.Duration(i) * 200 * ms
			e.drain(now)
			if e.Due() <= now {
				t.Fatal("something is due, and nothing comes")
			}
			if e.Input(now, datagram, e) != nil {
				return
			}
			if e.Held() < 0 || e.out.inFlight < 0 || e.out.span > e.Queued() {
				t.Fatalf("held %d, in flight %d, span %d of %d", e.Held(), e.out.inFlight, e.out.span, e.Queued())
			}
		}
	})
}

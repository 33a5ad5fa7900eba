package transport

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A fakeSocket notes each write and its time.
type fakeSocket struct {
	began time.Time
	room  int           // for a write that cannot wait
	takes time.Duration // how long that one takes
	slow  time.Duration // how long any other takes

	mu     sync.Mutex // A test may look while a write is still to come.
	writes []string
}

func (s *fakeSocket) note(b []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes = append(s.writes, fmt.Sprintf("%.4s at %v", b, time.Since(s.began)))
}

func (s *fakeSocket) TryWrite(b []byte) []byte {
	time.Sleep(s.takes)
	n := min(s.room, len(b))
	s.note(b[:n])
	return b[n:]
}

func (s *fakeSocket) WriteRest(b []byte) error {
	time.Sleep(s.slow)
	s.note(b)
	return nil
}

func newWriter(f *flusher) (*fakeSocket, *writer) {
	s := &fakeSocket{began: time.Now(), room: math.MaxInt}
	return s, &writer{socket: s, protocol: &Protocol{Gather: true}, flusher: f, batches: new(atomic.Int32), meter: new(meter)}
}

func (s *fakeSocket) expect(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.writes, want) {
		t.Errorf("wrote %q, want %q", s.writes, want)
	}
}

// newCrowd returns clients whose writes each take that long.
func newCrowd(f *flusher, clients int, takes time.Duration) (sockets []*fakeSocket, writers []*writer) {
	for range clients {
		s, w := newWriter(f)
		s.takes = takes
		sockets, writers = append(sockets, s), append(writers, w)
	}
	return sockets, writers
}

func pushToAll(writers []*writer, packet string, u urgency) {
	for _, w := range writers {
		w.push(nil, []byte(packet), u)
	}
}

// settle waits for all writes, and orders them before what the test does next.
func settle(writers ...*writer) {
	time.Sleep(time.Minute)
	for _, w := range writers {
		w.finish()
	}
}

func TestNewsGathersAsFarAsTheLoadNeeds(t *testing.T) {
	// Each client has news every 10 ms for two seconds, and a write takes 50 µs.
	for name, c := range map[string]struct{ clients, cores, leastWrites, mostWrites int }{
		"a tenth of a core":  {20, 1, 200, 200},
		"half a core":        {100, 1, 66, 72},
		"half of one of six": {100, 6, 200, 200},
		"five cores of one":  {1000, 1, 7, 8},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sockets, writers := newCrowd(&flusher{cores: c.cores}, c.clients, 50*time.Microsecond)
				for range 200 {
					pushToAll(writers, "a", news)
					time.Sleep(10 * time.Millisecond)
				}
				time.Sleep(time.Second)
				synctest.Wait()
				writes := 0
				for i, s := range sockets {
					writes += len(s.writes)
					if len(s.writes) < c.leastWrites*2/3 || !writers[i].queue.empty() {
						t.Fatalf("client %d had %d writes, and still waits for %q", i, len(s.writes), writers[i].queue.data)
					}
				}
				if mean := writes / c.clients; mean < c.leastWrites || mean > c.mostWrites {
					t.Errorf("a client had %d writes", mean)
				}
			})
		})
	}
}

func TestAnswersTakeUpToHalfOfTheShareOfNews(t *testing.T) {
	// A hundred clients have news every 10 ms for two seconds, and others have answers.
	for answers, want := range map[int]int{0: 69, 8: 53, 100: 35} {
		synctest.Test(t, func(t *testing.T) {
			f := &flusher{cores: 1}
			sockets, watchers := newCrowd(f, 100, 50*time.Microsecond)
			_, askers := newCrowd(f, answers, 0)
			for range 200 {
				pushToAll(watchers, "a", news)
				pushToAll(askers, "b", answer)
				time.Sleep(10 * time.Millisecond)
			}
			settle(watchers...)
			if got := meanWrites(sockets); got < want-3 || got > want+3 {
				t.Errorf("beside %d answers in each 10 ms, a client had %d writes of news, want about %d", answers, got, want)
			}
		})
	}
}

func TestNewsStandsBackWhileRestsEndLateButNeverStops(t *testing.T) {
	// A hundred clients have news every 10 ms for two seconds, and each rest's timer is put off.
	for late, want := range map[time.Duration]int{usualLateness: 69, 3 * time.Millisecond: 45, 20 * time.Millisecond: 18} {
		synctest.Test(t, func(t *testing.T) {
			f := &flusher{cores: 1}
			f.timer = time.AfterFunc(time.Hour, func() {
				time.Sleep(late)
				f.endRest()
			})
			sockets, watchers := newCrowd(f, 100, 50*time.Microsecond)
			for range 200 {
				pushToAll(watchers, "a", news)
				time.Sleep(10 * time.Millisecond)
			}
			settle(watchers...)
			if got := meanWrites(sockets); got < want-3 || got > want+3 {
				t.Errorf("with rests that end %v late, a client had %d writes of news, want about %d", late, got, want)
			}
		})
	}
}

func meanWrites(sockets []*fakeSocket) (writes int) {
	for _, s := range sockets {
		writes += len(s.writes)
	}
	return writes / len(sockets)
}

func TestWhatIsUrgentOvertakesABacklogOfNews(t *testing.T) {
	for name, c := range map[string]struct {
		packet  string
		urgency urgency
		want    string
	}{
		"an answer":          {"B", answer, "aB at 21ms"},
		"enough for a write": {strings.Repeat("b", gatherBytes), news, "abbb at 21ms"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := &flusher{cores: 1}
				_, crowd := newCrowd(f, 1000, mostWrite)
				s, w := newWriter(f)
				pushToAll(append(crowd, w), "a", news)
				time.Sleep(21 * time.Millisecond)
				w.push(nil, []byte(c.packet), c.urgency)
				settle(w)
				s.expect(t, c.want)
			})
		})
	}
}

func TestABacklogIsWrittenOnEveryCore(t *testing.T) {
	const clients, takes = 20 * longRound, time.Millisecond
	for cores, longest := range map[int]time.Duration{1: clients * takes, 4: clients * takes / 3} {
		synctest.Test(t, func(t *testing.T) {
			sockets, writers := newCrowd(&flusher{cores: cores}, clients, takes)
			pushToAll(writers, "a", answer)
			time.Sleep(clients*takes/time.Duration(cores) - takes)
			synctest.Wait()
			last := sockets[clients-1]
			last.expect(t)
			time.Sleep(longest - time.Since(last.began))
			synctest.Wait()
			if len(last.writes) != 1 {
				t.Errorf("%d cores had not finished after %v", cores, longest)
			}
		})
	}
}

func TestABatchWritesAsItEndsAndHoldsUpNoOtherPort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &flusher{cores: 1}
		own, toOwn := newWriter(f)
		other, toOther := newWriter(f)
		f.batch(toOwn.batches, func() {
			toOther.push(nil, []byte("c"), answer)
			time.Sleep(time.Millisecond)
			toOwn.push(nil, []byte("a"), answer)
			time.Sleep(time.Millisecond)
			toOwn.push(nil, []byte("b"), news)
		})
		own.expect(t, "ab at 2ms")
		settle(toOther)
		other.expect(t, "c at 0s")
	})
}

func TestABatchLeavesALongRoundToAnotherGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, batches, began := &flusher{cores: 1}, new(atomic.Int32), time.Now()
		sockets, writers := newCrowd(f, 100, time.Millisecond)
		for _, w := range writers {
			w.batches = batches
		}
		f.batch(batches, func() { pushToAll(writers, "a", answer) })
		if took := time.Since(began); took != shortRound*time.Millisecond {
			t.Errorf("the batch took %v", took)
		}
		settle(writers...)
		sockets[99].expect(t, "a at 100ms")
	})
}

func TestAFullSocketKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &flusher{cores: 1}
		full, toFull := newWriter(f)
		other, toOther := newWriter(f)
		full.room, full.slow = 1, time.Second
		for _, packet := range []string{"ab", "c"} {
			pushToAll([]*writer{toFull, toOther}, packet, answer)
			time.Sleep(time.Millisecond)
		}
		settle(toFull, toOther)
		full.expect(t, "a at 0s", "b at 1s", "c at 1s")
		other.expect(t, "ab at 0s", "c at 1ms")
	})
}

func TestPacketsThatAreNotGatheredKeepTheirGap(t *testing.T) {
	for gap, want := range map[time.Duration][]string{
		0:           {"a at 0s", "b at 0s", "c at 0s"},
		time.Second: {"a at 0s", "b at 1s", "c at 2s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, w := newWriter(&flusher{cores: 1})
			w.protocol = &Protocol{WriteGap: gap}
			for _, packet := range []string{"a", "b", "c"} {
				w.push(nil, []byte(packet), answer)
			}
			settle(w)
			s.expect(t, want...)
		})
	}
}

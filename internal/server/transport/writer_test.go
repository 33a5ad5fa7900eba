package transport

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

// A fakeSocket notes each write and its time.
type fakeSocket struct {
	began  time.Time
	room   int           // for a write that cannot wait
	slow   time.Duration // how long any other takes
	writes []string
}

func (s *fakeSocket) note(b []byte) {
	s.writes = append(s.writes, fmt.Sprintf("%.4s at %v", b, time.Since(s.began)))
}

func (s *fakeSocket) TryWrite(b []byte) []byte {
	n := min(s.room, len(b))
	s.note(b[:n])
	return b[n:]
}

func (s *fakeSocket) WriteRest(b []byte) error {
	time.Sleep(s.slow)
	s.note(b)
	return nil
}

func newWriter(c *flusher, promptWrites int) (*fakeSocket, *writer) {
	s := &fakeSocket{began: time.Now(), room: math.MaxInt}
	return s, &writer{
		socket: s, protocol: &Protocol{Gather: true}, flusher: c, meter: new(meter),
		prompt: rate.NewLimiter(0, promptWrites),
	}
}

func (s *fakeSocket) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(s.writes, want) {
		t.Errorf("wrote %q, want %q", s.writes, want)
	}
}

func TestPacketsThatCanWaitGatherOnlyOnABusyPort(t *testing.T) {
	long := strings.Repeat("x", gatherBytes)
	// A packet is pushed every 50 ms, and one in lower case can wait.
	for name, c := range map[string]struct {
		promptWrites int
		packets      []string
		want         []string
	}{
		"idle":               {100, []string{"a", "b"}, []string{"a at 0s", "b at 50ms"}},
		"busy":               {0, []string{"a", "b", "c", "d", "e", "f"}, []string{"abc at 120ms", "def at 270ms"}},
		"getting busy":       {1, []string{"a", "b", "c", "d"}, []string{"a at 0s", "bcd at 170ms"}},
		"with an answer":     {0, []string{"a", "B", "c", "d", "e"}, []string{"aB at 50ms", "cde at 220ms"}},
		"enough for a write": {0, []string{"a", long}, []string{"axxx at 50ms"}},
		"closing":            {0, []string{"a"}, []string{"a at 50ms"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, w := newWriter(new(flusher), c.promptWrites)
				for _, packet := range c.packets {
					w.push(nil, []byte(packet), packet == strings.ToLower(packet))
					time.Sleep(50 * time.Millisecond)
				}
				w.finish()
				s.expect(t, c.want...)
			})
		})
	}
}

func TestAFullSocketKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c flusher
		full, toFull := newWriter(&c, 0)
		other, toOther := newWriter(&c, 0)
		full.room, full.slow = 1, time.Second
		for _, packet := range []string{"ab", "c"} {
			toFull.push(nil, []byte(packet), false)
			toOther.push(nil, []byte(packet), false)
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Minute)
		toFull.finish()
		toOther.finish()
		full.expect(t, "a at 0s", "b at 1s", "c at 1s")
		other.expect(t, "ab at 0s", "c at 1ms")
	})
}

func TestOnlyABusyRoundIsFollowedByAPause(t *testing.T) {
	for clients, want := range map[int]string{busyRound - 1: "b at 121ms", busyRound: "b at 124ms"} {
		synctest.Test(t, func(t *testing.T) {
			var c flusher
			var s *fakeSocket
			var w *writer
			for range clients {
				s, w = newWriter(&c, 0)
				w.push(nil, []byte("a"), true)
			}
			time.Sleep(gatherTime + time.Millisecond)
			w.push(nil, []byte("b"), false)
			time.Sleep(time.Second)
			w.finish()
			s.expect(t, "a at 120ms", want)
		})
	}
}

func TestPacketsWithNoGapGoOutInOneRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c flusher
		var s *fakeSocket
		var w *writer
		for range busyRound {
			s, w = newWriter(&c, 0)
			w.protocol.Gather = false
			w.push(nil, []byte("a"), true)
			w.push(nil, []byte("b"), true)
		}
		time.Sleep(time.Second)
		w.finish()
		s.expect(t, "a at 120ms", "b at 120ms")
	})
}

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

// A journal is a socket that notes each write and its time.
type journal struct {
	began  time.Time
	room   int           // for a write that cannot wait
	slow   time.Duration // how long any other takes
	writes []string
}

func (j *journal) note(b []byte) {
	j.writes = append(j.writes, fmt.Sprintf("%.4s at %v", b, time.Since(j.began)))
}

func (j *journal) TryWrite(b []byte) []byte {
	n := min(j.room, len(b))
	j.note(b[:n])
	return b[n:]
}

func (j *journal) WriteRest(b []byte) error {
	time.Sleep(j.slow)
	j.note(b)
	return nil
}

func newJournal(c *courier, promptWrites int) (*journal, *writer) {
	j := &journal{began: time.Now(), room: math.MaxInt}
	return j, &writer{socket: j, protocol: &Protocol{Gather: true}, courier: c, prompt: rate.NewLimiter(0, promptWrites), meter: new(meter)}
}

func (j *journal) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(j.writes, want) {
		t.Errorf("wrote %q, want %q", j.writes, want)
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
				j, w := newJournal(new(courier), c.promptWrites)
				for _, packet := range c.packets {
					w.push(nil, []byte(packet), packet == strings.ToLower(packet))
					time.Sleep(50 * time.Millisecond)
				}
				w.finish()
				j.expect(t, c.want...)
			})
		})
	}
}

func TestAFullSocketKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c courier
		full, toFull := newJournal(&c, 0)
		other, toOther := newJournal(&c, 0)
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
			var c courier
			var j *journal
			var w *writer
			for range clients {
				j, w = newJournal(&c, 0)
				w.push(nil, []byte("a"), true)
			}
			time.Sleep(gatherTime + time.Millisecond)
			w.push(nil, []byte("b"), false)
			time.Sleep(time.Second)
			w.finish()
			j.expect(t, "a at 120ms", want)
		})
	}
}

func TestPacketsWithNoGapGoOutInOneRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c courier
		var j *journal
		var w *writer
		for range busyRound {
			j, w = newJournal(&c, 0)
			w.protocol.Gather = false
			w.push(nil, []byte("a"), true)
			w.push(nil, []byte("b"), true)
		}
		time.Sleep(time.Second)
		w.finish()
		j.expect(t, "a at 120ms", "b at 120ms")
	})
}

package host

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

func TestALaterPacketReplacesOneWithItsKeyAndGoesLast(t *testing.T) {
	q := newQueue(4, 0, nil)
	for _, p := range []struct {
		key      any
		packet   string
		replaced bool
	}{{1, "a", false}, {nil, "b", false}, {2, "c", false}, {nil, "d", false}, {1, "e", true}} {
		if replaced, overflowed := q.push(entry{p.key, []byte(p.packet)}, false); replaced != p.replaced || overflowed {
			t.Errorf("push(%q) = %v, %v", p.packet, replaced, overflowed)
		}
	}
	if got := string(q.take(nil, false)) + "," + string(q.take(nil, true)); got != "b,cde" {
		t.Errorf("got %q", got)
	}
}

func TestPacketsThatCanWaitGatherOnlyOnABusyPort(t *testing.T) {
	long := strings.Repeat("x", keptWriteBuffer)
	// A packet is pushed every 40 ms, and one in lower case can wait.
	for name, c := range map[string]struct {
		promptWrites int
		packets      []string
		want         []string
	}{
		"idle":               {100, []string{"a", "b"}, []string{"a at 0s", "b at 40ms"}},
		"busy":               {0, []string{"a", "b", "c", "d", "e", "f"}, []string{"abc at 100ms", "def at 220ms"}},
		"getting busy":       {1, []string{"a", "b", "c", "d"}, []string{"a at 0s", "bcd at 140ms"}},
		"with an answer":     {0, []string{"a", "B", "c", "d", "e"}, []string{"aB at 40ms", "cde at 180ms"}},
		"enough for a write": {0, []string{"a", long}, []string{"axxx at 40ms"}},
		"closing":            {0, []string{"a"}, []string{"a at 40ms"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				q, began, done := newQueue(0, 0, rate.NewLimiter(0, c.promptWrites)), time.Now(), make(chan struct{})
				go func() {
					defer close(done)
					for _, packet := range c.packets {
						q.push(entry{packet: []byte(packet)}, packet == strings.ToLower(packet))
						time.Sleep(40 * time.Millisecond)
					}
				}()
				var got []string
				for q.wait(done) {
					got = append(got, fmt.Sprintf("%.4s at %v", q.take(nil, true), time.Since(began)))
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("wrote %q, want %q", got, c.want)
				}
			})
		})
	}
}

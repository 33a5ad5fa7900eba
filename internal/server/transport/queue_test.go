package transport

import "testing"

func TestALaterPacketReplacesOneWithItsKeyAndGoesLast(t *testing.T) {
	q := queue{limit: 4}
	for _, p := range []struct {
		key      any
		packet   string
		replaced bool
	}{{1, "a", false}, {nil, "b", false}, {2, "c", false}, {nil, "d", false}, {1, "e", true}} {
		if replaced, overflowed := q.push(p.key, []byte(p.packet)); replaced != p.replaced || overflowed {
			t.Errorf("push(%q) = %v, %v", p.packet, replaced, overflowed)
		}
	}
	if got := string(q.take(nil, false)) + "," + string(q.take(nil, true)); got != "b,cde" {
		t.Errorf("got %q", got)
	}
}

func TestAQueueCopiesPacketsAndGivesBackTheRoomOfABurst(t *testing.T) {
	q := queue{unframed: true}
	packet := []byte("a")
	q.push(nil, packet)
	packet[0] = 'b'
	q.push(nil, packet)
	if got := string(q.take(nil, true)); got != "ab" || cap(q.data) == 0 {
		t.Errorf("got %q, and kept room for %d", got, cap(q.data))
	}
	for _, use := range []struct {
		size int
		kept bool
	}{{mostKept + 1, false}, {2000, true}, {500, true}, {10, false}, {alwaysKept, true}, {1, true}} {
		q.push(nil, make([]byte, use.size))
		q.take(nil, true)
		if cap(q.data) > 0 != use.kept {
			t.Errorf("after %d bytes it kept room for %d", use.size, cap(q.data))
		}
	}
}

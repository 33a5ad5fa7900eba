package transport

import (
	"io"
	"reflect"
	"testing"
	"time"
)

func TestTrafficIsCounted(t *testing.T) {
	n := NewNetwork()
	l := serveEcho(t, n, time.Minute, io.Discard)
	for _, letters := range []string{"abQ", "WP"} {
		c := connect(t, l)
		c.send(letters)
		c.endsWith(letters + "!")
	}
	l.Close()
	want := Traffic{
		Connections: 2, MessagesReceived: 5, BytesReceived: 5, BytesSent: 7,
		Errors: map[string]int64{"refused_input": 1, "panic": 1, "fell_behind": 0, "timeout": 0, "crowded_out": 0},
	}
	got := n.Traffic(l.protocol.Game)
	want.TCPWrites = min(max(got.TCPWrites, 4), want.BytesSent) // Echoes may share a write, and a farewell does not.
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

package host

import (
	"io"
	"reflect"
	"testing"
	"time"
)

func TestTrafficIsCounted(t *testing.T) {
	n := NewNetwork()
	l := serveEcho(t, n, time.Minute, io.Discard)
	connect(t, l).echoes("abc")
	panicking := connect(t, l)
	panicking.send("?!")
	panicking.endsWith(".")
	l.Close()
	want := Traffic{
		Connections: 2, MessagesReceived: 5, BytesReceived: 5, BytesSent: 5,
		Errors: map[string]int64{"refused_input": 1, "panic": 1, "fell_behind": 0, "timeout": 0, "crowded_out": 0},
	}
	if got := n.Traffic(l.protocol.Game); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

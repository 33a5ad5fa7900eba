package record_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/internal/traffic/tap/taptest"
	"github.com/retrowire/retrowire/wire"
)

func TestUnfinishedMessagesAreBoundedTogether(t *testing.T) {
	p, err := schema.Parse(schema.NewSource("big.wire", `
		protocol big {
			transport tcp
			port 1
			endian big
			framing length
		}
		group Packet {
			length: u32 = size(rest)
			tag id: u8
		}
		message Blob = Packet(1) from client {
			data: [..]byte
		}
		message Ping = Packet(2) from client {}`))
	check(t, err)
	var on tap.Tap
	var pings, abandoned atomic.Int32
	w, done := on.Watch(), make(chan struct{})
	defer func() { w.Close(); <-done }()
	go func() {
		defer close(done)
		record.Decoder{
			Protocols: []*traffic.Protocol{{Codec: &dynamic.Codec{Protocol: p}}},
			Message: func(m *traffic.Message) {
				if m.Name == "Ping" && m.Extras().Guessed == "" {
					pings.Add(1)
				}
			},
			Notice: func(n traffic.Notice) {
				if strings.Contains(n.Text, "limit of 32 MiB") {
					abandoned.Add(1)
				}
			},
		}.Run(w)
	}()

	ping, small := []byte{0, 0, 0, 1, 2}, taptest.TCP(t, &on, "big")
	var large []taptest.Pair
	for i := range int32(3) {
		large = append(large, taptest.TCP(t, &on, "big"))
		for part := range slices.Chunk(append([]byte{0, 0xc0, 0, 2, 1}, make([]byte, 0xc00000)...), 32<<10) {
			large[i].Send(t, wire.Client, part)
		}
		small.Send(t, wire.Client, ping)
		testutil.Eventually(t, "the decoder catches up", func() bool { return pings.Load() == i+1 })
	}
	if n := abandoned.Load(); n != 1 {
		t.Errorf("%d of three unfinished messages of 12 MiB were given up", n)
	}
	for _, pair := range large {
		pair.Send(t, wire.Client, append([]byte{0}, ping...))
	}
	testutil.Eventually(t, "every connection is read on", func() bool { return pings.Load() == 6 })
}

package raknet_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

func letters(count int) string { return strings.Repeat("53", count) }

// conversation is every datagram of a connection between two ends of the RakNet 3.25 library,
// with the messages that each one completes. The client, at an MTU of 512, sent five messages
// of our choosing and disconnected. The server sent each back, ordered and in whole bytes.
var conversation = []struct {
	from     wire.Side
	datagram string
	messages []string // reliability, channel, bits and bytes
}{
	// The handshake.
	{wire.Client, "0900", []string{"unreliable 0 16 0900"}},
	{wire.Server, "0a00", []string{"unreliable 0 16 0a00"}},
	{wire.Client, "4780000000000000124804332e3235204e4431", []string{"reliable 0 72 04332e3235204e4431"}},
	{wire.Server, "8f000000630000000000", nil},
	{wire.Server, "46c100000000000012780e7f00000116ba00007f000001bc1b", []string{
		"reliable 0 120 0e7f00000116ba00007f000001bc1b",
	}},
	{wire.Client, "8d820000630000000000", nil},
	{wire.Client, "4f400000004000001268117f00000145ad7f00000197940200000048a00032000000", []string{
		"reliable 0 104 117f00000145ad7f0000019794", "reliable 0 40 0032000000",
	}},

	// Pings and pongs, with acknowledgements alone, in ranges, and before frames.
	{wire.Server, "9e80000062010000000200000000", nil},
	{wire.Client, "51c0000000c000001228003d000000", []string{"reliable 0 40 003d000000"}},
	{wire.Server, "a380000063030000009c820000008000002450002f04000002000000492003320000002f040000", []string{
		"reliable 0 40 002f040000", "reliable 0 72 03320000002f040000",
	}},
	{wire.Client, "9c82000062010000000200000000", nil},
	{wire.Server, "50c1000000c0000012280039040000040000004920033d00000039040000", []string{
		"reliable 0 40 0039040000", "reliable 0 72 033d00000039040000",
	}},
	{wire.Client, "a1820000620300000004000000ad800000020000002490032f04000051000000", []string{
		"reliable 0 72 032f04000051000000",
	}},
	{wire.Server, "ad800000630400000000", nil},
	{wire.Client, "5940000001400000124803390400005b000000", []string{"reliable 0 72 03390400005b000000"}},
	{wire.Server, "b2800000630500000000", nil},

	// An odd number of bits, three reliabilities and three channels, in one datagram.
	{
		wire.Client,
		"58c040000180000018000000001d8053a007000000488053616e79080000008500000000440053736571" +
			"090000007f000000004500536c617374",
		[]string{
			"reliable_ordered 0 11 53a0", "reliable 0 32 53616e79",
			"reliable_sequenced 5 32 53736571", "reliable_ordered 31 40 536c617374",
		},
	},
	{wire.Server, "b180800062060000000900000000", nil},
	{
		wire.Server,
		"57414000014000001800000000108053a0060000006001000000440053616e790700000060020000004400" +
			"537365710800000060030000004500536c617374",
		[]string{
			"reliable_ordered 0 16 53a0", "reliable_ordered 0 32 53616e79",
			"reliable_ordered 0 32 53736571", "reliable_ordered 0 40 536c617374",
		},
	},
	{wire.Client, "ae82800062050000000800000000", nil},

	// A message of 500 bytes goes in two parts, and comes back in one.
	{wire.Client, "6440800002800000180040000020001e1e4700e0" + letters(462), nil},
	{wire.Server, "c8810000630a00000000", nil},
	{wire.Client, "66c0800002c00000180040000020001e3e430010" + letters(38), []string{
		"reliable_ordered 0 4000 " + letters(500),
	}},
	{wire.Server, "cd810000630b00000000", nil},
	{wire.Server, "658180000240000018010000000a00f0" + letters(500), []string{
		"reliable_ordered 0 4000 " + letters(500),
	}},
	{wire.Client, "cb030000630900000000", nil},

	// The disconnection.
	{wire.Client, "628100000300000018008000001c0013", []string{"reliable_ordered 0 8 13"}},
	{wire.Server, "c5020000630c00000000", nil},
}

func TestRakNetsDatagramsGiveTheirMessages(t *testing.T) {
	var observer raknet.Observer
	for i, step := range conversation {
		messages, err := observer.Feed(step.from, unhex(step.datagram))
		check(t, err)
		var got []string
		for _, m := range messages {
			got = append(got, fmt.Sprintf("%v %d %d %x", m.Reliability, m.Channel, m.Bits, m.Data))
		}
		if !slices.Equal(got, step.messages) {
			t.Errorf("datagram %d gives %q, want %q", i, got, step.messages)
		}
	}
	if observer.Held() != 0 {
		t.Errorf("%d bytes are still held", observer.Held())
	}
}

func TestRakNetsFramesAreWrittenAsRakNetWritesThem(t *testing.T) {
	for i, step := range conversation {
		want := unhex(step.datagram)
		if raknetwire.IsOffline(want) {
			continue
		}
		var r raknetwire.Reader
		check(t, r.Open(want))
		var w raknetwire.Writer
		w.Open(nil, r.Receipt, r.Stamp)
		for f := new(raknetwire.Frame); r.Next(f); {
			w.Add(f)
		}
		if got := w.Finish(); !bytes.Equal(got, want) {
			t.Errorf("datagram %d is written as %x, want %x", i, got, want)
		}
	}
}

func TestTheServerTakesRakNetsClientToTheEnd(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		listener, from := n.listen(lu), n.newAddr(1)
		for _, step := range conversation {
			if step.from == wire.Client {
				n.ask(from, unhex(step.datagram))
			}
		}
		c, err := listener.Accept(t.Context())
		check(t, err)
		for _, want := range []string{"S\xa0", "Sany", "Sseq", "Slast", strings.Repeat("S", 500)} {
			wantMessage(t, c, []byte(want))
		}
		_, err = c.Receive(t.Context())
		wantError(t, err, io.EOF)
	})
}

package capture_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/wire"
)

// TestReassembly cuts other programs' messages into segments that overlap, repeat and
// come in any order.
func TestReassembly(t *testing.T) {
	for game, port := range map[string]int{"zhelper": 6510, "worlds": 6650} {
		want := map[wire.Side][][]byte{}
		for _, v := range vectors.Lines[vectors.Vector](t, "vectors/"+game+".jsonl") {
			want[v.Context().From] = append(want[v.Context().From], v.Hex)
		}
		for seed := range uint64(20) {
			random, c := rand.New(rand.NewPCG(seed, 0)), conn(port)
			opening := c.Open()
			var segments packets
			for _, from := range []wire.Side{client, server} {
				for stream := bytes.Join(want[from], nil); len(stream) > 0; {
					again, n := *c, min(1+random.IntN(90), len(stream))
					segments = append(segments, c.Send(from, stream[:n]))
					if random.IntN(3) == 0 {
						segments = append(segments, again.Send(from, stream[:min(1+random.IntN(200), len(stream))]))
					}
					stream = stream[n:]
				}
			}
			segments = append(segments, c.Close()...)
			random.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
			r := read(t, pcap(opening, segments, segments[:9]))
			for from := range want {
				if diff := cmp.Diff(want[from], r.sent(from)); diff != "" || r.notices != "" {
					t.Fatalf("%s, seed %d: %s%s", game, seed, r.notices, diff)
				}
			}
		}
	}
}

const longLoc = "0b 01 01 0064 ff9c 0000 00b4"

func TestWhatFollowsMissingBytes(t *testing.T) {
	worlds := func(lines ...string) (opening, segments, closing packets) {
		c := conn(6650)
		return c.Open(), talk(c, lines...), c.Close()
	}
	t.Run("a gap between messages", func(t *testing.T) {
		opening, s, closing := worlds("<"+longLoc, "<"+longLoc, "<"+longLoc, ">"+longLoc)
		read(t, pcap(opening, s[:1], s[2:], closing)).expect("1<LongLoc 1>LongLoc 1<LongLoc?",
			"11 bytes from the server: missing")
	})
	t.Run("a gap within a message leaves the framing sure", func(t *testing.T) {
		opening, s, closing := worlds("< 0b 01 01 0064", "< ff9c 0000", "< 00b4"+longLoc)
		read(t, pcap(opening, s[:1], s[2:], closing)).expect("1<LongLoc! 1<LongLoc", "4 bytes from the server: missing")
	})
	t.Run("the last segment", func(t *testing.T) {
		opening, s, closing := worlds("<"+longLoc, "<"+longLoc)
		read(t, pcap(opening, s[:1], closing)).expect("1<LongLoc", "11 bytes from the server: missing")
		read(t, pcap(opening, s[:1], closing[:1])).expect("1<LongLoc", "11 bytes from the server: missing")
	})
	t.Run("the end of a message", func(t *testing.T) {
		opening, s, _ := worlds("<" + longLoc + "0b 01 01 00")
		read(t, pcap(opening, s)).expect("1<LongLoc 1<LongLoc!")
	})
	t.Run("the snap length", func(t *testing.T) {
		opening, s, closing := worlds("<"+longLoc+longLoc, "<"+longLoc)
		read(t, snapped(40+16, opening, s, closing)).expect("1<LongLoc 1<LongLoc! 1<LongLoc",
			"6 bytes from the server: cut off by the capture's snap length")
	})
	t.Run("the start", func(t *testing.T) {
		_, s, _ := worlds("< 0000 00b4", "<"+longLoc, ">"+longLoc)
		read(t, pcap(s)).expect("1<LongLoc? 1>LongLoc?", "begins in mid-stream", "no message could be made out in 4 bytes")
	})
	t.Run("only the handshake", func(t *testing.T) {
		read(t, pcap(greet(conn(4000))[3:])).expect(greeting)
		read(t, pcap(greet(conn(6510))[1:])).expect(greeting)
		all := greet(conn(6510))
		read(t, pcap(all[:1], all[2:])).expect(greeting)
	})
	t.Run("an acknowledged gap is not waited on for long", func(t *testing.T) {
		opening, s, _ := worlds(slices.Repeat([]string{"<" + longLoc, ">" + longLoc}, 1500)...)
		r := read(t, pcap(opening, s[1:]))
		if names := r.names(); len(r.messages) != 2999 || !strings.HasSuffix(names, "1>LongLoc 1<LongLoc? 1>LongLoc") {
			t.Errorf("%d messages, ending in %s", len(r.messages), names[len(names)-80:])
		}
	})
}

func TestASegmentHalfwayRoundTheSequenceNumbersIsIgnored(t *testing.T) {
	const sequenceOffset = 24
	all := greet(conn(4000))
	stray := slices.Clone(all[3])
	stray[sequenceOffset] ^= 0x80
	read(t, pcap(all[:3], packets{stray}, all[3:])).expect(greeting)
}

func TestPortsAreUsedAgain(t *testing.T) {
	c := conn(4000)
	unfinished := append(c.Open(), talk(c, zhelperHello, "< 01ff03")...)
	read(t, pcap(unfinished, greet(c), greet(conn(4000)))).expect(greeting + " 2>Handshake 2<HandshakeResponse 3>Handshake 3<HandshakeResponse")
}

func TestMemoryDoesNotGrowWithConnections(t *testing.T) {
	const few, many = 6_000, 18_000
	var file bytes.Buffer
	w := capturetest.NewWriter(&file, layers.LinkTypeRaw)
	for i := range many { // none is ever closed
		c := capturetest.NewConn(fmt.Sprintf("10.0.%d.%d:5", i>>8, i&255), "192.0.2.2:6510")
		w.Write(c.Open()[1], c.Send(server, []byte{2, 0xff}))
	}
	heap := map[int]float64{}
	err := capture.Read(&file, everyGame(t), &traffic.Handler{Message: func(m *traffic.Message) {
		if id := m.Connection.ID; id == few || id == many {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap[id] = float64(stats.HeapAlloc)
		}
	}})
	if err != nil || heap[many] == 0 || heap[many] > heap[few]*1.2 {
		t.Errorf("the heap by connections: %v; %v", heap, err)
	}
}

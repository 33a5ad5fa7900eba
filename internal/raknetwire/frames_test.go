package raknetwire

import (
	"bytes"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/wire"
)

var engines = enginetest.Load(Schema, nil, Decode, nil)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }

const request = "4a40000000000000124804332e3235204e4431"

func readAll(datagram []byte) (d Reader, frames []Frame) {
	_ = d.Open(datagram) // Err has it too
	for f := new(Frame); d.Next(f); {
		frames = append(frames, *f)
	}
	return d, frames
}

func TestReaderKeepsTheFramesBeforeADamagedOne(t *testing.T) {
	tests := []struct {
		name, hex string
		frames    int
		err       string
	}{
		{"one frame", request, 1, ""},
		{"acks with no time bit", "cc0000006300000000", 0, ""},
		{"three spare bytes", request + "ffffff", 1, ""},
		{"a frame cut short", request + "01000000", 1, "frame.reliability at offset 23: cut short"},
		{"an empty frame", request + "010000004c00", 1, "the frame is empty"},
		{"reliability 7", request + "01000000ee00" + "53", 1, "no layout for 7"},
		{"65,535 ranges announced", "800000003fffc0000000000000", 0, "acks.ranges[0].high"},
		{"over the MTU", request + strings.Repeat("00", MaxRead), 0, "the limit is 1492"},
	}
	for _, test := range tests {
		datagram, _ := hex.DecodeString(test.hex)
		d, frames := readAll(datagram)
		got := ""
		if d.Err() != nil {
			got = d.Err().Error()
		}
		if len(frames) != test.frames || (got == "") != (test.err == "") || !strings.Contains(got, test.err) {
			t.Errorf("%s: %d frames and the error %q; want %d and %q", test.name, len(frames), got, test.frames, test.err)
		}
	}
}

func TestWriterGivesRakNetsBytes(t *testing.T) {
	var w Writer
	w.Open(nil, Receipt{}, Stamp{wire.Some[uint32](41)})
	w.Add(&Frame{Reliability: ReliabilityReliable, Payload: wire.Bits{Data: []byte("\x043.25 ND1"), Len: 72}})
	if got := hex.EncodeToString(w.Finish()); got != request {
		t.Errorf("got %s, want %s", got, request)
	}
}

// The sizes are written by hand, and must hold for the longest forms.
func TestSizesAreUpperBounds(t *testing.T) {
	payload := wire.Bits{Data: make([]byte, 300), Len: 2400}
	longest := wire.Some(Split{Part: math.MaxUint32, Parts: math.MaxUint32})
	for ranges := range 300 {
		for _, split := range []wire.Optional[Split]{{}, longest} {
			var w Writer
			acks := Acks{Ranges: slices.Repeat([]Range{{Low: 1, High: 2}}, ranges)}
			w.Open(nil, Receipt{wire.Optional[Acks]{Value: acks, Present: ranges > 0}}, Stamp{wire.Some[uint32](1)})
			header := w.Len()
			f := Frame{Reliability: ReliabilityReliableOrdered, Split: split, Payload: payload}
			w.Add(&f)
			if header > HeaderSize(ranges) || w.Len()-header > f.Size() {
				t.Fatalf("%d ranges take %d bytes, and the frame %d; the bounds are %d and %d", ranges, header,
					w.Len()-header, HeaderSize(ranges), f.Size())
			}
		}
	}
}

// FuzzReader holds the Reader to the generated decoder of a whole datagram.
func FuzzReader(f *testing.F) {
	seed, _ := hex.DecodeString(request)
	f.Add(seed)
	f.Add(bytes.Repeat(seed, 3))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		d, frames := readAll(datagram)
		var whole Framed
		if whole.Decode(datagram, wire.Context{}) != nil || d.Err() != nil {
			return
		}
		if !reflect.DeepEqual(frames, whole.Frames) || !reflect.DeepEqual(d.Receipt, whole.Receipt) ||
			d.Stamp != whole.Stamp {
			t.Errorf("frame by frame: %+v; whole: %+v", frames, whole.Frames)
		}
	})
}

package wire_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

// compressing returns a stream of varint lengths that compresses from 4 bytes on.
func compressing() *wire.StateStream {
	length := wire.LengthField{Width: 4, Varint: true, Scale: 1}
	s := wire.NewStateStream(wire.Rules{
		Size:   func(b []byte, _ wire.Context) (int, error) { return length.FrameSize(b) },
		Follow: func([]byte, wire.Context, *wire.Phase) {},
	})
	s.Phase.Compress(wire.Both, 4)
	return s
}

// compressedFrame returns a frame that claims one size, and holds content.
func compressedFrame(claimed uint64, content []byte) []byte {
	body := bytes.NewBuffer(binary.AppendUvarint(nil, claimed))
	z := zlib.NewWriter(body)
	_, _ = z.Write(content)
	_ = z.Close()
	return append(binary.AppendUvarint(nil, uint64(body.Len())), body.Bytes()...)
}

func TestACompressedFrameMustHoldWhatItClaims(t *testing.T) {
	five := []byte("hello")
	for name, test := range map[string]struct {
		frame []byte
		want  error
	}{
		"right":          {compressedFrame(5, five), nil},
		"not compressed": {[]byte("\x06\x00hello"), nil},
		"shorter":        {compressedFrame(6, five), wire.ErrMalformed},
		"longer":         {compressedFrame(5, make([]byte, 1<<20)), wire.ErrTooLong},
		"over the limit": {compressedFrame(wire.MaxFrame+1, five), wire.ErrTooLong},
		"not zlib":       {[]byte("\x06\x05hello"), wire.ErrMalformed},
		"empty":          {[]byte{0}, wire.ErrShort},
	} {
		s := compressing()
		s.Feed(wire.Client, test.frame)
		got, err := s.Next(wire.Client)
		if !errors.Is(err, test.want) || err == nil && string(got) != "\x05hello" {
			t.Errorf("%s: got %q (%v), want %v", name, got, err, test.want)
		}
	}
}

func TestCompressionStartsAtItsThreshold(t *testing.T) {
	s := compressing()
	if got, err := s.Wrap(nil, wire.Server, []byte("\x03abc")); string(got) != "\x04\x00abc" {
		t.Errorf("below it: %q (%v)", got, err)
	}
	if got, err := s.Wrap(nil, wire.Server, []byte("\x04abcd")); !bytes.HasPrefix(got[1:], []byte{4, 0x78}) {
		t.Errorf("at it: %q (%v)", got, err)
	}
	s.Phase.Compress(wire.Server, 0xffffffff)
	if got, err := s.Wrap(nil, wire.Server, []byte("\x04abcd")); string(got) != "\x04abcd" {
		t.Errorf("after a threshold of -1: %q (%v)", got, err)
	}
}

// FuzzStateStream wants whatever is read from any bytes to be read the same after it is wrapped again.
func FuzzStateStream(f *testing.F) {
	f.Add(slices.Concat(compressedFrame(5, []byte("hello")), []byte("\x02\x00a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		in, out := compressing(), compressing()
		in.Feed(wire.Client, data)
		for {
			message, _ := in.Next(wire.Client)
			if message == nil {
				return
			}
			frame, err := out.Wrap(nil, wire.Client, message)
			if err != nil {
				t.Fatal(err)
			}
			if again, err := out.Unwrap(wire.Client, frame); !bytes.Equal(again, message) {
				t.Fatalf("%x comes back as %x (%v)", message, again, err)
			}
		}
	})
}

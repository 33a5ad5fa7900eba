package wire_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

type duplex struct {
	io.Reader
	io.Writer
}

func TestConnReadsPastABadMessageButNotABadFrame(t *testing.T) {
	stream := unhex(t, "05 01 17 0003  04 01 17 00  03 01 63  03 ff 0a  00  03 ff 0a")
	conn := worlds.NewConn(duplex{Reader: iotest.OneByteReader(bytes.NewReader(stream))}, wire.Server)
	var got []string
	for range 6 {
		switch m, err := conn.ReadMessage(); {
		case errors.As(err, new(*wire.Error)):
			got = append(got, "bad message")
		case err != nil:
			got = append(got, "final")
		default:
			got = append(got, m.WireInfo().Name)
		}
	}
	if want := []string{"Unsubscr", "bad message", "Unknown", "PropReq", "final", "final"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestConnReadsAMessageLongerThanItsReadSize(t *testing.T) {
	stream := bytes.NewReader(unhex(t, "05 01 17 0003  03 ff 0a"))
	conn := worlds.NewConn(duplex{Reader: stream}, wire.Server)
	conn.SetReadSize(2)
	if m, err := conn.ReadMessage(); err != nil || m.WireInfo().Name != "Unsubscr" || stream.Len() != 2 {
		t.Errorf("got %v, %v, with %d bytes unread", m, err, stream.Len())
	}
}

func TestConnWritesOnlyItsOwnSide(t *testing.T) {
	var out bytes.Buffer
	conn := zhelper.NewConn(duplex{strings.NewReader(""), &out}, wire.Client)
	if err := conn.WriteMessage(zhelper.NewReset()); err == nil {
		t.Error("a client could send Reset")
	}
	if err := conn.WriteMessage(zhelper.NewPing()); err != nil || out.String() != "\xfe\xff" {
		t.Errorf("wrote %x, %v", out.Bytes(), err)
	}
	if _, err := conn.ReadMessage(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end", err)
	}
}

// However a stream is cut, it gives the same messages.
func FuzzFramer(f *testing.F) {
	f.Add([]byte("\x03\xff\x0a\x05\x01\x17\x00\x03\x00"), uint8(2))
	f.Fuzz(func(t *testing.T, stream []byte, step uint8) {
		frames := func(step int) (messages []string) {
			framer := wire.NewFramer(worlds.FrameSize)
			for part := range slices.Chunk(stream, step) {
				framer.Feed(wire.Client, part)
				m, err := framer.Next(wire.Client)
				for ; m != nil; m, err = framer.Next(wire.Client) {
					messages = append(messages, string(m))
				}
				if err != nil {
					return append(messages, err.Error())
				}
			}
			return messages
		}
		if whole, cut := frames(len(stream)+1), frames(int(step)+1); !slices.Equal(whole, cut) {
			t.Errorf("whole it gives %q, and cut %q", whole, cut)
		}
	})
}

func ExampleError() {
	_, err := zhelper.Decode([]byte{0x67, 0x00, 0x34}, wire.Context{From: wire.Client})
	fmt.Println(err)
	fmt.Println(errors.Is(err, wire.ErrShort))
	// Output:
	// icon at offset 3: cut short: needs 1 byte, has 0
	// true
}

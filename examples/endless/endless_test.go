package endless_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/examples/endless"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/wire"
)

var engines = enginetest.Load(endless.Schema, endless.Externs, endless.Decode, endless.FrameSize)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }

// conversation is what eolib was asked to write. Its sequence passes from one digit to two, and
// starts anew after the Ping and after the AccountReply.
func conversation() []wire.Message {
	messages := []wire.Message{
		&endless.InitRequest{Challenge: 882918, Version: endless.Version{Patch: 28}, Protocol: 112, Drive: "123"},
		&endless.InitReply{
			Code: endless.InitCodeOk, Sequence1: 36, Sequence2: 9, ServerMultiple: 6, ClientMultiple: 11,
			Player: 300, Response: 129914,
		},
		&endless.ConnectionAccept{ClientMultiple: 11, ServerMultiple: 6, Player: 300},
		&endless.Login{Name: "ann", Password: "swans"},
		&endless.Said{Player: 64008, Text: "fill flux"},
	}
	for step := range 4 {
		to := endless.Place{X: endless.Char(10 + step), Y: 252}
		messages = append(messages,
			&endless.Walk{Direction: 2, Time: endless.Three(64009*step + 252), To: to},
			&endless.Walked{Player: 300, Direction: 2, To: to})
	}
	return append(messages,
		&endless.Say{Text: "ping"},
		&endless.Ping{Sequence1: 1200, Sequence2: 45},
		&endless.Pong{},
		&endless.AccountRequest{Name: "bob"},
		&endless.AccountReply{Code: 1000, Rest: []byte("\x12OK")},
		&endless.Say{Text: "BMX cyan fox"},
		&endless.Said{Player: 300, Text: "BMX cyan fox"},
	)
}

func TestBothEndsAgreeWithEolib(t *testing.T) {
	text, err := os.ReadFile("testdata/conversation.txt")
	lines, messages := strings.Split(strings.TrimSpace(string(text)), "\n")[1:], conversation()
	if len(lines) != len(messages) {
		t.Fatalf("%d frames for %d messages: %v", len(lines), len(messages), err)
	}
	var socket bytes.Buffer
	ends := map[wire.Side]*wire.Conn{}
	for _, side := range []wire.Side{wire.Client, wire.Server} {
		ends[side] = wire.NewConn(&socket, side, endless.NewStream(), endless.Decode)
		ends[side].SetReadSize(1)
	}
	for i, want := range messages {
		from := want.WireInfo().From
		err := ends[from].WriteMessage(want)
		if got := from.String() + " " + hex.EncodeToString(socket.Bytes()); err != nil || got != lines[i] {
			t.Fatalf("%+v is sent as %s (%v), want %s", want, got, err, lines[i])
		}
		if got, err := ends[from.Peer()].ReadMessage(); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s is read as %+v (%v), want %+v", lines[i], got, err, want)
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	conn := wire.NewConn(new(bytes.Buffer), wire.Server, endless.NewStream(), endless.Decode)
	for _, m := range []*endless.Said{{Player: 253 * 253}, {Player: -1}, {Text: strings.Repeat("a", 253*253)}} {
		if err := conn.WriteMessage(m); !errors.Is(err, wire.ErrTooLong) {
			t.Errorf("player %d, with %d letters: %v", m.Player, len(m.Text), err)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add([]byte("\x0d\xfe\xff\xff\x02\x24\x09\x06\x0b\x30\x02\x7e\x08\x03"),
		[]byte("\x0a\xfe\x82\x82\x81\xb0\x7a\x7e\x8c\x87\x7e"))
	f.Add([]byte("\x00\x00"), []byte("\x03\xfe\x01\x02"))
	f.Fuzz(func(t *testing.T, fromServer, fromClient []byte) {
		s := endless.NewStream()
		s.Feed(wire.Server, fromServer)
		s.Feed(wire.Client, fromClient)
		for _, from := range []wire.Side{wire.Server, wire.Client} {
			for message, _ := s.Next(from); message != nil; message, _ = s.Next(from) {
				if size, err := endless.FrameSize(message, s.Context(from)); size != len(message) {
					t.Fatalf("the schema gives % x a size of %d (%v)", message, size, err)
				}
			}
		}
	})
}

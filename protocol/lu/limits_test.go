package lu_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// openEnded gives the shortest whole form, in bytes, of each message whose last
// bytes may be missing.
var openEnded = map[string]int{
	"OpenConnectionRequest": 1, "OpenConnectionReply": 1, "AlreadyConnected": 1, "NoFreeIncomingConnections": 1,
	"ConnectionBanned": 1, "ConnectionRequest": 1, "Handshake": 18, "DisconnectNotify": 12, "ClientValidation": 172,
	"CharacterCreateRequest": 135, "PositionUpdate": 37, "RoutedGuildLeave": 27, "ChatGuildLeave": 20,
	"SetShootingGalleryParams": 18, "AddFriendResponse": 76,
}

func TestEveryMessageCutShortNamesAField(t *testing.T) {
	for _, m := range engines.Codec.Protocol.Messages {
		for _, example := range m.Examples {
			ctx := wire.Context{From: example.From}
			whole := engines.Codec.Decode(example.Bytes, ctx).Root
			shortest, ok := openEnded[m.Name]
			if !ok {
				shortest = len(example.Bytes)
			}
			for size := range shortest {
				_, err := lu.Decode(example.Bytes[:size], ctx)
				failure, _ := errors.AsType[*wire.Error](err)
				if !errors.Is(err, wire.ErrShort) || !isCutAt(whole, failure.Path, size*8) {
					t.Errorf("%s cut to %d bytes gives %v", m.Name, size, err)
				}
			}
			if _, err := lu.Decode(example.Bytes[:shortest], ctx); err != nil && m.Name != "Handshake" {
				t.Errorf("%s in %d bytes: %v", m.Name, shortest, err)
			}
		}
	}
}

// isCutAt reports whether the field of that path holds the first missing bit.
func isCutAt(whole *dynamic.Node, path string, bit int) bool {
	for at, n := range whole.All() {
		if at == path && n.Start <= bit && bit < n.End {
			return true
		}
	}
	return strings.HasSuffix(path, "padding") // zero padding is not in the tree
}

func TestMaxLength(t *testing.T) {
	const limit = 5_242_880
	for _, c := range []struct {
		path       string
		ctx        wire.Context
		head, tail string
		unit       []byte
		make       func(n int) wire.Message
	}{
		{"text", fromClient, toWorld + "5203 00000000", "", []byte("a\x00"), func(n int) wire.Message {
			return &lu.ParseChatMessage{Text: strings.Repeat("a", n)}
		}},
		{"node_name", fromServer, toClient + "ec04", "", []byte("a"), func(n int) wire.Message {
			return &lu.LockNodeRotation{NodeName: strings.Repeat("a", n)}
		}},
		{"table_of_vars.text", fromServer, toClient + "0d03", "0000", []byte("a\x00"), func(n int) wire.Message {
			return &lu.ScriptNetworkVarUpdate{TableOfVars: lu.LDFText{Text: strings.Repeat("a", n)}}
		}},
	} {
		t.Run(c.path, func(t *testing.T) {
			literal := func(n int) []byte {
				data := binary.LittleEndian.AppendUint32(unhex(t, c.head), uint32(n))
				return append(append(data, bytes.Repeat(c.unit, n)...), unhex(t, c.tail)...)
			}
			atLimit := literal(limit)
			if !bytes.Equal(encode(t, decode(t, atLimit, c.ctx), c.ctx), atLimit) {
				t.Error("text at the limit does not come back as it was")
			}
			_, err := lu.Decode(literal(limit+1), c.ctx)
			wantFailure(t, err, wire.ErrTooLong, c.path)
			_, err = c.make(limit+1).Append(nil, c.ctx)
			wantFailure(t, err, wire.ErrTooLong, c.path)
		})
	}
}

func TestMaxLengthOfBytes(t *testing.T) {
	m := &lu.VerifyAck{Bitstream: make([]byte, lu.MaxLength)}
	data := encode(t, m, fromClient)
	if got := decode(t, data, fromClient).(*lu.VerifyAck); len(got.Bitstream) != lu.MaxLength {
		t.Errorf("%d bytes came back", len(got.Bitstream))
	}

	data[19] |= 0x80 // the count's lowest bit, since a flag comes first
	_, err := lu.Decode(append(data, 0), fromClient)
	wantFailure(t, err, wire.ErrTooLong, "bitstream")
	m.Bitstream = append(m.Bitstream, 0)
	_, err = m.Append(nil, fromClient)
	wantFailure(t, err, wire.ErrTooLong, "bitstream")
}

// Each count here claims megabytes or more that the message does not have.
func TestCountsAreComparedBeforeAllocating(t *testing.T) {
	for _, c := range []struct {
		ctx       wire.Context
		hex, path string
	}{
		{fromClient, toWorld + "5203 00000000 00005000 6100", "text"},
		{fromServer, toClient + "ec04 00005000 61", "node_name"},
		{fromClient, toWorld + "7900 0000280000", "bitstream"},
		{fromServer, toClient + "0d03 00005000 6100", "table_of_vars.text"},
		{fromClient, toWorld + "6b03 0000000000000000 ffffff7f", "items[0].key"},
		{fromServer, toClient + "a101 7fffffbf80", "items[0].lot"},
		{fromServer, toClient + "a004 09 bfffffff 01", "args"},
		{fromServer, toClient + "a004 06 81ffffff", "args"},
		{fromServer, "53 0500 2f000000 00" + strings.Repeat("00", 121) + "ffff", "members[0].rank"},
		{fromServer, "53 0500 04000000 00 05000000 00 ffffff7f", "data.entries[0].key_size"},
	} {
		data := unhex(t, c.hex)
		var err error
		if got := allocatedBy(func() { _, err = lu.Decode(data, c.ctx) }); got > 4096 {
			t.Errorf("%s: refusing %d bytes allocates %d", c.path, len(data), got)
		}
		wantFailure(t, err, wire.ErrShort, c.path)
	}
}

// allocatedBy takes the least of a few runs, since the runtime allocates too.
func allocatedBy(f func()) uint64 {
	least := uint64(math.MaxUint64)
	for range 5 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	return least
}

func TestUnknownIDsPassThrough(t *testing.T) {
	for name, text := range map[string]string{
		"RakNet id":                   "7f 0102",
		"service":                     "53 0900 01000000 00 0102",
		"packet":                      "53 0400 1e000000 00 0102",
		"game message":                toWorld + "0f27 0102",
		"the other side's message":    toWorld + "8500 0102",
		"routed packet":               "53 0400 15000000 00 11000000 0200 63000000 00 0000000000000000 0102",
		"link packet, routed instead": "53 0400 15000000 00 0f000000 0200 46000000 00 0000000000000000",
	} {
		data := unhex(t, text)
		m := decode(t, data, fromClient)
		if _, ok := m.(*wire.Unknown); !ok || !bytes.Equal(encode(t, m, fromClient), data) {
			t.Errorf("%s: got %#v", name, m)
		}
	}
}

func TestSpareBitsAndBytesAreIgnored(t *testing.T) {
	for _, body := range []string{"f4018000 00", "f4018000 7f", "f4018000 00 abcdef"} {
		m := decode(t, unhex(t, toWorld+"d501"+body), fromClient).(*lu.SetTooltipFlag)
		if !m.Flag || m.Tooltip != 1000 {
			t.Errorf("%s gives %+v", body, m)
		}
	}

	// The first of the three spare bits is where a vehicle's flag would be.
	onFoot := unhex(t, "53 0400 16000000 00"+strings.Repeat("00", 28)+"87")
	if m := decode(t, onFoot, fromClient).(*lu.PositionUpdate); !m.Frame.OnGround || m.HasControls {
		t.Errorf("a player on foot gives %+v", m)
	}
}

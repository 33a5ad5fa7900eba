package lu_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// at gives values by their offset from the packet's first byte. A string is UTF-16.
type at map[int]any

func (fields at) packet(t *testing.T, service uint16, id uint32, size int) []byte {
	data := make([]byte, size)
	fields[0], fields[1], fields[3] = byte(0x53), service, id
	for offset, value := range fields {
		if text, ok := value.(string); ok {
			value = utf16.Encode([]rune(text))
		}
		if _, err := binary.Encode(data[offset:], binary.LittleEndian, value); err != nil {
			t.Fatalf("offset %d: %v", offset, err)
		}
	}
	return data
}

func TestGuildFieldsAreAtTheClientsOffsets(t *testing.T) {
	const (
		chat, world, client      = 2, 4, 5
		ann, bob, guild          = lu.ObjectID(0x1122334455667788), lu.ObjectID(0x2132435465768798), lu.ObjectID(0x3142536475869708)
		rank, one, two      byte = 3, 1, 2
	)
	zone := lu.Zone{Map: 0x0102, Instance: 0x0304, Clone: 0x05060708}
	routed := func(id, size uint32, body at) at {
		body[8], body[12], body[14] = size, uint16(chat), id
		return body
	}

	for _, c := range []struct {
		m       wire.Message
		service uint16
		id      uint32
		size    int
		fields  at
	}{
		{&lu.GuildCreateResponse{Result: lu.GuildCreateResultExists, GuildID: guild, GuildName: "Bricks"},
			client, 37, 79, at{8: two, 9: guild, 17: "Bricks"}},
		{&lu.GuildInvite{InviterName: "Ann", GuildName: "Bricks"}, client, 39, 136, at{8: "Ann", 74: "Bricks"}},
		{&lu.GuildInviteInitialResponse{Response: lu.GuildInviteResultAlreadyInGuild, PlayerName: "Bob"},
			client, 40, 75, at{8: two, 9: "Bob"}},
		{&lu.GuildInviteFinalResponse{Response: lu.GuildInviteFinalResultDeclined, PlayerName: "Bob"},
			client, 41, 75, at{8: one, 9: "Bob"}},
		{&lu.GuildInviteConfirm{Failed: true, GuildName: "Bricks"}, client, 42, 75, at{8: one, 9: "Bricks"}},
		{&lu.GuildAddPlayer{PlayerName: "Bob", PlayerID: bob, Rank: lu.GuildRankVeteran, Zone: zone, Online: true},
			client, 43, 92, at{8: "Bob", 74: bob, 82: rank, 83: zone.Map, 85: zone.Instance, 87: zone.Clone, 91: one}},
		{&lu.GuildRemovePlayer{Reason: lu.GuildLeaveReasonKicked, PlayerName: "Bob", PlayerID: bob, NewLeaderID: ann},
			client, 44, 91, at{8: one, 9: "Bob", 75: bob, 83: ann}},
		{&lu.GuildLoginLogout{PlayerName: "Bob", PlayerID: bob, Online: true, Zone: zone},
			client, 45, 92, at{8: "Bob", 74: bob, 82: one, 83: zone}},
		{&lu.GuildLoginLogout{WorldUpdateOnly: true}, client, 45, 92, at{91: one}},
		{&lu.GuildData{Status: 1}, client, 47, 131, at{8: one}},
		{&lu.GuildData{
			GuildName: "Bricks", JoinDate: "01/02/2026", FoundDate: "12/31/2025", Reputation: -2,
			Members: []lu.GuildMember{
				{Rank: lu.GuildRankLeader, PlayerID: ann, Name: "Ann"},
				{Rank: lu.GuildRankVeteran, Online: true, Zone: zone, PlayerID: bob, Name: "Bob"},
			},
		}, client, 47, 131 + 2*84, at{
			9: "Bricks", 71: "01/02/2026", 93: "12/31/2025", 115: int32(-2), 129: uint16(2),
			131: one, 141: ann, 149: "Ann", 215: rank, 216: one, 217: zone, 225: bob, 233: "Bob",
		}},

		{&lu.TmpGuildCreate{GuildName: "Bricks"}, world, 20, 70, at{8: "Bricks"}},
		{&lu.RoutedGuildInvite{PlayerName: "Bob"}, world, 21, 93, routed(23, 81, at{27: "Bob"})},
		{&lu.RoutedGuildInviteResponse{Declined: true}, world, 21, 28, routed(24, 16, at{27: one})},
		{&lu.RoutedGuildLeave{}, world, 21, 93, routed(25, 81, at{})},
		{&lu.RoutedGuildGetAll{}, world, 21, 27, routed(28, 15, at{})},

		{&lu.ChatGuildCreate{PlayerID: ann, GuildName: "Bricks"}, chat, 22, 78, at{8: ann, 16: "Bricks"}},
		{&lu.ChatGuildInvite{PlayerID: ann, PlayerName: "Bob"}, chat, 23, 86, at{8: ann, 20: "Bob"}},
		{&lu.ChatGuildInviteResponse{PlayerID: bob, Declined: true}, chat, 24, 21, at{8: bob, 20: one}},
		{&lu.ChatGuildLeave{PlayerID: bob}, chat, 25, 86, at{8: bob}},
		{&lu.ChatGuildKick{PlayerID: ann, PlayerName: "Bob"}, chat, 26, 86, at{8: ann, 20: "Bob"}},
		{&lu.ChatGuildGetStatus{CharacterID: ann, GuildID: guild, GuildName: "Bricks"},
			chat, 27, 86, at{8: ann, 16: guild, 24: "Bricks"}},
		{&lu.ChatGuildGetAll{PlayerID: ann}, chat, 28, 20, at{8: ann}},
		{&lu.WorldRoutePacket{PlayerID: ann, Packet: &lu.GuildInviteConfirm{GuildName: "Bricks"}},
			chat, 48, 16 + 75, at{8: ann, 16: byte(0x53), 17: uint16(client), 19: uint32(42), 25: "Bricks"}},
		{&lu.ChatGuildSetRank{PlayerID: ann, PlayerName: "Bob", Rank: lu.GuildRankVeteran},
			chat, 69, 83, at{8: ann, 16: "Bob", 82: rank}},
		{&lu.ChatGuildDisband{PlayerID: ann}, chat, 70, 16, at{8: ann}},

		{&lu.GeneralChatMessage{Channel: lu.ChatChannelLocal, SenderName: "Ann", SenderID: ann, GMLevel: 2, Text: "Hi"},
			chat, 1, 104, at{16: byte(4), 17: uint32(2), 21: "Ann", 87: ann, 97: two, 98: "Hi"}},
		{&lu.PrivateChatMessage{
			Channel: lu.ChatChannelGuild, SenderName: "Ann", SenderID: ann, RecipientName: "Bob",
			RecipientGMLevel: 2, Result: lu.WhisperResultNotOnline, Text: "Hi",
		}, chat, 2, 172, at{16: byte(10), 17: uint32(3), 21: "Ann", 87: ann, 98: "Bob", 164: two, 165: one, 166: "Hi"}},
	} {
		t.Run(c.m.WireInfo().Name, func(t *testing.T) {
			ctx, want := contextOf(c.m), c.fields.packet(t, c.service, c.id, c.size)
			if got := encode(t, c.m, ctx); !bytes.Equal(got, want) {
				t.Errorf("written as\n%x, want\n%x", got, want)
			}
			if got := decode(t, want, ctx); !reflect.DeepEqual(got, c.m) {
				t.Errorf("read as %+v, want %+v", got, c.m)
			}
		})
	}
}

func contextOf(m wire.Message) wire.Context {
	if m.WireInfo().From.Has(wire.Server) {
		return fromServer
	}
	return fromClient
}

// The client reads these names as C strings.
func TestFixedNamesKeepTheirNUL(t *testing.T) {
	fields := 0
	for _, m := range engines.Codec.Protocol.Messages {
		example := m.Examples[0]
		ctx := wire.Context{From: example.From}
		for path, n := range engines.Codec.Decode(example.Bytes, ctx).Root.All() {
			var units int
			if _, err := fmt.Sscanf(fmt.Sprint(n.Type), "[%d]utf16", &units); err != nil {
				continue
			}
			fields++
			message := decode(t, example.Bytes, ctx)
			name := fieldAt(message, path)

			name.SetString(strings.Repeat("N", units-1))
			if data := encode(t, message, ctx); !bytes.HasSuffix(data[:n.End/8], []byte("N\x00\x00\x00")) {
				t.Errorf("%s.%s does not end in a NUL: %x", m.Name, path, data)
			}
			// The second has the right number of characters, but its last takes two units.
			for _, tooLong := range []string{strings.Repeat("N", units), strings.Repeat("N", units-2) + "🧱"} {
				name.SetString(tooLong)
				_, err := message.Append(nil, ctx)
				wantFailure(t, err, wire.ErrTooLong, path)
			}
		}
	}
	if fields < 30 {
		t.Errorf("only %d names were found", fields)
	}
}

// fieldAt returns the Go field that a path of the schema stands for.
func fieldAt(m wire.Message, path string) reflect.Value {
	v := reflect.ValueOf(m)
	for part := range strings.SplitSeq(path, ".") {
		for v.Kind() != reflect.Struct {
			v = v.Elem()
		}
		name, first := strings.CutSuffix(part, "[0]")
		v = v.FieldByNameFunc(func(field string) bool { return fold(field) == fold(name) })
		if first {
			v = v.Index(0)
		}
	}
	return v
}

func TestGuildNamesEndAtTheirNUL(t *testing.T) {
	for name, c := range map[string]struct{ sent, want string }{
		"stale bytes after it": {"Bricks\x00junk", "Bricks"},
		"no NUL at all":        {strings.Repeat("N", 31), strings.Repeat("N", 31)},
	} {
		m := decode(t, at{8: c.sent}.packet(t, 4, 20, 70), fromClient).(*lu.TmpGuildCreate)
		if m.GuildName != c.want {
			t.Errorf("%s: got %q, want %q", name, m.GuildName, c.want)
		}
	}
}

func TestRoutedPacketsIgnoreTheirSize(t *testing.T) {
	for _, size := range []uint32{0, 81, 1 << 31} {
		data := at{8: size, 12: uint16(2), 14: uint32(23), 27: "Bob"}.packet(t, 4, 21, 93)
		if m := decode(t, data, fromClient).(*lu.RoutedGuildInvite); m.PlayerName != "Bob" {
			t.Errorf("with the size %d, the name is %q", size, m.PlayerName)
		}
	}
}

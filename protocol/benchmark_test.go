package protocol_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

type contest struct {
	name                       string
	generated, hand, reflected codec
}

func contests() []contest {
	rejection := &uo.MovementRejection{Sequence: 5, X: 1496, Y: 1628, Direction: uo.DirectionEast, Z: -5}

	players := zhelper.NewSyncPlayers()
	for i, name := range []string{"Link", "Zelda", "Impa", "Old Man", "Moblin", "Sixteen letters!", "Zoë", "Fairy"} {
		players.Players[i] = zhelper.Player{Color: zhelper.Color(0x102030 * i), Name: name}
	}

	sale := lu.NewSetCurrency()
	sale.Subject, sale.Currency = 1<<60+7, 14616
	sale.SourceLOT, sale.SourceObject, sale.SourceType = 8212, 0x0102030405060708, lu.LootSourceVendor

	return []contest{
		{"uo-0x21", rejection, new(handRejection(*rejection)), reflected{binary.BigEndian, new(plainRejection)}},
		{"zhelper-4", players, new(handPlayers(*players)), reflected{binary.LittleEndian, new(plainPlayers)}},
		{"lu-SetCurrency", sale, new(handCurrency(*sale)), reflected{binary.LittleEndian, new(plainCurrency)}},
	}
}

// A baseline that did less than generated code would make the comparison empty.
func TestBaselinesCodeTheSameBytes(t *testing.T) {
	for _, c := range contests() {
		want, _ := c.generated.Append(nil, wire.Context{})
		if err := c.hand.Decode(want, wire.Context{}); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
		if got, err := c.hand.Append(nil, wire.Context{}); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s by hand is %x (%v), want %x", c.name, got, err, want)
		}
		if c.hand.Decode(want[:len(want)-1], wire.Context{}) == nil {
			t.Errorf("%s by hand accepts a packet that is cut short", c.name)
		}
	}
}

func BenchmarkCodec(b *testing.B) {
	for _, c := range contests() {
		packet, _ := c.generated.Append(nil, wire.Context{})
		for _, op := range []string{"encode", "decode"} {
			for i, m := range []codec{c.hand, c.generated, c.reflected} {
				b.Run("packet="+c.name+"/op="+op+"/by="+[]string{"hand", "generated", "binary"}[i], func(b *testing.B) {
					b.ReportAllocs()
					if op == "encode" {
						benchmarkEncode(b, m)
					} else {
						benchmarkDecode(b, m, packet)
					}
				})
			}
		}
	}
}

func benchmarkEncode(b *testing.B, m codec) {
	buffer := make([]byte, 0, 256)
	for b.Loop() {
		if _, err := m.Append(buffer, wire.Context{}); err != nil {
			b.Fatal(err)
		}
	}
}

func benchmarkDecode(b *testing.B, m codec, packet []byte) {
	for b.Loop() {
		if err := m.Decode(packet, wire.Context{}); err != nil {
			b.Fatal(err)
		}
	}
}

package protocol_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// These are the codecs that a careful programmer would write by hand for one
// packet each. They make the same checks as generated code, and are called as it
// is, through an interface.

type codec interface {
	Append(b []byte, c wire.Context) ([]byte, error)
	Decode(b []byte, c wire.Context) error
}

var errBad = errors.New("bad packet")

type handRejection uo.MovementRejection

func (m *handRejection) Append(b []byte, _ wire.Context) ([]byte, error) {
	return append(b, 0x21, m.Sequence, byte(m.X>>8), byte(m.X), byte(m.Y>>8), byte(m.Y), byte(m.Direction), byte(m.Z)), nil
}

func (m *handRejection) Decode(b []byte, _ wire.Context) error {
	if len(b) < 8 || b[0] != 0x21 {
		return errBad
	}
	m.Sequence, m.X, m.Y = b[1], binary.BigEndian.Uint16(b[2:]), binary.BigEndian.Uint16(b[4:])
	m.Direction, m.Z = uo.Direction(b[6]), int8(b[7])
	return nil
}

type handPlayers zhelper.SyncPlayers

func (m *handPlayers) Append(b []byte, _ wire.Context) ([]byte, error) {
	var blank [178]byte
	out := append(b, blank[:]...)
	p := out[len(b):]
	p[0], p[1] = 4, byte(m.Sender)
	for i := range m.Players {
		player, slot := &m.Players[i], p[2+22*i:][:22]
		if len(player.Name) > 16 || strings.IndexByte(player.Name, 0) >= 0 {
			return b, errBad
		}
		binary.LittleEndian.PutUint32(slot, uint32(player.Color))
		slot[4] = byte(copy(slot[5:], player.Name))
	}
	return out, nil
}

func (m *handPlayers) Decode(b []byte, _ wire.Context) error {
	if len(b) < 178 || b[0] != 4 {
		return errBad
	}
	m.Sender = int8(b[1])
	for i := range m.Players {
		slot := b[2+22*i:][:22]
		name := slot[5:21]
		if end := bytes.IndexByte(name, 0); end >= 0 {
			name = name[:end]
		}
		m.Players[i] = zhelper.Player{Color: zhelper.Color(binary.LittleEndian.Uint32(slot)), Name: string(name)}
	}
	return nil
}

type handCurrency lu.SetCurrency

const currencyHeader = "\x53\x05\x00\x0c\x00\x00\x00"

// A bitSink is passed by value, and its methods are inlined, so it stays in
// registers. The packet has too few flags to fill a byte.
type bitSink struct {
	buf     []byte
	pending uint8 // at the top
	used    uint8
}

func (s bitSink) flag(set bool) bitSink {
	if set {
		s.pending |= 0x80 >> (s.used & 7)
	}
	s.used++
	return s
}

func (s bitSink) u32(v uint32) bitSink {
	word := uint64(s.pending)<<56 | bits.ReverseBytes64(uint64(v))>>(s.used&7)
	return bitSink{binary.BigEndian.AppendUint32(s.buf, uint32(word>>32)), uint8(word >> 24), s.used}
}

func (s bitSink) u64(v uint64) bitSink {
	v = bits.ReverseBytes64(v)
	return bitSink{binary.BigEndian.AppendUint64(s.buf, uint64(s.pending)<<56|v>>(s.used&7)), uint8(v) << (-s.used & 7), s.used}
}

func (m *handCurrency) Append(b []byte, _ wire.Context) ([]byte, error) {
	b = binary.LittleEndian.AppendUint64(append(b, currencyHeader+"\x00"...), uint64(m.Subject))
	s := bitSink{buf: binary.LittleEndian.AppendUint64(append(b, 133, 0), uint64(m.Currency))}
	if s = s.flag(m.LootType != 0); m.LootType != 0 {
		s = s.u32(uint32(m.LootType))
	}
	s = s.u32(math.Float32bits(m.Position.X)).u32(math.Float32bits(m.Position.Y)).u32(math.Float32bits(m.Position.Z))
	if s = s.flag(m.SourceLOT != -1); m.SourceLOT != -1 {
		s = s.u32(uint32(m.SourceLOT))
	}
	if s = s.flag(m.SourceObject != 0); m.SourceObject != 0 {
		s = s.u64(uint64(m.SourceObject))
	}
	if s = s.flag(m.SourceTradeID != 0); m.SourceTradeID != 0 {
		s = s.u64(uint64(m.SourceTradeID))
	}
	if s = s.flag(m.SourceType != 0); m.SourceType != 0 {
		s = s.u32(uint32(m.SourceType))
	}
	return append(s.buf, s.pending), nil
}

// A bitSource reads a padded copy of the body, so that only its end needs a check.
type bitSource struct {
	buf [64]byte
	pos uint
}

func (s *bitSource) flag() bool {
	s.pos++
	return s.buf[(s.pos-1)/8]<<((s.pos-1)%8)&0x80 != 0
}

func (s *bitSource) u32() uint32 {
	v := binary.BigEndian.Uint64(s.buf[s.pos/8:]) << (s.pos % 8)
	s.pos += 32
	return uint32(bits.ReverseBytes64(v))
}

func (s *bitSource) u64() uint64 { return uint64(s.u32()) | uint64(s.u32())<<32 }

func (m *handCurrency) Decode(b []byte, _ wire.Context) error {
	if len(b) < 26 || string(b[:7]) != currencyHeader || b[16] != 133 || b[17] != 0 {
		return errBad
	}
	*m = handCurrency{Subject: lu.ObjectID(binary.LittleEndian.Uint64(b[8:])), Currency: int64(binary.LittleEndian.Uint64(b[18:])), SourceLOT: -1}
	var s bitSource
	size := copy(s.buf[:], b[26:])
	if s.flag() {
		m.LootType = lu.LootSource(s.u32())
	}
	m.Position = lu.Vec3{X: math.Float32frombits(s.u32()), Y: math.Float32frombits(s.u32()), Z: math.Float32frombits(s.u32())}
	if s.flag() {
		m.SourceLOT = lu.LOT(s.u32())
	}
	if s.flag() {
		m.SourceObject = lu.ObjectID(s.u64())
	}
	if s.flag() {
		m.SourceTradeID = lu.ObjectID(s.u64())
	}
	if s.flag() {
		m.SourceType = lu.LootSource(s.u32())
	}
	if s.pos > uint(size)*8 {
		return errBad
	}
	return nil
}

// A reflected codec is encoding/binary on a struct of the packet's fields.
type reflected struct {
	order  binary.ByteOrder
	fields any
}

func (m reflected) Append(b []byte, _ wire.Context) ([]byte, error) {
	return binary.Append(b, m.order, m.fields)
}

func (m reflected) Decode(b []byte, _ wire.Context) error {
	_, err := binary.Decode(b, m.order, m.fields)
	return err
}

type plainRejection struct {
	ID, Sequence uint8
	X, Y         uint16
	Direction    uint8
	Z            int8
}

type plainPlayers struct {
	ID, Sender uint8
	Players    [8]struct {
		Color  uint32
		Length uint8
		Name   [17]byte
	}
}

// plainCurrency has the packet's numbers without its presence bits, which
// encoding/binary cannot do.
type plainCurrency struct {
	Header      [8]byte
	Subject     uint64
	GameMessage uint16
	Currency    int64
	X, Y, Z     float32
	LOT         int32
	Object      uint64
	Source      uint32
}

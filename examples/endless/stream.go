package endless

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// A frame is a length and then a packet. A packet is an id, a sequence number if a client sends
// it, and a body. A plain message is the same without the sequence number, so that it can be
// edited, dropped or added without regard to the others.
const lengthSize, idSize = 2, 2

// A Stream is the [wire.Stream] of one connection.
type Stream struct {
	*wire.Framer

	multiples map[wire.Side]byte
	// The client numbers its packets from start to start+9, over and over.
	start, nextStart, count int
}

// NewStream returns a stream at the start of a connection.
func NewStream() *Stream { return &Stream{Framer: wire.NewFramer(cipheredSize)} }

func cipheredSize(b []byte, c wire.Context) (int, error) {
	if len(b) < lengthSize {
		return 0, nil
	}
	r := wire.NewReader(b, c)
	size := readNumber(r, lengthSize)
	if r.Err() != nil || size < idSize {
		return 0, fmt.Errorf("%w: % x is no packet's length", wire.ErrMalformed, b[:lengthSize])
	}
	return lengthSize + size, nil
}

// Next implements [wire.Stream].
func (s *Stream) Next(from wire.Side) ([]byte, error) {
	frame, err := s.Framer.Next(from)
	if frame == nil {
		return nil, err
	}
	message := slices.Clone(frame)
	if packet := message[lengthSize:]; !isInit(packet) {
		decipher(packet, s.multiples[from])
	}
	const body = lengthSize + idSize
	_, digits := s.sequence(from, message[lengthSize:])
	message = slices.Delete(message, body, min(body+digits, len(message)))
	binary.LittleEndian.PutUint16(message, uint16(len(message)-lengthSize))
	s.follow(from, message)
	return message, nil
}

// Wrap implements [wire.Stream].
func (s *Stream) Wrap(b []byte, from wire.Side, message []byte) ([]byte, error) {
	if len(message) < lengthSize+idSize {
		return b, fmt.Errorf("%w: a message needs a length and an id", wire.ErrShort)
	}
	packet := message[lengthSize:]
	number, digits := s.sequence(from, packet)
	w := wire.NewWriter(b, s.Context(from))
	writeNumber(w, len(packet)+digits, lengthSize)
	w.Bytes(packet[:idSize])
	if digits > 0 {
		writeNumber(w, number, digits)
	}
	w.Bytes(packet[idSize:])
	wrapped, err := w.Finish()
	if err != nil {
		return b, err
	}
	if !isInit(packet) {
		encipher(wrapped[len(b)+lengthSize:], s.multiples[from])
	}
	s.follow(from, message)
	return wrapped, nil
}

// sequence returns the number that a packet carries, and how many digits that takes.
func (s *Stream) sequence(from wire.Side, packet []byte) (number, digits int) {
	const pongID = 0x01f0
	if from == wire.Server || isInit(packet) {
		return 0, 0
	}
	number = s.start + s.count%10
	if binary.LittleEndian.Uint16(packet) == pongID {
		number = s.nextStart + s.count%10
	}
	if number < base {
		return number, 1
	}
	return number, 2
}

// follow takes from a message what it tells about the cipher and the sequence.
func (s *Stream) follow(from wire.Side, message []byte) {
	if from == wire.Client {
		s.count++
	}
	decoded, err := Decode(message, s.Context(from))
	if err != nil {
		return
	}
	switch m := decoded.(type) {
	case *InitReply:
		if m.Code == InitCodeOk {
			s.multiples = map[wire.Side]byte{wire.Client: m.ClientMultiple, wire.Server: m.ServerMultiple}
			s.start = int(m.Sequence1)*7 + int(m.Sequence2) - 13
			s.nextStart = s.start
		}
	case *Ping:
		s.nextStart = int(m.Sequence1) - int(m.Sequence2)
	case *Pong:
		s.start = s.nextStart
	case *AccountReply:
		if r := wire.NewReader(m.Rest, s.Context(from)); m.Code > 9 {
			s.start = readNumber(r, 1)
		}
	}
}

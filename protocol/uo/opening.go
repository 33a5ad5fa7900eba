package uo

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/wire"
)

var (
	// ErrOldCipher means that the client is one whose encryption is not supported.
	// With its encryption off, it can be read.
	ErrOldCipher = errors.New("clients up to 2.0.3 use an older cipher, which is not supported: turn the client's encryption off")
	// ErrNoLogin means that the client's first packet cannot be read.
	ErrNoLogin = errors.New("the first packet is no login, in the clear or decrypted: " +
		"this is not Ultima Online, or a client up to 2.0.3 with an older cipher, which is not supported")
)

// oldestVersion is the first client with today's ciphers. Its layouts serve all
// clients that send a bare seed, until they tell their version.
var oldestVersion = wire.NewVersion(2, 0, 4, 0)

const (
	bareSeedSize = 4
	// defaultSeed is the bare seed that Wrap gives a login connection. Clients
	// send their own IPv4 address.
	defaultSeed = 0x7f000001
)

// A stage is how far the start of a connection has come.
type stage uint8

const (
	awaitingSeed stage = iota
	awaitingLogin
	opened
)

// An opening is what the seed and the first packet settle.
type opening struct {
	seed            uint32
	bare            bool // the seed came without a packet around it
	game, encrypted bool
	assumed         bool         // the login was missed, so those two are guesses
	keys            wire.Version // gives the login cipher's keys; zero if unknown
}

// newCipher returns the cipher of what from sends, or nil.
func (o opening) newCipher(from wire.Side) cipher.Stream {
	switch {
	case o.encrypted && o.game:
		return newGameCipher(o.seed, from)
	case o.encrypted && from == wire.Client:
		return newLoginCipher(o.seed, o.keys)
	}
	return nil
}

// readOpening goes as far as the client's held bytes allow.
func (s *Stream) readOpening() error {
	if s.stage == awaitingSeed {
		if err := s.readSeed(); err != nil {
			return err
		}
	}
	held := s.fromClient.held
	if s.stage == awaitingSeed || len(held) == 0 {
		return nil
	}
	if len(held) >= sampleSize && s.loginBegun() != 0 && likeness(held[:sampleSize]) >= certain {
		s.game = held[0] == idGameLogin
		return s.open(s.opening)
	}
	if s.readings == nil {
		s.readings = s.opening.readings(held[0])
	}
	switch {
	case len(s.readings) == 0 && s.bare:
		return ErrNoLogin
	case len(s.readings) == 0: // A client that encrypts starts with its login.
		return s.open(s.opening)
	case len(held) < sampleSize:
		return nil
	}
	best, found := likeliest(s.readings, held[:sampleSize])
	if !found {
		return ErrNoLogin
	}
	return s.open(best)
}

func (s *Stream) readSeed() error {
	d := &s.fromClient
	if len(d.held) < bareSeedSize {
		return nil
	}
	// RunUO issues relay keys that begin like a seed packet.
	seed := binary.BigEndian.Uint32(d.held)
	if _, isKey := s.config.Relays.find(seed); isKey || d.held[0] != idSeed {
		s.seed, s.bare, s.stage, d.held = seed, true, awaitingLogin, d.held[bareSeedSize:]
		return nil
	}
	size, err := FrameSize(d.held, s.Context(wire.Client))
	if err != nil || len(d.held) < size {
		return err
	}
	packet := d.held[:size]
	d.held = d.held[size:]
	s.framer.Feed(wire.Client, packet)
	return s.takeSeed(packet)
}

func (s *Stream) takeSeed(packet []byte) error {
	var m LoginServerSeed
	if err := m.Decode(packet, s.Context(wire.Client)); err != nil {
		return err
	}
	part := func(n uint32) uint16 { return uint16(min(n, math.MaxUint16)) }
	s.seed, s.stage = m.Seed, awaitingLogin
	s.keys = wire.NewVersion(part(m.Major), part(m.Minor), part(m.Revision), part(m.Patch))
	if !s.reported {
		s.SetVersion(s.keys, s.keys != 0)
	}
	return nil
}

// writeOpening appends the seed, if that is due. The packet is the seed, or else
// the client's first after it, which is left for the caller to write.
func (s *Stream) writeOpening(b, packet []byte) ([]byte, error) {
	if s.written == awaitingSeed && packet[0] == idSeed {
		if s.stage == awaitingSeed {
			if err := s.takeSeed(packet); err != nil {
				return b, err
			}
		}
		s.written = awaitingLogin
		return append(b, packet...), nil
	}
	if s.stage != opened { // Else this is a proxy, which opens as its client did.
		if err := s.openWith(packet); err != nil {
			return b, err
		}
	}
	if s.written == awaitingSeed {
		b = binary.BigEndian.AppendUint32(b, s.seed)
	}
	s.written = opened
	return b, nil
}

// openWith opens the stream for a client whose first packet is given.
func (s *Stream) openWith(packet []byte) error {
	o := s.opening
	o.game, o.encrypted = packet[0] == idGameLogin, s.config.Encrypt
	if s.stage == awaitingSeed {
		o.seed, o.bare, o.keys = defaultSeed, true, s.config.Version
		if o.game {
			var login GameLogin
			if err := login.Decode(packet, s.Context(wire.Client)); err != nil {
				return err
			}
			o.seed = login.Key
		}
	}
	if o.encrypted && !o.game && o.keys == 0 {
		return errors.New("the login cipher depends on the client's version: send a seed packet first, or configure the version")
	}
	return s.open(o)
}

// open settles how the connection is coded, and lets the held bytes through.
func (s *Stream) open(o opening) error {
	if o.encrypted && !o.keys.AtLeast(oldestVersion) {
		return fmt.Errorf("client %v: %w", o.keys, ErrOldCipher)
	}
	s.opening, s.stage, s.readings = o, opened, nil
	switch {
	case s.reported:
	case o.game:
		if r, found := s.config.Relays.find(o.seed); found {
			s.SetVersion(r.version, r.reported)
		}
	case o.encrypted: // The keys tell all of the version but its fourth number.
		s.SetVersion(o.keys, false)
	case o.bare:
		s.SetVersion(oldestVersion, false)
	}
	for _, from := range []wire.Side{wire.Client, wire.Server} {
		if d := s.direction(from); len(d.held) > 0 {
			s.unwrap(from, d.held)
			d.held = nil
		}
	}
	return nil
}

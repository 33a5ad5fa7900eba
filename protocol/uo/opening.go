package uo

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/retrowire/retrowire/wire"
)

var (
	// ErrOldCipher means that the client is one whose encryption is not supported.
	// With its encryption off, it can be read.
	ErrOldCipher = errors.New("clients up to 2.0.3 use an older cipher, which is not supported: " +
		"turn the client's encryption off")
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
	for s.stage == awaitingLogin && len(s.fromClient.held) > 0 {
		o, err := s.readLogin(s.fromClient.held)
		switch {
		case err == nil:
			return s.open(o)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case s.fromClient.held[0] == idSystemInfo:
			if s.takeClear() == nil {
				return nil
			}
		case len(s.readings) == 0 && !s.bare: // A client that encrypts starts with its login.
			return s.open(s.opening)
		default:
			return err
		}
	}
	return nil
}

// readLogin returns the opening in which the bytes are a login. Its error is
// [ErrNoLogin] if there is none, and [io.ErrUnexpectedEOF] if it is too soon to tell.
func (s *Stream) readLogin(held []byte) (opening, error) {
	if len(held) >= sampleSize && s.loginBegun() != 0 && likeness(held[:sampleSize]) >= certain {
		plain := s.opening
		plain.game = held[0] == idGameLogin
		return plain, nil
	}
	if s.readings == nil {
		s.readings = s.opening.readings(held[0])
	}
	if len(s.readings) == 0 {
		return opening{}, ErrNoLogin
	}
	if len(held) < sampleSize {
		return opening{}, io.ErrUnexpectedEOF
	}
	best, found := likeliest(s.readings, held[:sampleSize])
	if !found {
		return opening{}, ErrNoLogin
	}
	return best, nil
}

// takeClear lets the first held packet through as it is, once it is whole. It is
// for the packets of a fixed size that come before the login.
func (s *Stream) takeClear() (packet []byte) {
	d := &s.fromClient
	size, err := FrameSize(d.held, s.Context(wire.Client))
	if err != nil || len(d.held) < size {
		return nil
	}
	packet, d.held, s.readings = d.held[:size], d.held[size:], nil
	s.framer.Feed(wire.Client, packet)
	return packet
}

func (s *Stream) readSeed() error {
	d := &s.fromClient
	if len(d.held) < bareSeedSize {
		return nil
	}
	seed := binary.BigEndian.Uint32(d.held)
	if s.isBareSeed(seed, d.held) {
		s.seed, s.bare, s.stage, d.held = seed, true, awaitingLogin, d.held[bareSeedSize:]
		return nil
	}
	if packet := s.takeClear(); packet != nil {
		return s.takeSeed(packet)
	}
	return nil
}

// isBareSeed reports whether the bytes are known to begin with a seed alone. One can
// begin like a seed packet: RunUO issues such relay keys, and an old client sends its
// own address, last byte first. A login then follows where the packet has a version.
func (s *Stream) isBareSeed(seed uint32, held []byte) bool {
	if _, isKey := s.config.Relays.find(seed); isKey || held[0] != idSeed {
		return true
	}
	var m LoginServerSeed
	if m.Decode(held, s.Context(wire.Client)) != nil || max(m.Major, m.Minor, m.Revision, m.Patch) <= math.MaxUint16 {
		return false
	}
	return len(opening{seed: seed, bare: true}.readings(held[bareSeedSize])) > 0
}

func (s *Stream) takeSeed(packet []byte) error {
	var m LoginServerSeed
	if err := m.Decode(packet, s.Context(wire.Client)); err != nil {
		return err
	}
	s.seed, s.stage, s.keys = m.Seed, awaitingLogin, m.Version()
	if !s.reported {
		s.SetVersion(s.keys, s.keys != 0)
	}
	return nil
}

// Version returns the client's version. A part that is too large for one is cut to 65535.
func (m *LoginServerSeed) Version() wire.Version {
	part := func(n uint32) uint16 { return uint16(min(n, math.MaxUint16)) }
	return wire.NewVersion(part(m.Major), part(m.Minor), part(m.Revision), part(m.Patch))
}

// writeOpening appends the seed, if that is due. The packet is the seed, or else
// the client's first after it, which is left for the caller to write if it is a login.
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
	// Only the login settles the opening, so what comes before it goes in the clear.
	beforeLogin := packet[0] == idSystemInfo && s.stage != awaitingSeed && !s.assumed
	if s.stage != opened && !beforeLogin { // A proxy has already opened as its client did.
		if err := s.openWith(packet); err != nil {
			return b, err
		}
	}
	if s.written == awaitingSeed {
		b = binary.BigEndian.AppendUint32(b, s.seed)
	}
	if beforeLogin {
		s.written = awaitingLogin
		return append(b, packet...), nil
	}
	s.written = opened
	return b, nil
}

// Opened reports whether the client's first packet after the seed has been read or written,
// which settles the ciphers and the compression.
func (s *Stream) Opened() bool { return s.stage == opened }

// Imitate has a stream that speaks for the client open as the client of another stream has:
// with its ciphers, and with its seed if that came bare. It is for a proxy that changes packets,
// which calls it before each Wrap.
func (s *Stream) Imitate(other *Stream) {
	if s.Opened() {
		return
	}
	s.config.Encrypt = other.encrypted
	if other.bare {
		s.opening, s.stage = opening{seed: other.seed, bare: true, keys: other.keys}, awaitingLogin
	}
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
		return errors.New("the login cipher depends on the client's version: " +
			"send a seed packet first, or configure the version")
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

package uo

import (
	"crypto/cipher"
	"fmt"
	"io"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// A StreamConfig says what a [Stream] cannot learn from its connection. The zero
// value is valid.
type StreamConfig struct {
	// Relays joins the connections of one server, proxy or capture. Without it a
	// game connection is taken to be the newest client's until it says otherwise.
	Relays *Relays
	// Version, if not zero, is the client's version whatever the connection says.
	Version wire.Version
	// Encrypt makes a stream that speaks for the client turn on the ciphers. One
	// that reads the client's bytes detects them.
	Encrypt bool
}

// A Stream is the [wire.Stream] of one connection: its seed, ciphers, compression
// and framing.
//
// The client's first packet after the seed makes it a login connection or a game
// connection, and the server's bytes are held back until then. A seed of four
// bare bytes is no message: Next passes over it, and Wrap writes one unless the
// client's first message is a [LoginServerSeed].
//
// Reading and writing each keep their own place in the ciphers, so a proxy can
// Wrap what Next has given it.
type Stream struct {
	config   StreamConfig
	framer   *wire.Framer // takes plain bytes, and holds the version
	reported bool         // the version is certain

	opening
	stage    stage     // of the opening, whether read or written
	written  stage     // of the opening as Wrap has written it
	readings []opening // that fit the first byte after the seed
	answered bool      // the server's first bytes have put an assumed opening to the test

	fromClient, fromServer direction
	decompressor           Decompressor
	decrypted, expanded    []byte // scratch
}

// A direction is the state of what one side sends.
type direction struct {
	held             []byte // as they came, until the opening is known
	decrypt, encrypt cipher.Stream
	err              error
}

// maxHeld bounds what a server may send before the client has logged in.
const maxHeld = 1 << 20

// NewStream returns the stream layer of one connection.
func NewStream(config StreamConfig) *Stream {
	s := &Stream{config: config, framer: wire.NewFramer(FrameSize)}
	s.SetVersion(config.Version, config.Version != 0)
	return s
}

// NewConn returns a Conn that speaks UO over rw as the given side, with the zero
// [StreamConfig].
func NewConn(rw io.ReadWriter, as wire.Side) *wire.Conn {
	return NewStream(StreamConfig{}).Conn(rw, as)
}

// Conn returns a Conn that speaks over rw as the given side, through s. The
// methods of s may still be called while none of the Conn's is running.
func (s *Stream) Conn(rw io.ReadWriter, as wire.Side) *wire.Conn {
	return wire.NewConn(rw, as, s, Decode)
}

// Seed returns the client's seed, once it has passed. On a game connection that
// is the relay key.
func (s *Stream) Seed() uint32 { return s.seed }

// Encrypted reports whether the client has turned out to encrypt.
func (s *Stream) Encrypted() bool { return s.encrypted }

// Compressed reports whether this has turned out to be a game connection, on
// which the server's packets are compressed.
func (s *Stream) Compressed() bool { return s.game }

// Version returns the version that selects the layouts. Unless the client has
// reported it, it is a guess, and a server should send a [ClientVersionRequest].
func (s *Stream) Version() (v wire.Version, reported bool) { return s.framer.Version, s.reported }

// SetVersion sets what [Stream.Version] returns. It is for a server that keeps
// the version with its own relay keys, rather than in [Relays].
func (s *Stream) SetVersion(v wire.Version, reported bool) {
	s.framer.Version, s.reported = v, reported
}

// ServerCipher returns the cipher of what the server sends, from its first byte,
// or nil if there is none. It is for a server that calls [Compress] in place of
// Wrap. It shares nothing with s, so another goroutine may own it.
func (s *Stream) ServerCipher() cipher.Stream { return s.newCipher(wire.Server) }

// Context implements [wire.Stream].
func (s *Stream) Context(from wire.Side) wire.Context { return s.framer.Context(from) }

func (s *Stream) direction(from wire.Side) *direction {
	if from == wire.Client {
		return &s.fromClient
	}
	return &s.fromServer
}

// Feed implements [wire.Stream].
func (s *Stream) Feed(from wire.Side, data []byte) {
	switch d := s.direction(from); {
	case d.err != nil:
	case s.stage == opened:
		s.unwrap(from, data)
	case from == wire.Client:
		d.held = append(d.held, data...)
		if err := s.readOpening(); err != nil {
			*d = direction{err: err}
			s.fromServer = *d
		}
	case len(d.held)+len(data) > maxHeld:
		*d = direction{err: fmt.Errorf("the server sent over %d bytes before the client logged in", maxHeld)}
	default:
		d.held = append(d.held, data...)
	}
}

// unwrap takes off the cipher and the compression, and frames what remains.
func (s *Stream) unwrap(from wire.Side, data []byte) {
	if decrypt := s.started(&s.direction(from).decrypt, from); decrypt != nil {
		s.decrypted = slices.Grow(s.decrypted[:0], len(data))[:len(data)]
		decrypt.XORKeyStream(s.decrypted, data)
		data = s.decrypted
	}
	if s.assumed && from == wire.Server && !s.answered && len(data) > 0 {
		s.answered, s.game = true, !answersLogin(data)
	}
	if s.game && from == wire.Server {
		s.expanded = s.decompressor.Append(s.expanded[:0], data)
		data = s.expanded
	}
	s.framer.Feed(from, data)
}

// started returns *c, which it makes at its first use: most streams need only
// one or two of their four ciphers.
func (s *Stream) started(c *cipher.Stream, from wire.Side) cipher.Stream {
	if *c == nil {
		*c = s.newCipher(from)
	}
	return *c
}

// Next implements [wire.Stream]. Its error is an [ErrOldCipher], an [ErrNoLogin]
// or a length that is impossible.
func (s *Stream) Next(from wire.Side) ([]byte, error) {
	d := s.direction(from)
	packet, err := s.framer.Next(from)
	if err != nil && d.err == nil {
		d.err = fmt.Errorf("packet %#02x: %w", s.framer.Pending(from)[0], err)
	}
	if packet == nil {
		return nil, d.err
	}
	s.observe(from, packet)
	return packet, nil
}

// Wrap implements [wire.Stream].
func (s *Stream) Wrap(b []byte, from wire.Side, packet []byte) ([]byte, error) {
	if len(packet) == 0 {
		return b, nil
	}
	if from == wire.Client && s.written != opened {
		opening, err := s.writeOpening(b, packet)
		if err != nil || s.written != opened {
			return opening, err
		}
		b = opening
	}
	s.observe(from, packet)
	start := len(b)
	if s.game && from == wire.Server {
		b = Compress(b, packet)
	} else {
		b = append(b, packet...)
	}
	if encrypt := s.started(&s.direction(from).encrypt, from); encrypt != nil {
		encrypt.XORKeyStream(b[start:], b[start:])
	}
	return b, nil
}

// The packets that the stream itself must notice.
const (
	idAccountLogin  = 0x80
	idLoginRejected = 0x82
	idRelay         = 0x8c
	idGameLogin     = 0x91
	idSystemInfo    = 0xa4
	idExtended      = 0xbf
	idShardList     = 0xa8
	idClientVersion = 0xbd
	idSeed          = 0xef
)

// observe notes a relay and follows the client's version. A packet that does not
// decode is left for the caller to find fault with.
func (s *Stream) observe(from wire.Side, packet []byte) {
	if from == wire.Client {
		s.FollowVersion(packet)
	} else if packet[0] == idRelay {
		var relay PlayServerAck
		if relay.Decode(packet, s.Context(from)) == nil {
			s.config.Relays.add(relay.Key, relayed{s.framer.Version, s.reported})
		}
	}
}

// FollowVersion learns what a packet of the client's says about its version. Next
// and Wrap do so themselves, so this is for packets that come another way, as from a log.
func (s *Stream) FollowVersion(packet []byte) {
	switch {
	case len(packet) == 0:
	case packet[0] == idClientVersion && !s.reported:
		var report ClientVersion
		if report.Decode(packet, s.Context(wire.Client)) == nil {
			if v, err := wire.ParseVersion(report.Version); err == nil {
				s.SetVersion(v, true)
			}
		}
	case packet[0] == idExtended && s.framer.Version == VersionContainerGrid:
		var info ClientInfo
		if info.Decode(packet, s.Context(wire.Client)) == nil && info.ClientFlags >= classicUOFlags {
			s.SetVersion(beforeContainerGrid, true)
		}
	}
}

// ClassicUO takes up the grid in containers at 6.0.1.8, one version after all other
// programs. As 6.0.1.7 it therefore needs the layouts of the version before. It shows
// who it is by setting 31 flags of its [ClientInfo], which comes before any container.
const classicUOFlags = 0x7fffffff

var beforeContainerGrid = wire.NewVersion(6, 0, 1, 6)

package uo

import (
	"bytes"
	"crypto/cipher"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// NewStream implements [link.StreamMaker].
func (t *tracker) NewStream(o link.Options, facingClient link.Stream) link.Stream {
	config := uo.StreamConfig{Relays: &t.relaysAsServer, Version: o.Version, Encrypt: o.Encrypt}
	if o.As == wire.Client {
		config.Relays = &t.relaysAsClient
	}
	s := &linkStream{Stream: uo.NewStream(config)}
	s.facingClient, _ = facingClient.(*linkStream)
	return s
}

// A linkStream is the stream of one end. Unlike a [uo.Stream], it can give back the bytes
// of a connection that never comes to a login.
type linkStream struct {
	*uo.Stream
	facingClient *linkStream
	// early is what the peer has sent before the login, less the packets that were handed out.
	early      []byte
	unreadable bool
	// serverCipher is kept here and not in the Stream, so that Follow can move it on.
	serverCipher cipher.Stream
	scratch      []byte
}

var errBeforeLogin = errors.New("no login has been read")

func (s *linkStream) Feed(from wire.Side, data []byte) {
	if s.Opened() || from == wire.Client && !s.unreadable {
		s.Stream.Feed(from, data)
	}
	if !s.Opened() {
		s.early = append(s.early, data...)
	} else {
		s.early = nil
	}
}

func (s *linkStream) Next(from wire.Side) ([]byte, error) {
	if len(s.early) > 0 && (from == wire.Server || s.unreadable) {
		return nil, errBeforeLogin
	}
	packet, err := s.Stream.Next(from)
	_, s.early, _ = bytes.Cut(s.early, packet)
	return packet, err
}

func (s *linkStream) Pending(from wire.Side) []byte {
	if len(s.early) > 0 || !s.Opened() {
		return s.early
	}
	return s.Stream.Pending(from)
}

func (s *linkStream) Drain(from wire.Side) ([]byte, link.Form) {
	rest := slices.Clone(s.Pending(from))
	if s.Opened() && len(s.early) == 0 {
		s.Skip(from, 0)
		return rest, link.Unframed
	}
	s.early = nil
	if from == wire.Client && len(rest) > 0 {
		// Part of the opening goes on as it came, and so must all the rest.
		s.unreadable = true
	}
	return rest, link.Raw
}

func (s *linkStream) Wrap(b []byte, from wire.Side, packet []byte) ([]byte, error) {
	if from == wire.Server && s.Compressed() {
		start := len(b)
		b = uo.Compress(b, packet)
		s.encrypt(b[start:])
		return b, nil
	}
	if s.facingClient != nil {
		s.Imitate(s.facingClient.Stream)
	}
	return s.Stream.Wrap(b, from, packet)
}

func (s *linkStream) encrypt(data []byte) {
	if !s.Encrypted() {
		return
	}
	if s.serverCipher == nil {
		s.serverCipher = s.ServerCipher()
	}
	s.serverCipher.XORKeyStream(data, data)
}

func (s *linkStream) Follow(from wire.Side, frames []link.Frame, size int) {
	if from == wire.Server && s.Compressed() {
		// The server may have compressed to another size than Wrap would, so its own bytes are counted.
		s.scratch = slices.Grow(s.scratch[:0], size)[:size]
		s.encrypt(s.scratch)
		return
	}
	for _, frame := range frames {
		if frame.Form != link.Raw {
			s.scratch, _ = s.Wrap(s.scratch[:0], from, frame.Bytes) // The error comes again if Wrap takes over.
		}
	}
}

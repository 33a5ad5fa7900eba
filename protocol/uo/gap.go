package uo

import "github.com/retrowire/retrowire/wire"

// Pending returns the plain bytes from one side that Next has not handed out.
func (s *Stream) Pending(from wire.Side) []byte { return s.framer.Pending(from) }

// Skip is for reading a capture with gaps. It drops the pending bytes and passes
// over n that are missing, keeping the cipher's place. What is fed next is taken to
// start a packet.
//
// A connection whose login has not been seen is taken to be in the clear and,
// unless it began with a [LoginServerSeed], a game connection.
func (s *Stream) Skip(from wire.Side, n int) {
	if s.stage != opened {
		if s.fromClient.err != nil {
			return
		}
		s.direction(from).held = nil
		_ = s.open(opening{seed: s.seed, game: s.stage == awaitingSeed || s.bare}) // Only a cipher can be refused.
	}
	s.framer.Discard(from)
	d := s.direction(from)
	if d.err = nil; n > 0 && from == wire.Server {
		s.decompressor = Decompressor{}
	}
	if decrypt := s.started(&d.decrypt, from); decrypt != nil {
		for lost := make([]byte, min(n, 4096)); n > 0; n -= len(lost) {
			lost = lost[:min(n, len(lost))]
			decrypt.XORKeyStream(lost, lost)
		}
	}
}

package uo

import "github.com/retrowire/retrowire/wire"

// Pending returns the plain bytes from one side that Next has not handed out. The
// start of a login is taken to be plain if its id is.
func (s *Stream) Pending(from wire.Side) []byte {
	pending := s.framer.Pending(from)
	if len(pending) == 0 && from == wire.Client && s.loginBegun() != 0 {
		return s.fromClient.held
	}
	return pending
}

// loginBegun returns the id of the login that the held bytes seem to start, or 0.
func (s *Stream) loginBegun() byte {
	held := s.fromClient.held
	if s.stage == awaitingLogin && len(held) > 0 && (held[0] == idAccountLogin || held[0] == idGameLogin) {
		return held[0]
	}
	return 0
}

// Skip is for reading a capture with gaps. It drops the pending bytes and passes
// over n that are missing, keeping the cipher's place. What is fed next is taken to
// start a packet.
//
// A connection whose login has not been seen is taken to be in the clear and,
// unless it began like a login connection or its server answers like one, a game
// connection. [Stream.Assumed] tells when that is a guess.
func (s *Stream) Skip(from wire.Side, n int) {
	if s.stage != opened {
		if s.fromClient.err != nil {
			return
		}
		login := s.loginBegun()
		game := login == idGameLogin || login == 0 && (s.stage == awaitingSeed || s.bare)
		s.direction(from).held = nil
		_ = s.open(opening{seed: s.seed, game: game, assumed: game && login == 0}) // Only a cipher can be refused.
	}
	s.framer.Discard(from)
	d := s.direction(from)
	d.err = nil
	if n > 0 && from == wire.Server {
		s.decompressor = Decompressor{}
	}
	if decrypt := s.started(&d.decrypt, from); decrypt != nil {
		for lost := make([]byte, min(n, 4096)); n > 0; n -= len(lost) {
			lost = lost[:min(n, len(lost))]
			decrypt.XORKeyStream(lost, lost)
		}
	}
}

// Assumed reports whether [Stream.Skip] has passed over the login, so that the cipher
// and the compression of both sides are guesses.
func (s *Stream) Assumed() bool { return s.assumed }

// answersLogin reports whether data is whole packets of the kinds that only a login
// server sends, and does not expand to a packet too.
func answersLogin(data []byte) bool {
	ctx := wire.Context{From: wire.Server}
	for rest := data; len(rest) > 0; {
		size, _ := FrameSize(rest, ctx)
		if id := rest[0]; size == 0 || size > len(rest) || id != idShardList && id != idRelay && id != idLoginRejected {
			return false
		}
		rest = rest[size:]
	}
	expanded := new(Decompressor).Append(nil, data)
	size, err := FrameSize(expanded, ctx)
	return err != nil || size != len(expanded)
}

package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// maxHeld bounds what all connections together keep of unfinished messages. It has room for the
// largest message in each direction of one.
const maxHeld = 2 * wire.MaxFrame

// account notes how much a connection holds now, and keeps all of them within the limit.
func (s *decoderState) account(r *connection) {
	s.setHeld(r, r.Held())
	if s.held > maxHeld {
		s.shed()
	}
}

func (s *decoderState) setHeld(r *connection, held int) {
	s.held += held - r.held
	r.held = held
}

// shed gives up the unfinished messages of the connections that hold the most. It frees a
// quarter of the limit, so that it is seldom needed.
func (s *decoderState) shed() {
	all := s.connections()
	slices.SortFunc(all, func(a, b *connection) int { return cmp.Compare(b.held, a.held) })
	why := fmt.Sprintf("unfinished messages took more than the limit of %d MiB", maxHeld>>20)
	for _, r := range all {
		if s.held <= maxHeld/4*3 {
			return
		}
		r.Abandon(why)
		s.setHeld(r, 0)
		if r.flow.UDP { // Its transport keeps the parts of messages for as long as it lasts.
			s.end(r)
		}
	}
}

func (s *decoderState) connections() []*connection {
	return slices.AppendSeq(slices.Collect(maps.Values(s.tcp)), maps.Values(s.udp))
}

// end closes a connection and forgets it.
func (s *decoderState) end(r *connection) {
	r.Close()
	s.setHeld(r, 0)
	delete(s.tcp, r.flow)
	delete(s.udp, r.flow)
}

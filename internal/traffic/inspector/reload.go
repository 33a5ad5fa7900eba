package inspector

import (
	"maps"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/internal/traffic"
)

// schemaState is what the saves of the user's schemas have led to.
type schemaState struct {
	// reading is held while the capture is read, which happens one time after another.
	reading sync.Mutex
	// readAgain is nil unless the capture is a file.
	readAgain func(*traffic.Handler) error

	mu       sync.Mutex
	mistakes map[string]string // by protocol
}

// CanReadAgain gives the way to read the capture anew when a schema is saved. Without one, the
// kept messages get the new schema's names and fields, but stay cut as they were.
func (in *Inspector) CanReadAgain(read func(*traffic.Handler) error) { in.schemas.readAgain = read }

// SchemaSaved shows the messages as the protocol's latest schema reads them, or else shows the
// mistakes for which that is still the old one.
func (in *Inspector) SchemaSaved(protocol string, mistakes error) {
	in.schemas.setMistakes(protocol, mistakes)
	switch {
	case mistakes != nil:
		return
	case in.schemas.readAgain == nil:
		in.history.reread()
	default:
		fresh := &history{limit: in.history.limit}
		in.schemas.reading.Lock()
		defer in.schemas.reading.Unlock()
		fresh.fill(in.schemas.readAgain)
		in.history.replace(fresh)
	}
}

func (s *schemaState) setMistakes(protocol string, mistakes error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mistakes == nil {
		s.mistakes = map[string]string{}
	}
	delete(s.mistakes, protocol)
	if mistakes != nil {
		s.mistakes[protocol] = mistakes.Error()
	}
}

func (s *schemaState) allMistakes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Values(s.mistakes))
}

// fill keeps what read gives its handler, and its failure as a notice.
func (h *history) fill(read func(*traffic.Handler) error) {
	if err := read(&traffic.Handler{Message: h.add, Notice: h.note}); err != nil {
		h.note(traffic.Notice{Text: err.Error(), Lost: true})
	}
}

// replace takes over the messages of a history that is no longer used.
func (h *history) replace(fresh *history) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.contents = fresh.contents
	h.revision++
}

// reread gives every message its protocol's latest schema. It makes new blocks, since others
// may be reading the old ones.
func (h *history) reread() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var scratch traffic.Scratch
	latest := map[*traffic.Connection]*traffic.Connection{}
	h.kinds, h.unknowns, h.connections = nil, nil, nil
	for i, old := range h.blocks {
		messages := make([]traffic.Message, len(old.messages), blockMessages)
		cost := 0
		for j := range messages {
			c := old.messages[j].Connection
			if latest[c] == nil {
				latest[c] = c.With(c.Protocol.Latest())
			}
			messages[j] = scratch.Reread(&old.messages[j], latest[c])
			h.count(&messages[j], 1)
			cost += costOf(&messages[j])
		}
		h.blocks[i] = block{old.first, messages, cost}
		h.cost += cost - old.cost
	}
	h.revision++
}

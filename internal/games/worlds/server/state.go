package server

import (
	"errors"

	"github.com/retrowire/retrowire/protocol/worlds"
)

var errMuchState = errors.New("a shared value was relayed but not kept; see --worlds-max-state and --worlds-max-account-state")

// sharedState is the doors, whiteboards and dropped objects of all rooms. It goes
// by their names, since numbers do not outlast a restart.
type sharedState struct {
	limit, accountLimit int

	rooms    map[string]properties
	authors  map[stateKey]int64 // who was the first to set each value
	authored map[int64]int
	unsaved  set[stateKey]
}

type stateKey struct {
	room string
	id   worlds.PropertyID
}

// A storedValue is one row on disk. Without the flag that keeps it, it asks for
// the row to go.
type storedValue struct {
	room string
	worlds.Property
	author int64
}

func kept(p worlds.Property) bool { return p.Flags&worlds.PropertyFlagsDBStore != 0 }

func newSharedState(options Options) *sharedState {
	return &sharedState{
		limit:        options.MaxState,
		accountLimit: options.MaxAccountState,
		rooms:        make(map[string]properties),
		authors:      make(map[stateKey]int64),
		authored:     make(map[int64]int),
		unsaved:      make(set[stateKey]),
	}
}

func (s *sharedState) of(room string) properties { return s.rooms[room] }

// set replaces a value, or adds one if the limits allow.
func (s *sharedState) set(room string, p worlds.Property, author int64) error {
	i, known := s.rooms[room].search(p.ID)
	if !known && (len(s.authors) >= s.limit || s.authored[author] >= s.accountLimit) {
		return errMuchState
	}
	if kept(p) || known && kept(s.rooms[room][i]) {
		s.unsaved[stateKey{room, p.ID}] = struct{}{}
	}
	s.put(storedValue{room, p, author})
	return nil
}

func (s *sharedState) put(v storedValue) {
	key := stateKey{v.room, v.ID}
	if _, known := s.authors[key]; !known {
		s.authors[key] = v.author
		s.authored[v.author]++
	}
	s.rooms[v.room] = s.rooms[v.room].with(v.Property)
}

// takeUnsaved returns what has changed since it was last called.
func (s *sharedState) takeUnsaved() (changes []storedValue) {
	for key := range s.unsaved {
		i, _ := s.rooms[key.room].search(key.id)
		changes = append(changes, storedValue{key.room, s.rooms[key.room][i], s.authors[key]})
	}
	clear(s.unsaved)
	return changes
}

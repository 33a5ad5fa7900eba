package world

import (
	"container/list"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/protocol/worlds"
)

// ErrValueEvicted says that a request was carried out at the cost of an older value.
var ErrValueEvicted = errors.New(
	"the oldest shared value made room for a new one; see --worlds-max-state and --worlds-max-account-state")

// A ValueKey names a shared value. It has the room's name, since numbers do not outlast
// a restart.
type ValueKey struct {
	Room string
	ID   worlds.PropertyID
}

// A Value is a room's door, whiteboard or dropped object.
type Value struct {
	Room     string
	Property worlds.Property
	Author   int64 // the account that set it last, or 0 if that is gone
	Sequence int64 // higher for a value that was set later
}

func (v *Value) key() ValueKey { return ValueKey{v.Room, v.Property.ID} }

// lasting reports whether the client has asked for the value to outlast a restart.
func (v *Value) lasting() bool { return v.Property.Flags&worlds.PropertyFlagsDBStore != 0 }

// sharedValues are those of all rooms. At a limit, the value that has gone longest without
// being set makes room for a new one.
type sharedValues struct {
	limit, accountLimit int

	byRoom   map[string]properties
	byKey    map[ValueKey]*valueEntry
	byAge    list.List            // of *valueEntry, oldest first
	byAuthor map[int64]*list.List // likewise
	sequence int64                // of the newest
	unsaved  set[ValueKey]
}

type valueEntry struct {
	Value
	inAll, inAuthor *list.Element
}

func newSharedValues(options Options, saved []Value) *sharedValues {
	s := &sharedValues{
		limit:        options.MaxValues,
		accountLimit: options.MaxAccountValues,
		byRoom:       make(map[string]properties),
		byKey:        make(map[ValueKey]*valueEntry),
		byAuthor:     make(map[int64]*list.List),
		unsaved:      make(set[ValueKey]),
	}
	for _, v := range saved {
		s.add(v)
	}
	return s
}

// set replaces or adds a value, and reports whether another had to go. It evicts one at
// most, so a limit that was lowered by mistake does not empty the rooms at a stroke.
func (s *sharedValues) set(room string, p worlds.Property, author int64) (evicted bool) {
	old := s.byKey[ValueKey{room, p.ID}]
	if old != nil {
		s.remove(old)
	}
	if s.limit == 0 || s.accountLimit == 0 {
		return false
	}
	var full *list.List
	if own := s.byAuthor[author]; own != nil && own.Len() >= s.accountLimit && (old == nil || old.Author != author) {
		full = own
	} else if old == nil && s.byAge.Len() >= s.limit {
		full = &s.byAge
	}
	if full != nil {
		s.remove(full.Front().Value.(*valueEntry))
	}
	v := Value{Room: room, Property: p, Author: author, Sequence: s.sequence + 1}
	s.add(v)
	if v.lasting() {
		s.unsaved[v.key()] = struct{}{}
	}
	return full != nil
}

func (s *sharedValues) add(v Value) {
	if s.byAuthor[v.Author] == nil {
		s.byAuthor[v.Author] = list.New()
	}
	e := &valueEntry{Value: v}
	e.inAll, e.inAuthor = s.byAge.PushBack(e), s.byAuthor[v.Author].PushBack(e)
	s.byKey[v.key()] = e
	s.byRoom[v.Room] = s.byRoom[v.Room].with(v.Property)
	s.sequence = v.Sequence
}

func (s *sharedValues) remove(e *valueEntry) {
	delete(s.byKey, e.key())
	s.byAge.Remove(e.inAll)
	s.byAuthor[e.Author].Remove(e.inAuthor)
	if s.byAuthor[e.Author].Len() == 0 {
		delete(s.byAuthor, e.Author)
	}
	s.byRoom[e.Room] = s.byRoom[e.Room].without(e.Property.ID)
	if len(s.byRoom[e.Room]) == 0 {
		delete(s.byRoom, e.Room)
	}
	if e.lasting() {
		s.unsaved[e.key()] = struct{}{}
	}
}

func (s *sharedValues) clearRoom(room string) (count int) {
	values := slices.Clone(s.byRoom[room])
	for _, p := range values {
		s.remove(s.byKey[ValueKey{room, p.ID}])
	}
	return len(values)
}

func (s *sharedValues) clearAuthor(account int64) (count int) {
	for ; s.byAuthor[account] != nil; count++ {
		s.remove(s.byAuthor[account].Front().Value.(*valueEntry))
	}
	return count
}

// ClearRoom forgets a room's shared values, and returns how many there were. No packet
// takes a value back, so clients go on showing them until they load the room again.
func (w *World) ClearRoom(room string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.values.clearRoom(room)
}

// ClearAuthor is [World.ClearRoom] for the values that an account was the last to set.
func (w *World) ClearAuthor(account int64) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.values.clearAuthor(account)
}

// CountValues returns the number of shared values of each room and of each author.
func (w *World) CountValues() (byRoom map[string]int, byAuthor map[int64]int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	byRoom, byAuthor = make(map[string]int), make(map[int64]int)
	for room, values := range w.values.byRoom {
		byRoom[room] = len(values)
	}
	for author, values := range w.values.byAuthor {
		byAuthor[author] = values.Len()
	}
	return byRoom, byAuthor
}

// Changes are what the disk lacks of the shared values.
type Changes struct {
	Set     []Value
	Removed []ValueKey
}

// TakeChanges calls save with what has changed since the last time, if anything has. The
// world is locked meanwhile, so that an older change cannot overtake a newer one.
func (w *World) TakeChanges(save func(Changes)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.values.unsaved) == 0 {
		return
	}
	var changes Changes
	for key := range w.values.unsaved {
		if e := w.values.byKey[key]; e != nil && e.lasting() {
			changes.Set = append(changes.Set, e.Value)
		} else {
			changes.Removed = append(changes.Removed, key)
		}
	}
	clear(w.values.unsaved)
	save(changes)
}

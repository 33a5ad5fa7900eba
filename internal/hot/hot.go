// Package hot has a map for what a client looks up at nearly every message, such as the players in sight.
//
// One process may hold thousands of clients, and each one's memory has left the processor's cache by
// the time that its next message comes. Go's map then waits for memory several times in a row.
package hot

import (
	"iter"
	"maps"
)

// slots is more than the players whom a client sees as a rule. Servers number them in turn, so few share a slot.
const slots = 64

// A Map is Go's map behind an array of the entries that were used last. Its zero value is empty. Get
// changes that array, so not even readers may share a Map.
type Map[K ~uint16 | ~uint32, V any] struct {
	all    map[K]V
	recent [slots]entry[K, V]
}

type entry[K, V any] struct {
	value V
	key   K
	valid bool
}

// Get returns the value of a key.
func (m *Map[K, V]) Get(key K) (value V, found bool) {
	e := &m.recent[key%slots]
	if e.valid && e.key == key {
		return e.value, true
	}
	if value, found = m.all[key]; found {
		*e = entry[K, V]{value, key, true}
	}
	return value, found
}

// Set adds a value, or replaces one.
func (m *Map[K, V]) Set(key K, value V) {
	if m.all == nil {
		m.all = make(map[K]V)
	}
	m.evict(key)
	m.all[key] = value
}

// Delete removes a key, if it is there.
func (m *Map[K, V]) Delete(key K) {
	m.evict(key)
	delete(m.all, key)
}

func (m *Map[K, V]) evict(key K) {
	if e := &m.recent[key%slots]; e.key == key {
		*e = entry[K, V]{}
	}
}

// Values returns the values in no order. Keys may be deleted meanwhile.
func (m *Map[K, V]) Values() iter.Seq[V] { return maps.Values(m.all) }

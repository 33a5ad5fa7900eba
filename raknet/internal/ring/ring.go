// Package ring is a queue that grows as needed and can be indexed.
package ring

// keptItems is the most room that an empty queue keeps, so that a burst is not paid for ever after.
const keptItems = 64

// A Queue gives out its items first in, first out. The zero Queue is empty.
type Queue[T any] struct {
	items     []T // its length is a power of two
	head, len int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return q.len }

// At returns the item that is i from the front. It is valid until the next Push.
func (q *Queue[T]) At(i int) *T { return &q.items[(q.head+i)&(len(q.items)-1)] }

// Push adds an item at the back.
func (q *Queue[T]) Push(item T) {
	if q.len == len(q.items) {
		grown := make([]T, max(2*q.len, 4))
		copy(grown[copy(grown, q.items[q.head:]):], q.items[:q.head])
		q.items, q.head = grown, 0
	}
	*q.At(q.len) = item
	q.len++
}

// Pop removes the front item, which must exist.
func (q *Queue[T]) Pop() T {
	var item T
	front := q.At(0)
	item, *front = *front, item
	q.head, q.len = (q.head+1)&(len(q.items)-1), q.len-1
	if q.len == 0 {
		q.head = 0 // A steady flow then stays within a few cache lines.
		if len(q.items) > keptItems {
			q.items = nil
		}
	}
	return item
}

// Trim gives back the memory of an empty queue.
func (q *Queue[T]) Trim() {
	if q.len == 0 {
		*q = Queue[T]{}
	}
}

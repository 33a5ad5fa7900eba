package transport

import "sync"

// An Outbox is the send queue of a client that is no [Conn], such as a
// WebSocket. Anyone puts, and one writer takes.
type Outbox struct {
	filled chan struct{} // holds one signal while there are messages

	mu    sync.Mutex
	queue queue
}

// NewOutbox returns one that holds up to limit messages.
func NewOutbox(limit int) *Outbox {
	return &Outbox{filled: make(chan struct{}, 1), queue: queue{limit: limit}}
}

// Put queues a message as [Conn.SendLatest] does. It returns false if that was
// one too many, and the client is to be dropped.
func (o *Outbox) Put(key any, message []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.queue.empty() {
		select {
		case o.filled <- struct{}{}:
		default:
		}
	}
	_, overflowed := o.queue.push(key, message)
	return !overflowed
}

// Take waits for messages or for done, and returns all that there are, joined.
func (o *Outbox) Take(done <-chan struct{}) []byte {
	select {
	case <-o.filled:
	case <-done:
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.queue.take(nil, true)
}

package host

// An Outbox is the send queue of a client that is no [Conn], such as a
// WebSocket. Anyone puts, and one writer takes.
type Outbox struct{ queue *queue }

// NewOutbox returns one that holds up to limit messages.
func NewOutbox(limit int) *Outbox { return &Outbox{newQueue(limit, 0, nil)} }

// Put queues a message as [Conn.SendLatest] does. It returns false if that was
// one too many, and the client is to be dropped.
func (o *Outbox) Put(key any, message []byte) bool {
	_, overflowed := o.queue.push(entry{key, message}, false)
	return !overflowed
}

// Take waits for messages or for done, and returns all that there are, joined.
func (o *Outbox) Take(done <-chan struct{}) []byte {
	o.queue.wait(done)
	return o.queue.take(nil, true)
}

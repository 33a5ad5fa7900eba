package uo

import (
	"sync"

	"github.com/retrowire/retrowire/wire"
)

// Relays carries each client's version from its login connection, where it is
// told, to its game connection, which has only the relay key. Streams that share
// one note each [PlayServerAck] that they read or write.
//
// It keeps at least the last 32,768 keys, and authenticates nothing. The zero
// value is ready, and it is safe for concurrent use.
type Relays struct {
	mu           sync.Mutex
	newer, older map[uint32]relayed
}

const relaysKept = 1 << 15

type relayed struct {
	version  wire.Version
	reported bool
}

func (r *Relays) add(key uint32, client relayed) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || len(r.newer) == relaysKept {
		r.newer, r.older = make(map[uint32]relayed), r.newer
	}
	r.newer[key] = client
}

// find leaves the key in place, since a proxy may look twice.
func (r *Relays) find(key uint32) (client relayed, found bool) {
	if r == nil {
		return client, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	client, found = r.newer[key]
	if !found {
		client, found = r.older[key]
	}
	return client, found
}

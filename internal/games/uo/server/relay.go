package server

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/wire"
)

// A ticket carries a login over to the game connection.
type ticket struct {
	session *account.Session
	// credentials spares the second connection a second slow hash.
	credentials [sha256.Size]byte
	version     wire.Version
	reported    bool // whether the client told its version
	issued      time.Time
}

func digest(name, password string) [sha256.Size]byte {
	return sha256.Sum256([]byte(names.Fold(name) + "\x00" + password))
}

// A relay holds the tickets, each under a random key that is good once and not
// for long. Each costs a login, which bounds their number.
type relay struct {
	lifetime time.Duration

	mu      sync.Mutex
	tickets map[uint32]ticket
	swept   time.Time
}

func (r *relay) issue(t ticket, now time.Time) (key uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.swept) > r.lifetime {
		r.sweep(now)
	}
	for !r.usable(key) {
		var random [4]byte
		_, _ = rand.Read(random[:]) // It never fails.
		key = binary.BigEndian.Uint32(random[:])
	}
	t.issued = now
	r.tickets[key] = t
	return key
}

// usable rules out a key that begins with 0xef. It comes back as a bare seed, and
// would be taken for the packet with that id.
func (r *relay) usable(key uint32) bool {
	_, taken := r.tickets[key]
	return key != 0 && key>>24 != 0xef && !taken
}

func (r *relay) sweep(now time.Time) {
	fresh := make(map[uint32]ticket)
	for key, t := range r.tickets {
		if now.Sub(t.issued) <= r.lifetime {
			fresh[key] = t
		}
	}
	r.tickets, r.swept = fresh, now
}

// redeem uses the key up, but only for its owner: a stranger's guess spoils
// nobody's login.
func (r *relay) redeem(key uint32, name, password string, now time.Time) (ticket, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, ok := r.tickets[key]
	if !ok || now.Sub(t.issued) > r.lifetime || t.credentials != digest(name, password) {
		return ticket{}, false
	}
	delete(r.tickets, key)
	return t, true
}

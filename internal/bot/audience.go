package bot

import (
	"slices"
	"sync"
	"time"
)

// An Audience is the bots who must all be told what one of them does: those in a room,
// in a guild or on a board.
type Audience struct {
	mu      sync.Mutex
	members []*Bot // replaced and never changed, so that it can be read unlocked
}

// Enter adds the bot for the rest of its visit. The server must have let it in
// by now.
func (b *Bot) Enter(c *Audience) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.members = append(slices.Clip(c.members), b)
	b.audiences = append(b.audiences, c)
}

func (b *Bot) leaveAudiences() {
	for _, c := range b.audiences {
		c.mu.Lock()
		c.members = slices.DeleteFunc(slices.Clone(c.members), func(member *Bot) bool { return member == b })
		c.mu.Unlock()
	}
}

func (c *Audience) all() []*Bot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.members
}

// ExpectInAll counts a request that the bot is about to send, and has the whole audience
// expect it: the bot itself as own, and the rest as others.
func (b *Bot) ExpectInAll(c *Audience, own, others Event, key any, due time.Time) {
	b.Sent()
	for _, member := range c.all() {
		if member == b {
			b.Expect(own, key, due)
		} else {
			member.Expect(others, key, due)
		}
	}
}

// An Index holds one V for each key that has been asked for. Its zero value is
// empty.
type Index[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]*V
}

// At returns the key's value, which is at first the zero V.
func (x *Index[K, V]) At(key K) *V {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.values == nil {
		x.values = make(map[K]*V)
	}
	if x.values[key] == nil {
		x.values[key] = new(V)
	}
	return x.values[key]
}

// find returns nil for a key that At has not seen.
func (x *Index[K, V]) find(key K) *V {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.values[key]
}

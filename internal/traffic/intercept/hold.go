package intercept

import (
	"errors"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// A HoldFilter selects the messages that wait for a person. The zero value selects none.
type HoldFilter struct {
	Text   string
	Filter *filter.Filter
}

// SetHold replaces the hold filter. What is held already stays so.
func (i *Interceptor) SetHold(hold HoldFilter) {
	i.hold.Store(&hold)
	if hold.Filter != nil {
		i.activate()
	}
}

// Hold returns the hold filter.
func (i *Interceptor) Hold() HoldFilter { return *i.hold.Load() }

// A Held is a message that waits for a person. Its ID counts from 1, and is never used again.
type Held struct {
	ID      int
	Message *traffic.Message

	decided chan decision
}

// A decision is to send these bytes or, if there are none, to drop the message.
type decision struct {
	bytes []byte
	by    string
}

func (i *Interceptor) addHeld(m *traffic.Message) *Held {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lastHeld++
	h := &Held{ID: i.lastHeld, Message: m, decided: make(chan decision, 1)}
	i.held[h.ID] = h
	return h
}

// Held returns the messages that wait, the oldest first.
func (i *Interceptor) Held() []*Held {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.SortedFunc(maps.Values(i.held), func(a, b *Held) int { return a.ID - b.ID })
}

// ErrNotHeld means that a message no longer waits.
var ErrNotHeld = errors.New("the message has been sent on or dropped, or its connection is closed")

// FindHeld returns a message that waits.
func (i *Interceptor) FindHeld(id int) (*traffic.Message, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if h := i.held[id]; h != nil {
		return h.Message, nil
	}
	return nil, ErrNotHeld
}

// Release sends bytes, edited or not, in the place of a held message.
func (i *Interceptor) Release(id int, data []byte) error {
	return i.decide(id, decision{data, byInspector})
}

// Drop gives up a held message.
func (i *Interceptor) Drop(id int) error { return i.decide(id, decision{nil, byInspector}) }

func (i *Interceptor) decide(id int, d decision) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	h := i.held[id]
	if h == nil {
		return ErrNotHeld
	}
	delete(i.held, id)
	h.decided <- d
	return nil
}

package intercept

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

// What can change a message, as its mark names it.
const (
	byDrop      = "--drop"
	bySet       = "--set"
	byHook      = "--hook"
	byInspector = "the inspector"
	byClosing   = "the end of its connection"
)

// An item is a message on its way out, or one that is dropped and has yet to be shown as that.
type item struct {
	message *traffic.Message
	// frame is the one that has led to the message, and says how it is carried.
	frame link.Frame
	due   time.Time // zero unless it is delayed
	held  *Held
}

// applyRules appends the items that a frame leads to.
func (d *direction) applyRules(items []item, frame link.Frame) []item {
	c := d.connection
	if frame.Form != link.Whole {
		if len(frame.Bytes) > 0 && !d.warnedUnframed {
			d.warnedUnframed = true
			c.interceptor.warn("some bytes are no whole message, and pass without the rules", "connection", c.shown.ID, "from", d.from)
		}
		return append(items, item{message: c.readUnframed(frame), frame: frame})
	}
	messages := []*traffic.Message{d.dropAndSet(c.read(frame.Context, frame.Bytes))}
	for _, hook := range c.interceptor.rules.Hooks {
		var answers []*traffic.Message
		for _, m := range messages {
			answers = append(answers, d.askHook(hook, m)...)
		}
		messages = answers
	}
	for _, m := range messages {
		items = append(items, d.schedule(item{message: m, frame: frame}))
	}
	return items
}

// decoded returns m in a form that is decoded once however many filters look at it. That is valid
// until the next call with another message.
func (d *direction) decoded(m *traffic.Message) *traffic.Message {
	if d.loadedFrom != m {
		d.loadedFrom, d.loaded = m, d.scratch.Load(m)
	}
	return d.loaded
}

func (d *direction) dropAndSet(m *traffic.Message) *traffic.Message {
	c, rules := d.connection, d.connection.interceptor.rules
	for _, drop := range rules.Drops {
		if selected, rest := drop.Apply(d.decoded(m)); rest != nil {
			m = c.changed(m, rest, byDrop)
		} else if selected {
			return dropped(m, byDrop)
		}
	}
	for index, set := range rules.Sets {
		if data, err := set.Apply(d.decoded(m)); err != nil {
			c.interceptor.warnOfSet(index, m, err)
		} else if data != nil {
			m = c.changed(m, data, bySet)
		}
	}
	return m
}

// askHook marks a hook's answers. The one that stands for m is the first that equals it, or else
// the first from the same side. All others are added.
func (d *direction) askHook(hook *rule.Hook, m *traffic.Message) (messages []*traffic.Message) {
	if m.Was(traffic.Dropped) {
		return []*traffic.Message{m}
	}
	answers := hook.Apply(d.decoded(m))
	own := slices.IndexFunc(answers, func(a rule.Answer) bool { return a.From == m.From && bytes.Equal(a.Bytes, m.Bytes) })
	if own < 0 {
		own = slices.IndexFunc(answers, func(a rule.Answer) bool { return a.From == m.From })
	}
	if own < 0 {
		messages = append(messages, dropped(m, byHook))
	}
	for i, a := range answers {
		if i == own {
			messages = append(messages, d.connection.changed(m, a.Bytes, byHook))
		} else {
			messages = append(messages, d.connection.added(a.Context, a.Bytes, byHook))
		}
	}
	return messages
}

// schedule says what the item waits for. The delays of several rules add up.
func (d *direction) schedule(it item) item {
	i, m := d.connection.interceptor, it.message
	if m.Was(traffic.Dropped) {
		return it
	}
	var delay time.Duration
	for _, r := range i.rules.Delays {
		if r.Filter.Match(d.decoded(m)) {
			delay += r.Duration
		}
	}
	hold := i.Hold().Filter
	holds := hold != nil && hold.Match(d.decoded(m))
	if delay > 0 {
		it.due = m.Time.Add(delay)
		m.Amend().Note = "delayed by " + delay.String()
	}
	if holds {
		it.held = i.addHeld(m)
	}
	return it
}

// changed returns the message that has the given bytes in the place of m's.
func (c *Connection) changed(m *traffic.Message, data []byte, by string) *traffic.Message {
	if bytes.Equal(data, m.Bytes) {
		return m
	}
	change := traffic.Change{Kind: traffic.Changed, By: by, Before: m}
	if earlier := m.Extras().Change; earlier != nil {
		change = *earlier
		if !strings.Contains(change.By, by) {
			change.By += " and " + by
		}
	}
	other := c.read(m.Context(), data)
	other.Amend().Change = &change
	return other
}

func (c *Connection) added(ctx wire.Context, data []byte, by string) *traffic.Message {
	m := c.read(ctx, data)
	m.Amend().Change = &traffic.Change{Kind: traffic.Added, By: by}
	return m
}

// dropped returns a marked copy of m, which others may be reading.
func dropped(m *traffic.Message, by string) *traffic.Message {
	extras, change := m.Extras(), &traffic.Change{Kind: traffic.Dropped, By: by}
	if extras.Change != nil {
		change.Before = extras.Change.Before
	}
	extras.Change = change
	marked := rule.WithBytes(m, m.Bytes)
	*marked.Amend() = extras
	return marked
}

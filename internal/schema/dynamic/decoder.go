package dynamic

import (
	"errors"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A Decoder decodes message after message in the same memory: each result is valid
// until its next call. The zero Decoder is ready, and is for one goroutine.
type Decoder struct {
	decoder
	reader wire.Reader
	result Message
}

// Decode is [Codec.Decode].
func (d *Decoder) Decode(c *Codec, b []byte, ctx wire.Context) *Message {
	m := &d.result
	*m = Message{Protocol: c.Protocol.Name, From: ctx.From, Version: ctx.Version, Bytes: b, Size: len(b)}
	m.State, m.Root = stateName(c.Protocol, ctx.State), d.start(c, b, ctx)
	d.leftover(d.message(m.Root, c.Protocol.RootOf(ctx.State), nil))
	m.Root.End, m.Recalled = d.r.Pos(), d.recalled
	errors.As(d.r.Err(), &m.Err)
	return m
}

// Identify reads a message's headers alone, and returns its name. For
// [UnknownName] it also says why.
func (d *Decoder) Identify(c *Codec, b []byte, ctx wire.Context) (name string, unknown *Unknown) {
	steps, unknown := d.identify(d.start(c, b, ctx), c.Protocol.RootOf(ctx.State))
	switch {
	case !d.ok():
		return UnknownName, &Unknown{Why: "it ends before its id does"}
	case unknown != nil:
		return UnknownName, unknown
	}
	return steps[len(steps)-1].Member.Message.Name, nil
}

func (d *Decoder) start(c *Codec, b []byte, ctx wire.Context) (root *Node) {
	if d.codec != nil && d.layouts == nil { // of no use to a Decoder that runs once
		d.layouts = map[layoutKey]layout{}
	}
	d.reader = *wire.NewReader(b, ctx)
	d.codec, d.r, d.recalled = c, &d.reader, nil
	d.nodes.reset()
	d.records.reset()
	d.measures.reset()
	return d.newNode("", "", nil)
}

// A pool hands out values, and after a reset the same ones again.
type pool[T any] struct {
	all  []*T
	used int
}

// maxPooled keeps one huge message from holding on to its memory.
const maxPooled = 4096

func (p *pool[T]) next() *T {
	p.used++
	if p.used > len(p.all) {
		p.all = append(p.all, new(T))
	}
	return p.all[p.used-1]
}

func (p *pool[T]) reset() {
	p.used = 0
	if len(p.all) > maxPooled {
		p.all = nil
	}
}

func (d *decoder) newRecord(n *Node) *record {
	rec := d.records.next()
	values, measures := rec.values[:0], rec.measures[:0]
	*rec = record{}
	rec.node, rec.version, rec.values, rec.measures = n, d.r.Context().Version, values, measures
	return rec
}

// A layout is a message's statements with its headers, and its name as a node holds it.
type layout struct {
	block schema.Block
	name  any
}

type layoutKey struct {
	first, last *schema.Member
	from        wire.Side
	tagGiven    bool
}

func (d *decoder) layout(steps []schema.Step, tagGiven bool) layout {
	key := layoutKey{steps[0].Member, steps[len(steps)-1].Member, d.r.Context().From, tagGiven}
	if known, ok := d.layouts[key]; ok {
		return known
	}
	l := layout{key.last.Message.Layout(steps), key.last.Message.Name}
	if tagGiven {
		l.block = l.block.WithoutTags()
	}
	if d.layouts != nil {
		d.layouts[key] = l
	}
	return l
}

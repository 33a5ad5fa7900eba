// Package diff compares two recordings. It pairs their connections, lines up what each side of
// a pair has sent, and compares the fields of messages that stand in the same place.
//
// What is another in each run does not count: times, addresses, the order of one side's messages
// against the other's, and what the schema marks as chosen or varying.
package diff

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/wire"
)

// Options say what counts.
type Options struct {
	// Filter selects the messages that are compared.
	Filter *filter.Filter
	Ignore Ignore
	// Reveal has secrets compared and shown, if neither recording has them masked.
	Reveal bool
	// Replayed says that B is a replay of A: its connections have A's numbers, and only answers count.
	Replayed bool
}

// An Outcome is how a message of one recording stands to the other recording.
type Outcome uint8

// The outcomes.
const (
	Same      Outcome = iota
	Different         // in some fields
	Missing           // from B
	Extra             // in B
	Moved             // the same, but out of order
)

var outcomeNames = [...]string{"same", "different", "missing", "extra", "moved"}

func (o Outcome) String() string { return outcomeNames[o] }

// A Pair is a message and its like in the other recording, if it has one.
type Pair struct {
	Outcome Outcome
	From    wire.Side
	Name    string
	A, B    Place
	Fields  []Field
}

// A Connection is one of A's with its twin in B. Either may be nil.
type Connection struct {
	A, B  *traffic.Connection
	Pairs []Pair
}

// A Result is two recordings, lined up.
type Result struct {
	A, B        *Recording
	Connections []Connection
	// Counts are of the pairs, by outcome.
	Counts [len(outcomeNames)]int

	// Unasked counts the messages of a replay, and of its recording, that are left out as no answers.
	Unasked int

	reveal bool
}

// Differences returns how many pairs are not the same.
func (r *Result) Differences() int {
	return r.Counts[Different] + r.Counts[Missing] + r.Counts[Extra] + r.Counts[Moved]
}

// CountsByName returns the counts under the names of their outcomes.
func (r *Result) CountsByName() map[string]int {
	counts := map[string]int{}
	for outcome, count := range r.Counts {
		counts[outcomeNames[outcome]] = count
	}
	return counts
}

type comparison struct {
	Options
	Comparer
	a, b               *Recording
	scratchA, scratchB traffic.Scratch
	varying            map[*traffic.Protocol]map[string]bool
	unasked            int
}

// Compare lines up two recordings.
func Compare(a, b *Recording, o Options) *Result {
	c := comparison{Options: o, a: a, b: b, varying: map[*traffic.Protocol]map[string]bool{}}
	c.ignore, c.secrets = o.Ignore, o.Reveal && !a.lacksSecrets() && !b.lacksSecrets()
	inA, inB := c.conversations(a), c.conversations(b)
	r := &Result{A: a, B: b, Unasked: c.unasked, reveal: c.secrets}
	for i, j := range c.twins(inA, inB) {
		twin := new(conversation)
		if j != none {
			twin, inB[j] = inB[j], nil
		}
		r.add(c.connection(inA[i], twin))
	}
	for _, unpaired := range inB {
		if unpaired != nil {
			r.add(c.connection(new(conversation), unpaired))
		}
	}
	return r
}

func (r *Result) add(c Connection) {
	for _, p := range c.Pairs {
		r.Counts[p.Outcome]++
	}
	r.Connections = append(r.Connections, c)
}

func (c *comparison) connection(a, b *conversation) Connection {
	sent := c.pairs(wire.Client, &a.sides[0], &b.sides[0])
	answered := c.pairs(wire.Server, &a.sides[1], &b.sides[1])
	merged := make([]Pair, 0, len(sent)+len(answered))
	for len(sent) > 0 && len(answered) > 0 {
		if sent[0].before(&answered[0]) {
			merged, sent = append(merged, sent[0]), sent[1:]
		} else {
			merged, answered = append(merged, answered[0]), answered[1:]
		}
	}
	return Connection{a.connection, b.connection, append(append(merged, sent...), answered...)}
}

func (p *Pair) before(other *Pair) bool {
	if p.Outcome == Extra || other.Outcome == Extra {
		return p.B.Number < other.B.Number
	}
	return p.A.Number < other.A.Number
}

func (c *comparison) pairs(from wire.Side, a, b *side) []Pair {
	edits := match(a.tokens, b.tokens)
	pairs := make([]Pair, len(edits))
	for i, e := range edits {
		p := &pairs[i]
		p.From = from
		if e.a != none {
			p.Outcome, p.Name, p.A = Missing, a.items[e.a].name, a.items[e.a].Place
		}
		if e.b != none {
			p.Outcome, p.Name, p.B = Extra, b.items[e.b].name, b.items[e.b].Place
		}
		if e.a == none || e.b == none {
			continue
		}
		if a.tokens[e.a] != b.tokens[e.b] || a.items[e.a].unsure {
			p.Fields = c.differences(p.A, p.B)
		}
		switch {
		case p.Fields != nil:
			p.Outcome = Different
		case e.moved:
			p.Outcome = Moved
		default:
			p.Outcome = Same
		}
	}
	return pairs
}

// differences gives what is no field a path in parentheses.
func (c *comparison) differences(inA, inB Place) (fields []Field) {
	a, b := c.scratchA.Load(&c.a.Messages[inA.Number-1]), c.scratchB.Load(&c.b.Messages[inB.Number-1])
	differ := func(path string, a, b []byte) {
		if !bytes.Equal(a, b) {
			fields = append(fields, Field{Path: path, A: a, B: b})
		}
	}
	failedA, failedB := a.Tree().Err, b.Tree().Err
	if a.Bytes == nil && b.Bytes == nil || a.Bytes != nil && b.Bytes != nil { // Else only one side's fields have types.
		fields = c.Fields(Parts(a)[inA.Part], Parts(b)[inB.Part])
	}
	if failedA != nil || failedB != nil || a.Bytes == nil || b.Bytes == nil {
		differ("(size)", strconv.AppendInt(nil, int64(a.Size()), 10), strconv.AppendInt(nil, int64(b.Size()), 10))
		differ("(error)", cause(failedA), cause(failedB))
	}
	if failedA != nil && failedB != nil && a.Bytes != nil && b.Bytes != nil {
		restA, restB := unread(a), unread(b)
		if !c.secrets && restA != restB { // What cannot be read may be a password.
			restA, restB = dynamic.Mask, dynamic.Mask+" (other bytes)"
		}
		differ("(unread bytes)", dynamic.AppendString(nil, restA), dynamic.AppendString(nil, restB))
	}
	return fields
}

func cause(err *wire.Error) []byte {
	if err == nil {
		return nil
	}
	return dynamic.AppendString(nil, err.Err.Error())
}

func unread(m *traffic.Message) string {
	return hex.EncodeToString(m.Bytes[min(max(m.Tree().Err.Bit/8, 0), len(m.Bytes)):])
}

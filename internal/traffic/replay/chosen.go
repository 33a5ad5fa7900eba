package replay

import (
	"iter"
	"math"
	"unicode"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// A value is one that a server has chosen, with the name that the schema gives to its like.
type value struct {
	name   string
	number uint64
	text   string // or bytes
	// masked is set for a secret that the recording lacks, which stands for the latest of its name.
	masked bool
}

// chosenIn yields the fields below a node that hold chosen values.
func chosenIn(parent *dynamic.Node) iter.Seq[*dynamic.Node] {
	return func(yield func(*dynamic.Node) bool) {
		for _, n := range parent.All() {
			if n.Chosen != "" && n.Kind == dynamic.Leaf && !yield(n) {
				return
			}
		}
	}
}

func valueOf(m *traffic.Message, n *dynamic.Node) value {
	v := value{name: n.Chosen, masked: isMasked(m, n)}
	if v.masked {
		return v
	}
	switch held := n.Value.(type) {
	case uint64:
		v.number = held
	case string:
		v.text = held
	case []byte:
		v.text = string(held)
	}
	return v
}

// assignTo gives a field the value, in the field's own form.
func (v value) assignTo(n *dynamic.Node) {
	switch n.Value.(type) {
	case uint64:
		n.Value = v.number
	case string:
		n.Value = v.text
	case []byte:
		n.Value = []byte(v.text)
	}
}

// isID reports whether the value is of a chosen type, and so names one thing for as long as a connection
// lasts. Any other, such as a key, is good until the server gives the next.
func (v value) isID() bool { return unicode.IsUpper(rune(v.name[0])) }

// allOnes returns the value of n's integer type in which every bit is set.
func allOnes(n *dynamic.Node) uint64 {
	if t := schema.IntOf(n.Type); t != nil && !t.Signed {
		return math.MaxUint64 >> (64 - t.Bits)
	}
	return math.MaxUint64
}

// A dictionary says what the new server has chosen where the recorded one chose something else.
type dictionary struct {
	// earlier is that of the connection that led to this one.
	earlier *dictionary
	live    map[value]value
	taken   map[value]bool  // the live ids
	begun   map[string]bool // the names of which a value is known
	// latest holds, by name, the newest key that the server has given.
	latest map[string]value
}

func newDictionary() *dictionary {
	return &dictionary{nil, map[value]value{}, map[value]bool{}, map[string]bool{}, map[string]value{}}
}

// isNobody reports whether an id is one of the two that protocols keep for nothing and no one. The
// first id that a client is told is its own, and may be any.
func (d *dictionary) isNobody(v value, n *dynamic.Node) bool {
	return v.isID() && d.begun[v.name] && (v.number == 0 || v.number == allOnes(n))
}

// contradicts reports whether two ids are known to be of different things.
func (d *dictionary) contradicts(recorded, live value) bool {
	known, isKnown := d.live[recorded]
	return recorded.isID() && (isKnown && known != live || !isKnown && d.taken[live])
}

func (d *dictionary) learn(recorded, live value) {
	if d.contradicts(recorded, live) {
		return
	}
	d.live[recorded], d.begun[recorded.name] = live, true
	if recorded.isID() {
		d.taken[live] = true
	} else {
		d.latest[recorded.name] = live
	}
}

// translate returns what is to be sent for a recorded value of the field n.
func (d *dictionary) translate(v value, n *dynamic.Node) (value, bool) {
	for in := d; in != nil; in = in.earlier {
		if live, known := in.live[v]; known && !v.masked {
			return live, true
		}
		// A secret that the recording has masked, or whose redirect it lacks, can only be the newest.
		if live, known := in.latest[v.name]; known && (v.masked || n.Secret && in != d) {
			return live, true
		}
	}
	// The top bit of an id may be a flag, as it is when Ultima Online asks for a paperdoll.
	if flag := allOnes(n) - allOnes(n)>>1; v.isID() && v.number&flag != 0 && v.number != allOnes(n) {
		v.number &^= flag
		live, known := d.translate(v, n)
		live.number |= flag
		return live, known
	}
	return v, false
}

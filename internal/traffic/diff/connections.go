package diff

import "github.com/retrowire/retrowire/wire"

// A signature is sums of a connection's messages, by which its twin in another recording is found.
// Clients that start together do not connect in the same order each time.
type signature struct {
	client, server uint64
	sent           int
	// opening[i] is of the client's first i+1 messages.
	opening   [8]uint64
	firstKind uint64
}

func (l *signature) add(from wire.Side, t token) {
	if from == wire.Server {
		l.server = mix(l.server, t.sum)
		return
	}
	l.client = mix(l.client, t.sum)
	if l.sent == 0 {
		l.firstKind = t.kind
	}
	if l.sent < len(l.opening) {
		l.opening[l.sent] = l.client
	}
	l.sent++
}

// tests returns what twins may share, from the most telling down. One of 0 tells nothing.
func (l *signature) tests() []uint64 {
	o := l.opening
	return []uint64{mix(l.client, l.server), l.client, o[7], o[5], o[3], o[2], o[1], o[0], l.firstKind, 1}
}

// twins returns, for each of a's conversations, the index of one of b's or none.
func (c *comparison) twins(a, b []*conversation) []int {
	type key struct {
		protocol string
		test     uint64
	}
	keys := func(v *conversation) (all []key) {
		tests := v.signature.tests()
		if c.Replayed {
			tests = []uint64{uint64(v.connection.ID) + 1}
		}
		for _, test := range tests {
			all = append(all, key{v.connection.Protocol.Name(), test})
		}
		return all
	}
	twins, taken := make([]int, len(a)), make([]bool, len(b))
	keysA, keysB := make([][]key, len(a)), make([][]key, len(b))
	rounds := 0
	for i, v := range a {
		twins[i], keysA[i] = none, keys(v)
		rounds = len(keysA[i])
	}
	for j, v := range b {
		keysB[j] = keys(v)
	}
	for round := range rounds {
		free := map[key][]int{}
		for j := range b {
			switch k := keysB[j][round]; {
			case taken[j] || k.test == 0:
			case j < len(a) && twins[j] == none && keysA[j][round] == k: // Of equal ones, each keeps its place.
				twins[j], taken[j] = j, true
			default:
				free[k] = append(free[k], j)
			}
		}
		for i := range a {
			if k := keysA[i][round]; twins[i] == none && len(free[k]) > 0 {
				twins[i], free[k] = free[k][0], free[k][1:]
				taken[twins[i]] = true
			}
		}
	}
	return twins
}

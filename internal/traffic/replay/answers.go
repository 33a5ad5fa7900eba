package replay

import (
	"cmp"
	"slices"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
)

// An answer is a server's message, or one that it carries.
type answer struct {
	message *traffic.Message
	node    *dynamic.Node
	sum     uint64
	paired  bool
}

// A tally follows one connection's answers of one name.
type tally struct {
	// owed is how many more the recording has had by now. It is negative if the new server is ahead.
	owed int
	// failed is set once one has failed to come, as do those that a server sends unasked.
	failed bool
	// These have chosen values, and no partner yet.
	recorded, live []*answer
}

// answers is what a connection has been told, in the recording and now.
type answers struct {
	tallies map[string]*tally
	// unsettled are the tallies that have new answers to pair.
	unsettled  []*tally
	dictionary *dictionary
	comparer   *diff.Comparer
	// These hold each server's chosen values, with the name of the answer that first had it.
	recordedFirst, liveFirst map[value]string
	// hopeless holds the recorded values that are not to be waited for any more.
	hopeless map[value]bool
}

func newAnswers(comparer *diff.Comparer) answers {
	return answers{
		tallies: map[string]*tally{}, dictionary: newDictionary(), comparer: comparer,
		recordedFirst: map[value]string{}, liveFirst: map[value]string{}, hopeless: map[value]bool{},
	}
}

func (a *answers) tally(name string) *tally {
	if a.tallies[name] == nil {
		a.tallies[name] = new(tally)
	}
	return a.tallies[name]
}

// keep notes an answer that has something to teach. Its node must be its own.
func (a *answers) keep(t *tally, among *[]*answer, first map[value]string, m *traffic.Message, node *dynamic.Node) {
	teaches := false
	for n := range chosenIn(node) {
		v := valueOf(m, n)
		first[v], teaches = cmp.Or(first[v], node.Text()), true
	}
	if !teaches {
		return
	}
	*among = append(*among, &answer{message: m, node: node, sum: a.comparer.Sum(node)})
	if !slices.Contains(a.unsettled, t) {
		a.unsettled = append(a.unsettled, t)
	}
}

// maxUnpaired is how many answers of one name, on each side, wait for a partner. It is also how far
// from an answer's place its partner is looked for, unless they are equal.
const maxUnpaired = 32

// settle pairs recorded answers with new ones, and learns the chosen values of each pair. It goes by name
// in the order of their coming, since the message that brings a thing in tells most about it.
func (a *answers) settle() {
	for _, t := range a.unsettled {
		a.pairEqual(t)
		a.pairNearest(t)
		t.recorded, t.live = t.recorded[max(len(t.recorded)-maxUnpaired, 0):], t.live[max(len(t.live)-maxUnpaired, 0):]
	}
	a.unsettled = a.unsettled[:0]
}

func (a *answers) pairEqual(t *tally) {
	bySum := map[uint64][]*answer{}
	for _, live := range t.live {
		bySum[live.sum] = append(bySum[live.sum], live)
	}
	for _, recorded := range t.recorded {
		equal := bySum[recorded.sum]
		near := equal[:min(len(equal), maxUnpaired)]
		at := slices.IndexFunc(near, func(live *answer) bool { return a.pair(recorded, live) })
		if at >= 0 {
			copy(equal[1:], equal[:at])
			bySum[recorded.sum] = equal[1:]
		}
	}
	t.dropPaired()
}

// pairNearest begins with the answers that differ least.
func (a *answers) pairNearest(t *tally) {
	type candidate struct {
		recorded, live *answer
		distance       int
	}
	var candidates []candidate
	for i, recorded := range t.recorded {
		for _, live := range t.live[min(max(i-maxUnpaired, 0), len(t.live)):min(i+maxUnpaired, len(t.live))] {
			if a.agree(recorded, live) {
				distance := len(a.comparer.Fields(recorded.node, live.node))
				candidates = append(candidates, candidate{recorded, live, distance})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(x.distance, y.distance) })
	for _, c := range candidates {
		a.pair(c.recorded, c.live)
	}
	t.dropPaired()
}

func (t *tally) dropPaired() {
	isPaired := func(a *answer) bool { return a.paired }
	t.recorded, t.live = slices.DeleteFunc(t.recorded, isPaired), slices.DeleteFunc(t.live, isPaired)
}

// agree reports whether two answers may be about the same thing, which is that of their first id.
func (a *answers) agree(recorded, live *answer) bool {
	first, second := firstID(recorded.node), firstID(live.node)
	if first == nil || second == nil {
		return true
	}
	old, now := valueOf(recorded.message, first), valueOf(live.message, second)
	return !a.dictionary.contradicts(old, now) &&
		a.dictionary.isNobody(old, first) == a.dictionary.isNobody(now, second)
}

func firstID(parent *dynamic.Node) *dynamic.Node {
	for _, n := range parent.Children {
		if n.Kind == dynamic.Leaf && n.Chosen != "" && (value{name: n.Chosen}).isID() {
			return n
		}
	}
	return nil
}

// pair joins two answers if both are free and they agree.
func (a *answers) pair(recorded, live *answer) bool {
	if recorded.paired || live.paired || !a.agree(recorded, live) {
		return false
	}
	recorded.paired, live.paired = true, true
	labeler, _ := live.message.Connection.Protocol.Tracker.(traffic.Labeler)
	a.comparer.EachChosen(recorded.node, live.node, func(first, second *dynamic.Node) {
		old, now := valueOf(recorded.message, first), valueOf(live.message, second)
		switch name := recorded.node.Text(); {
		case old.isID() && a.recordedFirst[old] != name && a.liveFirst[now] != name:
			// Two later mentions, such as that a thing is gone, are alike whatever things they are about.
		case a.dictionary.isNobody(old, first) || a.dictionary.isNobody(now, second):
		case labeler != nil && labeler.Labels(first.Name) && (first.Label == "" || first.Label != second.Label):
			// One without a label has a fixed meaning, and two with different labels are different people.
			a.hopeless[old] = true
		default:
			a.dictionary.learn(old, now)
		}
	})
	return true
}

package diff

import (
	"cmp"
	"slices"
)

// A token stands for a message or an item of a list. Two of one kind may be the same thing with
// other values, and two with one sum are equal.
type token struct {
	kind, sum uint64
	traits    traits
}

// An edit joins an index of each sequence. One of them is none if the other has no partner.
type edit struct {
	a, b  int
	moved bool
}

const none = -1

// match lines up two sequences. Each index of each is in one edit, in the order of a.
func match(a, b []token) []edit {
	l := aligner{a: a, b: b}
	l.align(span{0, len(a), 0, len(b)}, true)
	l.pairByLikeness()
	return l.joinMoved()
}

// A span is the tokens from a up to endA, and from b up to endB.
type span struct{ a, endA, b, endB int }

type aligner struct {
	a, b  []token
	edits []edit
	// reach holds, for each cost and diagonal, how far into a one gets.
	reach []int32
}

// maxCost bounds one search, whose time and memory grow with its square.
const maxCost = 512

// align finds the fewest edits if those are few. Otherwise it cuts the span at tokens that each side
// has once, so that a long run that one side lacks does not put all the rest out of step.
func (l *aligner) align(s span, mayCut bool) {
	for s.a < s.endA && s.b < s.endB {
		cost, diagonal, done := l.search(s)
		if !done && mayCut {
			l.alignBetweenAnchors(s)
			return
		}
		s.a, s.b = l.trace(s, cost, diagonal)
	}
	for ; s.a < s.endA; s.a++ {
		l.edits = append(l.edits, edit{a: s.a, b: none})
	}
	for ; s.b < s.endB; s.b++ {
		l.edits = append(l.edits, edit{a: none, b: s.b})
	}
}

func (l *aligner) alignBetweenAnchors(s span) {
	for _, anchor := range l.anchors(s) {
		l.align(span{s.a, anchor.a, s.b, anchor.b}, false)
		l.edits = append(l.edits, anchor)
		s.a, s.b = anchor.a+1, anchor.b+1
	}
	l.align(s, false)
}

// anchors returns the longest chain, in the order of both sides, of tokens that each side has once.
func (l *aligner) anchors(s span) []edit {
	inA, inB := onlyPlaces(l.a, s.a, s.endA), onlyPlaces(l.b, s.b, s.endB)
	type link struct {
		edit
		previous *link
	}
	var ends []*link // of the best chain of each length
	for i := s.a; i < s.endA; i++ {
		j, shared := inB[l.a[i].sum]
		if !shared || j == none || inA[l.a[i].sum] == none {
			continue
		}
		at, _ := slices.BinarySearchFunc(ends, j, func(end *link, j int) int { return cmp.Compare(end.b, j) })
		if at == len(ends) {
			ends = append(ends, nil)
		}
		ends[at] = &link{edit: edit{a: i, b: j}}
		if at > 0 {
			ends[at].previous = ends[at-1]
		}
	}
	chain := make([]edit, len(ends))
	for i := len(ends) - 1; i >= 0; i-- {
		chain[i] = ends[i].edit
		if i > 0 {
			ends[i-1] = ends[i].previous
		}
	}
	return chain
}

// onlyPlaces returns the index of each sum, which is none for one that comes more than once.
func onlyPlaces(tokens []token, from, to int) map[uint64]int {
	places := make(map[uint64]int, to-from)
	for i := from; i < to; i++ {
		if _, again := places[tokens[i].sum]; again {
			places[tokens[i].sum] = none
		} else {
			places[tokens[i].sum] = i
		}
	}
	return places
}

// search is Ukkonen's edit distance, in which only a token of the same kind can replace another.
// A diagonal is an index of a less one of b. If the end costs too much, it returns the furthest point.
func (l *aligner) search(s span) (cost, diagonal int, done bool) {
	l.reach = l.reach[:0]
	furthest := -1
	for cost = range maxCost + 1 {
		for k := -cost; k <= cost; k++ {
			x, _ := l.step(s, cost, k)
			for x != none && s.a+x < s.endA && s.b+x-k < s.endB && l.a[s.a+x].sum == l.b[s.b+x-k].sum {
				x++
			}
			l.reach = append(l.reach, int32(x))
			switch {
			case x == none:
			case s.a+x == s.endA && s.b+x-k == s.endB:
				return cost, k, true
			case cost == maxCost && 2*x-k > furthest:
				furthest, diagonal = 2*x-k, k
			}
		}
	}
	return maxCost, diagonal, false
}

func (l *aligner) reached(cost, k int) int {
	if k < -cost || k > cost {
		return none
	}
	return int(l.reach[cost*cost+cost+k])
}

// step returns how far one more edit gets on a diagonal, and the diagonal that it comes from. At a tie
// it does not replace, so that two neighbours in the other order are one move and not two changes.
func (l *aligner) step(s span, cost, k int) (x, from int) {
	if cost == 0 {
		return 0, 0
	}
	x, from = l.reached(cost-1, k), k
	if x != none && s.a+x < s.endA && s.b+x-k < s.endB && l.a[s.a+x].kind == l.b[s.b+x-k].kind {
		x++
	}
	if left := l.reached(cost-1, k-1); left != none && s.a+left < s.endA && left+1 >= x {
		x, from = left+1, k-1
	}
	if above := l.reached(cost-1, k+1); above != none && s.b+above-k <= s.endB && above >= x {
		x, from = above, k+1
	}
	return x, from
}

// trace adds the edits on the way to a point that search has found, and returns that point.
func (l *aligner) trace(s span, cost, k int) (a, b int) {
	first, x := len(l.edits), l.reached(cost, k)
	a, b = s.a+x, s.b+x-k
	for ; cost >= 0; cost-- {
		start, from := l.step(s, cost, k)
		if cost > 0 && from == k {
			start = l.reached(cost-1, k) // A replaced token is joined like the equal ones after it.
		}
		for ; x > start; x-- {
			l.edits = append(l.edits, edit{a: s.a + x - 1, b: s.b + x - k - 1})
		}
		if from < k {
			x--
			l.edits = append(l.edits, edit{a: s.a + x, b: none})
		} else if from > k {
			l.edits = append(l.edits, edit{a: none, b: s.b + x - from})
		}
		k = from
	}
	slices.Reverse(l.edits[first:])
	return a, b
}

// joinMoved returns the edits with each token that both sides have, in other places, as one move.
func (l *aligner) joinMoved() []edit {
	strayA, strayB := map[uint64]bool{}, map[uint64]bool{}
	for _, e := range l.edits {
		if e.a != none && !l.equal(e) {
			strayA[l.a[e.a].sum] = true
		}
		if e.b != none && !l.equal(e) {
			strayB[l.b[e.b].sum] = true
		}
	}
	parted := make([]edit, 0, len(l.edits))
	for _, e := range l.edits {
		if e.a != none && e.b != none && !l.equal(e) && strayB[l.a[e.a].sum] && strayA[l.b[e.b].sum] {
			parted = append(parted, edit{a: e.a, b: none}, edit{a: none, b: e.b})
		} else {
			parted = append(parted, e)
		}
	}
	extra, taken := map[uint64][]int{}, map[int]bool{}
	for _, e := range parted {
		if e.a == none {
			extra[l.b[e.b].sum] = append(extra[l.b[e.b].sum], e.b)
		}
	}
	for i, e := range parted {
		if e.b != none {
			continue
		}
		if places := extra[l.a[e.a].sum]; len(places) > 0 {
			parted[i] = edit{e.a, places[0], true}
			extra[l.a[e.a].sum], taken[places[0]] = places[1:], true
		}
	}
	return slices.DeleteFunc(parted, func(e edit) bool { return e.a == none && taken[e.b] })
}

func (l *aligner) equal(e edit) bool {
	return e.a != none && e.b != none && l.a[e.a].sum == l.b[e.b].sum
}

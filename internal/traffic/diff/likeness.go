package diff

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"math/bits"
	"slices"
)

// traits are a bit for each of a token's values, from which it is quick to tell how alike two are.
type traits [4]uint64

// traitsOf takes values with commas between them.
func traitsOf(values []byte) (t traits) {
	for value := range bytes.SplitSeq(values, []byte(",")) {
		bit := crc32.ChecksumIEEE(value) % 256 // With a seeded hash, two runs could pair differently.
		t[bit/64] |= 1 << (bit % 64)
	}
	return t
}

// likeness returns what it is worth to pair two tokens. It is 0 if they cannot be a pair.
func likeness(a, b *token) int32 {
	const similar, equal = 64, 256
	switch {
	case a.sum == b.sum:
		return equal
	case a.kind != b.kind:
		return 0
	}
	var shared, all int
	for i := range a.traits {
		shared += bits.OnesCount64(a.traits[i] & b.traits[i])
		all += bits.OnesCount64(a.traits[i] | b.traits[i])
	}
	return int32(1 + similar*shared*shared/max(all*all, 1))
}

// maxGap bounds the product of the two sides' tokens in a gap that is paired by likeness.
const maxGap = 256 * 256

// pairByLikeness lines up each gap between equal tokens again. The fewest edits pair a token with any
// of its kind, but a reader wants to see a player beside that player, and not beside a passing rat.
func (l *aligner) pairByLikeness() {
	first := l.edits
	l.edits = make([]edit, 0, len(first))
	var gap span
	for len(first) > 0 {
		size := slices.IndexFunc(first, l.equal)
		if size < 0 {
			size = len(first)
		}
		size = max(size, 1)
		for _, e := range first[:size] {
			gap.endA, gap.endB = max(gap.endA, e.a+1), max(gap.endB, e.b+1)
		}
		if area := int64(gap.endA-gap.a) * int64(gap.endB-gap.b); area > 1 && area <= maxGap {
			l.alignGap(gap)
		} else {
			l.edits = append(l.edits, first[:size]...)
		}
		first, gap.a, gap.b = first[size:], gap.endA, gap.endB
	}
}

// alignGap adds the edits whose pairs have the greatest likeness in all.
func (l *aligner) alignGap(s span) {
	width := s.endB - s.b + 1
	best := make([]int32, (s.endA-s.a+1)*width) // for what is left from each two indexes on
	at := func(a, b int) *int32 { return &best[(a-s.a)*width+b-s.b] }
	for a := s.endA - 1; a >= s.a; a-- {
		for b := s.endB - 1; b >= s.b; b-- {
			*at(a, b) = max(*at(a+1, b), *at(a, b+1), *at(a+1, b+1)+likeness(&l.a[a], &l.b[b]))
		}
	}
	a, b := s.a, s.b
	for a < s.endA && b < s.endB {
		switch worth := likeness(&l.a[a], &l.b[b]); {
		case worth > 0 && *at(a, b) == *at(a+1, b+1)+worth:
			l.edits = append(l.edits, edit{a: a, b: b})
			a, b = a+1, b+1
		case *at(a, b) == *at(a+1, b):
			l.edits = append(l.edits, edit{a: a, b: none})
			a++
		default:
			l.edits = append(l.edits, edit{a: none, b: b})
			b++
		}
	}
	l.align(span{a, s.endA, b, s.endB}, false)
}

// matchInAnyOrder pairs the tokens that are most alike first, and leaves out those that get no partner.
func matchInAnyOrder(a, b []token) (edits []edit) {
	if len(a) > maxGap/max(len(b), 1) {
		return match(a, b)
	}
	type candidate struct {
		edit
		worth int32
	}
	var candidates []candidate
	for i := range a {
		for j := range b {
			if worth := likeness(&a[i], &b[j]); worth > 0 {
				candidates = append(candidates, candidate{edit{a: i, b: j}, worth})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.worth, x.worth) })
	takenA, takenB := make([]bool, len(a)), make([]bool, len(b))
	for _, c := range candidates {
		if !takenA[c.a] && !takenB[c.b] {
			takenA[c.a], takenB[c.b], edits = true, true, append(edits, c.edit)
		}
	}
	return edits
}

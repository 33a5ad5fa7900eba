package reliable

import (
	"slices"
	"sort"
)

const (
	// maxAhead is how far past the newest frame RakNet believes a number.
	maxAhead = 1_000_000
	// maxAge keeps every remembered number comparable across a wrap-around.
	maxAge = 1 << 30
	// maxGaps is more than can lie within a sender's maxSpan.
	maxGaps = 8192
)

// seen remembers which frame numbers have arrived, by the gaps between them. The
// gap of a lost unreliable frame never fills, so the oldest are forgotten.
type seen struct {
	next uint32 // one past the highest number
	gaps []gap  // oldest first
}

// A gap is the missing numbers from low up to, and not including, end.
type gap struct{ low, end uint32 }

// tooFar reports whether n is too far ahead to be believed.
func (s *seen) tooFar(n uint32) bool { return int32(n-s.next) > maxAhead }

// add notes a number, and reports whether it is new.
func (s *seen) add(n uint32) bool {
	if !before(n, s.next) {
		if n != s.next {
			s.gaps = append(s.gaps, gap{s.next, n})
		}
		s.next = n + 1
	} else if !s.fill(n) {
		return false
	}
	for len(s.gaps) > maxGaps || len(s.gaps) > 0 && s.next-s.gaps[0].low > maxAge {
		s.gaps = s.gaps[1:]
	}
	return true
}

// fill takes n out of its gap, and reports whether it was in one.
func (s *seen) fill(n uint32) bool {
	i := sort.Search(len(s.gaps), func(i int) bool { return before(n, s.gaps[i].end) })
	if i == len(s.gaps) || before(n, s.gaps[i].low) {
		return false
	}
	rest := []gap{{s.gaps[i].low, n}, {n + 1, s.gaps[i].end}}
	rest = slices.DeleteFunc(rest, func(g gap) bool { return g.low == g.end })
	s.gaps = slices.Replace(s.gaps, i, i+1, rest...)
	return true
}

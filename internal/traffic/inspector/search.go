package inspector

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// maxSearches is how many are remembered, so that several pages can each have one.
const maxSearches = 6

// A query says which messages are wanted.
type query struct {
	filter     string
	hide       string // kinds, as in "uo.Ping,lu.Pong"
	connection int    // 0 for all
	reveal     bool
}

// A search is the ids that a query selects, as far as it has come. It goes on only
// while it is asked, so one that a page has left behind costs nothing.
type search struct {
	query
	compiled *filter.Filter
	hidden   map[kind]bool

	mu      sync.Mutex
	ids     []int // only ever appended to, and cut at the front
	dropped int   // from the front of ids
	next    int   // the first id that is yet to be tried
}

// searches are the latest, the most recently used last.
type searches struct {
	workers int

	mu     sync.Mutex
	latest []*search
}

func (all *searches) get(q query, begin func(query) (*search, error)) (s *search, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if i := slices.IndexFunc(all.latest, func(s *search) bool { return s.query == q }); i >= 0 {
		s = all.latest[i]
		all.latest = slices.Delete(all.latest, i, i+1)
	} else if s, err = begin(q); err != nil {
		return nil, err
	} else if len(all.latest) == maxSearches {
		all.latest = slices.Delete(all.latest, 0, 1)
	}
	all.latest = append(all.latest, s)
	return s, nil
}

func (all *searches) clear() {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.latest = nil
}

// found is a search's result at one moment.
type found struct {
	snapshot
	ids []int
	// first is the position of ids[0] among all that the search has ever found. So a
	// message keeps its position while older ones are dropped.
	first int
	next  int
}

// advance searches until it has tried every message, or has spent its time.
func (s *search) advance(h *history, workers int, budget time.Duration) found {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := h.snapshot()
	gone, _ := slices.BinarySearch(s.ids, now.oldest)
	s.ids, s.dropped, s.next = s.ids[gone:], s.dropped+gone, max(s.next, now.oldest)

	blocks, deadline := now.from(s.next), time.Now().Add(budget)
	results := make([][]int, len(blocks))
	var taken atomic.Int64
	var running sync.WaitGroup
	for range min(workers, len(blocks)) {
		running.Go(func() {
			var scratch traffic.Scratch
			for more := true; more; more = time.Now().Before(deadline) {
				i := int(taken.Add(1)) - 1
				if i >= len(blocks) {
					return
				}
				results[i] = s.scan(blocks[i], &scratch)
			}
		})
	}
	running.Wait()
	for i := range min(int(taken.Load()), len(blocks)) {
		s.ids, s.next = append(s.ids, results[i]...), blocks[i].end()
	}
	return found{now, s.ids, s.dropped, s.next}
}

func (s *search) scan(b block, scratch *traffic.Scratch) (ids []int) {
	for id := max(b.first, s.next); id < b.end(); id++ {
		m := &b.messages[id-b.first]
		if (s.connection == 0 || m.Connection.ID == s.connection) && !s.hidden[kindOf(m)] && s.compiled.Match(scratch.Load(m)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// between leaves the ids above after, up to and with until.
func (f found) between(after, until int) found {
	start, _ := slices.BinarySearch(f.ids, after+1)
	end, _ := slices.BinarySearch(f.ids, until+1)
	f.ids, f.first = f.ids[start:max(start, end)], f.first+start
	return f
}

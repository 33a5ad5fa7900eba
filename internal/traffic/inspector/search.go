package inspector

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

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

	mu       sync.Mutex
	ids      []int // only ever appended to, and cut at the front
	dropped  int   // from the front of ids
	next     int   // the first id that is yet to be tried
	revision int   // of the history
}

// searches are the latest, the most recently used last.
type searches struct {
	workers int

	mu     sync.Mutex
	latest []*search
}

func (all *searches) get(q query, begin func(query) (*search, error)) (*search, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if i := slices.IndexFunc(all.latest, func(s *search) bool { return s.query == q }); i >= 0 {
		s := all.latest[i]
		all.latest = append(slices.Delete(all.latest, i, i+1), s)
		return s, nil
	}
	s, err := begin(q)
	if err != nil {
		return nil, err
	}
	if len(all.latest) == maxSearches {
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

// advance searches until it has tried every message, or ctx has ended. It always tries
// at least one, so that a slow filter still gets on.
func (s *search) advance(ctx context.Context, h *history, workers int) found {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := h.snapshot()
	if s.revision != now.revision {
		s.ids, s.dropped, s.next, s.revision = nil, 0, 0, now.revision
	}
	gone, _ := slices.BinarySearch(s.ids, now.oldest)
	s.ids, s.dropped, s.next = s.ids[gone:], s.dropped+gone, max(s.next, now.oldest)

	blocks := now.from(s.next)
	results := make([]scanned, len(blocks))
	var taken atomic.Int64
	var running sync.WaitGroup
	for range min(workers, len(blocks)) {
		running.Go(func() {
			var scratch traffic.Scratch
			for i := taken.Add(1) - 1; i < int64(len(blocks)); i = taken.Add(1) - 1 {
				results[i] = s.scan(ctx, blocks[i], &scratch)
				if ctx.Err() != nil {
					return
				}
			}
		})
	}
	running.Wait()
	for i, result := range results {
		s.ids, s.next = append(s.ids, result.ids...), max(s.next, result.next)
		if s.next < blocks[i].end() {
			break // The ids must stay in order, so later blocks are searched again.
		}
	}
	return found{now, s.ids, s.dropped, s.next}
}

// scanned is what was found in one block, before the id next.
type scanned struct {
	ids  []int
	next int
}

func (s *search) scan(ctx context.Context, b block, scratch *traffic.Scratch) scanned {
	result := scanned{next: max(b.first, s.next)}
	for result.next < b.end() {
		if m := &b.messages[result.next-b.first]; s.shows(m) && s.compiled.Match(scratch.Load(m)) {
			result.ids = append(result.ids, result.next)
		}
		result.next++
		if ctx.Err() != nil {
			break
		}
	}
	return result
}

func (s *search) shows(m *traffic.Message) bool {
	return (s.connection == 0 || m.Connection.ID == s.connection) && !s.hidden[kindOf(m)]
}

// between leaves the ids above after, up to and with until.
func (f found) between(after, until int) found {
	start, _ := slices.BinarySearch(f.ids, after+1)
	end, _ := slices.BinarySearch(f.ids, until+1)
	f.ids, f.first = f.ids[start:max(start, end)], f.first+start
	return f
}

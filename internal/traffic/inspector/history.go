package inspector

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/retrowire/retrowire/internal/traffic"
)

// A block is closed at either of these sizes. It is what is dropped, and searched,
// in one go.
const blockMessages, blockCost = 1024, 1 << 20

// maxNotices is how many of the latest are kept.
const maxNotices = 200

// A history is a ring of messages. Their ids count from 1, and are never used again.
type history struct {
	limit int // of cost

	mu sync.Mutex
	contents
	revision int // counts the times that a saved schema has changed the contents
}

type contents struct {
	blocks      []block
	newest      int // id
	dropped     int
	cost        int
	kinds       counts[kind]
	unknowns    counts[unknownKind]
	connections counts[*traffic.Connection]
	notices     []traffic.Notice
	noticeCount int
}

// A block is only ever appended to, so a copy of it can be read without a lock.
type block struct {
	first    int // id
	messages []traffic.Message
	cost     int
}

func (b block) end() int { return b.first + len(b.messages) }

// A kind is a message of one protocol: two games may use the same name.
type kind struct{ protocol, message string }

func kindOf(m *traffic.Message) kind { return kind{m.Connection.Protocol.Name(), m.Name} }

type counts[K comparable] map[K]int

func (t *counts[K]) add(key K, n int) {
	if *t == nil {
		*t = counts[K]{}
	}
	(*t)[key] += n
	if n < 0 && (*t)[key] == 0 {
		delete(*t, key)
	}
}

// costOf estimates the memory that a kept message takes.
func costOf(m *traffic.Message) int {
	const treeWithoutBytes = 4 << 10
	cost := int(unsafe.Sizeof(*m)) + cap(m.Bytes)
	if extras := m.Extras(); m.Bytes == nil {
		cost += treeWithoutBytes
	} else if extras.Guessed != "" || extras.Unknown != "" || extras.Note != "" || extras.Facts != nil || extras.Names != nil {
		cost += int(unsafe.Sizeof(extras)) + len(extras.Note) + 64*(len(extras.Facts)+len(extras.Names))
	}
	if change := m.Extras().Change; change != nil {
		cost += int(unsafe.Sizeof(traffic.Extras{}) + unsafe.Sizeof(*change))
		if change.Before != nil {
			cost += costOf(change.Before)
		}
	}
	return cost
}

func (h *history) add(m *traffic.Message) {
	kept := m.Clone()
	cost := costOf(&kept)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.newest++
	if n := len(h.blocks); n == 0 || len(h.blocks[n-1].messages) == blockMessages || h.blocks[n-1].cost >= blockCost {
		h.blocks = append(h.blocks, block{first: h.newest, messages: make([]traffic.Message, 0, blockMessages)})
	}
	last := &h.blocks[len(h.blocks)-1]
	last.messages, last.cost = append(last.messages, kept), last.cost+cost
	h.count(m, 1)
	h.cost += cost
	for h.cost > h.limit && len(h.blocks) > 1 {
		h.dropOldest()
	}
}

func (h *history) count(m *traffic.Message, n int) {
	h.kinds.add(kindOf(m), n)
	h.connections.add(m.Connection, n)
	if id := m.Extras().ID; id.Group != nil {
		h.unknowns.add(unknownKind{m.Connection.Protocol.Name(), m.From, m.StateName(), id}, n)
	}
}

func (h *history) dropOldest() {
	oldest := h.blocks[0]
	for i := range oldest.messages {
		h.count(&oldest.messages[i], -1)
	}
	h.blocks[0] = block{}
	h.blocks, h.cost, h.dropped = h.blocks[1:], h.cost-oldest.cost, h.dropped+len(oldest.messages)
}

func (h *history) note(n traffic.Notice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notices, h.noticeCount = append(last(h.notices, maxNotices-1), n), h.noticeCount+1
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

func (h *history) clear() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.contents = contents{newest: h.newest}
}

// A snapshot is the messages of one moment. It does not change.
type snapshot struct {
	blocks         []block
	oldest, newest int // ids; oldest is the greater if there are no messages
	dropped        int
	revision       int
}

func (h *history) snapshot() snapshot {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := snapshot{blocks: slices.Clone(h.blocks), oldest: h.newest + 1, newest: h.newest, dropped: h.dropped,
		revision: h.revision}
	if len(s.blocks) > 0 {
		s.oldest = s.blocks[0].first
	}
	return s
}

// from returns the blocks from the one that holds a message.
func (s snapshot) from(id int) []block {
	i, _ := slices.BinarySearchFunc(s.blocks, id, func(b block, id int) int { return cmp.Compare(b.end()-1, id) })
	return s.blocks[i:]
}

// message returns nil for an id that is gone, or yet to come.
func (s snapshot) message(id int) *traffic.Message {
	if id < s.oldest || id > s.newest {
		return nil
	}
	b := s.from(id)[0]
	return &b.messages[id-b.first]
}

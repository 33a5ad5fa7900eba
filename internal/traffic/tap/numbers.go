package tap

import (
	"net/netip"
	"sync"
	"time"
)

// Numbers gives each connection a number from 1, the same to a proxy's rules and to all that
// show its traffic a moment later. The zero value is ready, and is safe for concurrent use.
type Numbers struct {
	mu           sync.Mutex
	last         int
	newer, older map[numberKey]*number
}

// keptNumbers is how many of the latest connections are remembered at least. Each is asked for
// only at its start.
const keptNumbers = 8192

// A numberKey lacks the server's address, which a UDP socket does not always know.
type numberKey struct {
	client netip.AddrPort
	port   uint16
}

type number struct {
	value int
	ended time.Time
}

// Of returns the number of the connection that had the flow at the given time.
func (n *Numbers) Of(flow Flow, at time.Time) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if known := n.find(flow); known != nil && (known.ended.IsZero() || !at.After(known.ended)) {
		return known.value
	}
	if n.newer == nil || len(n.newer) == keptNumbers {
		n.newer, n.older = map[numberKey]*number{}, n.newer
	}
	n.last++
	n.newer[numberKey{flow.Client, flow.Server.Port()}] = &number{value: n.last}
	return n.last
}

// End says that whatever comes over the flow from now on is a new connection.
func (n *Numbers) End(flow Flow) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if known := n.find(flow); known != nil {
		known.ended = time.Now()
	}
}

func (n *Numbers) find(flow Flow) *number {
	key := numberKey{flow.Client, flow.Server.Port()}
	if known := n.newer[key]; known != nil {
		return known
	}
	return n.older[key]
}

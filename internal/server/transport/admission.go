package transport

import (
	"net/netip"
	"slices"
	"sync"
)

// An admission is how a connection counts against its address.
type admission uint8

const (
	uncounted admission = iota // before it begins, and after it ends
	unfinished
	admitted
)

// addrCounts counts the connections of each address, over all ports.
type addrCounts struct {
	mu        sync.Mutex // also guards each connection's admission
	byAddress map[netip.Addr]addrCount
}

type addrCount struct {
	unfinished []*baseConn // oldest first
	admitted   int
}

// limitKey returns the address that a client's limits go by. A whole IPv6 network counts
// as one, since a single machine may use all of it.
func limitKey(address netip.Addr) netip.Addr {
	if address.Is6() && !address.IsLoopback() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// setAdmission counts a connection anew, and holds its address to the limits. The oldest
// unfinished connection makes room for the newest, so that someone who shares an address
// with a flood can still get in. Loopback has no limit on those that are admitted, since
// it may be a tunnel for any number of players.
func (n *Network) setAdmission(c *baseConn, next admission) {
	n.counts.mu.Lock()
	defer n.counts.mu.Unlock()
	if next == admitted && c.admission != unfinished {
		return
	}
	address := limitKey(c.Path.Remote)
	count := n.counts.byAddress[address]
	switch c.admission {
	case unfinished:
		count.unfinished = slices.DeleteFunc(count.unfinished, func(other *baseConn) bool { return other == c })
	case admitted:
		count.admitted--
	case uncounted:
	}

	c.admission = next
	switch next {
	case unfinished:
		count.unfinished = append(count.unfinished, c)
		if len(count.unfinished) > n.MaxUnfinished {
			count.unfinished[0].Close(errEvicted)
			count.unfinished = slices.Delete(count.unfinished, 0, 1)
		}
	case admitted:
		count.admitted++
		if count.admitted > n.MaxPerAddress && !address.IsLoopback() {
			c.Close(errTooMany)
		}
	case uncounted:
	}

	if len(count.unfinished)+count.admitted == 0 {
		delete(n.counts.byAddress, address)
	} else {
		n.counts.byAddress[address] = count
	}
}

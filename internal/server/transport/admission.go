package transport

import (
	"net/netip"
	"slices"
	"sync"
)

// A standing is how a connection counts against its address.
type standing uint8

const (
	uncounted standing = iota // before it begins, and after it ends
	unfinished
	admitted
)

// crowds counts the connections of each address, over all ports.
type crowds struct {
	mu        sync.Mutex // also guards each visitor's standing
	byAddress map[netip.Addr]crowd
}

type crowd struct {
	unfinished []*visitor // oldest first
	admitted   int
}

// origin gives an IPv6 network one address, since a single machine may use all of it.
func origin(address netip.Addr) netip.Addr {
	if address.Is6() && !address.IsLoopback() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// count gives a connection its next standing, and holds its address to the limits.
// The oldest unfinished one makes room for the newest, so that someone who shares an
// address with a flood can still get in. Loopback may be a tunnel for any number of
// players.
func (n *Network) count(c *visitor, next standing) {
	n.crowds.mu.Lock()
	defer n.crowds.mu.Unlock()
	if next == admitted && c.standing != unfinished {
		return
	}
	address := origin(c.Path.Remote)
	own := n.crowds.byAddress[address]
	switch c.standing {
	case unfinished:
		own.unfinished = slices.DeleteFunc(own.unfinished, func(other *visitor) bool { return other == c })
	case admitted:
		own.admitted--
	case uncounted:
	}

	switch c.standing = next; next {
	case unfinished:
		if own.unfinished = append(own.unfinished, c); len(own.unfinished) > n.MaxUnfinished {
			own.unfinished[0].Close(errEvicted)
			own.unfinished = slices.Delete(own.unfinished, 0, 1)
		}
	case admitted:
		if own.admitted++; own.admitted > n.MaxPerAddress && !address.IsLoopback() {
			c.Close(errCrowded)
		}
	case uncounted:
	}

	if len(own.unfinished)+own.admitted == 0 {
		delete(n.crowds.byAddress, address)
	} else {
		n.crowds.byAddress[address] = own
	}
}

package proxy

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// A Route takes the place to which a server sends a client, and returns the address
// of the proxy's port for it. If there is none, the redirect is to stay as it is.
type Route func(host string, port uint16) (via netip.AddrPort, ok bool)

// maxPorts is far more than the room or world servers of any game.
const maxPorts = 256

var errTooManyServers = errors.New("the server has named over " + strconv.Itoa(maxPorts) + " others")

// route returns the Route of a client that has reached e at our address local, and
// is relayed to server.
func (p *Proxy) route(e *relayPort, local netip.Addr, server netip.AddrPort) Route {
	return func(host string, port uint16) (netip.AddrPort, bool) {
		if port == 0 { // This is a refusal, which sends nobody anywhere.
			return netip.AddrPort{}, false
		}
		target, next := net.JoinHostPort(IntendedHost(host, server.Addr()), strconv.Itoa(int(port))), e
		if target != server.String() {
			var err error
			next, err = p.portFor(target)
			if err != nil {
				p.warnLimited("a redirect takes a client off the proxy", "to", target, "err", err)
				return netip.AddrPort{}, false
			}
		}
		return netip.AddrPortFrom(local, next.address.Port()), true
	}
}

// IntendedHost returns the host that a server means in a redirect. One that says "localhost"
// means itself, and must not be able to point the proxy at the ports of this machine.
func IntendedHost(host string, server netip.Addr) string {
	ip, _ := netip.ParseAddr(host)
	ip = ip.Unmap()
	unnamed := host == "" || ip.IsUnspecified()
	if unnamed || strings.EqualFold(host, "localhost") || ip.IsLoopback() && !server.IsLoopback() {
		return server.String()
	}
	return host
}

// portFor returns the port that stands for a server, which it opens if need be.
func (p *Proxy) portFor(target string) (*relayPort, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A server may have been given the proxy's address as its public one.
	if address, _ := netip.ParseAddrPort(target); target == p.Upstream || p.main.isAt(address) {
		return p.main, nil
	}
	if e := p.ports[target]; e != nil {
		return e, nil
	}
	if len(p.ports) == maxPorts {
		return nil, errTooManyServers
	}
	e, err := p.open(netip.AddrPortFrom(p.main.address.Addr(), 0).String(), target)
	if err != nil {
		return nil, err
	}
	p.ports[target] = e
	p.Log.Info("following a redirect", "listen", e.address, "upstream", target)
	return e, nil
}

// isAt reports whether an address leads to this very port.
func (e *relayPort) isAt(a netip.AddrPort) bool {
	if a.Port() != e.address.Port() {
		return false
	}
	if a == e.address || a.Addr().IsUnspecified() {
		return true
	}
	own, _ := net.InterfaceAddrs() // If this fails, a loop still ends at the limit of clients.
	return e.address.Addr().IsUnspecified() && (a.Addr().IsLoopback() || slices.ContainsFunc(own, func(own net.Addr) bool {
		prefix, _ := netip.ParsePrefix(own.String())
		return prefix.Addr() == a.Addr()
	}))
}

// Encode returns the bytes of a server's rewritten message, or else the original.
func Encode(m wire.Message, original []byte) []byte {
	rewritten, err := m.Append(nil, wire.Context{From: wire.Server})
	if err != nil {
		return original
	}
	return rewritten
}

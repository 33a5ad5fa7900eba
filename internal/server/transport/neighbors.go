package transport

import (
	"net"
	"net/netip"
	"slices"

	netroute "github.com/libp2p/go-netroute"
)

// sharedSpace is where Tailscale and other VPNs put their members.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// distantAddresses are for documentation, and stand for the Internet. Nothing is sent to them.
var distantAddresses = []string{"203.0.113.1", "198.51.100.1", "2001:db8::1"}

// neighbors are the clients that reach this machine's own addresses directly.
type neighbors struct {
	subnets []netip.Prefix
	// gateways lead out of the subnets. A client that seems to be one has come through a
	// router or a container's published port, which has put its own address on the packets.
	gateways []netip.Addr
}

func (n neighbors) contain(client netip.Addr) bool {
	client = client.WithZone("")
	inSubnet := func(subnet netip.Prefix) bool { return subnet.Contains(client) }
	return client.IsLoopback() || slices.ContainsFunc(n.subnets, inSubnet) && !slices.Contains(n.gateways, client)
}

// findNeighbors asks the system. What that will not tell is left out, and so those clients
// are given the public address.
func findNeighbors() (n neighbors) {
	for _, own := range ownAddresses() {
		n.subnets = append(n.subnets, subnetOf(own))
	}
	router, err := netroute.New()
	if err != nil {
		return n
	}
	for _, distant := range distantAddresses {
		_, ip, _, _ := router.Route(net.ParseIP(distant))
		if gateway, found := netip.AddrFromSlice(ip); found {
			n.gateways = append(n.gateways, gateway.Unmap())
		}
	}
	return n
}

// findLANAddresses returns the IPv4 addresses at which other machines may reach this one. The one on the
// way to the Internet comes first, since the rest are often those of containers or virtual machines.
func findLANAddresses() (found []netip.Addr) {
	for _, own := range ownAddresses() {
		if own.Addr().Is4() && own.Addr().IsGlobalUnicast() {
			found = append(found, own.Addr())
		}
	}
	if router, err := netroute.New(); err == nil {
		_, _, source, _ := router.Route(net.ParseIP(distantAddresses[0]))
		if i := slices.IndexFunc(found, func(a netip.Addr) bool { return source.Equal(a.AsSlice()) }); i > 0 {
			found[0], found[i] = found[i], found[0]
		}
	}
	return found
}

// ownAddresses returns those of this machine's interfaces, or none if the system will not tell.
func ownAddresses() (found []netip.Prefix) {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if own, err := netip.ParsePrefix(address.String()); err == nil {
			found = append(found, own)
		}
	}
	return found
}

// subnetOf allows for a VPN that gives each member a subnet of one address.
func subnetOf(own netip.Prefix) netip.Prefix {
	if own.IsSingleIP() && sharedSpace.Contains(own.Addr()) {
		return sharedSpace
	}
	return own.Masked()
}

package transport

import (
	"net"
	"net/netip"
	"slices"

	netroute "github.com/libp2p/go-netroute"
)

// sharedSpace is where Tailscale and other VPNs put their members.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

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
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if own, err := netip.ParsePrefix(address.String()); err == nil {
			n.subnets = append(n.subnets, subnetOf(own))
		}
	}
	router, err := netroute.New()
	if err != nil {
		return n
	}
	// These are addresses for documentation, and stand for the Internet. Nothing is sent to them.
	for _, distant := range []string{"203.0.113.1", "198.51.100.1", "2001:db8::1"} {
		_, ip, _, _ := router.Route(net.ParseIP(distant))
		if gateway, found := netip.AddrFromSlice(ip); found {
			n.gateways = append(n.gateways, gateway.Unmap())
		}
	}
	return n
}

// subnetOf allows for a VPN that gives each member a subnet of one address.
func subnetOf(own netip.Prefix) netip.Prefix {
	if own.IsSingleIP() && sharedSpace.Contains(own.Addr()) {
		return sharedSpace
	}
	return own.Masked()
}

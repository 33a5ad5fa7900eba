package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Path is how one client reached the server. It decides what that client is
// told of where the server is.
type Path struct{ Local, Remote netip.Addr }

// Internet stands for any distant client, as the Remote of a [Path].
var Internet = netip.IPv4Unspecified()

// resolvePeriod is about the shortest time for which dynamic DNS lets an answer be kept.
const resolvePeriod = time.Minute

// A resolution is what was last found out about the public address.
type resolution struct {
	public    netip.Addr
	neighbors neighbors
}

// Resolve checks the settings, and looks up the public address. Call it once, before the
// Network is in use.
func (n *Network) Resolve(ctx context.Context) error {
	n.Host = strings.TrimSuffix(strings.TrimPrefix(n.Host, "["), "]") // A URL has IPv6 addresses so.
	if net.ParseIP(n.Host).IsUnspecified() {
		n.lan = n.findLANAddresses()
	}
	if n.PublicURL != "" {
		if err := checkBaseURL(n.PublicURL); err != nil {
			return fmt.Errorf("--public-url %q: %w", n.PublicURL, err)
		}
	}
	if n.PublicAddress == "" {
		if n.PublicAddressForAll {
			return errors.New("--public-address-for-all needs --public-address, the host that players are to be sent to")
		}
		return nil
	}
	public, err := n.lookUpPublic(ctx, netip.Addr{})
	if err != nil {
		return fmt.Errorf("--public-address: %w; give an IPv4 address or a host name that has one, with no port", err)
	}
	n.resolved.Store(&resolution{public, n.findNeighbors()})
	return nil
}

// lookUpPublic returns an IPv4 address, since the games' redirects hold four bytes. It keeps
// the current one while the name still has that, and after an error.
func (n *Network) lookUpPublic(ctx context.Context, current netip.Addr) (netip.Addr, error) {
	found, err := n.lookUp(ctx, "ip4", n.PublicAddress)
	if err != nil || slices.ContainsFunc(found, func(a netip.Addr) bool { return a.Unmap() == current }) {
		return current, err
	}
	return found[0].Unmap(), nil
}

// KeepResolved follows changes of the public name's address and of this machine's subnets,
// until ctx ends.
func (n *Network) KeepResolved(ctx context.Context, log *slog.Logger) {
	if n.PublicAddress == "" {
		return
	}
	failing := false
	for ticks := time.Tick(resolvePeriod); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		current := n.resolved.Load().public
		public, err := n.lookUpPublic(ctx, current)
		n.resolved.Store(&resolution{public, n.findNeighbors()})
		if public != current {
			log.Info("the public address has changed", "name", n.PublicAddress, "address", public)
		} else if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot look up --public-address, so its last address stays in use", "address", current, "err", err)
		}
		failing = err != nil
	}
}

func checkBaseURL(text string) error {
	const longest = 120 // Games send it in small packets.
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil ||
		len(text) > longest || strings.ContainsAny(text, "?#") || u.String() != text {
		return errors.New("give one such as https://games.example.org, of up to 120 characters")
	}
	return nil
}

// publicIP returns the public address, if there is one and the client is to be sent there.
func (n *Network) publicIP(client netip.Addr) (netip.Addr, bool) {
	r := n.resolved.Load()
	if r == nil || !n.PublicAddressForAll && r.neighbors.contain(client) {
		return netip.Addr{}, false
	}
	return r.public, true
}

// IP returns the address to which a client is sent for another connection. That is the
// public one if there is one, unless the client is on a subnet of this machine.
func (n *Network) IP(path Path) netip.Addr {
	if public, ok := n.publicIP(path.Remote); ok {
		return public
	}
	return path.Local
}

// HostName is [Network.IP] for a protocol that takes text. It keeps a public
// address that is a name.
func (n *Network) HostName(path Path) string {
	if _, ok := n.publicIP(path.Remote); ok {
		return n.PublicAddress
	}
	return path.Local.WithZone("").String()
}

// HostPort is [Network.HostName] with a port.
func (n *Network) HostPort(path Path, port int) string {
	return net.JoinHostPort(n.HostName(path), strconv.Itoa(port))
}

// ConsoleURL returns the base of the links that a client is given, with no final
// slash.
func (n *Network) ConsoleURL(path Path) string {
	if n.PublicURL != "" {
		return strings.TrimRight(n.PublicURL, "/")
	}
	return "http://" + n.HostPort(path, n.ConsolePort)
}

// LinkBase returns the base of the links that the operator passes on, with no
// final slash.
func (n *Network) LinkBase() string {
	if n.PublicURL != "" {
		return strings.TrimRight(n.PublicURL, "/")
	}
	name := cmp.Or(n.PublicAddress, n.Host)
	if net.ParseIP(name).IsUnspecified() {
		name = "127.0.0.1"
		if len(n.lan) > 0 {
			name = n.lan[0].String()
		}
	}
	return "http://" + net.JoinHostPort(name, strconv.Itoa(n.ConsolePort))
}

// LinkBaseFor is [Network.LinkBase] for the links that a page hands out. It is empty if the address by
// which the page came is as good. So a visitor from afar does not learn this machine's own address.
func (n *Network) LinkBaseFor(r *http.Request) string {
	hostOf := func(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }
	local := isLoopback(hostOf(r.Host)) && isLoopback(hostOf(r.RemoteAddr))
	if n.PublicURL != "" || n.PublicAddress != "" || local && len(n.lan) > 0 {
		return n.LinkBase()
	}
	return ""
}

// OwnOrigin reports whether a request comes from one of this server's pages, or
// from no page at all. A proxy may have rewritten the Host, so the public URL
// counts too.
func (n *Network) OwnOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	if err != nil || origin.Host == "" {
		return false
	}
	public, err := url.Parse(n.PublicURL)
	return strings.EqualFold(origin.Host, r.Host) || err == nil && originOf(origin) == originOf(public)
}

// originOf leaves out the usual port, as browsers do.
func originOf(u *url.URL) string {
	usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.ToLower(strings.TrimSuffix(u.Host, usual))
}

package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// A Path is how one client reached the server. It decides what that client is
// told of where the server is.
type Path struct{ Local, Remote netip.Addr }

// Internet stands for any client that is not nearby, as the Remote of a [Path].
var Internet = netip.MustParseAddr("192.0.2.1")

// sharedSpace is where Tailscale and other VPNs put their members.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

func (p Path) nearby() bool {
	return !p.Remote.IsGlobalUnicast() || p.Remote.IsPrivate() || sharedSpace.Contains(p.Remote)
}

// Resolve checks the public address and URL, and looks up the former. Call it
// once, before the Network is in use.
func (n *Network) Resolve(ctx context.Context) error {
	if n.PublicURL != "" {
		if err := checkBaseURL(n.PublicURL); err != nil {
			return fmt.Errorf("--public-url %q: %w", n.PublicURL, err)
		}
	}
	if n.PublicAddress == "" {
		return nil
	}
	// The games' redirects hold four bytes.
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", n.PublicAddress)
	if err != nil {
		return fmt.Errorf("--public-address: %w; give an IPv4 address or a host name that has one, with no port", err)
	}
	n.publicIP = addresses[0].Unmap()
	return nil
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

// IP returns the address to which a client is sent for another connection: the
// public one, unless the client is nearby or there is none.
func (n *Network) IP(path Path) netip.Addr {
	if path.nearby() || !n.publicIP.IsValid() {
		return path.Local
	}
	return n.publicIP
}

// HostName is [Network.IP] for a protocol that takes text. It keeps a public
// address that is a name.
func (n *Network) HostName(path Path) string {
	if path.nearby() || n.PublicAddress == "" {
		return path.Local.WithZone("").String()
	}
	return n.PublicAddress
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
	}
	return "http://" + net.JoinHostPort(name, strconv.Itoa(n.ConsolePort))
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

package replay

import (
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
)

// A redirect is a recorded message that sends a client on to another connection.
type redirect struct {
	from    *client
	message *traffic.Message
	// keys are the secrets that the client can show there.
	keys []value
}

// maxRedirects is how many of the latest may be the one that a new connection follows.
const maxRedirects = 512

// traceRedirects finds, for each connection, the redirect that led to it. A recording does not say
// so itself, and both connections may be to one port.
func (s *Script) traceRedirects() {
	var redirects []*redirect
	for i, step := range s.steps {
		c := step.client
		if i == c.first {
			c.via = c.likeliest(redirects[max(len(redirects)-maxRedirects, 0):])
		}
		if step.action == expect && step.message.Extras().Redirect.Port() != 0 {
			redirects = append(redirects, &redirect{c, step.message, append(keysOf(step.message), keysOf(c.opening...)...)})
		}
	}
}

// likeliest returns the redirect that c follows, or nil if c begins a visit.
func (c *client) likeliest(redirects []*redirect) (best *redirect) {
	keys, bestScore := keysOf(c.opening...), 0
	for _, r := range redirects {
		score, server := 0, c.connection.Server
		switch {
		case slices.ContainsFunc(keys, func(key value) bool { return !key.masked && slices.Contains(r.keys, key) }):
			score = 6
		case slices.ContainsFunc(keys, r.mayGive):
			score = 2
		case server.Port() == r.message.Extras().Redirect.Port() && server != r.from.origin().connection.Server:
			score = 2
		default:
			continue
		}
		if c.account == r.from.account {
			score++
		}
		if score >= bestScore {
			best, bestScore = r, score
		}
	}
	return best
}

// mayGive reports whether a key could be one of the redirect's, though one of the two is masked.
func (r *redirect) mayGive(key value) bool {
	return slices.ContainsFunc(r.keys, func(given value) bool { return given.name == key.name && (given.masked || key.masked) })
}

func (c *client) origin() *client {
	for c.via != nil {
		c = c.via.from
	}
	return c
}

// keysOf returns the secrets in some messages that a server chooses.
func keysOf(messages ...*traffic.Message) (keys []value) {
	for _, m := range messages {
		for n := range chosenIn(m.Tree().Root) {
			if n.Secret {
				keys = append(keys, valueOf(m, n))
			}
		}
	}
	return keys
}

// destination returns the address to which a live server's message sends the client, or "".
func destination(m *traffic.Message, server net.Addr) string {
	to := m.Extras().Redirect
	if to.Port() == 0 {
		return ""
	}
	host := to.Addr().String()
	if !to.Addr().IsValid() {
		host = hostName(m)
	}
	sender, _ := netip.ParseAddrPort(server.String())
	return net.JoinHostPort(proxy.IntendedHost(host, sender.Addr().Unmap()), strconv.Itoa(int(to.Port())))
}

func hostName(m *traffic.Message) string {
	fields := m.Connection.Protocol.Tracker.AddressFields()
	for _, n := range m.Tree().Root.All() {
		if name, isText := n.Value.(string); isText && slices.Contains(fields, n.Name) {
			return name
		}
	}
	return ""
}

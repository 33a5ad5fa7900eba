package replay

import (
	"fmt"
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
	message *traffic.Message // nil if the recording has no answers
	port    uint16
	// keys are what the client can show there.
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
		if i == c.first && !s.hasAnswers && keysOf(true, c.opening...) != nil {
			c.via = s.lastLogin(c)
		}
		if m := step.message; step.redirects {
			keys := append(keysOf(false, m), keysOf(true, c.opening...)...)
			redirects = append(redirects, &redirect{c, m, redirectOf(m).Port(), keys})
		}
	}
}

// lastLogin stands in for the redirect that gave c its key, in a recording that lacks it.
func (s *Script) lastLogin(c *client) *redirect {
	for _, earlier := range slices.Backward(s.clients[:slices.Index(s.clients, c)]) {
		if earlier.account == c.account {
			return &redirect{from: earlier}
		}
	}
	return nil
}

// noteStaleKeys tells of the first client whose login the recording lacks.
func (s *Script) noteStaleKeys() {
	for _, c := range s.clients {
		if keys := keysOf(true, c.opening...); c.via == nil && keys != nil && s.protocol.Tracker != nil {
			s.Notes = append(s.Notes, fmt.Sprintf(
				"connection %d has a %s from before the recording, which the server may refuse",
				c.connection.ID, keys[0].name))
			return
		}
	}
}

// noteOtherServers tells of clients that went to another server than the first, though nothing sent them there.
func (s *Script) noteOtherServers() {
	first := s.clients[0].connection
	for _, c := range s.clients {
		if c.via == nil && c.connection.Server != first.Server {
			s.Notes = append(s.Notes, fmt.Sprintf(
				"connections %d and %d went to different servers, and both are played against --to",
				first.ID, c.connection.ID))
			return
		}
	}
}

// portName is the name under which a user's schema marks the port to which a server sends its client.
const portName = "port"

// redirectOf is as [traffic.Extras.Redirect], but for a user's schema too.
func redirectOf(m *traffic.Message) netip.AddrPort {
	if m.Connection.Protocol.Tracker != nil {
		return m.Extras().Redirect
	}
	var address netip.Addr
	var port uint64
	for _, n := range m.Tree().Root.All() {
		if ip, isAddress := n.Value.(netip.Addr); isAddress && !address.IsValid() {
			address = ip
		} else if n.Chosen == portName && port == 0 {
			port, _ = n.Value.(uint64)
		}
	}
	return netip.AddrPortFrom(address, uint16(port))
}

// likeliest returns the redirect that c follows, or nil if c begins a visit.
func (c *client) likeliest(redirects []*redirect) (best *redirect) {
	keys, bestScore := keysOf(false, c.opening...), 0
	for _, r := range redirects {
		score, server := 0, c.connection.Server
		switch {
		case slices.ContainsFunc(keys, func(key value) bool { return !key.masked && slices.Contains(r.keys, key) }):
			score = 6
		case slices.ContainsFunc(keys, r.mayGive):
			score = 2
		case server.Port() == r.port && server != r.from.origin().connection.Server:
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

// mayGive reports whether a key is masked, and could be one of the redirect's.
func (r *redirect) mayGive(key value) bool {
	return key.masked && slices.ContainsFunc(r.keys, func(given value) bool { return given.name == key.name })
}

func (c *client) origin() *client {
	for c.via != nil {
		c = c.via.from
	}
	return c
}

// keysOf returns the values in some messages that a server chooses, less the ids and the zeros.
func keysOf(onlySecret bool, messages ...*traffic.Message) (keys []value) {
	for _, m := range messages {
		for n := range chosenIn(m.Tree().Root) {
			if v := valueOf(m, n); (n.Secret || !onlySecret && !v.isID()) && v != (value{name: v.name}) {
				keys = append(keys, v)
			}
		}
	}
	return keys
}

// destination returns the address to which a live server's message sends the client, or "".
func destination(m *traffic.Message) string {
	to := redirectOf(m)
	if to.Port() == 0 {
		return ""
	}
	host := to.Addr().String()
	if !to.Addr().IsValid() {
		host = hostName(m)
	}
	return net.JoinHostPort(proxy.IntendedHost(host, m.Connection.Server.Addr().Unmap()), strconv.Itoa(int(to.Port())))
}

func hostName(m *traffic.Message) string {
	fields := []string{"host"}
	if tracker := m.Connection.Protocol.Tracker; tracker != nil {
		fields = tracker.AddressFields()
	}
	for _, n := range m.Tree().Root.All() {
		if name, isText := n.Value.(string); isText && slices.Contains(fields, n.Name) {
			return name
		}
	}
	return ""
}

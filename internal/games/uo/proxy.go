package uo

import (
	"errors"
	"sync"

	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// ProxyRules keeps a client on the proxy when it is relayed to its game server.
func (Game) ProxyRules() proxy.Rules {
	l := &login{client: uo.NewStream(uo.StreamConfig{})}
	return proxy.Rules{Observe: l.hear, Size: l.size, Rewrite: l.rewrite}
}

// A login follows a connection until it is known to be no login connection, or has
// been relayed. Up to there the server's packets are neither compressed nor
// encrypted, and from there on nothing needs changing.
type login struct {
	mu     sync.Mutex
	client *uo.Stream // nil from there on
	begun  bool       // the client has sent its AccountLogin
}

var errNoRelayAhead = errors.New("no relay can follow")

func (l *login) hear(data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client == nil || l.begun {
		return
	}
	l.client.Feed(wire.Client, data)
	for !l.begun {
		packet, err := l.client.Next(wire.Client)
		if err != nil || l.client.Compressed() {
			l.client = nil
			return
		}
		if packet == nil {
			return
		}
		l.begun = new(uo.AccountLogin).Decode(packet, l.client.Context(wire.Client)) == nil
	}
}

func (l *login) size(b []byte, _ wire.Context) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.client == nil:
		return 0, errNoRelayAhead
	case !l.begun:
		return 0, wire.ErrUnknownID
	}
	return uo.FrameSize(b, l.client.Context(wire.Server))
}

func (l *login) rewrite(packet []byte, route proxy.Route) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	var relay uo.PlayServerAck
	if !l.begun || relay.Decode(packet, wire.Context{From: wire.Server}) != nil {
		return packet
	}
	l.client = nil
	if relay.Address.IsUnspecified() { // the client comes back to where it began
		return packet
	}
	via, ok := route(relay.Address.String(), relay.Port)
	if !ok {
		return packet
	}
	relay.Address, relay.Port = via.Addr(), via.Port()
	return proxy.Encode(&relay, packet)
}

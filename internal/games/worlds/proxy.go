package worlds

import (
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// ProxyRules keeps a client on the proxy when it is sent to a room server.
func (Game) ProxyRules() proxy.Rules { return proxy.Rules{Size: worlds.FrameSize, Rewrite: rewrite} }

func rewrite(frame []byte, route proxy.Route) []byte {
	m, err := worlds.Decode(frame, wire.Context{From: wire.Server})
	if err != nil {
		return frame
	}
	entries, changed := []wire.Message{m}, false
	if combined, ok := m.(*worlds.Combined); ok {
		entries = combined.Entries
	}
	for _, entry := range entries {
		if redirect, ok := entry.(*worlds.RedirID); ok {
			if via, ok := route(redirect.IP.String(), redirect.Port); ok {
				redirect.IP, redirect.Port, changed = via.Addr(), via.Port(), true
			}
		}
	}
	if !changed {
		return frame
	}
	return proxy.Encode(m, frame)
}

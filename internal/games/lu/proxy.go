package lu

import (
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// ProxyRules keeps a client on the proxy when it is sent to a world.
func (Game) ProxyRules() proxy.Rules {
	return proxy.Rules{RakNet: &raknet.Config{Password: lu.Password}, Rewrite: rewrite}
}

func rewrite(message []byte, route proxy.Route) []byte {
	follow := func(host *string, port *uint16) bool {
		via, ok := route(*host, *port)
		*host, *port = via.Addr().String(), via.Port()
		return ok
	}
	ctx := wire.Context{From: wire.Server}
	var login lu.LoginResponse
	if login.Decode(message, ctx) == nil && login.Result == lu.LoginResultSuccess && follow(&login.WorldHost, &login.WorldPort) {
		return proxy.Encode(&login, message)
	}
	var transfer lu.TransferToWorld
	if transfer.Decode(message, ctx) == nil && follow(&transfer.Host, &transfer.Port) {
		return proxy.Encode(&transfer, message)
	}
	return message
}

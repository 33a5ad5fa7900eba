package server

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// glideTime is how long a client takes to bring an avatar to a new place.
const glideTime = time.Second

// number spells an enum or flags as properties hold them.
func number[T ~uint8 | ~int](value T) string { return strconv.Itoa(int(value)) }

// facts returns the server's own properties, or nil if they pass the one frame
// that the client waits for. Left without an address, the client would use the
// former company's: so mail points here too, though nothing here takes any.
func facts(network *transport.Network, path transport.Path, wanted []worlds.PropertyID) []byte {
	web := network.ConsoleURL(path)
	filesID := worlds.PropertyIDExternalHTTPServer
	if slices.Contains(wanted, worlds.PropertyIDInternalHTTPServer) && !slices.Contains(wanted, filesID) {
		filesID = worlds.PropertyIDInternalHTTPServer
	}
	for _, mail := range []string{network.HostName(path), network.IP(path).String()} { // The second may be shorter.
		list := []worlds.Property{
			fact(worlds.PropertyIDAppName, serverName),
			fact(worlds.PropertyIDProtocol, number(worlds.ProtocolVersion)),
			fact(worlds.PropertyIDServerType, number(worlds.ServerTypeUser)),
			fact(worlds.PropertyIDUpdateTime, number(int(glideTime.Microseconds()))),
			fact(filesID, web+filesPath),
			fact(worlds.PropertyIDScriptServer, web+scriptsPath),
			fact(worlds.PropertyIDSMTPServer, net.JoinHostPort(mail, "25")),
			fact(worlds.PropertyIDMailDomain, mail),
		}
		// The login's answer repeats the name, so it can give way to a long address.
		for _, list := range [][]worlds.Property{list, list[1:]} {
			if frame, ok := appendFrame(nil, &worlds.PropUpd{ObjID: serverID, Properties: only(list, wanted)}); ok {
				return frame
			}
		}
	}
	return nil
}

func fact(id worlds.PropertyID, value string) worlds.Property {
	return worlds.Property{ID: id, Flags: worlds.PropertyFlagsDBStore, Access: worlds.PropertyAccessPossess, Value: value}
}

// checkFacts fails at the start, where otherwise every login would.
func checkFacts(network *transport.Network) error {
	longest := netip.AddrFrom4([4]byte{255, 255, 255, 255})
	path := transport.Path{Local: longest, Remote: transport.Internet}
	if facts(network, path, nil) == nil {
		return fmt.Errorf("the URL %s does not fit the packet that tells it to Worlds clients; give a shorter --public-url or --public-address",
			network.ConsoleURL(path))
	}
	return nil
}

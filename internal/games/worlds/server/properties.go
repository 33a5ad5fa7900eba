package server

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// glideTime is how long a client takes to bring an avatar to a new place.
const glideTime = time.Second

// number spells an enum or flags as properties hold them.
func number[T ~uint8 | ~int](value T) string { return strconv.Itoa(int(value)) }

// serverProperties returns the packet in which the server describes itself, or nil if that
// passes the one frame that the client waits for. Left without an address, the client would
// use the former company's. So mail points here too, though nothing here takes any.
func serverProperties(
	network *transport.Network, path transport.Path, kind worlds.ServerType, wanted []worlds.PropertyID,
) []byte {
	web := network.ConsoleURL(path)
	filesID := worlds.PropertyIDExternalHTTPServer
	if slices.Contains(wanted, worlds.PropertyIDInternalHTTPServer) && !slices.Contains(wanted, filesID) {
		filesID = worlds.PropertyIDInternalHTTPServer
	}
	for _, mail := range []string{network.HostName(path), network.IP(path).String()} { // The second may be shorter.
		all := []worlds.Property{
			storedProperty(worlds.PropertyIDAppName, world.ServerName),
			storedProperty(worlds.PropertyIDProtocol, number(worlds.ProtocolVersion)),
			storedProperty(worlds.PropertyIDServerType, number(kind)),
			storedProperty(worlds.PropertyIDUpdateTime, number(int(glideTime.Microseconds()))),
			storedProperty(filesID, web+filesPath),
			storedProperty(worlds.PropertyIDScriptServer, web+scriptsPath),
			storedProperty(worlds.PropertyIDSMTPServer, net.JoinHostPort(mail, "25")),
			storedProperty(worlds.PropertyIDMailDomain, mail),
		}
		// The login's answer repeats the server's name, so here it can give way to a long address.
		for _, list := range [][]worlds.Property{all, all[1:]} {
			if frame := encode(&worlds.PropUpd{ObjID: serverID, Properties: world.Select(list, wanted)}); frame != nil {
				return frame
			}
		}
	}
	return nil
}

// storedProperty has the flags that the official servers gave to the properties that they set.
func storedProperty(id worlds.PropertyID, value string) worlds.Property {
	return worlds.Property{ID: id, Flags: worlds.PropertyFlagsDBStore, Access: worlds.PropertyAccessPossess, Value: value}
}

// checkServerProperties fails at the start, where otherwise every login would.
func checkServerProperties(network *transport.Network) error {
	longest := netip.AddrFrom4([4]byte{255, 255, 255, 255})
	path := transport.Path{Local: longest, Remote: transport.Internet}
	if serverProperties(network, path, worlds.ServerTypeUser, nil) == nil {
		return fmt.Errorf("the URL %s does not fit the packet that tells it to Worlds clients; "+
			"give a shorter --public-url or --public-address", network.ConsoleURL(path))
	}
	return nil
}

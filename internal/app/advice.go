package app

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/server/host"
)

// NetworkAdvice returns some lines that tell the operator how others get in.
func (a *App) NetworkAdvice() string {
	network := a.Network
	var endpoints []host.Endpoint
	for _, game := range a.Games {
		endpoints = append(endpoints, game.Endpoints()...)
	}
	if len(endpoints) == 0 {
		return ""
	}
	var text strings.Builder
	var ports []string
	for _, e := range endpoints {
		if !e.Address.IsValid() {
			continue
		}
		transport := "TCP "
		if e.UDP {
			transport = "UDP "
		}
		ports = append(ports, fmt.Sprint(transport, e.Address.Port()))
	}
	if network.PublicURL == "" && slices.ContainsFunc(endpoints, func(e host.Endpoint) bool { return e.UsesConsole }) {
		ports = append(ports, fmt.Sprint("TCP ", network.ConsolePort))
	}
	switch {
	case net.ParseIP(network.Host).IsUnspecified():
		fmt.Fprintf(&text, "Others on your network use %s in the place of 127.0.0.1.\n", oneOf(network.LANAddresses()))
	case !network.OnLoopback():
	case network.PublicURL != "":
		fmt.Fprintf(&text, "Browsers come in through %s, and games' own clients only from this machine.\n"+
			"To let others' clients in too, start with --host 0.0.0.0.\n", network.PublicURL)
	default:
		text.WriteString("Only this machine can connect. To let others in, start with --host 0.0.0.0.\n")
	}
	if len(ports) == 0 {
		return text.String()
	}
	fmt.Fprintf(&text, "For players on the Internet, forward %s on your router", strings.Join(ports, ", "))
	if network.PublicAddress == "" {
		return text.String() + ", and give its address as --public-address.\n"
	}
	return text.String() + ". They connect to " + network.PublicAddress + ".\n"
}

func oneOf(addresses []netip.Addr) string {
	var found []string
	for _, address := range addresses {
		found = append(found, address.String())
	}
	if len(found) == 0 {
		return "this machine's address"
	}
	return strings.Join(found, " or ")
}

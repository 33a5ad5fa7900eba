package cli

import (
	"fmt"
	"net"
	"net/netip"
	"strings"
	"text/tabwriter"

	"github.com/retrowire/retrowire/internal/instance"
)

// welcome tells the operator what listens where, and how others get in.
func welcome(server *instance.Instance, dir string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "retrowire is running, with its data in %s\n\n", dir)

	var ports []string
	var address netip.Addr
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, game := range server.Games {
		for _, e := range game.Endpoints() {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", e.Label, e.Address, e.Advice)
			ports, address = append(ports, fmt.Sprint("TCP ", e.Address.Port())), e.Address.Addr()
		}
	}
	_, _ = fmt.Fprintf(table, "  console\t%s\tThe operator API, for this machine alone.\n\n", server.Console.Address)
	_ = table.Flush() // A Builder does not fail.

	switch {
	case net.ParseIP(server.Network.Host).IsUnspecified():
		fmt.Fprintf(&text, "Others on your network connect to %s.\n", lanAddresses())
	case address.IsLoopback():
		text.WriteString("Only this machine can connect. To let others in, start with --host 0.0.0.0.\n")
	}
	fmt.Fprintf(&text, "For players on the Internet, forward %s on your router.\n", strings.Join(ports, ", "))
	text.WriteString("Press Ctrl-C to stop.\n")
	return text.String()
}

func lanAddresses() string {
	var found []string
	interfaces, _ := net.InterfaceAddrs() // The wording below does without.
	for _, address := range interfaces {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			found = append(found, network.IP.String())
		}
	}
	if len(found) == 0 {
		return "this machine's address"
	}
	return strings.Join(found, " or ")
}

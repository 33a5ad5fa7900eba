package cli

import (
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// useDemoFolder puts a new, temporary folder in the place of the user's.
func (s *serveCommand) useDemoFolder(cmd *cobra.Command) error {
	dir, err := os.MkdirTemp("", "retrowire-demo-")
	if err != nil {
		return fmt.Errorf("cannot make a folder for the demo: %w", err)
	}
	if cmd.Flags().Changed("data") {
		cmd.PrintErrf("The demo has a folder of its own, and leaves %s alone.\n", s.data.dir)
	}
	s.server.AccountOptions.OpenRegistration, s.server.InspectAlways = true, true
	return s.data.Set(dir)
}

// avoidBusyPorts lets a demo run beside the user's own server, and without the
// right to low ports: a default port that cannot be had becomes any that is free.
func (s *serveCommand) avoidBusyPorts() {
	s.settings.VisitAll(func(flag *pflag.Flag) {
		isDefaultPort := strings.HasSuffix(flag.Name, "-port") && !flag.Changed && flag.Value.String() == flag.DefValue
		network := s.server.Network
		if isDefaultPort && !network.RandomPorts && !canListen(net.JoinHostPort(network.Host, flag.DefValue)) {
			_ = flag.Value.Set("0") // Every port flag takes 0.
		}
	})
}

func canListen(address string) bool {
	tcp, err := net.Listen("tcp", address)
	if err != nil || tcp.Close() != nil {
		return false
	}
	udp, err := net.ListenPacket("udp", address)
	return err == nil && udp.Close() == nil
}

const demoAdvice = "This is a demo: bots play every game, and the data folder is deleted at the end.\n"

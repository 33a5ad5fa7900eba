package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// ClientSetup implements [host.SetupGuide].
func (s *Server) ClientSetup(path transport.Path) host.Paste {
	return host.Paste{
		Where: "For Ultima Online, set these in ClassicUO's settings.json",
		Lines: fmt.Sprintf("\"ip\": %q,\n\"port\": %d,\n", s.network.HostName(path), s.listener.Addr().Port()),
	}
}

package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// ClientSetup implements [host.SetupGuide].
func (s *Server) ClientSetup(path transport.Path) host.Paste {
	return host.Paste{
		Where: "For LEGO Universe, set these in boot.cfg, in the client's folder",
		Lines: fmt.Sprintf("AUTHSERVERIP=0:%s,\nUGCUSE3DSERVICES=7:0,\n", s.network.HostName(path)),
	}
}

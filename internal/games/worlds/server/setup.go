package server

import (
	"fmt"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// ClientSetup implements [host.SetupGuide].
func (s *Server) ClientSetup(path transport.Path) host.Paste {
	web := s.network.ConsoleURL(path)
	return host.Paste{
		Where: "For Worlds, write this into override.ini, beside worlds.ini in the client's folder",
		Lines: fmt.Sprintf("[Runtime]\nWorldServer=worldserver://%s\nUpgradeServer=%s\nScriptServer=%s/\n",
			s.network.HostPort(path, int(s.userPort.Addr().Port())), web+filesPath, web+scriptsPath),
	}
}

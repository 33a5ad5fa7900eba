package host

import "github.com/retrowire/retrowire/internal/server/transport"

// A SetupGuide is a [Service] whose client is pointed at the server by a few lines in a file.
type SetupGuide interface {
	// ClientSetup returns those lines for a player who comes by that path. It is called only while
	// the game listens.
	ClientSetup(path transport.Path) Paste
}

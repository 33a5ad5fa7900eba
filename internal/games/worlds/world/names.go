package world

import (
	"regexp"
	"strings"

	"github.com/retrowire/retrowire/internal/server/names"
)

// Names that are no user's.
const (
	// ServerName is what the server calls itself, and the sender of its notices.
	ServerName    = "retrowire"
	worldName     = "world" // Whispers to it are for the server.
	inventoryName = "trade" // This server lacks the inventory service.
)

var typeable = regexp.MustCompile(`^[A-Za-z0-9_-]{2,16}$`)

// Typeable reports whether the client's login dialog takes text as a name or a password.
func Typeable(text string) bool { return typeable.MatchString(text) }

// Reserved reports whether only the operator may give out a name. That includes the
// names which the client shows with the tag of a host or a guest.
func Reserved(name string) bool {
	name = names.Fold(name)
	return name == ServerName || name == worldName || name == inventoryName ||
		strings.HasPrefix(name, "host") || strings.HasPrefix(name, "guest-")
}

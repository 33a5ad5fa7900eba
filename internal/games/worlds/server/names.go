package server

import (
	"errors"
	"regexp"
	"strings"

	"github.com/retrowire/retrowire/internal/server/account"
)

// Names that are no user's.
const (
	serverName    = "retrowire" // the sender of notices
	worldName     = "world"     // whispers to it are for the server
	inventoryName = "trade"     // the inventory service, which this server lacks
)

// typeable is what the client's login dialog takes, as a name or a password.
var typeable = regexp.MustCompile(`^[A-Za-z0-9_-]{2,16}$`)

var errNotTypeable = errors.New("it takes 2 to 16 of A-Z, a-z, 0-9, _ and -")

// AccountRules returns the limits of the client's login dialog.
func AccountRules() account.Rules {
	check := func(text string) error {
		if !typeable.MatchString(text) {
			return errNotTypeable
		}
		return nil
	}
	return account.Rules{Name: check, Password: check, Reserved: reserved}
}

// reserved includes the names that the client gives a staff's or a guest's tag.
func reserved(name string) bool {
	name = strings.ToLower(name)
	return name == serverName || name == worldName || name == inventoryName ||
		strings.HasPrefix(name, "host") || strings.HasPrefix(name, "guest-")
}

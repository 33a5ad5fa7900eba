package server

import (
	"errors"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/account"
)

var errNotTypeable = errors.New("it takes 2 to 16 of A-Z, a-z, 0-9, _ and -")

// AccountRules returns the limits of the client's login dialog.
func AccountRules() account.Rules {
	check := func(text string) error {
		if !world.Typeable(text) {
			return errNotTypeable
		}
		return nil
	}
	return account.Rules{Name: check, Password: check, Reserved: world.Reserved}
}

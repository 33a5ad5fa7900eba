package server

import (
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
)

var errNoFiles = errors.New("that needs the game's database; start the server with --lu-files")

// openFiles reads the game's database, if the operator has named one.
func (s *Server) openFiles() (err error) {
	if s.options.Files == "" {
		return nil
	}
	if s.files, err = cdclient.Load(s.options.Files); err != nil {
		return fmt.Errorf("lu: --lu-files: %w", err)
	}
	return nil
}

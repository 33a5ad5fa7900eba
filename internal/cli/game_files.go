package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/traffic"
)

// gameFiles are the folders of the games' clients, by the games' names.
type gameFiles map[string]*string

func addGameFilesFlags(cmd *cobra.Command) gameFiles {
	folders := gameFiles{}
	for _, game := range games.All() {
		if _, ok := game.(games.WithFiles); ok {
			folders[game.Name()] = cmd.Flags().String(game.Name()+"-files", "", "the `folder` of that game's client, whose files tell more of what its messages hold")
		}
	}
	return folders
}

// give lets a protocol use the game's own files, if they are named.
func (f gameFiles) give(p *traffic.Protocol) error {
	dir := f[p.Name()]
	if dir == nil || *dir == "" {
		return nil
	}
	game, err := games.Find(p.Name())
	if err == nil {
		p.Tracker, err = game.(games.WithFiles).NewTrackerWithFiles(*dir)
	}
	if err != nil {
		return fmt.Errorf("--%s-files: %w", p.Name(), err)
	}
	return nil
}

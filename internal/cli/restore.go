package cli

import (
	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/app"
)

func newRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup in the place of a server's data",
		Long: `Put a backup in the place of a server's data. Stop the server first.

The data that it replaces is kept among the data folder's backups. A file that
is damaged, or from a newer version, changes nothing.`,
		Args: argsBetween(1, 1),
	}
	data := addDataFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := data.checkUnambiguous(); err != nil {
			return err
		}
		kept, err := app.Restore(catchSignals(cmd), data.dir, args[0])
		if err != nil {
			return err
		}
		if kept == "" {
			return report(cmd, "Restored %s to %s.", args[0], data.dir)
		}
		return report(cmd, "Restored %s to %s.\nThe data that it replaced is in %s.", args[0], data.dir, kept)
	}
	return cmd
}

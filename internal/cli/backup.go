package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/server/console"
)

func newBackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy all of a server's data into one file",
		Long:  "Copy all of a server's data into one file, whether or not the server is running.",
		Args:  argsBetween(1, 1),
	}
	data := addDataFlag(cmd)
	force := addForceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := data.checkExists(); err != nil {
			return err
		}
		var problems []console.Problem
		err := data.saveAs(cmd, args[0], *force, func(f *os.File) (err error) {
			problems, err = app.Backup(cmd.Context(), data.dir, f)
			return err
		})
		if err != nil {
			return err
		}
		for _, problem := range problems {
			cmd.PrintErrf("warning: the backup lacks what the server could not save: %s\n", problem.Cause)
		}
		return report(cmd, "Backed up %s to %s.", data.dir, args[0])
	}
	return cmd
}

package cli

import (
	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/app"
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
		if err := data.mustExist(); err != nil {
			return err
		}
		if err := data.download(cmd, app.BackupRoute, args[0], *force); err != nil {
			return err
		}
		return report(cmd, "Backed up %s to %s.", data.dir, args[0])
	}
	return cmd
}

package cli

import (
	"bufio"
	"os"

	"github.com/inconshreveable/mousetrap"
	"github.com/spf13/cobra"
)

// serveOnDoubleClick makes the program serve when Windows Explorer has started it.
// The function that it returns keeps that window open, so that an error can be read.
func serveOnDoubleClick(root *cobra.Command) (waitForEnter func()) {
	cobra.MousetrapHelpText = "" // Otherwise cobra tells the user to find a terminal.
	if !mousetrap.StartedByExplorer() {
		return func() {}
	}
	if len(os.Args) == 1 { // A shortcut may have arguments of its own.
		root.SetArgs([]string{"serve", "--open"})
	}
	return func() {
		root.PrintErrln("Press Enter to close this window.")
		bufio.NewScanner(os.Stdin).Scan()
	}
}

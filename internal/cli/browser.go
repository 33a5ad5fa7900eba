package cli

import (
	"github.com/pkg/browser"
	"github.com/spf13/cobra"
)

// openInBrowser opens a link that the command has printed. It does not wait, since
// the program that opens it may last as long as the browser.
func openInBrowser(cmd *cobra.Command, link string) {
	browser.Stdout, browser.Stderr = nil, nil // They may repeat the link, which no log should keep.
	go func() {
		if err := browser.OpenURL(link); err != nil {
			cmd.PrintErrf("Cannot start a browser (%v). Open the link above in one.\n", err)
		}
	}()
}

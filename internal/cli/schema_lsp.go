package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/lsp"
)

func newSchemaLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, as the language server of .wire files",
		Long: `Speak the Language Server Protocol on standard input and output. An editor that
starts this command shows mistakes as you type, and offsets and sizes on hover.
It also completes words, goes to definitions and formats.`,
		Args: argsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(cmd.InOrStdin()) {
				return usageErrorf("an editor starts this command; to check a file yourself, run: retrowire schema check FILE")
			}
			server := lsp.Server{
				Version: app.Version(),
				Check:   func(p *schema.Protocol) error { return newCodec(p).CheckExamples() },
			}
			return server.Serve(cmd.Context(), struct {
				io.ReadCloser
				io.Writer
			}{io.NopCloser(cmd.InOrStdin()), cmd.OutOrStdout()})
		},
	}
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors always pass it")
	return cmd
}

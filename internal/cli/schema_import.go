package cli

import (
	"io"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/schema/modernuo"
)

func newSchemaImportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Turn another project's packet descriptions into a schema"}
	cmd.AddCommand(&cobra.Command{
		Use:   "modernuo FILE...",
		Short: "Turn ModernUO's JSON packet descriptions into a schema",
		Long: `Turn ModernUO's JSON packet descriptions into one schema, on standard output.

What the JSON does not say exactly is kept as bytes. Standard error and the
schema's comments say which field that is, and why.`,
		Example: `  retrowire schema import modernuo incoming/*.json outgoing/*.json > modernuo.wire`,
		Args:    argsBetween(1, math.MaxInt),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return []string{"json"}, cobra.ShellCompDirectiveFilterFileExt
		},
		RunE: importModernUO,
	})
	return cmd
}

func importModernUO(cmd *cobra.Command, paths []string) error {
	var catalogs []*modernuo.Catalog
	err := eachSchema(cmd, paths, func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return describeFileError(path, err)
		}
		defer file.Close()
		catalog, err := modernuo.Read(path, file)
		catalogs = append(catalogs, catalog)
		return err
	})
	if err != nil {
		return err
	}
	text, notes, err := modernuo.Import(catalogs...)
	for _, note := range notes {
		cmd.PrintErrln(note)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return err
}

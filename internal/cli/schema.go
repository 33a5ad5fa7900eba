package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/schema"
)

func newSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "schema", Short: "Check and format .wire files, and generate from them"}
	cmd.AddCommand(newSchemaCheckCommand(), newSchemaFmtCommand(), newSchemaGenCommand(), newSchemaImportCommand(),
		newSchemaLSPCommand())
	cmd.AddCommand(newSchemaCorpusCommand())
	return cmd
}

func completeSchemas(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"wire"}, cobra.ShellCompDirectiveFilterFileExt
}

// eachSchema runs do on every path, and reports each failure once, although the
// files of one protocol all have the same.
func eachSchema(cmd *cobra.Command, paths []string, do func(path string) error) error {
	var seen []string
	for _, path := range paths {
		if err := do(filepath.Clean(path)); err != nil && !slices.Contains(seen, err.Error()) {
			seen = append(seen, err.Error())
			printError(cmd, err)
		}
	}
	if seen != nil {
		return errReported
	}
	return nil
}

func newSchemaCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE...",
		Short: "Report every mistake in a schema, and run its examples",
		Long: `Report every mistake in a schema, and run its examples. The files beside FILE that
belong to the same protocol are checked with it.`,
		Args:              argsBetween(1, math.MaxInt),
		ValidArgsFunction: completeSchemas,
		RunE: func(cmd *cobra.Command, paths []string) error {
			checked := map[string]bool{}
			return eachSchema(cmd, paths, func(path string) error {
				if checked[path] {
					return nil
				}
				codec, err := loadCodec(path)
				if err != nil {
					return err
				}
				p, examples := codec.Protocol, 0
				for _, file := range p.Files {
					checked[file.Source.Name] = true
				}
				for _, m := range p.Messages {
					examples += len(m.Examples)
				}
				if err := codec.CheckExamples(); err != nil {
					return err
				}
				return report(cmd, "%s: ok (messages: %d, examples: %d)", p.Files[0].Source.Name, len(p.Messages), examples)
			})
		},
	}
}

func newSchemaFmtCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "fmt FILE...",
		Short:             "Rewrite schemas in the standard layout, keeping their comments",
		Long:              "Rewrite schemas in the standard layout, keeping their comments, and list those that changed.",
		Args:              argsBetween(1, math.MaxInt),
		ValidArgsFunction: completeSchemas,
	}
	dryRun := cmd.Flags().Bool("check", false, "change nothing, and fail if a file would change")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		return eachSchema(cmd, paths, func(path string) error {
			source, err := schema.ReadSource(path)
			if err != nil {
				return describeFileError(path, err)
			}
			formatted, err := schema.Format(source)
			if err != nil {
				return err
			}
			if old, err := os.ReadFile(path); err != nil || string(old) == formatted {
				return err
			}
			if *dryRun {
				return fmt.Errorf("%s is not in the standard layout", path)
			}
			if err := files.Rewrite(path, []byte(formatted)); err != nil {
				return err
			}
			return report(cmd, "%s", path)
		})
	}
	return cmd
}

package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

// A listing shows what a route of the operator API lists.
type listing[T any] struct {
	route   func() string // called once the flags are read
	heading string        // with a tab between columns, as in a row
	row     func(T) string
}

func (l listing[T]) command(data *dataFlag, use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: argsBetween(0, 0), ValidArgsFunction: cobra.NoFileCompletions}
	format := cmd.Flags().String("format", "text", "text, or json for one object a line")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp)))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		write, ok := map[string]func(io.Writer, []T) error{"text": l.writeTable, "json": l.writeLines}[*format]
		if !ok {
			return usageErrorf("--format is text or json, not %q", *format)
		}
		var list []T
		if err := data.call(cmd, http.MethodGet, l.route(), nil, &list); err != nil {
			return err
		}
		return write(cmd.OutOrStdout(), list)
	}
	return cmd
}

func (l listing[T]) writeTable(w io.Writer, list []T) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, l.heading)
	for _, item := range list {
		_, _ = fmt.Fprintln(table, l.row(item))
	}
	return table.Flush()
}

func (listing[T]) writeLines(w io.Writer, list []T) error {
	lines := json.NewEncoder(w)
	for _, item := range list {
		if err := lines.Encode(item); err != nil {
			return err
		}
	}
	return nil
}

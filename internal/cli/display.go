package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/cli/output"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// A display is the flags that say which messages are printed, and how.
type display struct {
	format  *string
	filter  string
	options dynamic.Options
}

func addDisplayFlags(cmd *cobra.Command) *display {
	d := &display{format: addChoiceFlag(cmd, "format", "text", "a field tree, or a line of JSON for each message", "text", "json")}
	flags := cmd.Flags()
	flags.StringVar(&d.filter, "filter", "", "show only the messages for which this `expression` holds")
	flags.BoolVar(&d.options.Numeric, "numeric", false, "show enums and flags as numbers")
	flags.BoolVar(&d.options.Reveal, "reveal", false, "show passwords and keys, and in JSON the whole message as hex")
	return d
}

func (d *display) compileFilter(protocols ...*traffic.Protocol) (*filter.Filter, error) {
	f, err := filter.Scope{Protocols: protocols, Reveal: d.options.Reveal}.Compile(d.filter)
	if err != nil {
		return nil, usageErrorf("--filter: %w", err)
	}
	return f, nil
}

// newPrinter returns a printer that stops waiting for a stalled reader once ctx has ended.
func (d *display) newPrinter(ctx context.Context, cmd *cobra.Command) *traffic.Printer {
	d.options.Color = wantsColor(cmd.OutOrStdout())
	return traffic.NewPrinter(output.Interruptible(ctx, cmd.OutOrStdout()), *d.format == "json", d.options)
}

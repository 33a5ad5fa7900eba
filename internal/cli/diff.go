package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Show how the messages of two recordings differ",
		Long: `Line up two captures, packet logs or files of JSON lines by connection and message, and
show what B lacks, adds, has in another order or has with other values. The exit status
is 1 if there is any such difference.

Times, addresses, pings, and what a server chooses anew, such as keys and ids, do not count.`,
		Example: `  retrowire diff reference.pcapng mine.pcapng
  retrowire diff a.pcapng b.pcapng --ignore MobileMoving,Speech.hue --filter 'from == "server"'
  retrowire diff a.pcapng b.pcapng --inspect`,
		Args: argsBetween(2, 2),
	}
	c := addComparisonFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if args[0] == "-" && args[1] == "-" {
			return usageErrorf("only one of the two can be standard input")
		} else if err := c.start(); err != nil {
			return err
		}
		var both [2]diff.Recording
		for i, path := range args {
			if err := c.read(path, &both[i], &traffic.Handler{Message: both[i].Add}); err != nil {
				return err
			}
		}
		return c.report(&both[0], &both[1])
	}
	return cmd
}

// A comparison is what diff and replay have in common: their flags, their reading and their report.
type comparison struct {
	cmd    *cobra.Command
	source *sourceFlags
	format *string
	filter string
	ignore []string

	inspect bool
	page    *inspectorPage

	options diff.Options
	scope   filter.Scope
	lost    bool // some of the input could not be read
}

func addComparisonFlags(cmd *cobra.Command) *comparison {
	c := &comparison{cmd: cmd, source: addSourceFlags(cmd)}
	c.format = addChoiceFlag(cmd, "format", "text", "a list for people, or one JSON object", "text", "json")
	flags := cmd.Flags()
	flags.StringVar(&c.filter, "filter", "", "compare only the messages for which this `expression` holds")
	flags.StringArrayVar(&c.ignore, "ignore", nil,
		"leave out these `names`, each a message, a field or Message.field; may be repeated")
	flags.BoolVar(&c.options.Reveal, "reveal", false, "compare and show passwords too")
	flags.BoolVar(&c.inspect, "inspect", false, "then show the two side by side in the browser, until Ctrl-C")
	c.page = addInspectorPageFlags(cmd)
	return c
}

// start checks the flags, before anything is read or sent.
func (c *comparison) start() error {
	protocols, err := c.source.protocols()
	if err != nil {
		return err
	}
	c.scope = filter.Scope{Protocols: protocols, Reveal: c.options.Reveal}
	c.options.Filter, err = c.scope.Compile(c.filter)
	if err != nil {
		return usageErrorf("--filter: %w", err)
	}
	for _, names := range c.ignore {
		if err := c.options.Ignore.Add(c.scope, names); err != nil {
			return usageErrorf("--ignore: %w", err)
		}
	}
	return nil
}

// read reads a file through h, which fills r.
func (c *comparison) read(path string, r *diff.Recording, h *traffic.Handler) error {
	in, err := openInput(c.cmd, path)
	if err != nil {
		return err
	}
	defer in.close()
	r.Name = in.name
	h.Notice = func(n traffic.Notice) {
		c.lost = c.lost || n.Lost
		in.clearBar()
		c.cmd.PrintErrf("retrowire: %s: %v\n", in.name, n)
	}
	if err := c.source.read(in, h); err != nil {
		return err
	} else if len(r.Messages) == 0 {
		return fmt.Errorf("%s has no messages", in.name)
	}
	return nil
}

// report prints the difference, and fails if there is one.
func (c *comparison) report(a, b *diff.Recording) error {
	result, out := diff.Compare(a, b, c.options), c.cmd.OutOrStdout()
	err := quietOnClosedPipe(func() error {
		if *c.format == "json" {
			return result.WriteJSON(out)
		}
		return result.WriteText(out, wantsColor(out))
	})
	if err != nil {
		return fmt.Errorf("cannot write the output: %w", files.Cause(err))
	}
	if c.inspect {
		c.cmd.SetOut(c.cmd.ErrOrStderr()) // The link is no part of the report.
		ctx, log := beginLongRun(c.cmd)
		err = c.page.serve(ctx, inspector.ForComparison(result), inspector.ComparisonPage, log)
	}
	switch {
	case err != nil:
		return err
	case result.Differences() > 0:
		return errReported
	case c.lost:
		return errors.New("some of the input could not be read, so a difference may be hidden")
	}
	return nil
}

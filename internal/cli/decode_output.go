package cli

import (
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/cli/output"
	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/stats"
)

// A decodeOutput prints the messages that pass the filter, or sums them up.
type decodeOutput struct {
	cmd          *cobra.Command
	format       *string
	options      dynamic.Options
	filterText   string
	stats, guess bool
	values       []string

	filter      *filter.Filter
	printer     *traffic.Printer
	counters    []stats.Counter
	beforePrint func()

	seen, selected, failed int
	firstFailure           error
	lost                   bool
}

func addDecodeOutputFlags(cmd *cobra.Command) *decodeOutput {
	o := &decodeOutput{cmd: cmd, beforePrint: func() {}}
	o.format = addChoiceFlag(cmd, "format", "text", "a field tree, or a line of JSON for each message", "text", "json")
	flags := cmd.Flags()
	flags.StringVar(&o.filterText, "filter", "",
		"only the messages for which this `condition` holds, as in: message == \"Name\" and x > 5")
	flags.BoolVar(&o.stats, "stats", false, "count messages and their bytes by name, and unknown ones by id")
	flags.BoolVar(&o.guess, "guess", false, "compare the messages of each unknown id, and print a first layout for it")
	flags.StringArrayVar(&o.values, "values", nil, "count how often each value of a `field` occurs; may be repeated")
	flags.BoolVar(&o.options.Numeric, "numeric", false, "show enums and flags as numbers")
	flags.BoolVar(&o.options.Reveal, "reveal", false, "show passwords and keys, and in JSON the whole message as hex")
	return o
}

func (o *decodeOutput) start(protocols []*traffic.Protocol) (err error) {
	scope := filter.Scope{Protocols: protocols, Reveal: o.options.Reveal}
	o.filter, err = scope.Compile(o.filterText)
	if err != nil {
		return usageErrorf("--filter: %v", err)
	}
	if o.stats {
		o.counters = append(o.counters, new(stats.Messages))
	}
	if o.guess {
		o.counters = append(o.counters, new(stats.Guesses))
	}
	for _, field := range o.values {
		values, err := stats.NewValues(scope, field, o.options)
		if err != nil {
			return usageErrorf("--values: %v", err)
		}
		o.counters = append(o.counters, values)
	}
	o.options.Color = wantsColor(o.cmd.OutOrStdout())
	o.printer = traffic.NewPrinter(o.cmd.OutOrStdout(), *o.format == "json", o.options)
	return nil
}

// follow returns the handler for an input's messages. What it has printed is flushed
// before each read, and does not mix with the input's progress bar.
func (o *decodeOutput) follow(in *input) *traffic.Handler {
	in.beforeRead = o.printer.Flush
	out := o.cmd.OutOrStdout()
	if isTerminal(out) {
		o.beforePrint = in.clearBar
	}
	if o.counters != nil || !isPipe(out) { // A pager may be drawing where the bar would be.
		in.showProgress()
	}
	return o.handler(in.notify)
}

func (o *decodeOutput) handler(notify func(traffic.Notice)) *traffic.Handler {
	return &traffic.Handler{Message: o.take, Notice: func(n traffic.Notice) {
		o.lost = o.lost || n.Lost
		if o.printer.Flush() == nil { // The notice is to stand after the messages that came before it.
			notify(n)
		}
	}}
}

func (o *decodeOutput) notify(n traffic.Notice) { o.cmd.PrintErrln("retrowire:", n) }

func (o *decodeOutput) take(m *traffic.Message) {
	o.seen++
	if !o.filter.Match(m) {
		return
	}
	o.selected++
	if m.Tree().Err != nil {
		o.failed++
		if o.failed == 1 {
			o.firstFailure = fmt.Errorf("message %d (%s) did not decode: %s", o.selected, m.Name, m.Tree().Err.Error())
		}
	}
	for _, t := range o.counters {
		t.Add(m)
	}
	if o.counters == nil {
		o.beforePrint()
		o.printer.Print(m)
	}
}

// finish writes what is left, and returns what the command ends with.
func (o *decodeOutput) finish(readErr error) error {
	if err := o.printer.Flush(); err != nil {
		return err
	}
	if readErr == nil || o.seen > 0 {
		if err := o.writeCounts(); err != nil {
			return err
		}
	}
	switch {
	case readErr != nil:
		return readErr
	case o.failed > 1:
		return fmt.Errorf("%w; nor did %d more", o.firstFailure, o.failed-1)
	case o.failed == 1:
		return o.firstFailure
	case o.seen > 0 && o.selected == 0:
		o.cmd.PrintErrf("retrowire: the filter selects none of %s\n", plural.Of(o.seen, "message"))
	}
	if o.lost {
		return errReported
	}
	return nil
}

func (o *decodeOutput) writeCounts() (err error) {
	out := o.cmd.OutOrStdout()
	for i, t := range o.counters {
		switch {
		case err != nil:
		case *o.format == "json":
			err = t.WriteJSON(out)
		case i > 0:
			_, _ = fmt.Fprintln(out)
			fallthrough
		default:
			err = t.WriteText(out)
		}
	}
	return err
}

// quietOnClosedPipe takes a reader that has had enough, such as head, for no failure.
func quietOnClosedPipe(run func() error) error {
	signal.Ignore(syscall.SIGPIPE)
	err := run()
	if output.ReaderLost(err) {
		return nil
	}
	return err
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/scrub"
)

func newScrubCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scrub IN OUT",
		Short: "Make a capture or a log fit to attach to a bug report",
		Long: `Write the messages of a capture, a packet log or JSON lines to OUT as JSON lines, with
stand-ins for passwords, keys, addresses, names, chat and all other text that the schema
does not mark as public. What cannot be decoded is left out, since it could hold any of
those. For IN or OUT, - is the standard stream.`,
		Example: `  retrowire scrub session.pcapng report.jsonl
  retrowire decode report.jsonl`,
		Args: argsBetween(2, 2),
	}
	s := &scrubbing{cmd: cmd, source: addSourceFlags(cmd), leftOut: map[error]int{}}
	cmd.Flags().BoolVar(&s.scrubber.KeepGuessed, "keep-guessed", false, "keep messages found by guessing, where a secret may be in any field")
	cmd.Flags().BoolVar(&s.scrubber.KeepText, "keep-text", false, "keep names, chat and other text; secrets and addresses still go")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, out := args[0], args[1]
		if out == "-" {
			return s.finish(quietOnClosedPipe(func() error { return s.run(in, cmd.OutOrStdout()) }))
		}
		inInfo, _ := os.Stat(in)
		if outInfo, _ := os.Stat(out); os.SameFile(inInfo, outInfo) {
			return usageErrorf("OUT is the same file as IN, which would be lost; name another")
		}
		return s.finish(files.Replace(out, func(f *os.File) error { return s.run(in, f) }))
	}
	return cmd
}

// A scrubbing is one run of the scrub command.
type scrubbing struct {
	cmd      *cobra.Command
	source   *sourceFlags
	scrubber scrub.Scrubber
	written  int
	leftOut  map[error]int
}

// finish fails the command where decode would, but only once the rest is written.
func (s *scrubbing) finish(err error) error {
	if err == nil && (s.source.lost || s.leftOut[scrub.ErrUndecoded]+s.leftOut[scrub.ErrNoRoom] > 0) {
		return errReported
	}
	return err
}

func (s *scrubbing) run(path string, out io.Writer) error {
	printer := traffic.NewPrinter(out, true, dynamic.Options{Reveal: true})
	clean := &traffic.Handler{Message: printer.Print}
	err := s.source.read(s.cmd, path, &traffic.Handler{Message: func(m *traffic.Message) {
		scrubbed, why := s.scrubber.Scrub(m)
		if why != nil {
			s.leftOut[why]++
			return
		}
		s.written++
		clean.Deliver(&scrubbed)
	}})
	if err := errors.Join(err, printer.Flush()); err != nil {
		return err
	}
	s.reportLeftOut()
	if s.written == 0 {
		return errors.New("no message could be decoded, so nothing is written")
	}
	outcome := "Passwords, keys, addresses, names and chat have stand-ins."
	if s.scrubber.KeepText {
		outcome = "Names and chat are as they were: read them before you attach the file."
	}
	s.cmd.PrintErrf("Wrote %s. %s\n", plural.Of(s.written, "message"), outcome)
	return nil
}

func (s *scrubbing) reportLeftOut() {
	var parts []string
	for why, n := range s.leftOut {
		parts = append(parts, fmt.Sprint(plural.Of(n, "message"), " ", why))
	}
	if slices.Sort(parts); s.scrubber.Emptied > 0 {
		parts = append(parts, "the bytes of "+plural.Of(s.scrubber.Emptied, "field")+" of unknown meaning")
	}
	if parts != nil {
		s.cmd.PrintErrf("retrowire: left out %s\n", strings.Join(parts, ", "))
	}
	if s.leftOut[scrub.ErrGuessed] > 0 {
		s.cmd.PrintErrln("retrowire: if no login can be among the guessed messages, --keep-guessed keeps them")
	}
}

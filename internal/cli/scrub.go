package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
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
	s := &scrubCommand{cmd: cmd, source: addSourceFlags(cmd), leftOut: map[error]int{}}
	flags := cmd.Flags()
	flags.BoolVar(&s.scrubber.KeepGuessed, "keep-guessed", false,
		"keep messages found by guessing, where a secret may be in any field")
	flags.BoolVar(&s.scrubber.KeepText, "keep-text", false, "keep names, chat and other text; secrets and addresses still go")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return s.run(args[0], args[1]) }
	return cmd
}

type scrubCommand struct {
	cmd      *cobra.Command
	source   *sourceFlags
	scrubber scrub.Scrubber
	written  int
	leftOut  map[error]int
	lost     bool // some of the input could not be read
}

func (s *scrubCommand) run(inPath, outPath string) error {
	inInfo, _ := os.Stat(inPath)
	if outInfo, _ := os.Stat(outPath); outPath != "-" && os.SameFile(inInfo, outInfo) {
		return usageErrorf("OUT is the same file as IN, which would be lost; name another")
	}
	if _, err := s.source.protocols(); err != nil {
		return err
	}
	in, err := openInput(s.cmd, inPath)
	if err != nil {
		return err
	}
	if outPath == "-" {
		err = quietOnClosedPipe(func() error { return s.scrub(in, s.cmd.OutOrStdout()) })
	} else {
		err = s.scrubToFile(in, outPath)
	}
	// The command fails where decode would, but only once the rest is written.
	if err == nil && (s.lost || s.leftOut[scrub.ErrUndecoded]+s.leftOut[scrub.ErrNoRoom] > 0) {
		return errReported
	}
	return err
}

// scrubToFile leaves no file behind if a signal stops it.
func (s *scrubCommand) scrubToFile(in *input, path string) error {
	signals := terminationSignals()
	if !in.endsOnInterrupt {
		signals = append(signals, os.Interrupt)
	}
	ctx, stop := signal.NotifyContext(s.cmd.Context(), signals...)
	defer stop()
	return files.Replace(path, func(f *os.File) error {
		done := make(chan error, 1)
		go func() { done <- s.scrub(in, f) }() // A read from a terminal or a pipe cannot be interrupted.
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return fmt.Errorf("stopped, so %s is not written", path)
		}
	})
}

// scrub reads the input, until it ends or the output fails, and closes it.
func (s *scrubCommand) scrub(in *input, out io.Writer) error {
	printer := traffic.NewPrinter(out, true, dynamic.Options{Reveal: true})
	in.beforeRead = printer.Flush
	clean := &traffic.Handler{Message: printer.Print}
	readErr := s.source.read(in, &traffic.Handler{
		Message: func(m *traffic.Message) {
			if printer.Err() != nil { // A zip is read whole, so its messages keep coming.
				return
			}
			scrubbed, why := s.scrubber.Scrub(m)
			if why != nil {
				s.leftOut[why]++
				return
			}
			s.written++
			clean.Deliver(&scrubbed)
		},
		Notice: func(n traffic.Notice) {
			s.lost = s.lost || n.Lost
			if printer.Err() == nil {
				in.notify(n)
			}
		},
	})
	in.close()
	if err := printer.Flush(); err != nil {
		return fmt.Errorf("cannot write the output: %w", files.Cause(err))
	} else if readErr != nil {
		return readErr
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

func (s *scrubCommand) reportLeftOut() {
	var parts []string
	for why, n := range s.leftOut {
		parts = append(parts, fmt.Sprint(plural.Of(n, "message"), " ", why))
	}
	slices.Sort(parts)
	if s.scrubber.Emptied > 0 {
		parts = append(parts, "the bytes of "+plural.Of(s.scrubber.Emptied, "field")+" that could hold anything")
	}
	if parts != nil {
		s.cmd.PrintErrf("retrowire: left out %s\n", strings.Join(parts, ", "))
	}
	if s.leftOut[scrub.ErrGuessed] > 0 {
		s.cmd.PrintErrln("retrowire: if no login can be among the guessed messages, --keep-guessed keeps them")
	}
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/replay"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

type replayCommand struct {
	*comparison
	play          replay.Options
	sets          []string
	encryption    *string
	save          string
	passwordStdin bool
}

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay FILE --to ADDR",
		Short: "Play the clients of a recording against a server, and compare its answers",
		Long: `Play each client of a capture, a packet log or JSON lines against a server, and show how
its answers differ from the recorded ones. The exit status is 1 if they do.

A message is sent once the answers that came before it in the recording have come. Keys and
ids that the server chooses anew are carried over, and its redirects are followed. No
address in the file is ever connected to. A password that the file lacks is asked for.`,
		Example: `  retrowire replay login.pcapng --to 127.0.0.1:2593
  retrowire replay login.pcapng --to 127.0.0.1 --set 'AccountLogin or GameLogin => account = "test"'
  retrowire replay evening.jsonl --to 2593 --paced --ignore SoundEffect --inspect`,
		Args: argsBetween(1, 1),
	}
	c := &replayCommand{comparison: addComparisonFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&c.play.To, "to", "",
		"the server's `host:port`, or its port on this machine, or its host for the usual port")
	flags.DurationVar(&c.play.Wait, "wait", 2*time.Second, "how long to wait for an answer that does not come")
	flags.BoolVar(&c.play.Paced, "paced", false, "keep the recorded time between messages")
	flags.StringArrayVar(&c.sets, "set", nil,
		"change what clients send, by a `rule` of the form 'FILTER => FIELD = EXPRESSION'; may be repeated")
	c.encryption = addChoiceFlag(cmd, "encryption", "recorded",
		"whether Ultima Online's clients encrypt", "recorded", "on", "off")
	flags.StringVar(&c.save, "save", "", "write what is sent and answered to this `file`, as JSON lines")
	addPasswordFlag(cmd, &c.passwordStdin)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args[0]) }
	return cmd
}

func (c *replayCommand) run(path string) error {
	changes, err := c.checkFlags(path)
	if err != nil {
		return err
	}
	recording := new(replay.Recording)
	err = c.read(path, &recording.Recording, &traffic.Handler{Message: recording.Add, Hangup: recording.Hangup})
	if err != nil {
		return err
	}
	script, err := replay.Prepare(recording, changes)
	if err != nil {
		return fmt.Errorf("%s: %w", recording.Name, err)
	} else if c.play.Paced && !script.Timed() {
		return usageErrorf("%s has no times, so it has no pace to keep", recording.Name)
	}
	for _, note := range script.Notes {
		c.cmd.PrintErrln("retrowire:", note)
	}
	c.play.To, _ = completeAddress(c.play.To, script.UsualPort())

	ctx, stop := signal.NotifyContext(c.cmd.Context(), append(terminationSignals(), os.Interrupt)...)
	replayed, playErr := script.Play(ctx, c.play)
	stop()
	if playErr != nil && !slices.ContainsFunc(replayed.Messages, isAnswer) {
		return playErr
	}
	saveErr := c.saveTo(replayed)
	if playErr != nil && !errors.Is(playErr, replay.ErrIncomplete) {
		return errors.Join(fmt.Errorf("the replay was stopped: %w", playErr), saveErr)
	}
	err = c.report(&recording.Recording, replayed)
	if saveErr != nil || err == nil {
		return errors.Join(saveErr, playErr)
	}
	return err
}

func (c *replayCommand) checkFlags(path string) (changes replay.Changes, err error) {
	recorded, _ := os.Stat(path)
	saved, _ := os.Stat(c.save)
	switch to, isAddress := completeAddress(c.play.To, 1); {
	case c.play.To == "":
		return changes, usageErrorf("name the server with --to, such as --to 127.0.0.1:2593")
	case !isAddress || strings.HasSuffix(to, ":0"):
		return changes, usageErrorf("--to is a host and a port from 1 to 65535, such as 127.0.0.1:2593")
	case c.play.Wait <= 0:
		return changes, usageErrorf("--wait is a time above zero, such as 500ms")
	case os.SameFile(recorded, saved):
		return changes, usageErrorf("--save names the recording itself, which would be lost; name another file")
	case path == "-" && c.passwordStdin:
		return changes, usageErrorf("standard input cannot be both the recording and the password")
	}
	if err := c.start(); err != nil {
		return changes, err
	}
	c.options.Replayed = true
	c.play.Note = func(n traffic.Notice) { c.cmd.PrintErrln("retrowire:", n) }
	if *c.encryption != "recorded" {
		c.play.Encrypt = new(*c.encryption == "on")
	}
	for _, text := range c.sets {
		set, err := rule.ParseSet(filter.Scope{Protocols: c.scope.Protocols, Reveal: true}, text)
		if err != nil {
			return changes, usageErrorf("--set: %w", err)
		}
		changes.Sets = append(changes.Sets, set)
	}
	changes.Ask = c.asker()
	return changes, nil
}

func isAnswer(m traffic.Message) bool { return m.From == wire.Server }

// asker returns what asks for a masked secret. The one line of standard input serves all accounts.
func (c *replayCommand) asker() func(account, field string) (string, error) {
	piped := sync.OnceValues(func() (string, error) { return readPassword(c.cmd, true) })
	return func(account, field string) (string, error) {
		what := field
		if account != "" {
			what = fmt.Sprintf("%s of %q", field, account)
		}
		switch {
		case isTerminal(os.Stdin):
			return askWithoutEcho(c.cmd, int(os.Stdin.Fd()), "The "+what+": ")
		case c.passwordStdin:
			return piped()
		}
		return "", usageErrorf("the %s is masked, and there is no terminal to ask for it at; "+
			"pipe it in with --password-stdin, or give it with --set", what)
	}
}

func (c *replayCommand) saveTo(r *diff.Recording) error {
	if c.save == "" {
		return nil
	}
	return files.Replace(c.save, func(f *os.File) error {
		printer := traffic.NewPrinter(f, true, dynamic.Options{Reveal: c.options.Reveal})
		var scratch traffic.Scratch
		for i := range r.Messages {
			printer.Print(scratch.Load(&r.Messages[i]))
		}
		return printer.Flush()
	})
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/retrowire/retrowire/internal/files"
)

const maxPasswordInput = 4 << 10

func addPasswordFlag(cmd *cobra.Command, fromStdin *bool) {
	cmd.Flags().BoolVar(fromStdin, "password-stdin", false, "read the password from standard input, and do not ask for it")
}

// readPassword takes one line from a pipe or a file, and asks twice at a
// terminal.
func readPassword(cmd *cobra.Command, fromStdin bool) (string, error) {
	terminal := int(os.Stdin.Fd())
	if term.IsTerminal(terminal) {
		return askTwice(cmd, terminal)
	}
	if !fromStdin {
		return "", usageErrorf("there is no terminal to ask for the password at; pipe it in, with --password-stdin")
	}
	text, err := files.ReadText(cmd.InOrStdin(), maxPasswordInput)
	if err != nil {
		return "", fmt.Errorf("cannot read the password: %w", err)
	}
	password := strings.TrimRight(string(text), "\r\n")
	if strings.ContainsAny(password, "\r\n") {
		return "", errors.New("standard input has more than one line; give the password alone")
	}
	return password, nil
}

func askTwice(cmd *cobra.Command, terminal int) (string, error) {
	first, err := askWithoutEcho(cmd, terminal, "Password: ")
	if err != nil {
		return "", err
	}
	second, err := askWithoutEcho(cmd, terminal, "Once more: ")
	if err == nil && first != second {
		err = errors.New("the two passwords differ; nothing was changed")
	}
	return first, err
}

// askWithoutEcho catches Ctrl-C, which would otherwise leave the terminal without echo.
func askWithoutEcho(cmd *cobra.Command, terminal int, prompt string) (string, error) {
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	cmd.PrintErr(prompt)
	defer cmd.PrintErrln()

	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(terminal)
		done <- err
	}()
	select {
	case err := <-done:
		return string(typed), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted; nothing was changed"), term.Restore(terminal, state))
	}
}

// A periodFlag is a duration that may be given in days too.
type periodFlag time.Duration

func (t *periodFlag) Type() string { return "duration" }

func (t *periodFlag) String() string {
	if *t == 0 {
		return ""
	}
	return time.Duration(*t).String()
}

func (t *periodFlag) Set(text string) error {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 32); err == nil && strings.HasSuffix(text, "d") {
		text = fmt.Sprint(days*24, "h")
	}
	length, err := time.ParseDuration(text)
	if err != nil || length <= 0 {
		return errors.New("give a time such as 30m, 12h or 7d")
	}
	*t = periodFlag(length)
	return nil
}

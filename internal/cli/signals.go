package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/cli/output"
)

// catchSignals makes Ctrl-C, SIGTERM and SIGHUP end the command's context, which it returns, so
// that the command can clean up. A Ctrl-C after that ends the process at once. A further SIGTERM or
// SIGHUP does not, since a closing terminal and a service manager each send more than one.
func catchSignals(cmd *cobra.Command) context.Context {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, append(terminationSignals(), os.Interrupt)...)
	ctx, cancel := context.WithCancel(cmd.Context())
	go func() {
		<-signals
		signal.Reset(os.Interrupt)
		cancel()
	}()
	cmd.SetContext(ctx)
	return ctx
}

// terminationSignals returns the signals besides Ctrl-C that ask a command to stop.
func terminationSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // Catching it would undo what nohup has done.
		return []os.Signal{syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGTERM, syscall.SIGHUP}
}

// beginLongRun prepares a command that runs until it is stopped. It catches signals, and puts a
// queue before standard error, so that a reader that stalls or goes away costs only its own lines.
func beginLongRun(cmd *cobra.Command) (context.Context, *slog.Logger) {
	// With this, a write to a closed pipe fails and does not kill the process. Ignore would do that
	// too, but the programs that we start would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cmd.SetErr(output.NewQueue(cmd.ErrOrStderr()))
	return catchSignals(cmd), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

// flushLog gives the queue of [beginLongRun] a moment to empty, if the command has one.
func flushLog(cmd *cobra.Command) {
	if queue, ok := cmd.ErrOrStderr().(*output.Queue); ok {
		queue.Flush()
	}
}

// printStartup writes to standard output what a long run says as it starts. The run goes on whether
// or not that is read.
func printStartup(cmd *cobra.Command, text string) {
	flushLog(cmd) // On a terminal, what was logged before stands before.
	written := make(chan struct{})
	go func() {
		_, _ = fmt.Fprint(cmd.OutOrStdout(), text)
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(time.Second):
	}
}

// ignoreCanceled makes Ctrl-C during start-up no failure.
func ignoreCanceled(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// Package cli is the command line: one file for each command, which reads its
// flags and calls down. Results go to standard output, and all else to standard
// error.
package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/schema"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// Main runs the command in os.Args, and returns its exit status.
func Main() int {
	root := NewRootCommand()
	waitForEnter := serveOnDoubleClick(root)
	cmd, err := root.ExecuteC()
	status := exitStatus(cmd, err)
	flushLog(cmd)
	if status != exitDone {
		waitForEnter()
	}
	return status
}

// exitStatus prints a command's error, if it has one.
func exitStatus(cmd *cobra.Command, err error) int {
	if err == nil {
		return exitDone
	}
	printError(cmd, err)
	if errors.As(err, new(runError)) && !errors.As(err, new(usageError)) {
		return exitFailed
	}
	cmd.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

// errReported fails a command that has printed its errors itself.
var errReported = errors.New("the errors are reported above")

func printError(cmd *cobra.Command, err error) {
	switch {
	case errors.Is(err, errReported):
	case errors.As(err, new(schema.Diagnostics)): // Editors look for the file and line at the start.
		cmd.PrintErrln(err)
	default:
		cmd.PrintErrln("retrowire:", err)
	}
}

// NewRootCommand returns the tree of all commands.
func NewRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "retrowire",
		Short:         "Speak, host and inspect the network protocols of legacy games",
		Version:       app.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(versionLine())
	root.AddCommand(
		newServeCommand(),
		newBotCommand(),
		newDecodeCommand(),
		newEncodeCommand(),
		newScrubCommand(),
		newInspectCommand(),
		newProxyCommand(),
		newReplayCommand(),
		newDiffCommand(),
		newSchemaCommand(),
		newAccountCommand(),
		newBoardCommand(),
		newFollowCommand(),
		newBackupCommand(),
		newRestoreCommand(),
		newVersionCommand(),
	)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It has just been added.
	help.Args = namesACommand
	classifyErrors(root)
	return root
}

// A usageError blames the command line, and not the work that it asked for.
type usageError struct{ error }

// usageErrorf returns an error that ends the program with the status for wrong
// usage.
func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// A runError comes from a command that got as far as running. Any other error
// is cobra's, about flags or arguments.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// classifyErrors lets Main tell failure from wrong usage, in cmd and below.
func classifyErrors(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := run(cmd, args); err != nil {
				return runError{err}
			}
			return nil
		}
	} else if !cmd.Runnable() {
		// Left alone, cobra answers a mistyped subcommand with help and success.
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, runGroup
		cmd.SuggestionsMinimumDistance = 2
	}
	for _, sub := range cmd.Commands() {
		classifyErrors(sub)
	}
}

func runGroup(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	return unknownCommand(cmd, args[0])
}

// namesACommand checks the arguments of help, which cobra answers with success whatever they are.
func namesACommand(help *cobra.Command, args []string) error {
	found, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 && found.HasSubCommands() {
		return unknownCommand(found, rest[0])
	}
	return err
}

func unknownCommand(parent *cobra.Command, name string) error {
	if near := parent.SuggestionsFor(name); len(near) > 0 {
		return usageErrorf("unknown command %q; did you mean %s?", name, strings.Join(near, " or "))
	}
	return usageErrorf("unknown command %q", name)
}

// argsBetween checks the number of arguments, and shows the right form.
func argsBetween(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageErrorf("an argument is missing; the form is: %s", cmd.UseLine())
		case len(args) > most:
			return usageErrorf("unexpected argument %q; the form is: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

package cli

import (
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/games/zhelper/follow"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

type followCommand struct {
	config      follow.Config
	printScript bool
	out         string
}

func newFollowCommand() *cobra.Command {
	var f followCommand
	cmd := &cobra.Command{
		Use:   "follow LINK --name NAME",
		Short: "Move your pin on a Zelda 1 board as you play in an emulator",
		Long: `Read The Legend of Zelda in a running emulator, and move your pin on a board.
As you enter a dungeon, its map opens, with its colour and its level.

LINK is the board's link to play, and NAME is your name on that board. The
tracker's Help copies the whole command.

In RetroArch, turn on Settings, Network, Network Commands. In FCEUX, BizHawk or
Mesen, load the script that --lua prints.

It only reads, and only what the screen shows. It does nothing while the board
is in race mode. It waits for the emulator and the server, and runs until Ctrl-C.`,
		Example: `  retrowire follow "http://127.0.0.1:8420/board#SECRET" --name Link
  retrowire follow --lua --out follow.lua`,
		Args:              argsBetween(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.config.Name, "name", "", "your `name` on the board")
	flags.StringVar(&f.config.RetroArch, "retroarch", follow.DefaultRetroArch, "read only RetroArch, at this `HOST:PORT`")
	flags.BoolVar(&f.printScript, "lua", false, "print the script for FCEUX, BizHawk and Mesen, and exit")
	flags.StringVar(&f.out, "out", "", "with --lua, write the script to this `file`")
	flags.StringVar(&f.config.ScriptFile, "lua-file", "",
		"read only the script, through this `file`; give it with --lua too (default: one in your home folder)")
	cmd.MarkFlagsMutuallyExclusive("retroarch", "lua-file")
	return cmd
}

func (f *followCommand) run(cmd *cobra.Command, args []string) error {
	if f.printScript {
		return f.writeScript(cmd)
	}
	if err := f.configure(cmd, args); err != nil {
		return usageError{err}
	}
	ctx, log := beginLongRun(cmd)
	f.config.Log = log
	return follow.Run(ctx, f.config)
}

func (f *followCommand) configure(cmd *cobra.Command, args []string) (err error) {
	c := &f.config
	c.Name = strings.TrimSpace(c.Name)
	switch {
	case f.out != "":
		return usageErrorf("--out goes with --lua")
	case len(args) == 0 || c.Name == "":
		return usageErrorf("give the board's link and your name; the form is: %s", cmd.UseLine())
	case len(c.Name) > zhelper.MaxName:
		return usageErrorf("a name has at most %d bytes, and %q has %d", zhelper.MaxName, c.Name, len(c.Name))
	}
	if _, _, err := net.SplitHostPort(c.RetroArch); err != nil {
		return usageErrorf("--retroarch takes HOST:PORT, such as %s", follow.DefaultRetroArch)
	}
	if c.ScriptFile != "" {
		c.RetroArch = ""
	} else if !cmd.Flags().Changed("retroarch") {
		c.ScriptFile = follow.DefaultScriptFile()
	}
	c.Link, err = follow.ParseLink(args[0])
	return err
}

func (f *followCommand) writeScript(cmd *cobra.Command) (err error) {
	path := f.config.ScriptFile
	if path != "" { // The emulator has another working folder.
		path, err = filepath.Abs(path)
		if err != nil {
			return err
		}
	}
	if f.out == "" {
		return follow.WriteScript(cmd.OutOrStdout(), path)
	}
	return files.Replace(f.out, func(file *os.File) error { return follow.WriteScript(file, path) })
}

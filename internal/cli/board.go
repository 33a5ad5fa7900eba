package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	boards "github.com/retrowire/retrowire/internal/games/zhelper/server"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// boardCommands are thin: the operator API does the work, and words the
// refusals.
type boardCommands struct{ data *dataFlag }

func newBoardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Manage the shared ZHelper boards",
		Long: `Manage the shared ZHelper boards, whether or not the server is running.

Each board has its own port for ZHelper, and two links for browsers: one to play
and one to watch. The board named default is always there. What reset, import
and remove replace is kept among the data folder's backups.`,
	}
	b := boardCommands{addDataFlag(cmd)}
	cmd.AddCommand(b.list(), b.add(), b.remove(), b.reset(), b.kick(), b.export(), b.importFile(),
		b.relink(), b.lock(), b.unlock())
	for _, sub := range cmd.Commands() {
		sub.Args = cobra.MatchAll(sub.Args, boardNameFirst)
	}
	return cmd
}

func boardNameFirst(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return boards.CheckName(args[0])
}

func (b boardCommands) list() *cobra.Command {
	return listing[boards.BoardInfo]{
		route:   func() string { return boards.Route },
		heading: "BOARD\tPORT\tEDIT LINK\tVIEW LINK\tPLAYERS",
		row: func(board boards.BoardInfo) string {
			return fmt.Sprintf("%s\t%s\t%s\t%s\t%s", board.Name, describePort(board), board.EditLink, board.ViewLink, describePlayers(board))
		},
	}.command(b.data, "list", "List the boards, with their ports, links and players")
}

func (b boardCommands) add() *cobra.Command {
	var request boards.AddRequest
	cmd := &cobra.Command{
		Use:               "add BOARD",
		Short:             "Add an empty board",
		Args:              argsBetween(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.NoPort && request.Port != 0 {
				return usageErrorf("give --port or --no-port, but not both")
			}
			request.Name = args[0]
			var added boards.BoardInfo
			if err := b.data.call(cmd, http.MethodPost, boards.Route, request, &added); err != nil {
				return err
			}
			where := fmt.Sprint("on port ", added.Port)
			if request.NoPort {
				where = "for browsers alone"
			}
			return report(cmd, "Added board %s, %s, in %s.\n%s", added.Name, where, b.data.dir, describeLinks(added))
		},
	}
	cmd.Flags().Var(config.Port(&request.Port), "port", "the board's TCP port (default: the first free one after the default board's)")
	cmd.Flags().BoolVar(&request.NoPort, "no-port", false, "give it no port, so that only its links open it")
	return cmd
}

func (b boardCommands) remove() *cobra.Command {
	return &cobra.Command{
		Use:               "remove BOARD",
		Short:             "Remove a board, and disconnect its players",
		Args:              argsBetween(1, 1),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			return b.replace(cmd, "Removed", http.MethodDelete, boardRoute(args), nil)
		},
	}
}

func (b boardCommands) reset() *cobra.Command {
	return &cobra.Command{
		Use:               "reset [BOARD]",
		Short:             "Empty a board for a new game; its players stay",
		Args:              argsBetween(0, 1),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			return b.replace(cmd, "Reset", http.MethodPost, boardRoute(args)+"/reset", nil)
		},
	}
}

func (b boardCommands) kick() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "kick BOARD (PLAYER | --slot N)",
		Short:             "Disconnect a player, who may join again",
		Args:              argsBetween(1, 2),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
	}
	var slot int
	cmd.Flags().Var(config.Int(&slot, 0, zhelper.MaxPlayers-1), "slot", "the player's slot, as 'board list' shows it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var request boards.KickRequest
		switch bySlot, byName := cmd.Flags().Changed("slot"), len(args) == 2; {
		case bySlot == byName:
			return usageErrorf("give the board, and then the player's name or --slot; the form is: %s", cmd.UseLine())
		case bySlot:
			request.Slot = &slot
		default:
			request.Name = args[1]
		}
		var kicked boards.PlayerInfo
		if err := b.data.call(cmd, http.MethodPost, boardRoute(args)+"/kick", request, &kicked); err != nil {
			return err
		}
		return report(cmd, "Kicked %q from slot %d of board %s, in %s.", kicked.Name, kicked.Slot, args[0], b.data.dir)
	}
	return cmd
}

func (b boardCommands) export() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "export [BOARD [FILE]]",
		Short:             "Write a board as JSON, to a file or to standard output",
		Args:              argsBetween(0, 2),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveDefault),
	}
	force := addForceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		route := boardRoute(args) + "/export"
		if len(args) < 2 || args[1] == "-" {
			// Held back, lest a slow reader keep the data folder locked.
			var text bytes.Buffer
			if err := b.data.call(cmd, http.MethodGet, route, nil, &text); err != nil {
				return err
			}
			_, err := text.WriteTo(cmd.OutOrStdout())
			return err
		}
		if err := b.data.download(cmd, route, args[1], *force); err != nil {
			return err
		}
		return report(cmd, "Exported board %s to %s.", args[0], args[1])
	}
	return cmd
}

func (b boardCommands) importFile() *cobra.Command {
	return &cobra.Command{
		Use:               "import BOARD FILE",
		Short:             "Replace a board with an exported one; FILE - is standard input",
		Args:              argsBetween(2, 2),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			// Read first, so that an export can be piped in from the same folder.
			text, err := readBoardFile(cmd.InOrStdin(), args[1])
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", args[1], files.Cause(err))
			}
			return b.replace(cmd, "Imported", http.MethodPost, boardRoute(args)+"/import", bytes.NewReader(text))
		},
	}
}

// replace runs an action that takes the place of a board's contents.
func (b boardCommands) replace(cmd *cobra.Command, verb, method, route string, request any) error {
	var old boards.Replaced
	if err := b.data.call(cmd, method, route, request, &old); err != nil {
		return err
	}
	return report(cmd, "%s board %s, in %s.\nWhat it held is in %s.", verb, old.Board, b.data.dir, old.Kept)
}

// complete offers the boards for the first argument.
func (b boardCommands) complete(later cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, later
		}
		var list []boards.BoardInfo
		if !store.Exists(b.data.dir) || b.data.call(cmd, http.MethodGet, boards.Route, nil, &list) != nil {
			return []string{boards.DefaultBoard}, cobra.ShellCompDirectiveNoFileComp
		}
		for _, board := range list {
			names = append(names, board.Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

// boardRoute returns the route of the board that the first argument names, if
// there is one, and otherwise of the default board.
func boardRoute(args []string) string {
	if len(args) == 0 {
		return boards.Route + "/" + boards.DefaultBoard
	}
	return boards.Route + "/" + url.PathEscape(args[0])
}

func readBoardFile(stdin io.Reader, path string) ([]byte, error) {
	if path == "-" {
		return files.ReadText(stdin, boards.MaxFileSize)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return files.ReadText(f, boards.MaxFileSize)
}

func describePlayers(board boards.BoardInfo) string {
	var players []string
	for _, player := range board.Players {
		players = append(players, fmt.Sprintf("%d %q", player.Slot, player.Name))
	}
	text := cmp.Or(strings.Join(players, ", "), "(nobody)")
	if board.Port != 0 && board.Address == "" {
		text = "(not being served)"
	}
	if board.Locked {
		text += " (locked)"
	}
	return text
}

func describePort(board boards.BoardInfo) string {
	if board.Port == 0 {
		return "none"
	}
	return fmt.Sprint(board.Port)
}

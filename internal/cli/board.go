package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	boards "github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/store"
)

// boardCommands only call the operator API, which does the work and words the refusals.
type boardCommands struct{ data *dataFlag }

func newBoardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Manage the shared ZHelper boards",
		Long: `Manage the shared ZHelper boards, whether or not the server is running.

Each board has its own port for ZHelper, and two links for browsers: one to play
and one to watch. The board named default is always there. What reset, import
and remove replace is kept among the data folder's backups.

ZHelper's protocol has no password. So ZHelper on another machine gets in only
if the link to play has been opened at its address, or if it is admitted when it
asks. 'open' lets in every address.`,
	}
	b := boardCommands{addDataFlag(cmd)}
	cmd.AddCommand(b.list(), b.add(), b.remove(), b.reset(), b.export(), b.importFile(), b.kick(), b.removePlayer())
	cmd.AddCommand(b.accessCommands()...)
	for _, sub := range cmd.Commands() {
		sub.Args = cobra.MatchAll(sub.Args, boardNameFirst)
	}
	return cmd
}

// call adds the command line's own advice to a refusal, since the console shows the same words.
func (b boardCommands) call(cmd *cobra.Command, method, route string, request, result any) error {
	err := b.data.call(cmd, method, route, request, result)
	if refusal, ok := errors.AsType[*httpapi.Error](err); ok && refusal.Status == http.StatusNotFound {
		return fmt.Errorf("%w; 'retrowire board list' shows the boards and their players", err)
	}
	return err
}

func boardNameFirst(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return boards.CheckName(args[0])
}

func (b boardCommands) list() *cobra.Command {
	return listing[boards.Board]{
		route:   func() string { return boards.Route },
		heading: "BOARD\tPORT\tEDIT LINK\tVIEW LINK\tPLAYERS",
		row: func(board boards.Board) string {
			columns := []string{board.Name, describePort(board), board.EditLink, board.ViewLink, describePlayers(board)}
			return strings.Join(columns, "\t")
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
			var added boards.Board
			if err := b.call(cmd, http.MethodPost, boards.Route, request, &added); err != nil {
				return err
			}
			where := fmt.Sprint("on port ", added.Port)
			if request.NoPort {
				where = "for browsers alone"
			}
			return report(cmd, "Added board %s, %s, in %s.\n%s", added.Name, where, b.data.dir, describeLinks(added))
		},
	}
	cmd.Flags().Var(config.Port(&request.Port), "port",
		"the board's TCP port (default: the first free one after the default board's)")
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
			// It is gathered first, so that a slow reader does not keep the data folder locked.
			var text bytes.Buffer
			if err := b.call(cmd, http.MethodGet, route, nil, &text); err != nil {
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
	if err := b.call(cmd, method, route, request, &old); err != nil {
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
		var list []boards.Board
		if !store.Exists(b.data.dir) || b.call(cmd, http.MethodGet, boards.Route, nil, &list) != nil {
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

func describePlayers(board boards.Board) string {
	var players []string
	for _, player := range board.Players {
		players = append(players, fmt.Sprintf("%d %q", player.Slot, player.Name))
	}
	text := cmp.Or(strings.Join(players, ", "), "(nobody)")
	if board.Port != 0 && board.Address == "" {
		text = "(not being served)"
	}
	if len(board.Away) > 0 {
		text += "; away: " + quoteAll(board.Away)
	}
	for _, w := range board.Waiting {
		text += fmt.Sprintf("; waiting: %q at %s", w.Name, w.Address)
	}
	if board.Open {
		text += " (open to all)"
	}
	if board.Locked {
		text += " (locked)"
	}
	return text
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

func describePort(board boards.Board) string {
	if board.Port == 0 {
		return "none"
	}
	return fmt.Sprint(board.Port)
}

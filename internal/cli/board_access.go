package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	boards "github.com/retrowire/retrowire/internal/games/zhelper/server"
)

func (b boardCommands) relink() *cobra.Command {
	var request boards.LinksRequest
	cmd := &cobra.Command{
		Use:               "relink [BOARD]",
		Short:             "Replace a board's links, and close the pages that came by the old ones",
		Args:              argsBetween(0, 1),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request == (boards.LinksRequest{}) {
				request = boards.LinksRequest{Edit: true, View: true}
			}
			var board boards.BoardInfo
			if err := b.data.call(cmd, http.MethodPost, boardRoute(args)+"/links", request, &board); err != nil {
				return err
			}
			return report(cmd, "Board %s, in %s, now has these links.\n%s", board.Name, b.data.dir, describeLinks(board))
		},
	}
	cmd.Flags().BoolVar(&request.Edit, "edit", false, "replace only the edit link")
	cmd.Flags().BoolVar(&request.View, "view", false, "replace only the view link")
	return cmd
}

func (b boardCommands) lock() *cobra.Command {
	return b.lockCommand("lock", "Admit only the names that hold a slot of a board", "Locked", http.MethodPut)
}

func (b boardCommands) unlock() *cobra.Command {
	return b.lockCommand("unlock", "Admit newcomers to a board again", "Unlocked", http.MethodDelete)
}

func (b boardCommands) lockCommand(name, short, verb, method string) *cobra.Command {
	return &cobra.Command{
		Use:               name + " [BOARD]",
		Short:             short,
		Args:              argsBetween(0, 1),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			var board boards.BoardInfo
			if err := b.data.call(cmd, method, boardRoute(args)+"/lock", nil, &board); err != nil {
				return err
			}
			return report(cmd, "%s board %s, in %s.", verb, board.Name, b.data.dir)
		},
	}
}

func describeLinks(board boards.BoardInfo) string {
	return fmt.Sprintf("  To play:   %s\n  To watch:  %s", board.EditLink, board.ViewLink)
}

package cli

import (
	"fmt"
	"net/http"
	"net/netip"

	"github.com/spf13/cobra"

	boards "github.com/retrowire/retrowire/internal/games/zhelper/api"
)

func (b boardCommands) accessCommands() []*cobra.Command {
	return []*cobra.Command{
		b.relink(),
		b.setting("lock", "Keep newcomers and kicked players off a board",
			http.MethodPut, "/lock", "Locked board %s, in %s."),
		b.setting("unlock", "Let newcomers and kicked players join a board again",
			http.MethodDelete, "/lock", "Unlocked board %s, in %s."),
		b.setting("open", "Let ZHelper join a board from every address, without asking",
			http.MethodPut, "/open", "Opened board %s, in %s. Anyone who reaches its port can read and edit it."),
		b.setting("close", "Have ZHelper ask before it joins from a new address, as by default",
			http.MethodDelete, "/open", "Closed board %s, in %s. ZHelper at a new address has to ask."),
		b.decide("admit", "Let in a ZHelper player who waits, or ZHelper at an address", "Admitted %s to board %s, in %s."),
		b.decide("refuse", "Turn away a ZHelper player who waits", "Refused %s on board %s, in %s."),
	}
}

func (b boardCommands) relink() *cobra.Command {
	var request boards.LinksRequest
	cmd := &cobra.Command{
		Use:               "relink [BOARD]",
		Short:             "Replace a board's links, and shut out whoever came in by the old ones",
		Args:              argsBetween(0, 1),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request == (boards.LinksRequest{}) {
				request = boards.LinksRequest{Edit: true, View: true}
			}
			var board boards.Board
			if err := b.call(cmd, http.MethodPost, boardRoute(args)+"/links", request, &board); err != nil {
				return err
			}
			return report(cmd, "Board %s, in %s, now has these links.\n%s", board.Name, b.data.dir, describeLinks(board))
		},
	}
	cmd.Flags().BoolVar(&request.Edit, "edit", false, "replace only the edit link")
	cmd.Flags().BoolVar(&request.View, "view", false, "replace only the view link")
	return cmd
}

// setting makes a command that sets or clears a switch. Its report is given the board and the data folder.
func (b boardCommands) setting(name, short, method, route, done string) *cobra.Command {
	return &cobra.Command{
		Use:               name + " [BOARD]",
		Short:             short,
		Args:              argsBetween(0, 1),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			var board boards.Board
			if err := b.call(cmd, method, boardRoute(args)+route, nil, &board); err != nil {
				return err
			}
			return report(cmd, done, board.Name, b.data.dir)
		},
	}
}

// decide makes a command that answers a client who waits. Its report is given the client, the
// board and the data folder.
func (b boardCommands) decide(name, short, done string) *cobra.Command {
	cmd := &cobra.Command{
		Use:               name + " BOARD (PLAYER | --address IP)",
		Short:             short,
		Args:              argsBetween(1, 2),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
	}
	var waiter boards.Waiter
	cmd.Flags().TextVar(&waiter.Address, "address", netip.Addr{}, "the player's `IP` address, as 'board list' shows it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 {
			waiter.Name = args[1]
		} else if !waiter.Address.IsValid() {
			return usageErrorf("give the board, and then the player's name or --address; the form is: %s", cmd.UseLine())
		}
		if err := b.call(cmd, http.MethodPost, boardRoute(args)+"/"+name, waiter, &waiter); err != nil {
			return err
		}
		return report(cmd, done, "ZHelper at "+waiter.Address.String(), args[0], b.data.dir)
	}
	return cmd
}

func describeLinks(board boards.Board) string {
	return fmt.Sprintf("  To play:   %s\n  To watch:  %s", board.EditLink, board.ViewLink)
}

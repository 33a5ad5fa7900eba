package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	boards "github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func (b boardCommands) kick() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "kick BOARD (PLAYER | --slot N)",
		Short:             "Disconnect a player, who may join again unless the board is locked",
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
		var kicked boards.Player
		if err := b.call(cmd, http.MethodPost, boardRoute(args)+"/kick", request, &kicked); err != nil {
			return err
		}
		return report(cmd, "Kicked %q from slot %d of board %s, in %s.", kicked.Name, kicked.Slot, args[0], b.data.dir)
	}
	return cmd
}

func (b boardCommands) removePlayer() *cobra.Command {
	return &cobra.Command{
		Use:               "remove-player BOARD PLAYER",
		Short:             "Take a player off a board, with their items, markers and notes",
		Args:              argsBetween(2, 2),
		ValidArgsFunction: b.complete(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			var old boards.Replaced
			request := boards.RemovePlayerRequest{Name: args[1]}
			if err := b.call(cmd, http.MethodPost, boardRoute(args)+"/remove-player", request, &old); err != nil {
				return err
			}
			return report(cmd, "Removed %q from board %s, in %s.\nThe board as it was is in %s.",
				request.Name, old.Board, b.data.dir, old.Kept)
		},
	}
}

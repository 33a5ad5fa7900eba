package cli

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
)

func (a accountCommands) invite() *cobra.Command {
	var request console.NewInvitation
	var period periodFlag
	cmd := &cobra.Command{
		Use:   "invite [NAME]",
		Short: "Make a link on which a friend chooses a name and password",
		Long: `Make a link on which a friend chooses a name and password or, given the NAME of
an account, a new password for it. The link works once, and is shown only now.`,
		Example:           "  retrowire account invite --note 'for Ann'\n  retrowire account invite ann --for 12h",
		Args:              argsBetween(0, 1),
		ValidArgsFunction: a.complete,
	}
	cmd.Flags().BoolVar(&request.Admin, "admin", false, "make the new account an admin")
	cmd.Flags().StringVar(&request.Note, "note", "", "`text` that reminds you whom it is for")
	cmd.Flags().Var(&period, "for", "how long it lasts, such as 30m, 12h or 30d (default 7d)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			request.Account = args[0]
			if request.Admin || request.Account == "" {
				return usageErrorf("give an account's NAME for a new password, or --admin for a new account, or neither")
			}
			if err := a.data.checkExists(); err != nil {
				return err
			}
		}
		if period != 0 {
			request.Expires = time.Now().Add(time.Duration(period))
		}
		var made console.MadeInvitation
		if err := a.data.call(cmd, http.MethodPost, console.InvitationsRoute, request, &made); err != nil {
			return adviseAccount(err)
		}
		cmd.PrintErrf("Made invitation %d, for %s, in %s.\nIt works once, until %s UTC, while the server is running.\n",
			made.ID, made.Purpose(), a.data.dir, made.Expires.Format(time.DateTime))
		if link, err := url.Parse(made.Link); err == nil && net.ParseIP(link.Hostname()).IsLoopback() {
			cmd.PrintErrf("For another machine, write this one's address in the place of %s. "+
				"The server must have --host 0.0.0.0.\n", link.Hostname())
		}
		return report(cmd, "%s", made.Link)
	}
	return cmd
}

func (a accountCommands) invitations() *cobra.Command {
	return listing[account.Invitation]{
		route:   func() string { return console.InvitationsRoute },
		heading: "ID\tFOR\tUNTIL (UTC)\tNOTE",
		row: func(i account.Invitation) string {
			return fmt.Sprintf("%d\t%s\t%s\t%s", i.ID, i.Purpose(), i.Expires.Format(time.DateTime), i.Note)
		},
	}.command(a.data, "invitations", "List the invitations that are still open")
}

func (a accountCommands) uninvite() *cobra.Command {
	return &cobra.Command{
		Use:               "uninvite ID",
		Short:             "Withdraw an invitation",
		Args:              argsBetween(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return usageErrorf("give the invitation's number, as 'retrowire account invitations' shows it")
			}
			if err := a.data.checkExists(); err != nil {
				return err
			}
			var withdrawn account.Invitation
			route := fmt.Sprint(console.InvitationsRoute, "/", id)
			if err := a.data.call(cmd, http.MethodDelete, route, nil, &withdrawn); err != nil {
				return err
			}
			return report(cmd, "Withdrew invitation %d, for %s, in %s.", id, withdrawn.Purpose(), a.data.dir)
		},
	}
}

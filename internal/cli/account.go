package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// accountCommands are thin: the operator API does the work, and words the
// refusals.
type accountCommands struct{ data *dataFlag }

func newAccountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "account",
		Short: "Manage players' accounts",
		Long: `Manage players' accounts, whether or not the server is running.

One account serves every game. Letter case does not count in a name. Each change
is added to the admins' log.`,
	}
	a := accountCommands{addDataFlag(cmd)}
	cmd.AddCommand(
		a.add(), a.passwd(), a.admin(), a.remove(), a.list(), a.log(),
		a.invite(), a.invitations(), a.uninvite(),
		a.impose("mute", "Muted", "Keep an account from speaking, in every game"),
		a.impose("ban", "Banned", "Disconnect an account, and keep it out of every game"),
		a.lift("mute", "Let a muted account speak again"),
		a.lift("ban", "Let a banned account in again"),
	)
	return cmd
}

// onAccount returns a command whose one argument names an account.
func (a accountCommands) onAccount(verb, short string, run func(cmd *cobra.Command, name string) error) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " NAME",
		Short: short,
		Args: cobra.MatchAll(argsBetween(1, 1), func(_ *cobra.Command, args []string) error {
			return account.CheckName(args[0])
		}),
		ValidArgsFunction: a.complete,
		RunE:              func(cmd *cobra.Command, args []string) error { return run(cmd, args[0]) },
	}
}

func (a accountCommands) add() *cobra.Command {
	var admin, fromStdin bool
	cmd := a.onAccount("add", "Add an account", func(cmd *cobra.Command, name string) error {
		if err := a.data.checkUnambiguous(); err != nil { // before the password is typed
			return err
		}
		password, err := readPassword(cmd, fromStdin)
		if err != nil {
			return err
		}
		done := "Added account %s"
		if admin {
			done += ", an admin"
		}
		request := console.NewAccount{Name: name, Password: password, Admin: admin}
		return a.send(cmd, http.MethodPost, console.AccountsRoute, request, done)
	})
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Flags().BoolVar(&admin, "admin", false, "let the account use the admins' commands in the games")
	addPasswordFlag(cmd, &fromStdin)
	return cmd
}

func (a accountCommands) passwd() *cobra.Command {
	var fromStdin bool
	const short = "Give an account a new password, and disconnect it"
	cmd := a.onAccount("passwd", short, func(cmd *cobra.Command, name string) error {
		password, err := readPassword(cmd, fromStdin)
		if err != nil {
			return err
		}
		request := console.NewPassword{Password: password}
		return a.change(cmd, http.MethodPut, name, "/password", request, "Changed the password of %s, and ended its logins")
	})
	addPasswordFlag(cmd, &fromStdin)
	return cmd
}

func (a accountCommands) admin() *cobra.Command {
	var revoke bool
	cmd := a.onAccount("admin", "Make an account an admin, or a player again", func(cmd *cobra.Command, name string) error {
		if revoke {
			return a.change(cmd, http.MethodDelete, name, "/admin", nil, "Made %s a player")
		}
		return a.change(cmd, http.MethodPut, name, "/admin", nil, "Made %s an admin")
	})
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the rights away")
	return cmd
}

func (a accountCommands) remove() *cobra.Command {
	const short = "Delete an account and its characters, and disconnect it"
	return a.onAccount("remove", short, func(cmd *cobra.Command, name string) error {
		return a.change(cmd, http.MethodDelete, name, "", nil, "Removed account %s")
	})
}

func (a accountCommands) impose(kind, done, short string) *cobra.Command {
	var sanction account.Sanction
	var period periodFlag
	cmd := a.onAccount(kind, short, func(cmd *cobra.Command, name string) error {
		if period != 0 {
			sanction.Until = time.Now().UTC().Add(time.Duration(period))
		}
		until := account.Sanction{Until: sanction.Until}.String()
		return a.change(cmd, http.MethodPut, name, "/"+kind, sanction, done+" %s "+until)
	})
	cmd.Flags().Var(&period, "for", "how long it lasts, such as 30m, 12h or 7d (default: until it is lifted)")
	cmd.Flags().StringVar(&sanction.Reason, "reason", "", "`text` for the log, which the player may be shown too")
	return cmd
}

func (a accountCommands) lift(kind, short string) *cobra.Command {
	return a.onAccount("un"+kind, short, func(cmd *cobra.Command, name string) error {
		return a.change(cmd, http.MethodDelete, name, "/"+kind, nil, "Lifted any "+kind+" of %s")
	})
}

// change is send for a part of an account that exists.
func (a accountCommands) change(cmd *cobra.Command, method, name, part string, request any, done string) error {
	if err := a.data.checkExists(); err != nil {
		return err
	}
	return a.send(cmd, method, console.AccountsRoute+"/"+url.PathEscape(name)+part, request, done)
}

// send runs an action, and reports it as done, with the account's name for %s.
func (a accountCommands) send(cmd *cobra.Command, method, route string, request any, done string) error {
	var changed console.ChangedAccount
	if err := a.data.call(cmd, method, route, request, &changed); err != nil {
		return adviseAccount(err)
	}
	for _, found := range changed.Incompatibilities {
		cmd.PrintErrf("warning: this %s cannot be typed into %s: %s\n", found.Field, found.Title, found.Reason)
	}
	return report(cmd, "%s, in %s.", fmt.Sprintf(done, changed.Name), a.data.dir)
}

// adviseAccount adds to a refusal the command that helps. The API names none, since the console
// shows its words too.
func adviseAccount(err error) error {
	refusal, ok := errors.AsType[*httpapi.Error](err)
	switch {
	case ok && refusal.Status == http.StatusNotFound:
		return fmt.Errorf("%w; 'retrowire account list' shows them all", err)
	case ok && refusal.Status == http.StatusConflict:
		return fmt.Errorf("%w with 'retrowire account passwd'", err)
	}
	return err
}

func (a accountCommands) complete(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var list []account.Account
	if len(args) == 0 && a.data.checkExists() == nil {
		_ = a.data.call(cmd, http.MethodGet, console.AccountsRoute, nil, &list) // After a failure, nothing is offered.
	}
	var names []string
	for _, listed := range list {
		names = append(names, listed.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

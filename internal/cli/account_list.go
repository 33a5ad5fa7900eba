package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/console"
)

func (a accountCommands) list() *cobra.Command {
	return listing[account.Account]{
		route:   func() string { return console.AccountsRoute },
		heading: "NAME\tCREATED\tSTANDING",
		row: func(a account.Account) string {
			return fmt.Sprintf("%s\t%s\t%s", a.Name, a.Created.Format(time.DateOnly), describeStatus(a))
		},
	}.command(a.data, "list", "List the accounts, with their mutes and bans")
}

func describeStatus(a account.Account) string {
	standing := []string{"player"}
	if a.Admin {
		standing[0] = "admin"
	}
	if a.Mute != nil {
		standing = append(standing, "muted "+a.Mute.String())
	}
	if a.Ban != nil {
		standing = append(standing, "banned "+a.Ban.String())
	}
	return strings.Join(standing, "; ")
}

func (a accountCommands) log() *cobra.Command {
	last := 100
	cmd := listing[account.AuditEntry]{
		route:   func() string { return fmt.Sprint(console.AdminLogRoute, "?last=", last) },
		heading: "TIME (UTC)\tADMIN\tACTION\tTARGET\tDETAIL",
		row: func(e account.AuditEntry) string {
			when := e.Time.Format(time.DateTime)
			return strings.Join([]string{when, e.Admin, e.Action, asText(e.Target), asText(e.Detail)}, "\t")
		},
	}.command(a.data, "log", "Show what the operator and the admins did")
	cmd.Flags().Var(config.Int(&last, 1, math.MaxInt32), "last", "how many lines to show")
	return cmd
}

// asText quotes what a player typed, if a terminal could take it for a command.
func asText(typed string) string {
	if strings.ContainsFunc(typed, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(typed)
	}
	return typed
}

package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/host"
)

// startupText tells the operator what listens where, and how others get in.
func startupText(server *app.App, data *dataFlag) string {
	var endpoints []host.Endpoint
	var needAccounts bool
	for _, game := range server.Games {
		listening := game.Endpoints()
		endpoints = append(endpoints, listening...)
		needAccounts = needAccounts || len(listening) > 0 &&
			slices.ContainsFunc(games.AccountRules(), func(rules account.Rules) bool { return rules.Game == game.Name })
	}

	var text strings.Builder
	fmt.Fprintf(&text, "retrowire is running, with its data in %s\n\n", data.dir)
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, e := range endpoints {
		address, _ := e.Address.MarshalText() // It is empty for a board without a port.
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", e.Label, address, e.Advice)
	}
	_ = table.Flush() // A Builder does not fail.
	fmt.Fprintf(&text, "\nThe console, for you alone:\n    %s\n\n", server.Console.Link(""))
	for _, e := range endpoints {
		for _, link := range e.Links {
			fmt.Fprintf(&text, "%s:\n    %s\n\n", link.Label, link.URL)
		}
		if e.Paste.Lines != "" {
			fmt.Fprintf(&text, "%s:\n\n%s\n", e.Paste.Where, e.Paste.Lines)
		}
		if e.Note != "" {
			text.WriteString(e.Note + "\n\n")
		}
	}
	for _, reason := range server.LeftOut {
		fmt.Fprintf(&text, "One game is not running. %v\n\n", reason)
	}
	if needAccounts {
		text.WriteString(accountAdvice(server.Accounts, data) + "\n")
	}
	text.WriteString(server.NetworkAdvice())
	text.WriteString("Press Ctrl-C to stop.\n")
	return text.String()
}

func accountAdvice(accounts *account.Registry, data *dataFlag) string {
	add := "    retrowire account add NAME"
	if accounts.Count() == 0 {
		add += " --admin"
	}
	if data.dir != defaultDataDir() || hasService() {
		add += ` --data "` + data.dir + `"`
	}
	switch {
	case accounts.RegistrationOpen():
		return "Registration is open: the first login under a new name makes that account.\n"
	case accounts.Count() == 0:
		return "There are no accounts yet. Start with --open-registration, " +
			"or make the first in another terminal:\n\n" + add + "\n"
	}
	return "Registration is closed. To add a player:\n\n" + add + "\n"
}

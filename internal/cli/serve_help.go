package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/games"
)

// commonFlags are those that serve --help shows, in this order: what most operators need. The others
// are limits and tuning, which --help-all shows too.
var commonFlags = []string{
	"data", "config", "check", "open-registration", "demo", "open", "record", "help", "help-all",

	"host", "public-address", "public-address-for-all", "public-url", "console-port", "console-remote",

	"zhelper-port", "zhelper-no-port",

	"worlds-port", "worlds-room-port", "worlds-files", "worlds-greeting",

	"uo-port", "uo-files", "uo-content", "uo-map-size", "uo-gain-rate", "uo-shard-name",

	"lu-port", "lu-world-port", "lu-files", "lu-instance-size",
}

// A flagGroup is a heading of the help, over the flags whose names begin with one of its prefixes.
type flagGroup struct {
	title    string
	prefixes []string
}

func flagGroups() []flagGroup {
	groups := []flagGroup{
		{title: "Flags"}, // It takes those that no other group has.
		{"Network and console", []string{"host", "public-", "console-", "random-ports", "max-unfinished", "max-per-address"}},
	}
	for _, game := range games.All() {
		groups = append(groups, flagGroup{game.Title(), []string{game.Name() + "-"}})
	}
	return groups
}

func (g flagGroup) has(flag *pflag.Flag) bool {
	return slices.ContainsFunc(g.prefixes, func(prefix string) bool { return strings.HasPrefix(flag.Name, prefix) })
}

// addServeHelp makes the help show the common flags by game, and adds --help-all.
func addServeHelp(cmd *cobra.Command) (all *bool) {
	all = cmd.Flags().Bool("help-all", false, "show this help with every setting, limits included")
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprint(cmd.OutOrStderr(), serveUsage(cmd, *all))
		return err
	})
	return all
}

func serveUsage(cmd *cobra.Command, all bool) string {
	var shown, others []*pflag.Flag
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(commonFlags, flag.Name) {
			shown = append(shown, flag)
		} else {
			others = append(others, flag)
		}
	})
	slices.SortFunc(shown, func(a, b *pflag.Flag) int {
		return cmp.Compare(slices.Index(commonFlags, a.Name), slices.Index(commonFlags, b.Name))
	})
	if all {
		shown = append(shown, others...)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
	groups := flagGroups()
	for i, group := range groups {
		set := &pflag.FlagSet{}
		for _, flag := range shown {
			if i == max(slices.IndexFunc(groups, func(g flagGroup) bool { return g.has(flag) }), 0) {
				set.AddFlag(flag)
			}
		}
		fmt.Fprintf(&text, "\n%s:\n%s", group.title, set.FlagUsages())
	}
	if !all {
		fmt.Fprintf(&text, "\n'%s --help-all' shows %d more settings, most of them limits.\n", cmd.CommandPath(), len(others))
	}
	return text.String()
}

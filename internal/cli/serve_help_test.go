package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var flagRow = regexp.MustCompile(`(?m)^  (?:-\w, |    )--([\w-]+)`)

// flagsInHelp runs serve with a flag for help, and returns the flags that it lists and those that it has.
func flagsInHelp(t *testing.T, flag string) (listed, all []string) {
	var help strings.Builder
	root := NewRootCommand()
	root.SetOut(&help)
	root.SetArgs([]string{"serve", flag})
	serve, err := root.ExecuteC()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range flagRow.FindAllStringSubmatch(help.String(), -1) {
		listed = append(listed, row[1])
	}
	serve.Flags().VisitAll(func(flag *pflag.Flag) { all = append(all, flag.Name) })
	return slices.Sorted(slices.Values(listed)), all
}

func TestServesHelpShowsAtMost35Flags(t *testing.T) {
	listed, _ := flagsInHelp(t, "--help")
	if len(listed) > 35 || !slices.Equal(listed, slices.Sorted(slices.Values(commonFlags))) {
		t.Errorf("the help shows %d flags: %v", len(listed), listed)
	}
}

func TestHelpAllShowsEveryFlagOnce(t *testing.T) {
	if listed, all := flagsInHelp(t, "--help-all"); !slices.Equal(listed, all) {
		t.Errorf("the help shows %v\nand the flags are %v", listed, all)
	}
}

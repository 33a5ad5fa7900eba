package command_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/server/command"
)

// A transcript has all that a line has caused.
type transcript []string

func (t *transcript) add(line string) { *t = append(*t, line) }

func echo(t *transcript, args string) error {
	switch args {
	case "":
		return command.ErrUsage
	case "nobody":
		return errors.New("there is no such player")
	}
	t.add("ran with " + args)
	return nil
}

var table = command.Table[*transcript]{
	Prefix: "/",
	Commands: []command.Command[*transcript]{
		{Name: "wave", Aliases: []string{"w"}, Usage: "NAME", Help: "waves", Run: echo},
		{Name: "kick", Usage: "NAME", Help: "disconnects", Admin: true, Run: echo},
		{Name: "find", Usage: "NAME", Help: "looks up", Admin: true, ReadOnly: true, Run: echo},
	},
}

func TestRun(t *testing.T) {
	const help, wave = "/help - lists the commands", "/wave NAME - waves"
	for _, test := range []struct {
		admin bool
		line  string
		want  transcript
	}{
		{false, " W   Lady Ann ", transcript{"ran with Lady Ann"}},
		{false, "wave", transcript{"Usage: " + wave}},
		{false, "dance", transcript{"There is no command /dance. Type /help for the list."}},
		{false, "kick Ann", transcript{"Only an admin can use /kick."}},
		{false, "help", transcript{help, wave}},
		{true, "HELP", transcript{help, wave, "/kick NAME - disconnects", "/find NAME - looks up"}},
		{true, "wave Ann", transcript{"ran with Ann"}},
		{true, "find Ann", transcript{"ran with Ann"}},
		{true, "Kick Ann", transcript{"ran with Ann", "logged kick Ann"}},
		{true, "kick nobody", transcript{"/kick failed: there is no such player."}},
	} {
		var got transcript
		audit := func(name, args string) { got.add("logged " + name + " " + args) }
		table.Run(&got, command.Caller{Admin: test.admin, Reply: got.add, Audit: audit}, test.line)
		if !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q, want %q", test.line, got, test.want)
		}
	}
}

func TestHas(t *testing.T) {
	for line, want := range map[string]bool{"help": true, "Kick Ann": true, "w": true, "waves]": false, "": false} {
		if table.Has(line) != want {
			t.Errorf("Has(%q) is not %v", line, want)
		}
	}
}

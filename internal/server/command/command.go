// Package command runs the commands that players type into a game's chat. It has what
// the games share: finding a command, the check for an admin, usage, help and the log.
package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUsage makes a command answer with its form. Any other error is shown as it is.
var ErrUsage = errors.New("wrong usage")

// A Command is one row of a [Table]. P is the game's type for a player.
type Command[P any] struct {
	Name    string   // in lower case, as the aliases are
	Aliases []string // other names, which help does not list
	Usage   string   // the arguments, such as "NAME (AMOUNT)"
	Help    string   // what it does, in a few words
	// Admin keeps the command to admins, and has each use of it logged.
	Admin bool
	// ReadOnly spares the log an admin's command that changes nothing.
	ReadOnly bool
	// Run is given the rest of the line, without the spaces around it.
	Run func(player P, args string) error
}

// A Caller is the account that has typed a line. Its functions must not wait, since
// commands run under the world's lock.
type Caller struct {
	Admin bool
	// Reply shows the caller a line.
	Reply func(text string)
	// Audit adds a command that an admin has carried out to the admins' log.
	Audit func(command, args string)
}

// A Table is one game's commands. It adds "help" to them.
type Table[P any] struct {
	Prefix   string // what a command begins with, such as "/"
	Commands []Command[P]
	// HelpNote, if any, is the last line of the help.
	HelpNote string
}

const helpName = "help"

// Has reports whether a line, without its prefix, names a command.
func (t *Table[P]) Has(line string) bool {
	name, _ := split(line)
	return name == helpName || t.find(name) != nil
}

// Run carries out a line, without its prefix, or tells the caller why not.
func (t *Table[P]) Run(player P, caller Caller, line string) {
	name, args := split(line)
	switch c := t.find(name); {
	case name == helpName:
		t.help(caller)
	case c == nil:
		caller.Reply(fmt.Sprintf("There is no command %s%.40s. Type %[1]shelp for the list.", t.Prefix, name))
	case c.Admin && !caller.Admin:
		caller.Reply("Only an admin can use " + t.Prefix + name + ".")
	default:
		t.run(c, player, caller, args)
	}
}

func (t *Table[P]) run(c *Command[P], player P, caller Caller, args string) {
	switch err := c.Run(player, args); {
	case errors.Is(err, ErrUsage):
		caller.Reply("Usage: " + t.describe(c))
	case err != nil:
		caller.Reply(fmt.Sprintf("%s%s failed: %v.", t.Prefix, c.Name, err))
	case c.Admin && !c.ReadOnly:
		caller.Audit(c.Name, args)
	}
}

func (t *Table[P]) help(caller Caller) {
	caller.Reply(t.Prefix + helpName + " - lists the commands")
	for i := range t.Commands {
		if c := &t.Commands[i]; caller.Admin || !c.Admin {
			caller.Reply(t.describe(c))
		}
	}
	if t.HelpNote != "" {
		caller.Reply(t.HelpNote)
	}
}

func (t *Table[P]) describe(c *Command[P]) string {
	return strings.TrimSpace(t.Prefix+c.Name+" "+c.Usage) + " - " + c.Help
}

func (t *Table[P]) find(name string) *Command[P] {
	i := slices.IndexFunc(t.Commands, func(c Command[P]) bool {
		return c.Name == name || slices.Contains(c.Aliases, name)
	})
	if i < 0 {
		return nil
	}
	return &t.Commands[i]
}

func split(line string) (name, args string) {
	name, args, _ = strings.Cut(strings.TrimSpace(line), " ")
	return strings.ToLower(name), strings.TrimSpace(args)
}

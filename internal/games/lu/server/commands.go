package server

import (
	"errors"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/protocol/lu"
)

const commandPrefix = "/"

func newCommandTable() *command.Table[*connection] {
	type row = command.Command[*connection]
	guildRow := func(name, alias, usage, help string, run func(*connection, string) error) row {
		return row{Name: name, Aliases: []string{alias}, Usage: usage, Help: help, Run: run}
	}
	rows := []row{
		guildRow("g", "guild", "TEXT", "speaks to your guild", (*connection).guildChatCommand),
		guildRow("guildcreate", "createguild", "", "founds a guild", (*connection).guildCreateCommand),
		guildRow("gkick", "guildkick", "NAME", "puts a member out of your guild", (*connection).guildKickCommand),
		guildRow("grank", "guildrank", "NAME officer|veteran|recruit", "sets a member's rank",
			(*connection).guildRankCommand),
		guildRow("gleader", "guildleader", "NAME", "hands your guild over", (*connection).guildLeaderCommand),
		guildRow("gdisband", "guilddisband", "confirm", "deletes your guild", (*connection).guildDisbandCommand),
		{Name: "announce", Usage: "TEXT", Help: "tells the players in all zones", Admin: true,
			Run: (*connection).announceCommand},
	}
	for _, inZone := range world.Commands() {
		run := func(c *connection, args string) error {
			err := inZone.Run(c.player, args)
			if err != nil && !errors.Is(err, command.ErrUsage) {
				c.conn.WarnLimited("a command failed", "command", inZone.Name, "character", c.presence.name, "err", err)
			}
			return err
		}
		rows = append(rows, row{Name: inZone.Name, Usage: inZone.Usage, Help: inZone.Help, Admin: inZone.Admin, Run: run})
	}
	return &command.Table[*connection]{Prefix: commandPrefix, Commands: rows}
}

func (c *connection) runCommand(m *lu.ParseChatMessage) error {
	line, isCommand := strings.CutPrefix(m.Text, commandPrefix)
	if !isCommand {
		return nil
	}
	line, _, _ = strings.Cut(line, "\x00") // No line of chat can hold one, and answers quote this.
	s, a := c.server, c.login.session.Account()
	_, args, _ := strings.Cut(line, " ")
	if err := s.options.CheckLength(args); err != nil {
		c.notice("Your command was not run: " + err.Error() + ".")
		return err
	}
	audit := func(name, args string) {
		s.env.Accounts.Record(account.AuditEntry{Admin: a.Name, Action: "lu " + name, Target: c.presence.name,
			Detail: args})
	}
	s.commands.Run(c, command.Caller{Admin: a.Admin, Reply: c.notice, Audit: audit}, line)
	return nil
}

func (c *connection) announceCommand(text string) error {
	if text == "" {
		return command.ErrUsage
	}
	if c.maySay(text) {
		c.server.Broadcast(text)
	}
	return nil
}

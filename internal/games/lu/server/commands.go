package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/lu"
)

// errUsage is a command's answer to arguments that it cannot take. The player is
// told any other error as it is.
var errUsage = errors.New("wrong usage")

// A command is what a player can type after a slash.
type command struct {
	names string // the usual one first
	usage string
	help  string
	admin bool
	// run is given the rest of the line, without the spaces around it.
	run func(c *connection, args string) error
}

func commandTable() []command {
	return []command{
		{names: "help", help: "list the commands", run: (*connection).help},
		{names: "g guild", usage: "TEXT", help: "speak to your guild", run: (*connection).guildChatCommand},
		{names: "guildcreate createguild", help: "found a guild", run: (*connection).guildCreateCommand},
		{names: "gkick guildkick", usage: "NAME", help: "put a member out of your guild", run: (*connection).guildKickCommand},
		{names: "grank guildrank", usage: "NAME officer|veteran|recruit", help: "set a member's rank", run: (*connection).guildRankCommand},
		{names: "gleader guildleader", usage: "NAME", help: "hand your guild over", run: (*connection).guildLeaderCommand},
		{names: "gdisband guilddisband", usage: "confirm", help: "delete your guild", run: (*connection).guildDisbandCommand},

		{admin: true, names: "dropcoins", usage: "N", help: "drop coins for you to pick up", run: (*connection).dropCoinsCommand},
		{admin: true, names: "coins", usage: "N CAUSE", help: "gain or lose coins as mission, vendor, mail or another source", run: (*connection).coinsCommand},
		{admin: true, names: "give", usage: "LOT [N]", help: "put an item, or N of it, into your bags", run: (*connection).giveCommand},
		{admin: true, names: "rocket", usage: "[NAME]", help: "give yourself a rocket, or a player who is here", run: (*connection).rocketCommand},
		{admin: true, names: "spawn", usage: "LOT", help: "place an object where you stand, for good", run: (*connection).spawnCommand},
		{admin: true, names: "despawn", usage: "[LOT|ID]", help: "remove the nearest object", run: (*connection).despawnCommand},
		{admin: true, names: "score", usage: "N", help: "gain or lose score", run: (*connection).scoreCommand},
		{admin: true, names: "teleport", usage: "X Y Z", help: "move within the zone", run: (*connection).teleportCommand},
		{admin: true, names: "checkpoint", help: "arrive and come back to life where you stand", run: (*connection).checkpointCommand},
		{admin: true, names: "zone", usage: "ID", help: "change zone, and lose your rocket", run: (*connection).zoneCommand},
		{admin: true, names: "launch", usage: "ID", help: "change zone with your rocket", run: (*connection).launchCommand},
		{admin: true, names: "tooltip", usage: "ID", help: "show a one-time tooltip", run: (*connection).tooltipCommand},
		{admin: true, names: "announce", usage: "TEXT", help: "tell the players in all zones", run: (*connection).announceCommand},
		{admin: true, names: "gm", usage: "LEVEL", help: "set your GM level, from 0 to 9", run: (*connection).gmCommand},
		{admin: true, names: "gravity", usage: "N", help: "scale your gravity, where 1 is normal", run: (*connection).gravityCommand},
		{admin: true, names: "jetpack", help: "put a jetpack on, or take it off", run: (*connection).jetpackCommand},
	}
}

func (cmd command) name() string { return strings.Fields(cmd.names)[0] }

func (cmd command) String() string {
	return strings.TrimSpace("/"+cmd.name()+" "+cmd.usage) + " - " + cmd.help
}

func (c *connection) obey(m *lu.ParseChatMessage) error {
	line, isCommand := strings.CutPrefix(m.Text, "/")
	if !isCommand {
		return nil
	}
	line, _, _ = strings.Cut(line, "\x00") // No chat line can hold one.
	name, args, _ := strings.Cut(line, " ")
	name, args = strings.ToLower(name), strings.TrimSpace(args)

	p, a := c.player, c.login.session.Account()
	i := slices.IndexFunc(c.commands, func(cmd command) bool { return slices.Contains(strings.Fields(cmd.names), name) })
	if i < 0 {
		p.notice(fmt.Sprintf("There is no command /%.40s. Type /help for the list.", name))
		return nil
	}
	cmd := c.commands[i]
	if cmd.admin && !a.Admin {
		p.notice("Only an admin can use /" + name + ".")
		return nil
	}
	err := c.checkLength(args)
	if err == nil {
		err = cmd.run(c, args)
	}
	switch {
	case errors.Is(err, errUsage):
		p.notice("Usage: " + cmd.String())
	case err != nil:
		p.notice("/" + name + " failed: " + err.Error() + ".")
		c.conn.WarnLimited("a command failed", "command", cmd.name(), "character", p.name, "err", err)
	case cmd.admin:
		audit := account.AuditEntry{Admin: a.Name, Action: "lu " + cmd.name(), Target: p.name, Detail: args}
		c.env.Accounts.Record(audit)
	}
	return nil
}

func (c *connection) help(string) error {
	admin := c.login.session.Account().Admin
	for _, cmd := range c.commands {
		if admin || !cmd.admin {
			c.player.notice(cmd.String())
		}
	}
	return nil
}

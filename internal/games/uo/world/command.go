package world

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/uo"
)

const maxListedPlayers = 50

// commands is what players can type. A player's name may have spaces, so it is all
// the words that the other arguments leave over.
var commands = command.Table[*Player]{
	Prefix:   "[",
	HelpNote: "What is in round brackets can be left out.",
	Commands: []command.Command[*Player]{
		{Name: "where", Help: "tells where you are", Run: where},
		{Name: "stuck", Help: "opens Help, which has a way out", Run: stuck},
		{Name: "who", Usage: "(PART OF A NAME)", Help: "lists players", Admin: true, ReadOnly: true, Run: who},
		{Name: "go", Usage: "CITY, PLAYER or X Y (Z (MAP))", Help: "takes you there", Admin: true, Run: goTo},
		{Name: "add", Usage: "NAME (AMOUNT)", Help: "makes items or creatures where you point", Admin: true, Run: add},
		{
			Name: "addtopack", Usage: "NAME (AMOUNT)", Help: "gives items to the player you point at", Admin: true,
			Run: addToPack,
		},
		{Name: "remove", Aliases: []string{"delete"}, Help: "deletes what you point at", Admin: true, Run: remove},
		{Name: "kill", Help: "kills whom you point at", Admin: true, Run: kill},
		{Name: "resurrect", Aliases: []string{"res"}, Help: "raises the ghost you point at", Admin: true, Run: raise},
		{
			Name: "set", Aliases: []string{"setskill"}, Usage: "SKILL or STAT, and VALUE",
			Help: "changes the player you point at", Admin: true, Run: set,
		},
		{
			Name: "spawner", Usage: "NAME (COUNT (RANGE))", Help: "places a spawner where you point", Admin: true,
			Run: placeSpawner,
		},
		{Name: "push", Usage: "(PLAYER) DIRECTION", Help: "makes a client press that way", Admin: true, Run: push},
		{Name: "speed", Usage: "(PLAYER) MODE", Help: "sets how fast a player may go", Admin: true, Run: setSpeed},
		{
			Name: "notoriety", Usage: "(PLAYER) NOTORIETY", Help: "sets the color of a name", Admin: true,
			Run: setNotoriety,
		},
		{Name: "kick", Usage: "PLAYER", Help: "disconnects a player", Admin: true, Run: kick},
		{Name: "broadcast", Usage: "TEXT", Help: "shows everyone a line", Admin: true, Run: announce},
	},
}

// runCommand reports whether a line was meant as a command. From a player who is no admin, "[waves]" is speech.
func (p *Player) runCommand(text string) bool {
	line, prefixed := strings.CutPrefix(text, commands.Prefix)
	admin := p.client.Account().Admin
	if !prefixed || !admin && !commands.Has(line) {
		return false
	}
	reply := func(text string) { p.tell("%s", text) }
	commands.Run(p, command.Caller{Admin: admin, Reply: reply, Audit: p.client.Audit}, line)
	return true
}

func (p *Player) whereabouts() string {
	return fmt.Sprintf("%d %d %d, %s", p.X, p.Y, p.Z, p.facet().Name)
}

func where(p *Player, _ string) error {
	p.tell("You are at %s. The nearest city is %s.", p.whereabouts(), p.world.nearestCity(p.Place).Name)
	return nil
}

func stuck(p *Player, _ string) error {
	p.showHelp()
	return nil
}

func who(admin *Player, args string) error {
	part := names.Fold(joinName(strings.Fields(args)))
	var found []*Player
	for _, p := range admin.world.players {
		if strings.Contains(names.Fold(p.name), part) {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b *Player) int {
		return strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name))
	})
	found = found[:min(len(found), maxListedPlayers)]
	for _, p := range found {
		admin.tell("%s at %s", p.name, p.whereabouts())
	}
	admin.tell("Listed %d of %d in the world.", len(found), len(admin.world.players))
	return nil
}

func goTo(admin *Player, args string) error {
	place, err := admin.findPlace(strings.Fields(args))
	if err == nil {
		admin.teleport(place)
	}
	return err
}

func kick(admin *Player, args string) error {
	if args == "" {
		return command.ErrUsage
	}
	p, err := admin.playerNamed(strings.Fields(args))
	if err != nil {
		return err
	}
	admin.tell("Kicked %s.", p.name)
	p.disconnect("An admin has disconnected you.", fmt.Errorf("kicked by %s", admin.name))
	return nil
}

func announce(admin *Player, args string) error {
	switch {
	case args == "":
		return command.ErrUsage
	case admin.checkMute() != nil:
		return errors.New("you are muted")
	}
	admin.world.announce(admin.name + ": " + strings.Join(strings.Fields(args), " "))
	return nil
}

// compass has the directions' short names, by number.
var compass = []string{"n", "ne", "e", "se", "s", "sw", "w", "nw"}

// push moves nobody. The client answers with an ordinary request, which is a turn unless it faces that way.
func push(admin *Player, args string) error {
	words := strings.Fields(args)
	if last := len(words) - 1; last >= 0 {
		if number := slices.Index(compass, strings.ToLower(words[last])); number >= 0 {
			words[last] = strconv.Itoa(number)
		}
	}
	p, direction, err := playerAndChoice(admin, words, uo.DirectionNorth, uo.DirectionNorthwest)
	if err != nil {
		return err
	}
	p.send(&uo.MovePlayer{Direction: direction})
	admin.tell("Pushed %s %v.", p.name, direction)
	return nil
}

func setSpeed(admin *Player, args string) error {
	p, mode, err := playerAndChoice(admin, strings.Fields(args), uo.SpeedModeNormal, uo.SpeedModeMountedNoRunning)
	if err != nil {
		return err
	}
	p.character.Speed = mode
	p.saveSoon()
	p.send(&uo.SpeedControl{Mode: mode})
	admin.tell("The speed mode of %s is %v.", p.name, mode)
	return nil
}

func setNotoriety(admin *Player, args string) error {
	p, notoriety, err := playerAndChoice(admin, strings.Fields(args), uo.NotorietyInnocent, uo.NotorietyInvulnerable)
	if err != nil {
		return err
	}
	p.character.Notoriety = notoriety
	p.saveSoon()
	p.showChange()
	admin.tell("The notoriety of %s is %v.", p.name, notoriety)
	return nil
}

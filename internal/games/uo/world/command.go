package world

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	commandPrefix = "["
	mostListed    = 50
)

// errUsage makes a command answer with its form.
var errUsage = errors.New("wrong usage")

// A command is what an admin can type after the prefix. A player's name may
// have spaces, so it is all the words that the other arguments leave over.
type command struct {
	name, arguments, purpose string
	run                      func(admin *Player, words []string) error
	onlyLooks                bool // and so is not logged
}

func commands() []command {
	return []command{
		{name: "who", arguments: "(PART OF A NAME)", purpose: "lists players", run: who, onlyLooks: true},
		{name: "go", arguments: "CITY, PLAYER or X Y (Z (MAP))", purpose: "takes you there", run: goTo},
		{name: "push", arguments: "(PLAYER) DIRECTION", purpose: "makes a client press that way", run: push},
		{name: "speed", arguments: "(PLAYER) MODE", purpose: "sets how fast a player may go", run: setSpeed},
		{name: "notoriety", arguments: "(PLAYER) NOTORIETY", purpose: "sets the colour of a name", run: setNotoriety},
		{name: "kick", arguments: "PLAYER", purpose: "disconnects a player", run: kick},
		{name: "broadcast", arguments: "TEXT", purpose: "shows everyone a line", run: broadcast},
		{name: "help", purpose: "lists the commands", run: help, onlyLooks: true},
	}
}

func (c command) usage() string {
	return strings.TrimSpace(commandPrefix + c.name + " " + c.arguments)
}

// command reports whether a line that had the prefix was meant as a command. From
// a player who is no admin, "[waves]" is speech.
func (p *Player) command(line string) bool {
	name, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
	all, admin := commands(), p.client.Account().Admin
	i := slices.IndexFunc(all, func(c command) bool { return strings.EqualFold(c.name, name) })
	switch {
	case i < 0 && !admin:
		return false
	case i < 0:
		p.refuse("There is no such command. " + commandPrefix + "help lists them.")
	case !admin:
		p.refuse("Only an admin can use that command.")
	case p.run(all[i], strings.Fields(arguments)) && !all[i].onlyLooks:
		p.client.Record(all[i].name, arguments)
	}
	return true
}

func (p *Player) refuse(why string) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	p.tell("%s", why)
}

// run reports whether the command was carried out, and tells the admin why not.
func (p *Player) run(c command, words []string) bool {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	err := c.run(p, words)
	if errors.Is(err, errUsage) {
		p.tell("Usage: %s", c.usage())
	} else if err != nil {
		p.tell("Not done: %v.", err)
	}
	return err == nil
}

func help(admin *Player, _ []string) error {
	for _, c := range commands() {
		admin.tell("%s - %s", c.usage(), c.purpose)
	}
	admin.tell("What is in round brackets can be left out. Without PLAYER, a command acts on you.")
	return nil
}

func who(admin *Player, words []string) error {
	players, part := admin.world.players, NameKey(joinName(words))
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(players)), func(key string) bool { return !strings.Contains(key, part) })
	listed := keys[:min(len(keys), mostListed)]
	for _, key := range listed {
		c := &players[key].character
		admin.tell("%s at %d %d %d, %s", c.Name, c.X, c.Y, c.Z, players[key].terrain().Name)
	}
	admin.tell("Listed %d of %d in the world.", len(listed), len(players))
	return nil
}

func kick(admin *Player, words []string) error {
	if len(words) == 0 {
		return errUsage
	}
	target, err := admin.target(words)
	if err != nil {
		return err
	}
	admin.tell("Kicked %s.", target.character.Name)
	target.tell("An admin has disconnected you.")
	target.client.Close(fmt.Errorf("kicked by %s", admin.character.Name))
	return nil
}

func broadcast(admin *Player, words []string) error {
	if len(words) == 0 {
		return errUsage
	}
	if admin.client.Account().Mute != nil {
		return errors.New("you are muted")
	}
	admin.world.announce(admin.character.Name + ": " + strings.Join(words, " "))
	return nil
}

// compass has the directions' short names, by number.
var compass = []string{"n", "ne", "e", "se", "s", "sw", "w", "nw"}

// push moves nobody: the client answers with an ordinary request, which is a
// turn unless it faces that way.
func push(admin *Player, words []string) error {
	if last := len(words) - 1; last >= 0 {
		if number := slices.Index(compass, strings.ToLower(words[last])); number >= 0 {
			words[last] = strconv.Itoa(number)
		}
	}
	target, direction, err := targetAndChoice(admin, words, uo.DirectionNorth, uo.DirectionNorthwest)
	if err != nil {
		return err
	}
	target.send(&uo.MovePlayer{Direction: direction})
	admin.tell("Pushed %s %v.", target.character.Name, direction)
	return nil
}

func setSpeed(admin *Player, words []string) error {
	target, mode, err := targetAndChoice(admin, words, uo.SpeedModeNormal, uo.SpeedModeMountedNoRunning)
	if err != nil {
		return err
	}
	target.character.Speed = mode
	target.changed()
	target.send(&uo.SpeedControl{Mode: mode})
	admin.tell("The speed mode of %s is %v.", target.character.Name, mode)
	return nil
}

func setNotoriety(admin *Player, words []string) error {
	target, notoriety, err := targetAndChoice(admin, words, uo.NotorietyInnocent, uo.NotorietyInvulnerable)
	if err != nil {
		return err
	}
	target.character.Notoriety = notoriety
	target.showChange()
	target.send(target.moving(false))
	admin.tell("The notoriety of %s is %v.", target.character.Name, notoriety)
	return nil
}

func goTo(admin *Player, words []string) error {
	place, err := admin.findPlace(words)
	if err != nil {
		return err
	}
	admin.teleport(place)
	return nil
}

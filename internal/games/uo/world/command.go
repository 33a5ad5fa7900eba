package world

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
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
	players, part := admin.world.players, NameKey(strings.Join(words, " "))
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

// push moves nobody: the client answers with an ordinary request, which is a
// turn unless it faces that way.
func push(admin *Player, words []string) error {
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

func (p *Player) findPlace(words []string) (Place, error) {
	if len(words) == 0 {
		return Place{}, errUsage
	}
	if _, err := strconv.Atoi(words[0]); err == nil {
		return p.parsePlace(words)
	}
	name := strings.Join(words, " ")
	var cities []string
	for _, city := range p.world.cities {
		if strings.EqualFold(city.name, name) {
			return city.place(), nil
		}
		cities = append(cities, city.name)
	}
	if other := p.world.players[NameKey(name)]; other != nil {
		return other.character.Place, nil
	}
	return Place{}, fmt.Errorf("%s is no player in the world, and none of %s", name, strings.Join(cities, ", "))
}

// parsePlace reads X Y (Z (MAP)), and finds where to stand nearest to that height.
func (p *Player) parsePlace(words []string) (place Place, err error) {
	if len(words) < 2 || len(words) > 4 {
		return place, errUsage
	}
	place = p.character.Place
	for i, coordinate := range []*int{&place.X, &place.Y, &place.Z}[:min(len(words), 3)] {
		if *coordinate, err = strconv.Atoi(strings.TrimSuffix(words[i], ",")); err != nil {
			return place, errUsage
		}
	}
	if len(words) == 4 {
		if place.Map, err = choose(words[3], uo.MapFelucca, uo.MapTerMur); err != nil {
			return place, err
		}
	}
	place.Point, err = standOn(p.world.findMap(place.Map), place.Point)
	return place, err
}

func standOn(m *terrain.Map, at terrain.Point) (terrain.Point, error) {
	switch {
	case m == nil:
		return at, errors.New("the server has no files for that map")
	case !m.Contains(at.X, at.Y):
		return at, fmt.Errorf("%s runs from 0 0 to %d %d", m.Name, m.Width-1, m.Height-1)
	case at.Z != int(int8(at.Z)):
		return at, errors.New("heights run from -128 to 127")
	}
	point, ok := m.Settle(at)
	if !ok {
		return at, fmt.Errorf("there is no room to stand at %d %d", at.X, at.Y)
	}
	return point, nil
}

// target returns the player whom the words name, or p if there are none.
func (p *Player) target(words []string) (*Player, error) {
	if len(words) == 0 {
		return p, nil
	}
	name := strings.Join(words, " ")
	if target := p.world.players[NameKey(name)]; target != nil {
		return target, nil
	}
	return nil, fmt.Errorf("%s is not in the world", name)
}

// An enum is one of the protocol's, whose members have names.
type enum interface {
	~uint8
	fmt.Stringer
}

// targetAndChoice reads (PLAYER) VALUE.
func targetAndChoice[T enum](admin *Player, words []string, first, last T) (*Player, T, error) {
	if len(words) == 0 {
		return nil, 0, errUsage
	}
	choice, err := choose(words[len(words)-1], first, last)
	if err != nil {
		return nil, 0, err
	}
	target, err := admin.target(words[:len(words)-1])
	return target, choice, err
}

// choose reads a member's name or number.
func choose[T enum](word string, first, last T) (T, error) {
	var names []string
	for member := first; member <= last; member++ {
		if strings.EqualFold(word, member.String()) || word == strconv.Itoa(int(member)) {
			return member, nil
		}
		names = append(names, member.String())
	}
	return 0, fmt.Errorf("%s is none of %s", word, strings.Join(names, ", "))
}

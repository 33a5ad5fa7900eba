package world

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// findPlace reads a city, a player or coordinates.
func (p *Player) findPlace(words []string) (Place, error) {
	if len(words) == 0 {
		return Place{}, errUsage
	}
	if first := words[0][0]; first == '-' || '0' <= first && first <= '9' { // No name begins so.
		return p.parsePlace(strings.Fields(strings.ReplaceAll(strings.Join(words, " "), ",", " ")))
	}
	name := joinName(words)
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
		if *coordinate, err = strconv.Atoi(words[i]); err != nil {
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

// joinName takes off the quotes that other servers want around a name with spaces.
func joinName(words []string) string { return strings.Trim(strings.Join(words, " "), `"`) }

// target returns the player whom the words name, or p if there are none.
func (p *Player) target(words []string) (*Player, error) {
	if len(words) == 0 {
		return p, nil
	}
	name := joinName(words)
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

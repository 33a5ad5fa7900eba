package world

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/uo"
)

// findPlace reads a city, a player, a landmark or coordinates.
func (p *Player) findPlace(words []string) (Place, error) {
	if len(words) == 0 {
		return Place{}, command.ErrUsage
	}
	if first := words[0][0]; first == '-' || '0' <= first && first <= '9' { // No name begins so.
		return p.parsePlace(strings.Fields(strings.ReplaceAll(strings.Join(words, " "), ",", " ")))
	}
	name := joinName(words)
	var cities []string
	for _, city := range p.world.cities {
		if names.Equal(city.Name, name) {
			return city.Place, nil
		}
		cities = append(cities, city.Name)
	}
	if other := p.world.roster.playerNamed(name); other != nil {
		return other.Place, nil
	}
	if landmark := p.world.config.Content.Landmark(name); landmark != nil {
		return p.world.checkPlace(landmark.Place)
	}
	return Place{}, fmt.Errorf("%s is no player in the world, and none of %s", name, strings.Join(cities, ", "))
}

// parsePlace reads X Y (Z (MAP)), and finds where to stand nearest to that height.
func (p *Player) parsePlace(words []string) (place Place, err error) {
	if len(words) < 2 || len(words) > 4 {
		return place, command.ErrUsage
	}
	place = p.Place
	for i, coordinate := range []*int{&place.X, &place.Y, &place.Z}[:min(len(words), 3)] {
		*coordinate, err = strconv.Atoi(words[i])
		if err != nil {
			return place, command.ErrUsage
		}
	}
	if len(words) == 4 {
		place.Map, err = choose(words[3], uo.MapFelucca, uo.MapTerMur)
		if err != nil {
			return place, err
		}
	}
	return p.world.checkPlace(place)
}

func (w *World) checkPlace(at Place) (Place, error) {
	switch f := w.facets[at.Map]; {
	case f == nil:
		return at, errors.New("the server has no files for that map")
	case !f.Contains(at.X, at.Y):
		return at, fmt.Errorf("%s runs from 0 0 to %d %d", f.Name, f.Width-1, f.Height-1)
	case at.Z != int(int8(at.Z)):
		return at, errors.New("heights run from -128 to 127")
	}
	standing, ok := w.standingPlace(at)
	if !ok {
		return at, fmt.Errorf("there is no room to stand at %d %d", at.X, at.Y)
	}
	return standing, nil
}

// joinName takes off the quotes that other servers want around a name with spaces.
func joinName(words []string) string { return strings.Trim(strings.Join(words, " "), `"`) }

// playerNamed returns the player whom the words name, or p if there are none.
func (p *Player) playerNamed(words []string) (*Player, error) {
	if len(words) == 0 {
		return p, nil
	}
	name := joinName(words)
	if named := p.world.roster.playerNamed(name); named != nil {
		return named, nil
	}
	return nil, fmt.Errorf("%s is not in the world", name)
}

// An enum is one of the protocol's, whose members have names.
type enum interface {
	~uint8
	fmt.Stringer
}

// playerAndChoice reads (PLAYER) VALUE.
func playerAndChoice[T enum](admin *Player, words []string, first, last T) (*Player, T, error) {
	if len(words) == 0 {
		return nil, 0, command.ErrUsage
	}
	choice, err := choose(words[len(words)-1], first, last)
	if err != nil {
		return nil, 0, err
	}
	named, err := admin.playerNamed(words[:len(words)-1])
	return named, choice, err
}

// choose reads a member's name or number.
func choose[T enum](word string, first, last T) (T, error) {
	var members []string
	for member := first; member <= last; member++ {
		if strings.EqualFold(word, member.String()) || word == strconv.Itoa(int(member)) {
			return member, nil
		}
		members = append(members, member.String())
	}
	return 0, fmt.Errorf("%s is none of %s", word, strings.Join(members, ", "))
}

package content

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

// A Landmark is a named place that admins can go to.
type Landmark struct {
	Name string // after the names of the categories that it is in, as in "Dungeons Despise Level 1"
	terrain.Place
}

// Landmark returns the first whose name has the words in a row, in any letter case, or nil.
func (c *Content) Landmark(words string) *Landmark {
	wanted := " " + fold(words) + " "
	i := slices.IndexFunc(c.landmarks, func(l *Landmark) bool { return strings.Contains(" "+fold(l.Name)+" ", wanted) })
	if i < 0 {
		return nil
	}
	return c.landmarks[i]
}

// A jsonCategory is a branch of ModernUO's tree of named places.
type jsonCategory struct {
	Name       string
	Categories []jsonCategory
	Locations  []struct {
		Name     string
		Location []int
	}
}

// importLandmarks reads the tree. The path may be "" for none.
func (l *loader) importLandmarks(path string) {
	text, ok := l.readJSON(path)
	if !ok {
		return
	}
	var top jsonCategory
	err := json.Unmarshal(text, &top)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		l.mistakes.addAt(path, text, int(wrong.Offset), wrongType(wrong).Error())
	} else if err := cmp.Or(err, l.importCategory("", top)); err != nil {
		l.mistakes.add(fmt.Errorf("%s: %w", path, err))
	}
}

func (l *loader) importCategory(prefix string, category jsonCategory) error {
	for _, location := range category.Locations {
		name := clip(prefix + location.Name)
		place, err := placeOf(location.Location)
		if err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
		l.landmarks = append(l.landmarks, &Landmark{name, place})
	}
	for _, inner := range category.Categories {
		if err := l.importCategory(clip(prefix+inner.Name)+" ", inner); err != nil {
			return err
		}
	}
	return nil
}

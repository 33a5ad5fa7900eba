package content

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

// Report describes in a few lines what was loaded, and what could not be used.
func (c *Content) Report(atlas terrain.Atlas) []string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if c.files != nil {
		say("tables: %s", strings.Join(c.files, ", "))
	}
	say("kinds of item: %d; kinds of creature: %d", len(c.Items), len(c.Creatures))
	say("cities: %d; gates: %d; regions: %d; teleporters: %d; decorations and signs: %d; doors: %d; spawners: %d",
		len(c.Cities), len(c.Gates), len(c.Regions), len(c.Teleporters), len(c.Decorations),
		len(c.Doors(atlas)), len(c.Spawners(atlas)))
	if off := c.countOffMap(atlas); off > 0 {
		say("places left out because they lie outside the maps that are loaded: %d", off)
	}

	r := c.imported
	if r == nil {
		return lines
	}
	say("ModernUO's data for Felucca: %s", r.dir)
	say("its spawners that are used: %d; that make nothing that the tables have: %d", r.spawners, r.idle)
	say("its named places for [go: %d", len(c.landmarks))
	if len(r.lacking) > 0 {
		say("names that the tables lack: %d, in %d of %d entries: %s",
			len(r.lacking), sum(r.lacking), r.entries, commonest(r.lacking))
	}
	if len(r.skipped) > 0 {
		say("decorations left out because they are unseen or need code of their own: %d: %s",
			sum(r.skipped), commonest(r.skipped))
	}
	return lines
}

func (c *Content) countOffMap(atlas terrain.Atlas) (count int) {
	check := func(places ...terrain.Place) {
		if slices.ContainsFunc(places, func(p terrain.Place) bool { return !atlas.Contains(p) }) {
			count++
		}
	}
	for _, city := range c.Cities {
		check(city.Place)
	}
	for _, gate := range c.Gates {
		check(gate.Place)
	}
	for _, teleporter := range c.Teleporters {
		check(teleporter.From, teleporter.To)
	}
	for _, decoration := range c.Decorations {
		check(decoration.Place)
	}
	for _, spawner := range c.spawners {
		check(spawner.Place)
	}
	return count
}

func sum(counts map[string]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// commonest lists the names with the highest counts.
func commonest(counts map[string]int) string {
	const shown = 12
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var list []string
	for _, name := range names[:min(len(names), shown)] {
		list = append(list, fmt.Sprintf("%q (%d)", clip(name), counts[name]))
	}
	if len(names) > shown {
		list = append(list, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(list, ", ")
}

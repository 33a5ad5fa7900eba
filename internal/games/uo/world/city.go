package world

import (
	"cmp"
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// oldCityList is for clients before 7.0.13, which are sent no places. ClassicUO then draws
// each city by its position in the list, and offers the fourth. So Britain is listed twice:
// third, where it is drawn rightly, and fourth. Moonglow takes the sixth place, an island
// near its own. A client answers with the index, so 0 is Britain in every version.
var oldCityList = []struct {
	name  string
	index int
}{
	{"Yew", 1}, {"Minoc", 2}, {"Britain", 0}, {"Britain", 3}, {"Trinsic", 4},
	{"Moonglow", 5}, {"Jhelom", 6}, {"Skara Brae", 7}, {"Vesper", 8},
}

// An offeredCity is a city with the number by which the client chooses it.
type offeredCity struct {
	*content.City
	index int
}

// settleCities gives each city the height that the map has there.
func (w *World) settleCities() {
	for _, city := range w.config.Content.Cities {
		if w.config.Atlas.Contains(city.Place) {
			settled := *city
			settled.Place, _ = w.standingPlace(city.Place)
			w.cities = append(w.cities, settled)
		}
	}
	if len(w.cities) == 0 { // The operator's own map is too small for any of them.
		middle := *w.config.Content.Cities[0]
		middle.X, middle.Y = w.facets[middle.Map].Width/2, w.facets[middle.Map].Height/2
		middle.Place, _ = w.standingPlace(middle.Place)
		w.cities = append(w.cities, middle)
	}
}

func (w *World) cityNamed(name string) *content.City {
	if i := slices.IndexFunc(w.cities, func(c content.City) bool { return c.Name == name }); i >= 0 {
		return &w.cities[i]
	}
	return nil
}

func (w *World) offeredCities(version wire.Version) (offered []offeredCity) {
	if version.AtLeast(uo.VersionCityPlaces) {
		for i := range min(len(w.cities), 255) {
			offered = append(offered, offeredCity{&w.cities[i], i})
		}
		return offered
	}
	for _, entry := range oldCityList {
		offered = append(offered, offeredCity{cmp.Or(w.cityNamed(entry.name), &w.cities[0]), entry.index})
	}
	return offered
}

// chosenCity returns the first city for an index that the list does not have.
func (w *World) chosenCity(index int, version wire.Version) *content.City {
	for _, offer := range w.offeredCities(version) {
		if offer.index == index {
			return offer.City
		}
	}
	return &w.cities[0]
}

// Cities lists where a new character can start, for a client of that version.
func (w *World) Cities(version wire.Version) (list []uo.City) {
	for _, c := range w.offeredCities(version) {
		list = append(list, uo.City{
			Index: uint8(c.index), Name: c.Name, Building: c.Inn, Description: c.Description,
			X: int32(c.X), Y: int32(c.Y), Z: int32(c.Z), Map: int32(c.Map),
		})
	}
	return list
}

// NearestCity returns its name, or "" on a map that has none of the cities.
func NearestCity(cities []*content.City, at Place) string {
	if at.Map != uo.MapFelucca && at.Map != uo.MapTrammel {
		return ""
	}
	return slices.MinFunc(cities, func(a, b *content.City) int {
		return cmp.Compare(a.Distance(at.Point), b.Distance(at.Point))
	}).Name
}

func (w *World) nearestCity(at Place) *content.City {
	return cmp.Or(w.cityNamed(NearestCity(w.config.Content.Cities, at)), &w.cities[0])
}

// inRegion reports whether a place is in a region that suits.
func (w *World) inRegion(at Place, suits func(*content.Region) bool) bool {
	return slices.ContainsFunc(w.config.Content.Regions, func(r *content.Region) bool {
		return suits(r) && r.Contains(at)
	})
}

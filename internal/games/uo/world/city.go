package world

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A city is an inn of Felucca, at which a character can start.
type city struct {
	name, inn   string
	description uo.Cliloc
	at          terrain.Point
}

func (c city) place() Place { return Place{uo.MapFelucca, c.at} }

// Britain is first, since ClassicUO offers the first and friends should meet.
var startingCities = []city{
	{"Britain", "Sweet Dreams Inn", 1075074, terrain.Point{X: 1496, Y: 1628, Z: 10}},
	{"Yew", "The Empath Abbey", 1075072, terrain.Point{X: 633, Y: 858}},
	{"Minoc", "The Barnacle", 1075073, terrain.Point{X: 2476, Y: 413, Z: 15}},
	{"Moonglow", "The Scholars Inn", 1075075, terrain.Point{X: 4408, Y: 1168}},
	{"Trinsic", "The Traveler's Inn", 1075076, terrain.Point{X: 1845, Y: 2745}},
	{"Jhelom", "The Mercenary Inn", 1075078, terrain.Point{X: 1374, Y: 3826}},
	{"Skara Brae", "The Falconer's Inn", 1075079, terrain.Point{X: 618, Y: 2234}},
	{"Vesper", "The Ironwood Inn", 1075080, terrain.Point{X: 2771, Y: 976}},
}

// settleCities returns the cities, at the heights that the map gives them.
func settleCities(felucca *terrain.Map) []city {
	cities := slices.Clone(startingCities)
	for i, c := range cities {
		if at, ok := felucca.Settle(c.at); ok {
			cities[i].at = at
		}
	}
	return cities
}

// Cities lists where a new character can start.
func (w *World) Cities() []uo.City {
	list := make([]uo.City, len(w.cities))
	for i, c := range w.cities {
		list[i] = uo.City{
			Index: uint8(i), Name: c.name, Building: c.inn, Description: c.description,
			X: int32(c.at.X), Y: int32(c.at.Y), Z: int32(c.at.Z), Map: int32(uo.MapFelucca),
		}
	}
	return list
}

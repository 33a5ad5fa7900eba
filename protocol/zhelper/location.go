package zhelper

import "github.com/retrowire/retrowire/wire"

// Nowhere returns the location of a free slot, and of a player who has reported
// none.
func Nowhere() Location { return Location{Screen: None, Area: AreaNone, Map: None, Room: None} }

// Normalized returns l with none for each part that is out of range. A tracker
// reads locations off the game's screen, and one bad part says nothing against
// the others.
func (l Location) Normalized() Location {
	good := SetPlayerLocation{Location: Nowhere()}
	keepIfValid(&good, &good.Location.Screen, l.Screen)
	keepIfValid(&good, &good.Location.Area, l.Area)
	keepIfValid(&good, &good.Location.Map, l.Map)
	keepIfValid(&good, &good.Location.Room, l.Room)
	return good.Location
}

// keepIfValid tries a value in a field of m, so that the ranges stay in the
// schema.
func keepIfValid[T ~uint8](m *SetPlayerLocation, field *T, value T) {
	*field = value
	if m.Validate(wire.Context{}) != nil {
		*field = None
	}
}

package server

import "github.com/retrowire/retrowire/protocol/zhelper"

// A topic is the queue key of a packet that holds all there is to say on it.
type topic int

const (
	latestPlayers topic = iota
	latestPositions
	latestPalettes
	latestLevels
)

// cellOf returns the queue key of an update, which is the update without its
// sender and its value. For any other packet it returns nil.
func cellOf(m zhelper.Packet) any {
	switch m := m.(type) {
	case *zhelper.SetStartMarker:
		return zhelper.SetStartMarker{Map: m.Map}
	case *zhelper.SetItemBox:
		return zhelper.SetItemBox{Box: m.Box}
	case *zhelper.SetOverworldIcon:
		return zhelper.SetOverworldIcon{Screen: m.Screen}
	case *zhelper.SetOverworldMarker:
		return zhelper.SetOverworldMarker{Screen: m.Screen, Slot: m.Slot}
	case *zhelper.SetDungeonIcon:
		return zhelper.SetDungeonIcon{Map: m.Map, Room: m.Room}
	case *zhelper.SetDungeonMarker:
		return zhelper.SetDungeonMarker{Map: m.Map, Room: m.Room, Slot: m.Slot}
	case *zhelper.SetDungeonNumber:
		return zhelper.SetDungeonNumber{Map: m.Map}
	case *zhelper.SetDungeonColor:
		return zhelper.SetDungeonColor{Map: m.Map}
	case *zhelper.SetHorizontalDoor:
		return zhelper.SetHorizontalDoor{Map: m.Map, Door: m.Door}
	case *zhelper.SetVerticalDoor:
		return zhelper.SetVerticalDoor{Map: m.Map, Door: m.Door}
	case *zhelper.SetClassicIcon:
		return zhelper.SetClassicIcon{Map: m.Map, Screen: m.Screen}
	case *zhelper.SetClassicMarker:
		return zhelper.SetClassicMarker{Map: m.Map, Screen: m.Screen, Slot: m.Slot}
	case *zhelper.SetLocationHint:
		return zhelper.SetLocationHint{Hint: m.Hint}
	}
	return nil
}

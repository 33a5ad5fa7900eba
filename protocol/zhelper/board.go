package zhelper

import (
	"slices"

	"github.com/retrowire/retrowire/wire"
)

// A Board is all that the players of one server share. Its fields are those of
// the sync packets. A Board can be copied and compared, but its zero value is
// not the empty board: use [NewBoard].
type Board struct {
	Players   [MaxPlayers]Player
	Locations [MaxPlayers]Location

	Items [ItemBoxes]Item
	Hints [Dungeons]Region

	OverworldStart   uint8
	OverworldIcons   [Screens]OverworldIcon
	OverworldMarkers [Screens][MaxPlayers]bool

	DungeonStarts   [Dungeons]uint8
	DungeonNumbers  [Dungeons]int8
	DungeonColors   [Dungeons]Color
	DungeonIcons    [Dungeons][Rooms]DungeonIcon
	DungeonMarkers  [Dungeons][Rooms][MaxPlayers]bool
	HorizontalDoors [Dungeons][Doors]Door
	VerticalDoors   [Dungeons][Doors]Door
	AutoPalettes    [Dungeons][4]uint8
	AutoLevels      [Dungeons]uint8

	ClassicIcons   [ClassicMaps][Screens]DungeonIcon
	ClassicMarkers [ClassicMaps][Screens][MaxPlayers]bool
}

// NewBoard returns the empty board. That it has no start markers, and grey
// dungeons numbered -1, is unconfirmed.
func NewBoard() Board {
	b := Board{OverworldStart: None}
	for slot := range b.Locations {
		b.Locations[slot] = Nowhere()
	}
	for dungeon := range Dungeons {
		b.DungeonStarts[dungeon] = None
		b.DungeonNumbers[dungeon] = -1
		b.DungeonColors[dungeon] = 0x808080
		b.AutoPalettes[dungeon] = [4]uint8{None, None, None, None}
	}
	return b
}

// Apply changes the board as a client does on receiving m, and ignores a
// message that says nothing of the board. One with a value out of range changes
// nothing, and gives a [*wire.Error]. Locations are the exception: see
// [Location.Normalized].
func (b *Board) Apply(m wire.Message) error {
	if m, ok := m.(*PlayerPositions); ok {
		for slot, location := range m.Locations {
			b.Locations[slot] = location.Normalized()
		}
		return nil
	}
	if err := m.Validate(wire.Context{}); err != nil {
		return err
	}
	b.applySync(m)
	b.applyUpdate(m)
	return nil
}

func (b *Board) applySync(m wire.Message) {
	switch m := m.(type) {
	case *HandshakeResponse, *Reset:
		*b = NewBoard()
	case *SyncPlayers:
		b.Players = m.Players
	case *PlayersChanged:
		b.Players = m.Players
	case *SyncSummary:
		b.OverworldStart, b.DungeonStarts = m.OverworldStart, m.DungeonStarts
		b.Items, b.Hints = m.Items, m.Hints
		b.DungeonNumbers, b.DungeonColors = m.Numbers, m.Colors
	case *SyncOverworldIcons:
		b.OverworldIcons = m.Icons
	case *SyncOverworldMarkers:
		b.OverworldMarkers = m.Markers
	case *SyncDungeonIcons:
		b.DungeonIcons = m.Icons
	case *SyncDungeonMarkers:
		b.DungeonMarkers[m.Map] = m.Markers
	case *SyncDungeonDoors:
		b.HorizontalDoors, b.VerticalDoors = m.Horizontal, m.Vertical
	case *SyncClassicIcons:
		b.ClassicIcons = m.Icons
	case *SyncClassicMarkers:
		b.ClassicMarkers[m.Map] = m.Markers
	case *SyncAutoPalettes:
		b.AutoPalettes = m.Palettes
	case *SyncAutoLevels:
		b.AutoLevels = m.Levels
	}
}

func (b *Board) applyUpdate(m wire.Message) {
	switch m := m.(type) {
	case *SetStartMarker:
		if m.Map == 0 {
			b.OverworldStart = m.Screen
		} else {
			b.DungeonStarts[m.Map-1] = m.Screen
		}
	case *SetItemBox:
		b.Items[m.Box] = m.Item
	case *SetOverworldIcon:
		b.OverworldIcons[m.Screen] = m.Icon
	case *SetOverworldMarker:
		b.OverworldMarkers[m.Screen][m.Slot] = m.Marked
	case *SetDungeonIcon:
		b.DungeonIcons[m.Map][m.Room] = m.Icon
	case *SetDungeonMarker:
		b.DungeonMarkers[m.Map][m.Room][m.Slot] = m.Marked
	case *SetDungeonNumber:
		b.DungeonNumbers[m.Map] = m.Number
	case *SetDungeonColor:
		b.DungeonColors[m.Map] = m.Color
	case *SetHorizontalDoor:
		b.HorizontalDoors[m.Map][m.Door] = m.Icon
	case *SetVerticalDoor:
		b.VerticalDoors[m.Map][m.Door] = m.Icon
	case *SetClassicIcon:
		b.ClassicIcons[m.Map][m.Screen] = m.Icon
	case *SetClassicMarker:
		b.ClassicMarkers[m.Map][m.Screen][m.Slot] = m.Marked
	case *SetLocationHint:
		b.Hints[m.Hint] = m.Region
	case *SetAutoLevel:
		b.AutoLevels[m.Map] = m.Level
	}
}

// Sync returns the 23 packets that answer a [SyncRequest], in their order. They
// are copies, which later changes leave alone.
func (b *Board) Sync() []Packet {
	var dungeonMarkers, classicMarkers []Packet
	for i, markers := range &b.DungeonMarkers {
		dungeonMarkers = append(dungeonMarkers, &SyncDungeonMarkers{Map: uint8(i), Markers: markers})
	}
	for i, markers := range &b.ClassicMarkers {
		classicMarkers = append(classicMarkers, &SyncClassicMarkers{Map: uint8(i), Markers: markers})
	}
	packets := slices.Concat(
		[]Packet{
			&SyncPlayers{Players: b.Players},
			b.Summary(),
			&SyncOverworldIcons{Icons: b.OverworldIcons},
			&SyncOverworldMarkers{Markers: b.OverworldMarkers},
			&SyncDungeonIcons{Icons: b.DungeonIcons},
		},
		dungeonMarkers,
		[]Packet{
			&SyncDungeonDoors{Horizontal: b.HorizontalDoors, Vertical: b.VerticalDoors},
			&SyncClassicIcons{Icons: b.ClassicIcons},
		},
		classicMarkers,
		[]Packet{
			&PlayerPositions{Locations: b.Locations},
			&SyncAutoPalettes{Palettes: b.AutoPalettes},
			&SyncAutoLevels{Levels: b.AutoLevels},
		},
	)
	for _, packet := range packets {
		packet.SetSender(Nobody)
	}
	return packets
}

// Summary returns the packet that holds what is on no map.
func (b *Board) Summary() *SyncSummary {
	m := NewSyncSummary()
	m.OverworldStart, m.DungeonStarts = b.OverworldStart, b.DungeonStarts
	m.Items, m.Hints = b.Items, b.Hints
	m.Numbers, m.Colors = b.DungeonNumbers, b.DungeonColors
	return m
}

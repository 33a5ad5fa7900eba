package follow

// The addresses and meanings in this file are facts from the disassembly at
// https://github.com/aldonunez/zelda1-disassembly, whose names the comments give. The
// game itself has not been run against them.

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

const (
	addrLevel = 0x10 // CurLevel, which is 0 on the overworld
	addrMode  = 0x12 // GameMode
	addrRoom  = 0xeb // RoomId: row*16 + column, in dungeons too

	// LevelInfo_PalettesTransferBuf has a header of three bytes, and then rows of four
	// colours. That the walls take the third row, from dark to light, and liquids the first
	// colour of the fourth, is unconfirmed.
	addrPalettes  = 0x6b7e + 3
	addrDarkWall  = addrPalettes + 2*4 + 1
	addrWall      = addrDarkWall + 1
	addrLightWall = addrDarkWall + 2
	addrLiquid    = addrPalettes + 3*4 + 1

	addrMapOffset   = 0x6bac // LevelInfo_StatusBarMapXOffset, in pixels
	addrStartRoom   = 0x6bad // LevelInfo_StartRoomId
	addrLevelNumber = 0x6bb1 // LevelInfo_LevelNumber: the character after "LEVEL-"
)

// The values of GameMode that matter. In the others the screen scrolls, loads or fades, or
// shows a cellar that is on no map, and RoomId may name a room that is not in sight yet.
const (
	modeTitle     = 0x00
	modeFileMenu  = 0x01
	modePlay      = 0x05
	modeCave      = 0x0b
	modeRoadCave  = 0x0c
	modeSave      = 0x0d
	modeRegister  = 0x0e
	modeEliminate = 0x0f
)

// A span is a run of bytes in the console's address space.
type span struct{ Address, Size int }

// spans are all that is ever read.
var spans = []span{
	{addrLevel, addrMode - addrLevel + 1},
	{addrRoom, 1},
	{addrDarkWall, addrLiquid - addrDarkWall + 1},
	{addrMapOffset, 2},
	{addrLevelNumber, 1},
}

// memory holds the bytes that have been read, by address.
type memory map[int]uint8

// add takes in a line of hex numbers: an address, and then the bytes from there on. Both
// RetroArch and the script write those.
func (m memory) add(line string) error {
	words := strings.Fields(line)
	if len(words) < 2 {
		return errors.New("a line has no bytes")
	}
	address, err := strconv.ParseUint(words[0], 16, 16)
	if err != nil {
		return fmt.Errorf("%.20q is no address", words[0])
	}
	for i, word := range words[1:] {
		b, err := strconv.ParseUint(word, 16, 8)
		if err != nil || len(word) != 2 {
			return fmt.Errorf("%.20q is no byte", word)
		}
		m[int(address)+i] = uint8(b)
	}
	return nil
}

// complete reports whether all the spans are there.
func (m memory) complete() bool {
	for _, s := range spans {
		for i := range s.Size {
			if _, found := m[s.Address+i]; !found {
				return false
			}
		}
	}
	return true
}

var nowhere = world.Sighting{Screen: zhelper.None}

// sighting returns where the screen shows the player to be. While it shows no place of
// its own, that is where they were last.
func (m memory) sighting(last world.Sighting) world.Sighting {
	switch m[addrMode] {
	case modeTitle, modeFileMenu, modeSave, modeRegister, modeEliminate:
		return nowhere
	case modePlay, modeCave, modeRoadCave:
	default:
		return last
	}
	// Values that the game never has come from some other game.
	if m[addrRoom] >= zhelper.Screens || m[addrLevel] > zhelper.Dungeons {
		return nowhere
	}
	if m[addrLevel] == 0 {
		return world.Sighting{Screen: m[addrRoom]}
	}
	dungeon := world.DungeonSighting{
		Palette: [4]uint8{m[addrLightWall], m[addrWall], m[addrDarkWall], m[addrLiquid]},
		Start:   m.onMap(m[addrStartRoom]),
		Room:    m.onMap(m[addrRoom]),
	}
	// A randomizer can hide the number behind another character. CurLevel would give it away.
	if number := m[addrLevelNumber]; number <= zhelper.Dungeons {
		dungeon.Level = number
	}
	return world.Sighting{Screen: last.Screen, Dungeon: dungeon}
}

// onMap turns a room of the game's grid, which is 16 wide and holds several dungeons, into
// one of a map, which is 8 wide. The game places its dot on the status bar in the same way.
func (m memory) onMap(room uint8) uint8 {
	const gridWidth, mapWidth, pixelsPerRoom = 16, 8, 8
	x := room%gridWidth*pixelsPerRoom + m[addrMapOffset] // It wraps round, as the game's sum does.
	return room/gridWidth*mapWidth + x/pixelsPerRoom%mapWidth
}

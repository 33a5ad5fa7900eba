package zhelper_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
)

func TestVectors(t *testing.T) {
	vectors.Check(t, engines, vectors.Lines[vectors.Vector](t, "vectors/zhelper.jsonl"), locate)
}

// lists gives the path of each list that ZHelper's description has as one flat
// array, and the length of its rows if the schema has rows.
var lists = map[string]struct {
	path string
	row  int
}{
	"playerColor":          {path: "players[%d].color"},
	"nameLength":           {path: "players[%d].name_length"},
	"playerName":           {path: "players[%d].name"},
	"itemBox":              {path: "items[%d]"},
	"dungeonNum":           {path: "numbers[%d]"},
	"dungeonColor":         {path: "colors[%d]"},
	"dungeonLocHint":       {path: "hints[%d]"},
	"overworldIcon":        {path: "icons[%d]"},
	"playerOWPos":          {path: "locations[%d].screen"},
	"playerMapType":        {path: "locations[%d].area"},
	"playerDGNMap":         {path: "locations[%d].map"},
	"playerDGNPos":         {path: "locations[%d].room"},
	"autoDGNLevel":         {path: "levels[%d]"},
	"DGNPal":               {path: "palette[%d]"},
	"overworldMarker":      {"markers[%d][%d]", 8},
	"dungeonMarker":        {"markers[%d][%d]", 8},
	"classicDungeonMarker": {"markers[%d][%d]", 8},
	"dungeonIcon":          {"icons[%d][%d]", 64},
	"classicDungeonIcon":   {"icons[%d][%d]", 128},
	"dungeonDoorIconH":     {"horizontal[%d][%d]", 56},
	"dungeonDoorIconV":     {"vertical[%d][%d]", 56},
	"autoDGNPal":           {"palettes[%d][%d]", 4},
}

var fields = map[string]string{
	"playerID": "sender", "assignedID": "slot", "markerPlayerID": "slot", "isSet": "marked",
	"playerColor": "player.color", "nameLength": "player.name_length", "playerName": "player.name",
	"mapNum": "map", "mapIndex": "map", "dungeonIndex": "map", "screenNum": "screen", "doorNum": "door",
	"boxNum": "box", "itemID": "item", "dgnNum": "number", "dgnColor": "color", "levelNum": "level",
	"hintNum": "hint", "hintLoc": "region", "autoDGNStart": "start",
	"screenOW": "location.screen", "mapType": "location.area", "mapDGN": "location.map", "screenDGN": "location.room",
}

func locate(v vectors.Vector, _ *dynamic.Node, key string) string {
	name, index, isList := strings.Cut(strings.TrimSuffix(key, "]"), "[")
	i, _ := strconv.Atoi(index)
	switch list := lists[name]; {
	case name == "screenNum" && strings.HasPrefix(v.Message, "Set Dungeon"):
		return "room"
	case !isList:
		return fields[name]
	case name == "startingPos" && i == 0:
		return "overworld_start"
	case name == "startingPos":
		return fmt.Sprintf("dungeon_starts[%d]", i-1)
	case list.row == 0:
		return fmt.Sprintf(list.path, i)
	default:
		return fmt.Sprintf(list.path, i/list.row, i%list.row)
	}
}

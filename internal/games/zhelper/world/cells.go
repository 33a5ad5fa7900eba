package world

import (
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// A cell names one place on a board, by its kind and its indexes: "room/4/59".
// To a page, a board is nothing but cells.
type cell string

type index [3]uint8

func cellAt(kind string, at ...uint8) cell {
	name := []byte(kind)
	for _, i := range at {
		name = strconv.AppendUint(append(name, '/'), uint64(i), 10)
	}
	return cell(name)
}

func (c cell) kind() string {
	kind, _, _ := strings.Cut(string(c), "/")
	return kind
}

// within returns the cell's indexes, if they are those of one of that shape.
func (c cell) within(s shape) (at index, err error) {
	parts := strings.Split(string(c), "/")[1:]
	for i := range min(len(s), len(parts)) {
		n, _ := strconv.ParseUint(parts[i], 10, 8) // Anything but a number fails the comparison below.
		at[i] = min(uint8(n), s[i]-1)
	}
	if c != cellAt(c.kind(), at[:len(s)]...) {
		return at, errNoCell(c)
	}
	return at, nil
}

// dungeon returns the dungeon map that a valid cell is part of, or None.
func (c cell) dungeon() uint8 {
	switch at, _ := c.within(wireKinds[c.kind()].shape); c.kind() {
	case "room", "room_marker", "horizontal_door", "vertical_door", "number", "color":
		return at[0]
	case "start":
		if at[0] > 0 { // The first start is the overworld's.
			return at[0] - 1
		}
	}
	return zhelper.None
}

func errNoCell(c cell) error { return fmt.Errorf("a board has no cell %.40q", string(c)) }

// A shape says how many cells a kind has along each of its indexes.
type shape []uint8

func (s shape) all() iter.Seq[index] {
	size := index{1, 1, 1}
	copy(size[:], s)
	return func(yield func(index) bool) {
		for i := range size[0] {
			for j := range size[1] {
				for k := range size[2] {
					if !yield(index{i, j, k}) {
						return
					}
				}
			}
		}
	}
}

// A value is what a cell holds: in JSON, a whole number or a string. A cell that
// is not mentioned holds 0.
type value struct {
	number int64
	text   string
}

func (v value) MarshalJSON() ([]byte, error) {
	if v.text != "" {
		return json.Marshal(v.text)
	}
	return strconv.AppendInt(nil, v.number, 10), nil
}

func (v *value) UnmarshalJSON(data []byte) error {
	*v = value{}
	if json.Unmarshal(data, &v.number) != nil && json.Unmarshal(data, &v.text) != nil {
		return fmt.Errorf("%.40q is neither a whole number nor a string", data)
	}
	return nil
}

// A wireKind is a kind of cell that ZHelper has too.
type wireKind struct {
	shape shape
	get   func(b *zhelper.Board, at index) int64
	// update is nil for what pages may only read.
	update func(at index, v int64) zhelper.Packet
}

var wireKinds = map[string]wireKind{
	"start": {shape{1 + zhelper.Dungeons},
		func(b *zhelper.Board, at index) int64 {
			if at[0] == 0 {
				return int64(b.OverworldStart)
			}
			return int64(b.DungeonStarts[at[0]-1])
		},
		func(at index, v int64) zhelper.Packet { return &zhelper.SetStartMarker{Map: at[0], Screen: uint8(v)} }},
	"item": {shape{zhelper.ItemBoxes},
		func(b *zhelper.Board, at index) int64 { return int64(b.Items[at[0]]) },
		func(at index, v int64) zhelper.Packet { return &zhelper.SetItemBox{Box: at[0], Item: zhelper.Item(v)} }},
	"hint": {shape{zhelper.Dungeons},
		func(b *zhelper.Board, at index) int64 { return int64(b.Hints[at[0]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetLocationHint{Hint: at[0], Region: zhelper.Region(v)}
		}},
	"screen": {shape{zhelper.Screens},
		func(b *zhelper.Board, at index) int64 { return int64(b.OverworldIcons[at[0]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetOverworldIcon{Screen: at[0], Icon: zhelper.OverworldIcon(v)}
		}},
	"screen_marker": {shape{zhelper.Screens, zhelper.MaxPlayers},
		func(b *zhelper.Board, at index) int64 { return oneIf(b.OverworldMarkers[at[0]][at[1]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetOverworldMarker{Screen: at[0], Slot: at[1], Marked: v != 0}
		}},
	"number": {shape{zhelper.Dungeons},
		func(b *zhelper.Board, at index) int64 { return int64(b.DungeonNumbers[at[0]]) },
		func(at index, v int64) zhelper.Packet { return &zhelper.SetDungeonNumber{Map: at[0], Number: int8(v)} }},
	"auto_level": {shape{zhelper.Dungeons},
		func(b *zhelper.Board, at index) int64 { return int64(b.AutoLevels[at[0]]) },
		nil},
	"color": {shape{zhelper.Dungeons},
		func(b *zhelper.Board, at index) int64 { return int64(b.DungeonColors[at[0]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetDungeonColor{Map: at[0], Color: zhelper.Color(v)}
		}},
	"room": {shape{zhelper.Dungeons, zhelper.Rooms},
		func(b *zhelper.Board, at index) int64 { return int64(b.DungeonIcons[at[0]][at[1]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetDungeonIcon{Map: at[0], Room: at[1], Icon: zhelper.DungeonIcon(v)}
		}},
	"room_marker": {shape{zhelper.Dungeons, zhelper.Rooms, zhelper.MaxPlayers},
		func(b *zhelper.Board, at index) int64 { return oneIf(b.DungeonMarkers[at[0]][at[1]][at[2]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetDungeonMarker{Map: at[0], Room: at[1], Slot: at[2], Marked: v != 0}
		}},
	"horizontal_door": {shape{zhelper.Dungeons, zhelper.Doors},
		func(b *zhelper.Board, at index) int64 { return int64(b.HorizontalDoors[at[0]][at[1]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetHorizontalDoor{Map: at[0], Door: at[1], Icon: zhelper.Door(v)}
		}},
	"vertical_door": {shape{zhelper.Dungeons, zhelper.Doors},
		func(b *zhelper.Board, at index) int64 { return int64(b.VerticalDoors[at[0]][at[1]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetVerticalDoor{Map: at[0], Door: at[1], Icon: zhelper.Door(v)}
		}},
	"classic": {shape{zhelper.ClassicMaps, zhelper.Screens},
		func(b *zhelper.Board, at index) int64 { return int64(b.ClassicIcons[at[0]][at[1]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetClassicIcon{Map: at[0], Screen: at[1], Icon: zhelper.DungeonIcon(v)}
		}},
	"classic_marker": {shape{zhelper.ClassicMaps, zhelper.Screens, zhelper.MaxPlayers},
		func(b *zhelper.Board, at index) int64 { return oneIf(b.ClassicMarkers[at[0]][at[1]][at[2]]) },
		func(at index, v int64) zhelper.Packet {
			return &zhelper.SetClassicMarker{Map: at[0], Screen: at[1], Slot: at[2], Marked: v != 0}
		}},
}

// markOf returns what an update sets. For any other packet the cell is "".
func markOf(m zhelper.Packet) (cell, int64) {
	switch m := m.(type) {
	case *zhelper.SetStartMarker:
		return cellAt("start", m.Map), int64(m.Screen)
	case *zhelper.SetItemBox:
		return cellAt("item", m.Box), int64(m.Item)
	case *zhelper.SetLocationHint:
		return cellAt("hint", m.Hint), int64(m.Region)
	case *zhelper.SetOverworldIcon:
		return cellAt("screen", m.Screen), int64(m.Icon)
	case *zhelper.SetOverworldMarker:
		return cellAt("screen_marker", m.Screen, m.Slot), oneIf(m.Marked)
	case *zhelper.SetDungeonNumber:
		return cellAt("number", m.Map), int64(m.Number)
	case *zhelper.SetDungeonColor:
		return cellAt("color", m.Map), int64(m.Color)
	case *zhelper.SetDungeonIcon:
		return cellAt("room", m.Map, m.Room), int64(m.Icon)
	case *zhelper.SetDungeonMarker:
		return cellAt("room_marker", m.Map, m.Room, m.Slot), oneIf(m.Marked)
	case *zhelper.SetHorizontalDoor:
		return cellAt("horizontal_door", m.Map, m.Door), int64(m.Icon)
	case *zhelper.SetVerticalDoor:
		return cellAt("vertical_door", m.Map, m.Door), int64(m.Icon)
	case *zhelper.SetClassicIcon:
		return cellAt("classic", m.Map, m.Screen), int64(m.Icon)
	case *zhelper.SetClassicMarker:
		return cellAt("classic_marker", m.Map, m.Screen, m.Slot), oneIf(m.Marked)
	}
	return "", 0
}

// updateOf is the reverse of [markOf]. The update is yet to be validated.
func (k wireKind) updateOf(c cell, v value) (zhelper.Packet, error) {
	at, err := c.within(k.shape)
	if err != nil {
		return nil, err
	}
	if k.update == nil {
		return nil, errCannotHold(c, v)
	}
	update := k.update(at, v.number)
	if _, fitted := markOf(update); v != (value{number: fitted}) {
		return nil, errCannotHold(c, v)
	}
	return update, nil
}

func errCannotHold(c cell, v value) error {
	if v.text != "" {
		return fmt.Errorf("%s cannot be set to %.40q", c, v.text)
	}
	return fmt.Errorf("%s cannot be set to %d", c, v.number)
}

func oneIf(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

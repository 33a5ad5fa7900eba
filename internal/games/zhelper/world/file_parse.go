package world

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// ParseFile plays a file onto an empty board as updates, so that it passes the same checks
// as a player's marks.
func ParseFile(r io.Reader) (Contents, error) {
	f, err := decodeFile(r)
	if err != nil {
		return Contents{}, err
	}
	l := loader{Contents: emptyContents()}
	l.load(f)
	return l.Contents, l.err
}

func decodeFile(r io.Reader) (*boardFile, error) {
	text, err := files.ReadText(r, api.MaxFileSize)
	if err != nil {
		return nil, err
	}
	// The heading first: unknown keys are no surprise in a newer or foreign file.
	var heading struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	switch err := json.Unmarshal(text, &heading); {
	case err != nil:
		return nil, explainJSON(text, err)
	case heading.Format != fileFormat || heading.Version < 1:
		return nil, fmt.Errorf(`it is not an exported board, which has "format": %q and a "version"`, fileFormat)
	case heading.Version > fileVersion:
		return nil, errors.New("it was written by a newer version of retrowire; upgrade to that version")
	}

	var f boardFile
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		return nil, explainJSON(text, err)
	}
	if len(f.Dungeons) > zhelper.Dungeons || len(f.ClassicMaps) > zhelper.ClassicMaps {
		return nil, fmt.Errorf("a board has only %d dungeons and %d classic maps", zhelper.Dungeons, zhelper.ClassicMaps)
	}
	return &f, nil
}

// explainJSON gives a line for an offset, and leaves Go's types out.
func explainJSON(text []byte, err error) error {
	lineOf := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", lineOf(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		const rule = "cells and numbers are small whole numbers, and icons are names"
		what := "the " + mismatch.Value // That is a kind, such as "string", or else "number" and what was written.
		if written, ok := strings.CutPrefix(mismatch.Value, "number "); ok {
			what = fmt.Sprintf("%.40q", written)
		}
		return fmt.Errorf("line %d: %s does not fit there; %s", lineOf(mismatch.Offset), what, rule)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

// A loader fills contents from a file, and keeps the first error with its place.
type loader struct {
	Contents
	err error
}

func (l *loader) load(f *boardFile) {
	loadIcons(l, "items", f.Items, func(box uint8, item zhelper.Item) zhelper.Packet {
		return &zhelper.SetItemBox{Box: box, Item: item}
	})
	loadIcons(l, "hints", f.Hints, func(hint uint8, region zhelper.Region) zhelper.Packet {
		return &zhelper.SetLocationHint{Hint: hint, Region: region}
	})
	l.loadOverworld(f.Overworld)
	for i, dungeon := range f.Dungeons {
		l.loadDungeon(fmt.Sprintf("dungeons[%d]", i), uint8(i), dungeon)
	}
	for i, grid := range f.ClassicMaps {
		l.loadClassicMap(fmt.Sprintf("classic_maps[%d]", i), uint8(i), grid)
	}
	for name, v := range lowerCased(f.Browser) {
		if _, isExtra := extraKinds[name.kind()]; !isExtra {
			l.fail("browser", errNoCell(name))
		}
		l.fail("browser", l.set(name, v))
	}
	l.loadSlots(f.Slots)
	l.loadUnseated(f.WithoutSlot)
	for slot, progress := range l.progressBySlot() {
		if len(progress) > 0 && l.inSlot(slot) == nil {
			l.players = append(l.players, l.newPlaceholder(slot))
		}
	}
}

// lowerCased yields cells as a board spells them. Only a note keeps its letter case.
func lowerCased(written cellValues) iter.Seq2[cell, value] {
	return func(yield func(cell, value) bool) {
		for name, v := range inOrder(written) {
			name = cell(strings.ToLower(string(name)))
			if name.kind() != "note" {
				v.text = strings.ToLower(v.text)
			}
			if !yield(name, v) {
				return
			}
		}
	}
}

// loadSlots keeps two slots with one name apart, as the first release could write them.
func (l *loader) loadSlots(slots namedCells) {
	for slot, written := range inOrder(slots) {
		if slot >= zhelper.MaxPlayers {
			l.fail("slots", fmt.Errorf("there is no slot %d", slot))
			return
		}
		if name := cleanName(written); name != "" {
			l.players = append(l.players, &player{name: l.unusedName(name), slot: int(slot)})
		}
	}
}

// loadUnseated checks each player's progress by putting it on a board of its own.
func (l *loader) loadUnseated(players map[string]cellValues) {
	if len(players) > maxKnownPlayers {
		l.fail("without_slot", fmt.Errorf("a board has at most %d players", maxKnownPlayers))
		return
	}
	for written, cells := range inOrder(players) {
		path, name := fmt.Sprintf("without_slot[%.40q]", written), cleanName(written)
		if name == "" || l.named(name) != nil {
			l.fail(path, errors.New("each player needs a name of their own"))
		}
		scratch := emptyContents()
		for own, v := range lowerCased(cells) {
			if !own.isProgress() || scratch.set(own.inSlot(0), v) != nil {
				l.fail(path, fmt.Errorf("%.40q is not a cell of a player's progress, or cannot hold its value", own))
			}
		}
		if progress := scratch.progressBySlot()[0]; len(progress) > 0 {
			l.players = append(l.players, &player{name: name, slot: zhelper.Nobody, progress: progress})
		}
	}
}

func (l *loader) loadOverworld(f overworldFile) {
	if f.Start != nil {
		l.play("overworld.start", &zhelper.SetStartMarker{Screen: *f.Start})
	}
	loadIcons(l, "overworld.icons", f.Icons, func(screen uint8, icon zhelper.OverworldIcon) zhelper.Packet {
		return &zhelper.SetOverworldIcon{Screen: screen, Icon: icon}
	})
	l.loadMarkers("overworld.markers", f.Markers, func(screen, slot uint8) zhelper.Packet {
		return &zhelper.SetOverworldMarker{Screen: screen, Slot: slot, Marked: true}
	})
}

func (l *loader) loadDungeon(path string, i uint8, f dungeonFile) {
	if f.Start != nil {
		l.play(path+".start", &zhelper.SetStartMarker{Map: i + 1, Screen: *f.Start})
	}
	if f.Number != nil {
		l.play(path+".number", &zhelper.SetDungeonNumber{Map: i, Number: *f.Number})
	}
	if f.Color != nil {
		l.play(path+".color", &zhelper.SetDungeonColor{Map: i, Color: *f.Color})
	}
	if f.AutoKey != nil {
		l.loadKey(path+".auto_key", i, f.AutoKey)
	}
	l.play(path+".auto_level", &zhelper.SetAutoLevel{Map: i, Level: f.AutoLevel})
	loadIcons(l, path+".icons", f.Icons, func(room uint8, icon zhelper.DungeonIcon) zhelper.Packet {
		return &zhelper.SetDungeonIcon{Map: i, Room: room, Icon: icon}
	})
	l.loadMarkers(path+".markers", f.Markers, func(room, slot uint8) zhelper.Packet {
		return &zhelper.SetDungeonMarker{Map: i, Room: room, Slot: slot, Marked: true}
	})
	loadIcons(l, path+".horizontal_doors", f.HorizontalDoors, func(door uint8, icon zhelper.Door) zhelper.Packet {
		return &zhelper.SetHorizontalDoor{Map: i, Door: door, Icon: icon}
	})
	loadIcons(l, path+".vertical_doors", f.VerticalDoors, func(door uint8, icon zhelper.Door) zhelper.Packet {
		return &zhelper.SetVerticalDoor{Map: i, Door: door, Icon: icon}
	})
}

func (l *loader) loadClassicMap(path string, i uint8, f gridFile) {
	loadIcons(l, path+".icons", f.Icons, func(screen uint8, icon zhelper.DungeonIcon) zhelper.Packet {
		return &zhelper.SetClassicIcon{Map: i, Screen: screen, Icon: icon}
	})
	l.loadMarkers(path+".markers", f.Markers, func(screen, slot uint8) zhelper.Packet {
		return &zhelper.SetClassicMarker{Map: i, Screen: screen, Slot: slot, Marked: true}
	})
}

func (l *loader) loadKey(path string, dungeon uint8, numbers []int8) {
	key := zhelper.NewDungeonMapRequest()
	if len(numbers) != len(key.Palette)+1 {
		l.fail(path, errors.New("a key is four palette entries and a start screen"))
		return
	}
	for i := range key.Palette {
		key.Palette[i] = uint8(numbers[i])
	}
	key.Start = uint8(numbers[len(key.Palette)])
	l.fail(path, key.Validate(wire.Context{}))
	l.setKey(dungeon, key)
}

func (l *loader) loadMarkers(path string, cells markedCells, update func(cell, slot uint8) zhelper.Packet) {
	for cell, slots := range inOrder(cells) {
		for _, slot := range slots {
			l.play(path, update(cell, uint8(slot)))
		}
	}
}

func loadIcons[E enum](l *loader, path string, cells namedCells, update func(cell uint8, icon E) zhelper.Packet) {
	var names []string // The tables count from 0, without gaps.
	for icon := E(0); icon.Valid(); icon++ {
		names = append(names, icon.String())
	}
	for cell, name := range inOrder(cells) {
		icon := slices.Index(names, strings.ToLower(name))
		if icon < 0 {
			l.fail(path, fmt.Errorf("%.40q, at %d, is none of %s", name, cell, strings.Join(names, ", ")))
			return
		}
		l.play(path, update(cell, E(icon)))
	}
}

func (l *loader) play(path string, update zhelper.Packet) { l.fail(path, l.Apply(update)) }

// fail notes err, if it is the first.
func (l *loader) fail(path string, err error) {
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("%s: %w", path, err)
	}
}

// inOrder makes the error that a file gives the same on every try.
func inOrder[M ~map[K]V, K cmp.Ordered, V any](cells M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, cell := range slices.Sorted(maps.Keys(cells)) {
			if !yield(cell, cells[cell]) {
				return
			}
		}
	}
}

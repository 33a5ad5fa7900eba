package terrain

import (
	"encoding/binary"
	"io"
)

// tiledata.mul holds the kinds of land and then those of items, in groups
// behind a header. An entry begins with its flags, which newer files have twice
// as wide.
const (
	landKinds    = 0x4000
	mostItems    = 0x10000
	groupHeader  = 4
	groupEntries = 32

	wideFlagsFrom = 3_188_736 // bytes in the file

	// These count from the end of the flags.
	landEntrySize = 22
	itemEntrySize = 33
	itemHeightAt  = 12

	flagImpassable = 0x40
	flagSurface    = 0x200
	flagBridge     = 0x400
)

type tileData struct {
	land  [landKinds]landKind
	items []item
}

func readTileData(f file) (*tileData, error) {
	flagsSize := 4
	if f.Size() >= wideFlagsFrom {
		flagsSize = 8
	}
	land := entries{size: flagsSize + landEntrySize}
	items := entries{start: land.end(landKinds), size: flagsSize + itemEntrySize}

	if f.Size() > int64(items.end(mostItems)) && f.Size() < wideFlagsFrom {
		return nil, f.need(wideFlagsFrom) // Too long for an old file, so a new one cut short.
	}
	// The file does not count its items, but they fill whole groups.
	itemCount := groupEntries
	for itemCount < mostItems && int64(items.end(itemCount)) < f.Size() {
		itemCount += groupEntries
	}
	if err := f.need(int64(items.end(itemCount))); err != nil {
		return nil, err
	}
	data := make([]byte, items.end(itemCount))
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, f.errorf("%w", err)
	}

	t := &tileData{items: make([]item, itemCount)}
	for id := range t.land {
		switch {
		case id == 2 || id == 0x1db || 0x1ae <= id && id <= 0x1b5:
			t.land[id] = landAbsent
		case binary.LittleEndian.Uint32(data[land.at(id):])&flagImpassable != 0:
			t.land[id] = landImpassable
		}
	}
	for id := range t.items {
		entry := data[items.at(id):]
		flags := binary.LittleEndian.Uint32(entry)
		t.items[id] = item{
			height:     entry[flagsSize+itemHeightAt],
			impassable: flags&flagImpassable != 0,
			surface:    flags&flagSurface != 0,
			bridge:     flags&flagBridge != 0,
		}
	}
	return t, nil
}

// entries locates the entries of one half of the file.
type entries struct{ start, size int }

func (e entries) at(id int) int     { return e.start + (id/groupEntries+1)*groupHeader + id*e.size }
func (e entries) end(count int) int { return e.at(count-1) + e.size }

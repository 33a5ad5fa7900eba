package terrain

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// The sizes of the files' records.
const (
	landHeader     = 4
	landCellSize   = 3
	landBlockSize  = landHeader + blockCells*landCellSize
	indexEntrySize = 12
	staticSize     = 7
)

// mostStatics bounds the work and the memory that one map's index can ask for.
const mostStatics = 32 << 20

// Load reads the maps in an installation's folder: map 0, and each other whose
// map file is there. An error names the file at fault.
func Load(dir string) (atlas Atlas, err error) {
	f, err := openFolder(dir)
	if err != nil {
		return Atlas{}, err
	}
	defer f.close()
	if !f.hasMap(0) {
		return Atlas{}, fmt.Errorf("neither %s nor %s is in %s; give the folder in which the game is installed", mulName(0), uopName(0), dir)
	}
	tileFile, err := f.open("tiledata.mul")
	if err != nil {
		return Atlas{}, err
	}
	tiles, err := readTileData(tileFile)
	if err != nil {
		return Atlas{}, err
	}
	for number := range atlas {
		if f.hasMap(number) {
			if atlas[number], err = f.loadMap(number, tiles); err != nil {
				return Atlas{}, err
			}
		}
	}
	return atlas, nil
}

func mulName(number int) string { return fmt.Sprintf("map%d.mul", number) }
func uopName(number int) string { return fmt.Sprintf("map%dLegacyMUL.uop", number) }

func (f *folder) hasMap(number int) bool { return f.has(mulName(number)) || f.has(uopName(number)) }

func (f *folder) loadMap(number int, tiles *tileData) (*Map, error) {
	land, err := f.openLand(number)
	if err != nil {
		return nil, err
	}
	index, err := f.open(fmt.Sprintf("staidx%d.mul", number))
	if err != nil {
		return nil, err
	}
	statics, err := f.open(fmt.Sprintf("statics%d.mul", number))
	if err != nil {
		return nil, err
	}
	m, err := readLand(land, facets[number], tiles)
	if err != nil {
		return nil, err
	}
	return m, m.readStatics(index, statics, tiles)
}

// A landSource gives the blocks of a map file, of either format.
type landSource struct {
	file   file
	blocks io.Reader
	size   int64
}

// openLand prefers the UOP file, as the clients that have one do.
func (f *folder) openLand(number int) (landSource, error) {
	if !f.has(uopName(number)) {
		mul, err := f.open(mulName(number))
		if err != nil {
			return landSource{}, err
		}
		return landSource{mul, mul, mul.Size()}, nil
	}
	uop, err := f.open(uopName(number))
	if err != nil {
		return landSource{}, err
	}
	return unpackLand(uop, number)
}

func readLand(source landSource, facet facet, tiles *tileData) (*Map, error) {
	blocksAcross := func(width int) int { return width * facet.height / blockCells }
	m := &Map{Name: facet.name, Width: facet.width, Height: facet.height}
	// A spare block at the end does not make an old map a new one cut short.
	stored := source.size / landBlockSize
	if spare := stored - int64(blocksAcross(facet.oldWidth)); facet.oldWidth > 0 && (spare == 0 || spare == 1) {
		m.Width = facet.oldWidth
	}
	if stored < int64(blocksAcross(m.Width)) {
		return nil, fmt.Errorf("%s is too short: it has %d blocks of land, and the %d by %d tiles of %s need %d",
			source.file.path, stored, m.Width, m.Height, m.Name, blocksAcross(m.Width))
	}

	m.blocks = make([]block, blocksAcross(m.Width))
	known := make(map[landBlock]uint32)
	reader := bufio.NewReaderSize(source.blocks, 64<<10)
	var record, previous [landBlockSize]byte
	for i := range m.blocks {
		if _, err := io.ReadFull(reader, record[:]); err != nil {
			return nil, source.file.errorf("block %d: %w", i, err)
		}
		if i > 0 && record == previous { // Spares the work on long runs of nothing.
			m.blocks[i] = m.blocks[i-1]
			continue
		}
		previous = record
		land := decodeLand(record[landHeader:], tiles)
		index, ok := known[land]
		if !ok {
			index = uint32(len(m.land))
			known[land], m.land = index, append(m.land, land)
		}
		m.blocks[i].land = index
	}
	return m, nil
}

func decodeLand(cells []byte, tiles *tileData) (land landBlock) {
	for i := range land {
		cell := cells[i*landCellSize:]
		land[i] = landCell{z: int8(cell[2]), kind: tiles.land[binary.LittleEndian.Uint16(cell)%landKinds]}
	}
	return land
}

func (m *Map) readStatics(index, statics file, tiles *tileData) error {
	if err := index.need(int64(len(m.blocks)) * indexEntrySize); err != nil {
		return err
	}
	entries := make([]byte, len(m.blocks)*indexEntrySize)
	if _, err := io.ReadFull(index, entries); err != nil {
		return index.errorf("%w", err)
	}
	var records []byte
	var total int64
	for i := range m.blocks {
		entry := entries[i*indexEntrySize:]
		offset, size := int64(int32(binary.LittleEndian.Uint32(entry))), int64(int32(binary.LittleEndian.Uint32(entry[4:])))
		if offset < 0 || size <= 0 {
			continue
		}
		if err := statics.need(offset + size); err != nil {
			return err
		}
		if total += size / staticSize; total > mostStatics {
			return index.errorf("it lists more than %d statics", mostStatics)
		}
		records = slices.Grow(records[:0], int(size))[:size]
		if _, err := statics.ReadAt(records, offset); err != nil {
			return statics.errorf("%w", err)
		}
		m.addStatics(&m.blocks[i], records, tiles)
	}
	return nil
}

// addStatics keeps those that matter to walking. An item that the tile data
// does not know has no flags, and so does not.
func (m *Map) addStatics(b *block, records []byte, tiles *tileData) {
	first := len(m.statics)
	for ; len(records) >= staticSize; records = records[staticSize:] {
		id, x, y, z := int(binary.LittleEndian.Uint16(records)), records[2], records[3], int8(records[4])
		if id < len(tiles.items) && x < blockSide && y < blockSide {
			if item := tiles.items[id]; item.surface || item.impassable {
				m.statics = append(m.statics, static{cell: y*blockSide + x, z: z, item: item})
			}
		}
	}
	slices.SortStableFunc(m.statics[first:], func(a, b static) int { return cmp.Compare(a.cell, b.cell) })
	b.firstStatic, b.endStatic = uint32(first), uint32(len(m.statics))
}

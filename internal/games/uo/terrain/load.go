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
// map file is there. A map has its usual size unless one is given. An error names
// the file at fault.
func Load(dir string, sizes ...Size) (Atlas, error) {
	f, err := openFolder(dir)
	if err != nil {
		return Atlas{}, err
	}
	defer f.close()
	needed := facets
	for _, size := range sizes {
		needed[size.Map] = facet{name: facets[size.Map].name, width: size.Width, height: size.Height}
	}
	// Map 0 is always needed, and a size for a map that is not there is a mistake.
	for _, size := range append([]Size{{Map: 0}}, sizes...) {
		if !f.hasMap(size.Map) {
			return Atlas{}, fmt.Errorf("neither %s nor %s is in %s; give the folder in which the game is installed",
				mulName(size.Map), uopName(size.Map), dir)
		}
	}
	tiles, err := f.loadTileData()
	if err != nil {
		return Atlas{}, err
	}
	colours, err := f.loadRadarColours()
	if err != nil {
		return Atlas{}, err
	}
	var atlas Atlas
	for number := range atlas {
		if !f.hasMap(number) {
			continue
		}
		atlas[number], err = f.loadMap(number, needed[number], tiles, colours)
		if err != nil {
			return Atlas{}, err
		}
	}
	return atlas, nil
}

func (f *folder) loadTileData() (*tileData, error) {
	tileFile, err := f.open("tiledata.mul")
	if err != nil {
		return nil, err
	}
	hasTexture, err := f.loadTextures()
	if err != nil {
		return nil, err
	}
	return readTileData(tileFile, hasTexture)
}

func mulName(number int) string { return fmt.Sprintf("map%d.mul", number) }
func uopName(number int) string { return fmt.Sprintf("map%dLegacyMUL.uop", number) }

func (f *folder) hasMap(number int) bool { return f.has(mulName(number)) || f.has(uopName(number)) }

func (f *folder) loadMap(number int, facet facet, tiles *tileData, colours radarColours) (*Map, error) {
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
	m, err := newMap(land, number, facet)
	if err != nil {
		return nil, err
	}
	m.tiles, m.radar = tiles, newRadar(m, colours)
	if err := m.checkIndexSize(index, facet); err != nil {
		return nil, err
	}
	if err := m.readLand(land); err != nil {
		return nil, err
	}
	return m, m.readStatics(index, statics)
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

// newMap returns an empty map of the facet's size, if that is the size of the file.
func newMap(source landSource, number int, facet facet) (*Map, error) {
	m := &Map{Name: facet.name, Width: facet.width, Height: facet.height}
	// A UOP file has a spare block at its end. A map of another size has at least a row or a column more.
	stored := source.size / landBlockSize
	fits := func(width int) bool {
		spare := stored - int64(width*facet.height/blockCells)
		return spare >= 0 && spare < int64(min(width, facet.height)/blockSide)
	}
	if facet.oldWidth > 0 && fits(facet.oldWidth) {
		m.Width = facet.oldWidth
	}
	blocks := m.Width * m.Height / blockCells
	if !fits(m.Width) {
		fault := "long"
		if stored < int64(blocks) {
			fault = "short"
		}
		return nil, fmt.Errorf("%s is too %s: it has %d blocks of land, and the %d by %d tiles of %s need %d; "+
			"if this map has another size, give it as --uo-map-size %d=WIDTHxHEIGHT",
			source.file.path, fault, stored, m.Width, m.Height, m.Name, blocks, number)
	}
	m.blocks = make([]block, blocks)
	return m, nil
}

// checkIndexSize refuses the index of a map of another size, whose statics would
// land in the wrong places. An old map may have the index of the wider one, in
// which its own columns come first.
func (m *Map) checkIndexSize(index file, facet facet) error {
	if most := int64(facet.width*facet.height/blockCells+1) * indexEntrySize; index.Size() > most {
		return fmt.Errorf("%s is too long: it has %d bytes, and the %d by %d tiles of %s need %d",
			index.path, index.Size(), m.Width, m.Height, m.Name, len(m.blocks)*indexEntrySize)
	}
	return nil
}

func (m *Map) readLand(source landSource) error {
	known := make(map[landBlock]uint32)
	reader := bufio.NewReaderSize(source.blocks, 64<<10)
	var record, previous [landBlockSize]byte
	for i := range m.blocks {
		if _, err := io.ReadFull(reader, record[:]); err != nil {
			return source.file.errorf("block %d: %w", i, err)
		}
		m.radar.paintLand(i, record[landHeader:])
		if i > 0 && record == previous { // This spares the work on long runs of sea.
			m.blocks[i] = m.blocks[i-1]
			continue
		}
		previous = record
		land := decodeLand(record[landHeader:], m.tiles)
		index, ok := known[land]
		if !ok {
			index = uint32(len(m.land))
			known[land], m.land = index, append(m.land, land)
		}
		m.blocks[i].land = index
	}
	return nil
}

func decodeLand(cells []byte, tiles *tileData) (land landBlock) {
	for i := range land {
		cell := cells[i*landCellSize:]
		land[i] = landCell{z: int8(cell[2]), kind: tiles.land[binary.LittleEndian.Uint16(cell)%landKinds]}
	}
	return land
}

func (m *Map) readStatics(index, statics file) error {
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
		offset, size, ok := indexEntry(entry)
		if !ok {
			continue
		}
		if err := statics.need(offset + size); err != nil {
			return err
		}
		total += size / staticSize
		if total > mostStatics {
			return index.errorf("it lists more than %d statics", mostStatics)
		}
		records = slices.Grow(records[:0], int(size))[:size]
		if _, err := statics.ReadAt(records, offset); err != nil {
			return statics.errorf("%w", err)
		}
		m.addStatics(i, records)
	}
	return nil
}

// indexEntry reads where one of an index's records lies, if it is there.
func indexEntry(entry []byte) (offset, size int64, ok bool) {
	offset = int64(int32(binary.LittleEndian.Uint32(entry)))
	size = int64(int32(binary.LittleEndian.Uint32(entry[4:])))
	return offset, size, offset >= 0 && size > 0
}

// addStatics keeps those of a block that matter to walking, sight or doors.
func (m *Map) addStatics(number int, records []byte) {
	b := &m.blocks[number]
	first := len(m.statics)
	tops := m.land[b.land] // the height of what the radar shows in each cell
	for record := range slices.Chunk(records[:len(records)/staticSize*staticSize], staticSize) {
		graphic, x, y, z := binary.LittleEndian.Uint16(record), record[2], record[3], int8(record[4])
		if x >= blockSide || y >= blockSide {
			continue
		}
		cell := y*blockSide + x
		if z >= tops[cell].z {
			tops[cell].z = z
			m.radar.paintStatic(number, int(x), int(y), graphic)
		}
		if s := m.tiles.solid(graphic); s.has(^bridge) {
			s.cell, s.z = cell, z
			m.statics = append(m.statics, s)
		}
	}
	slices.SortStableFunc(m.statics[first:], func(a, b solid) int { return cmp.Compare(a.cell, b.cell) })
	b.firstStatic, b.endStatic = uint32(first), uint32(len(m.statics))
}

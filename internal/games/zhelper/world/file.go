package world

import "github.com/retrowire/retrowire/protocol/zhelper"

// A boardFile is a board as it is exported, imported and stored. It holds only
// what differs from the empty board, by cell number, with icons by their names
// in the schema. Files outlive releases: add keys, and change none.
type boardFile struct {
	Format      string        `json:"format"`
	Version     int           `json:"version"`
	Slots       namedCells    `json:"slots,omitempty"`
	Items       namedCells    `json:"items,omitempty"`
	Hints       namedCells    `json:"hints,omitempty"`
	Overworld   overworldFile `json:"overworld"`
	Dungeons    []dungeonFile `json:"dungeons"`
	ClassicMaps []gridFile    `json:"classic_maps"`
	Browser     cellValues    `json:"browser,omitempty"`
	// WithoutSlot has the progress of the players whose slots newcomers have taken, by name.
	WithoutSlot map[string]cellValues `json:"without_slot,omitempty"`
}

const (
	fileFormat  = "retrowire-zhelper-board"
	fileVersion = 1
)

type (
	namedCells  map[uint8]string
	markedCells map[uint8][]int8 // slots, which JSON would spell in base64 as []uint8
)

type gridFile struct {
	Icons   namedCells  `json:"icons,omitempty"`
	Markers markedCells `json:"markers,omitempty"`
}

type overworldFile struct {
	Start *uint8 `json:"start,omitempty"`
	gridFile
}

type dungeonFile struct {
	Start     *uint8         `json:"start,omitempty"`
	Number    *int8          `json:"number,omitempty"`
	Color     *zhelper.Color `json:"color,omitempty"`
	AutoLevel uint8          `json:"auto_level,omitempty"`
	AutoKey   []int8         `json:"auto_key,omitempty"` // four palette entries and the start screen
	gridFile
	HorizontalDoors namedCells `json:"horizontal_doors,omitempty"`
	VerticalDoors   namedCells `json:"vertical_doors,omitempty"`
}

// An enum is any of the schema's tables of icons.
type enum interface {
	~uint8
	String() string
	Valid() bool
}

// emptyBoard is only read.
var emptyBoard = zhelper.NewBoard()

func fileOf(c *Contents) boardFile {
	empty := &emptyBoard
	f := boardFile{
		Format:      fileFormat,
		Version:     fileVersion,
		Slots:       namedCells{},
		Items:       nameCells(c.Items[:]),
		Hints:       nameCells(c.Hints[:]),
		Browser:     c.extras,
		WithoutSlot: map[string]cellValues{},
	}
	f.Overworld.Start = unless(c.OverworldStart, empty.OverworldStart)
	f.Overworld.gridFile = gridOf(c.OverworldIcons[:], c.OverworldMarkers[:])
	for _, p := range c.players {
		switch {
		case len(p.progress) > 0:
			f.WithoutSlot[p.name] = p.progress
		case p.seated() && !p.placeholder:
			f.Slots[uint8(p.slot)] = p.name
		}
	}
	for i := range uint8(zhelper.Dungeons) {
		dungeon := dungeonFile{
			Start:           unless(c.DungeonStarts[i], empty.DungeonStarts[i]),
			Number:          unless(c.DungeonNumbers[i], empty.DungeonNumbers[i]),
			Color:           unless(c.DungeonColors[i], empty.DungeonColors[i]),
			AutoLevel:       c.AutoLevels[i],
			gridFile:        gridOf(c.DungeonIcons[i][:], c.DungeonMarkers[i][:]),
			HorizontalDoors: nameCells(c.HorizontalDoors[i][:]),
			VerticalDoors:   nameCells(c.VerticalDoors[i][:]),
		}
		if p := c.AutoPalettes[i]; c.hasKey(i) {
			dungeon.AutoKey = []int8{int8(p[0]), int8(p[1]), int8(p[2]), int8(p[3]), int8(c.entrances[i])}
		}
		f.Dungeons = append(f.Dungeons, dungeon)
	}
	for i := range zhelper.ClassicMaps {
		f.ClassicMaps = append(f.ClassicMaps, gridOf(c.ClassicIcons[i][:], c.ClassicMarkers[i][:]))
	}
	return f
}

func gridOf[E enum](icons []E, markers [][zhelper.MaxPlayers]bool) gridFile {
	grid := gridFile{Icons: nameCells(icons), Markers: markedCells{}}
	for cell := range markers {
		if markers[cell] == [zhelper.MaxPlayers]bool{} { // as nearly all are
			continue
		}
		for slot, marked := range markers[cell] {
			if marked {
				grid.Markers[uint8(cell)] = append(grid.Markers[uint8(cell)], int8(slot))
			}
		}
	}
	return grid
}

func nameCells[E enum](icons []E) namedCells {
	cells := namedCells{}
	for cell, icon := range icons {
		if icon != 0 {
			cells[uint8(cell)] = icon.String()
		}
	}
	return cells
}

// unless returns nil for a value that need not be written.
func unless[T comparable](value, usual T) *T {
	if value == usual {
		return nil
	}
	return &value
}

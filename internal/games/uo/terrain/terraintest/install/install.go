// Package install writes a made-up installation of Ultima Online, on which
// ClassicUO starts and the shard can be played. Its pictures are labelled boxes,
// and its map is a plain with a few things to try near Britain's inn.
package install

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	tt "github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
)

var le = binary.LittleEndian

// Write fills a folder. The tile data's flags take 4 bytes for a client before
// 7.0.9.0, and 8 from then on.
func Write(dir string, flagsSize int) error {
	items := tileData()
	art, gumps := drawArt(items), drawGumps(items)
	files := map[string][]byte{
		"fonts.mul": asciiFonts(), "hues.mul": hues(), "radarcol.mul": radarColours(),
		"Cliloc.enu": clilocs(items), "speech.mul": keywords(), "Prof.txt": []byte(professions),
	}
	unicode := unicodeFont()
	for _, name := range []string{"unifont.mul", "unifont1.mul", "unifont2.mul", "unifont3.mul"} {
		files[name] = unicode
	}
	for names, a := range map[[2]string]*archive{
		{"art.mul", "artidx.mul"}:      art,
		{"gumpart.mul", "gumpidx.mul"}: gumps,
		{"texmaps.mul", "texidx.mul"}:  drawTextures(),
		{"anim.mul", "anim.idx"}:       drawBodies(),
		{"skills.mul", "Skills.idx"}:   skills(),
		{"light.mul", "lightidx.mul"}:  newArchive(100),
		{"multi.mul", "multi.idx"}:     newArchive(100),
		{"sound.mul", "soundidx.mul"}:  newArchive(100),
	} {
		files[names[0]], files[names[1]] = a.data, a.index
	}

	failures := []error{tt.SaveTileData(dir, flagsSize, items), britain().Save(dir)}
	for name, data := range files {
		failures = append(failures, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return errors.Join(failures...)
}

// An archive is a data file with its index, in which each entry has an offset, a length and an extra.
type archive struct{ data, index []byte }

const indexEntrySize = 12

// newArchive returns one whose entries are all absent.
func newArchive(entries int) *archive {
	return &archive{data: make([]byte, 4), index: []byte(strings.Repeat("\xff", entries*indexEntrySize))}
}

// put stores a record as the entries from first on, which share its bytes.
func (a *archive) put(first, count int, record []byte, extra uint32) {
	entry := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, uint32(len(a.data))), uint32(len(record))), extra)
	for id := first; id < first+count; id++ {
		copy(a.index[id*indexEntrySize:], entry)
	}
	a.data = append(a.data, record...)
}

// The graphics that the shard shows and that are no row of its tables.
const (
	moongate   = 0xf6c
	horseMount = 0x3e9f
	horseBody  = 200
)

// tileData gives each kind of item in the shard's tables its name, layer and flags.
func tileData() map[int]tt.Item {
	const stacks, container, wearable = 0x800, 0x200000, 0x400000
	const firstGarment = 500
	items := tt.Items()
	items[moongate] = tt.Item{Name: "moongate", Weight: 255, Height: 16}
	items[horseMount] = tt.Item{Name: "horse", Layer: 25, Animation: horseBody}
	for i, kind := range content.Default().Items {
		item := tt.Item{Name: kind.Label, Weight: byte(kind.Weight / 100), Layer: byte(kind.Layer), Height: 1}
		if kind.Stackable {
			item.Flags |= stacks
		}
		if kind.Container != nil {
			item.Flags |= container
		}
		if kind.Layer != 0 {
			item.Flags |= wearable
			item.Animation = uint16(firstGarment + i)
		}
		if _, taken := items[int(kind.Graphic)]; !taken {
			items[int(kind.Graphic)] = item
		}
	}
	// The client shows a pile of gold by the two graphics after a coin's.
	coin := int(content.Default().Item("Gold").Graphic)
	items[coin+1], items[coin+2] = items[coin], items[coin]
	return items
}

// britain has a house with a double and a single door, a pond, a hill, a hill without a
// texture, and ramps that are half sunk in the first.
func britain() tt.Map {
	m := tt.Map{Width: 7168, Height: 4096, Plain: tt.Lawn}
	const west, north, east, south = 1484, 1612, 1491, 1618
	frames := map[[2]int]int{
		{1486, south}: tt.WestFrame, {1487, south}: tt.Floor, {1488, south}: tt.Floor, {1489, south}: tt.EastFrame,
		{east, 1614}: tt.NorthFrame, {east, 1615}: tt.Floor, {east, 1616}: tt.SouthFrame,
	}
	for x := west; x <= east; x++ {
		for y := north; y <= south; y++ {
			kind, framed := frames[[2]int{x, y}]
			switch {
			case framed:
			case x == west || x == east || y == north || y == south:
				kind = tt.Wall
			default:
				kind = tt.Floor
			}
			m.Statics = append(m.Statics, tt.Tile{X: x, Y: y, Kind: kind})
		}
	}

	const radius = 16
	for dx := -radius; dx <= radius; dx++ {
		for dy := -radius; dy <= radius; dy++ {
			distance := max(dx, -dx, dy, -dy)
			height := 2 * (radius - distance)
			m.Land = append(m.Land,
				tt.Tile{X: 1511 + dx, Y: 1660 + dy, Z: height, Kind: tt.Lawn},
				tt.Tile{X: 1551 + dx, Y: 1660 + dy, Z: height, Kind: tt.Bare})
			if distance <= 3 {
				m.Land = append(m.Land, tt.Tile{X: 1512 + dx, Y: 1618 + dy, Kind: tt.Water})
			}
			if dy == 4 || dx == -6 {
				m.Statics = append(m.Statics, tt.Tile{X: 1511 + dx, Y: 1660 + dy, Z: height - 2 + (dx+dy)&3, Kind: tt.Ramp})
			}
		}
	}
	return m
}

func skills() *archive {
	a := newArchive(len(content.SkillNames))
	for id, name := range content.SkillNames {
		a.put(id, 1, []byte("\x01"+name+"\x00"), 0)
	}
	return a
}

// clilocs gives the client's numbered texts. Those that it lacks, it shows by their numbers.
func clilocs(items map[int]tt.Item) []byte {
	texts := map[int]string{3006103: "Buy", 3006104: "Sell", 3006105: "Open bank box", 3006123: "Open paperdoll"}
	const firstItemName = 1020000
	for graphic, item := range items {
		texts[firstItemName+graphic] = item.Name
	}
	for _, gate := range content.Default().Gates {
		if gate.Cliloc != 0 {
			texts[int(gate.Cliloc)] = gate.Name
		}
	}
	file := []byte{2, 0, 0, 0, 1, 0}
	for number, text := range texts {
		file = append(le.AppendUint16(append(le.AppendUint32(file, uint32(number)), 0), uint16(len(text))), text...)
	}
	return file
}

// keywords makes the client mark the speech that townsfolk listen for.
func keywords() (file []byte) {
	for id, phrase := range map[uint16]string{
		0: "*withdraw*", 1: "*balance*", 2: "*bank*", 7: "*guards*",
		0x3c: "*vendor buy*", 0x14d: "*vendor sell*", 0x171: "*buy*", 0x177: "*sell*",
	} {
		file = append(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(file, id), uint16(len(phrase))), phrase...)
	}
	return file
}

var professions = profession(1, "Warrior", "Str 45\nStat Dex 35\nStat Int 10", "Swords", "Tactics", "Healing", "Anatomy") +
	profession(2, "Mage", "Str 25\nStat Dex 20\nStat Int 45", "Magery", "Meditation", "EvalInt", "Wrestling")

func profession(number int, name, stats string, skills ...string) string {
	return fmt.Sprintf("Begin\nName %s\nTrueName %[1]s\nDesc %d\nTopLevel true\nGump 5577\n"+
		"Type Profession\nStat %s\nSkill %s 30\nEnd\n",
		name, number, stats, strings.Join(skills, " 30\nSkill "))
}

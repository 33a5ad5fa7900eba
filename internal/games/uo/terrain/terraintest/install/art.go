package install

import (
	"image"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	tt "github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

// firstItemArt is where the pictures of items begin, after those of land.
const firstItemArt = 0x4000

var landColours = map[int]colour{tt.Lawn: grass, tt.Bare: earth, tt.Water: water}

func drawArt(items map[int]tt.Item) *archive {
	const diamondPixels, tileSide, pixelsPerHeight = 1012, 44, 4
	a := newArchive(2 * firstItemArt)
	for id, c := range landColours {
		a.put(id, 1, appendColours(nil, slices.Repeat([]colour{c}, diamondPixels)...), 0)
	}
	a.put(firstItemArt+2, firstItemArt-2, box(16, 16, grey, "?").asArt(), 0)
	for graphic, item := range items {
		height := max(16, int(item.Height)*pixelsPerHeight)
		p := newPicture(tileSide, height+14).withBox(image.Rect(4, 0, 40, height), colourOf(item.Name), item.Name)
		a.put(firstItemArt+graphic, 1, p.asArt(), 0)
	}
	const firstCursor, cursors = 0x2053, 39
	a.put(firstItemArt+firstCursor, cursors, newPicture(10, 10).withBox(image.Rect(1, 1, 9, 9), white, "").asArt(), 0)
	return a
}

// drawTextures gives land the one texture that lets it slope.
func drawTextures() *archive {
	a := newArchive(0x1000)
	a.put(1, 1, appendColours(nil, slices.Concat(box(64, 64, grass, "")...)...), 0)
	return a
}

// gumpSizes has the windows and buttons for which the usual small square will not do.
var gumpSizes = map[int]image.Point{
	0x7d0: {262, 324}, 0x7d1: {262, 324}, // paperdolls
	0x802: {282, 151}, 0x2a6c: {560, 196}, 0x803: {154, 59}, 0x804: {154, 59}, // status
	0x9: {144, 212}, 0x3c: {230, 204}, 0x3d: {176, 194}, 0x49: {180, 240}, 0x4a: {180, 240}, // containers
	0x866: {243, 244}, 0x870: {283, 307}, 0x871: {283, 248}, 0x872: {283, 307}, 0x873: {283, 248}, // trade
	0x8ac: {406, 229}, // the spellbook
}

func drawGumps(items map[int]tt.Item) *archive {
	const dollMan, dollWoman, garmentsOfMan, garmentsOfWoman = 12, 13, 50000, 60000
	a := newArchive(0x10000)
	put := func(first, count int, p picture) {
		record, extra := p.asGump()
		a.put(first, count, record, extra)
	}
	put(0, garmentsOfMan, box(16, 16, earth, ""))
	for id, size := range gumpSizes {
		put(id, 1, box(size.X, size.Y, earth, ""))
	}
	put(dollMan, dollWoman-dollMan+1, newPicture(260, 237).withBox(image.Rect(60, 40, 120, 230), grey, ""))
	for _, item := range items {
		if item.Animation == 0 {
			continue
		}
		// Each layer has a strip of its own on the paperdoll, so that each garment can be dragged.
		layer := int(item.Layer)
		strip := image.Rect(0, 0, 76, 14).Add(image.Pt(14+layer%2*78, 20+layer/2*14))
		if uo.Layer(layer) == uo.LayerBackpack {
			strip = image.Rect(130, 200, 170, 235)
		}
		p := newPicture(260, 237).withBox(strip, colourOf(item.Name), item.Name)
		put(garmentsOfMan+int(item.Animation), 1, p)
		put(garmentsOfWoman+int(item.Animation), 1, p)
	}
	return a
}

// drawBodies gives every action of each creature one picture. The client mirrors it for half of the directions.
func drawBodies() *archive {
	const monsters, animals, people = 110, 65, 175 // entries for each body
	const firstAnimal, firstPerson, bodies = 200, 400, 800
	const peopleFrom = firstAnimal*monsters + (firstPerson-firstAnimal)*animals
	a := newArchive(peopleFrom + (bodies-firstPerson)*people)
	put := func(body int, p picture) {
		switch {
		case body < firstAnimal:
			a.put(body*monsters, monsters, p.asAnimation(), 0)
		case body < firstPerson:
			a.put(firstAnimal*monsters+(body-firstAnimal)*animals, animals, p.asAnimation(), 0)
		default:
			a.put(peopleFrom+(body-firstPerson)*people, people, p.asAnimation(), 0)
		}
	}
	for _, kind := range slices.Backward(content.Default().Creatures) {
		for _, body := range kind.Bodies {
			put(int(body), box(44, 34, colourOf(kind.Name), strings.ToLower(kind.Name)))
		}
	}
	for body, label := range map[int]string{400: "M", 401: "W", 402: "oOo", 403: "oOo", 605: "E", 606: "E", 666: "G", 667: "G"} {
		put(body, box(24, 56, grey, label))
	}
	return a
}

const glyphs = 224 // from the space on

func asciiFonts() []byte {
	const fonts = 10
	font := []byte{0}
	for i := range glyphs {
		font = append(font, letterWidth, letterHeight, 0)
		mask := lettering(string(rune(' ' + i)))
		for y := range letterHeight {
			for x := range letterWidth {
				font = appendColours(font, colour(mask.AlphaAt(x, y).A/255)*0x739c)
			}
		}
	}
	return slices.Repeat(font, fonts)
}

// unicodeFont has an offset for each of 65,536 characters, and then glyphs with a byte for each row.
func unicodeFont() []byte {
	font := make([]byte, 4<<16)
	for r := ' ' + 1; r < ' '+glyphs; r++ {
		le.PutUint32(font[4*r:], uint32(len(font)))
		font = append(font, 0, 2, letterWidth-1, letterHeight)
		mask := lettering(string(r))
		for y := range letterHeight {
			var row byte
			for x := range letterWidth {
				row |= mask.AlphaAt(x, y).A & 0x80 >> x
			}
			font = append(font, row)
		}
	}
	return font
}

// hues has 3,000 ramps from dark to a light colour, in groups of eight behind a header.
func hues() (file []byte) {
	for hue := range 3000 {
		if hue%8 == 0 {
			file = append(file, 0, 0, 0, 0)
		}
		c := colourOf(string(rune(hue)))
		for shade := colour(1); shade <= 32; shade++ {
			channel := func(shift int) colour { return max(c>>shift&31*shade/32, 1) << shift }
			file = appendColours(file, channel(10)|channel(5)|channel(0))
		}
		file = append(file, make([]byte, 24)...)
	}
	return file
}

func radarColours() []byte {
	colours := slices.Repeat([]colour{grey}, firstItemArt+0x10000)
	for id, c := range landColours {
		colours[id] = c
	}
	return appendColours(nil, colours...)
}

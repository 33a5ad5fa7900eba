package install

import (
	"hash/fnv"
	"image"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// A colour has five bits each of red, green and blue. Zero is transparent.
type colour = uint16

const (
	black colour = 0x0421
	white colour = 0x7fff
	grey  colour = 0x5ad6
	grass colour = 0x1dc6
	earth colour = 0x45a8
	water colour = 0x0d56
)

// colourOf gives each name a light colour of its own.
func colourOf(name string) colour {
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	return colour(h.Sum32())&white | 0x4210
}

// A picture is rows of colours.
type picture [][]colour

func newPicture(width, height int) picture {
	p := make(picture, height)
	for y := range p {
		p[y] = make([]colour, width)
	}
	return p
}

// box returns a picture that one outlined box fills.
func box(width, height int, fill colour, label string) picture {
	return newPicture(width, height).withBox(image.Rect(0, 0, width, height), fill, label)
}

// withBox draws an outlined box, with as much of a label as fits.
func (p picture) withBox(r image.Rectangle, fill colour, label string) picture {
	letters := lettering(label)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			p[y][x] = fill
			if !image.Pt(x, y).In(r.Inset(1)) || letters.AlphaAt(x-r.Min.X-1, y-r.Min.Y).A > 0 {
				p[y][x] = black
			}
		}
	}
	return p
}

const letterWidth, letterHeight = 7, 13

func lettering(text string) *image.Alpha {
	mask := image.NewAlpha(image.Rect(0, 0, letterWidth*len(text), letterHeight))
	drawer := font.Drawer{Dst: mask, Src: image.Opaque, Face: basicfont.Face7x13, Dot: fixed.P(0, basicfont.Face7x13.Ascent)}
	drawer.DrawString(text)
	return mask
}

// span returns the columns of a row from its first colour to its last.
func span(row []colour) (start, end int) {
	end = len(row)
	for end > 0 && row[end-1] == 0 {
		end--
	}
	for start < end && row[start] == 0 {
		start++
	}
	return start, end
}

func appendColours(b []byte, colours ...colour) []byte {
	for _, c := range colours {
		b = le.AppendUint16(b, c)
	}
	return b
}

// asArt encodes the picture of an item: an offset for each row, and then each row as one run.
func (p picture) asArt() []byte {
	var offsets, rows []byte
	for _, row := range p {
		offsets = le.AppendUint16(offsets, uint16(len(rows)/2))
		if start, end := span(row); end > start {
			rows = appendColours(appendColours(rows, uint16(start), uint16(end-start)), row[start:end]...)
		}
		rows = appendColours(rows, 0, 0)
	}
	return append(append(appendColours(nil, 0, 0, uint16(len(p[0])), uint16(len(p))), offsets...), rows...)
}

// asGump encodes an offset for each row, and then pairs of a colour and its length. The index holds the size.
func (p picture) asGump() (record []byte, extra uint32) {
	var offsets, runs []byte
	for _, row := range p {
		offsets = le.AppendUint32(offsets, uint32(len(p)+len(runs)/4))
		for x := 0; x < len(row); {
			start := x
			for x < len(row) && row[x] == row[start] {
				x++
			}
			runs = appendColours(runs, row[start], uint16(x-start))
		}
	}
	return append(offsets, runs...), uint32(len(p[0])<<16 | len(p))
}

// asAnimation encodes a palette and frames that all show the picture, standing on its lower edge.
func (p picture) asAnimation() []byte {
	const frames, endOfFrame = 5, 0x7fff7fff
	width, height := len(p[0]), len(p)
	palette, indexOf := make([]colour, 256), make(map[colour]byte)
	frame := appendColours(nil, uint16(width/2), 0, uint16(width), uint16(height))
	for y, row := range p {
		start, end := span(row)
		frame = le.AppendUint32(frame, uint32((start-width/2)&0x3ff<<22|(y-height)&0x3ff<<12|(end-start)))
		for _, c := range row[start:end] {
			if _, known := indexOf[c]; !known {
				palette[len(indexOf)], indexOf[c] = c, byte(len(indexOf))
			}
			frame = append(frame, indexOf[c])
		}
	}
	record := le.AppendUint32(appendColours(nil, palette...), frames)
	for range frames {
		record = le.AppendUint32(record, 4+4*frames)
	}
	return le.AppendUint32(append(record, frame...), endOfFrame)
}

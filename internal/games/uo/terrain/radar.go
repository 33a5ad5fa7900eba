package terrain

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"path/filepath"
)

// RadarScale is how many tiles, each way, one pixel of [Map.Radar] stands for.
const RadarScale = 4

const radarFile = "radarcol.mul"

// radarColours is the file's content: a colour of 15 bits for each kind of land, and then for each item.
type radarColours []byte

func (f *folder) loadRadarColours() (radarColours, error) {
	colours, err := f.readAll(radarFile)
	if err == nil && colours != nil && len(colours) < 2*landKinds {
		err = fmt.Errorf("%s is too short: it has %d bytes, and needs %d",
			filepath.Join(f.dir, radarFile), len(colours), 2*landKinds)
	}
	return colours, err
}

// Radar returns the map as the client's radar colours it, or nil if the folder has no such colours.
func (m *Map) Radar() image.Image {
	if m.radar == nil {
		return nil
	}
	return m.radar
}

// A radar is a picture of a map, in which each pixel shows the north-west tile of
// its square. Painting a nil radar does nothing.
type radar struct {
	colours       radarColours
	width, height int
	pixels        []uint16 // by rows
}

func newRadar(m *Map, colours radarColours) *radar {
	if colours == nil {
		return nil
	}
	width, height := m.Width/RadarScale, m.Height/RadarScale
	return &radar{colours, width, height, make([]uint16, width*height)}
}

func (r *radar) paintLand(block int, cells []byte) {
	if r == nil {
		return
	}
	for y := 0; y < blockSide; y += RadarScale {
		for x := 0; x < blockSide; x += RadarScale {
			r.paint(block, x, y, int(binary.LittleEndian.Uint16(cells[(y*blockSide+x)*landCellSize:])%landKinds))
		}
	}
}

func (r *radar) paintStatic(block, x, y int, graphic uint16) {
	if r != nil && x%RadarScale == 0 && y%RadarScale == 0 {
		r.paint(block, x, y, landKinds+int(graphic))
	}
}

// paint gives the pixel of a block's tile one of the file's colours, if the file has that many.
func (r *radar) paint(block, x, y, colour int) {
	if 2*colour+2 > len(r.colours) {
		return
	}
	blocksDown := r.height * RadarScale / blockSide
	x += block / blocksDown * blockSide
	y += block % blocksDown * blockSide
	r.pixels[y/RadarScale*r.width+x/RadarScale] = binary.LittleEndian.Uint16(r.colours[2*colour:])
}

func (r *radar) ColorModel() color.Model { return color.RGBAModel }

func (r *radar) Bounds() image.Rectangle { return image.Rect(0, 0, r.width, r.height) }

func (r *radar) At(x, y int) color.Color {
	if !image.Pt(x, y).In(r.Bounds()) {
		return color.RGBA{}
	}
	pixel := r.pixels[y*r.width+x]
	channel := func(shift int) uint8 { return uint8(pixel >> shift & 31 * 255 / 31) }
	return color.RGBA{R: channel(10), G: channel(5), B: channel(0), A: 255}
}

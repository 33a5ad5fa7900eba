package uo

import (
	"errors"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/wire"
)

// A HousePlane is a run of a house's tiles, as [DesignStateDetailed] has them.
type HousePlane struct {
	Form PlaneForm
	// Level is 0 for the foundation, 1 to 4 for a floor, and 5 to 8 for what
	// stands on those floors. In the form PlaneFree it only counts the planes.
	Level uint8
	Tiles []HouseTile
}

// A PlaneForm says how much of each tile's place a [HousePlane] gives.
type PlaneForm uint8

// The forms of a plane.
const (
	PlaneFree  PlaneForm = iota // X, Y and Z
	PlaneLevel                  // X and Y; the level decides Z
	PlaneGrid                   // none: the tiles cover the level column by column, with id 0 for a gap
)

// A HouseTile is one piece of a house, placed from the middle of its plot.
type HouseTile struct {
	ItemID  uint16
	X, Y, Z int8
}

// Both of a plane's sizes have 12 bits.
const maxPlaneSize = 1<<12 - 1

var errPlaneForm = fmt.Errorf("%w: a house plane's form is 0, 1 or 2", wire.ErrMalformed)

// place returns the parts of the tile's place that the form holds.
func (t *HouseTile) place(form PlaneForm) []*int8 {
	return []*int8{&t.X, &t.Y, &t.Z}[:[...]int{PlaneFree: 3, PlaneLevel: 2, PlaneGrid: 0}[form]]
}

// ReadWire implements [wire.Extern].
func (p *HousePlane) ReadWire(r *wire.Reader) {
	*p = HousePlane{Form: PlaneForm(r.Uint(4, "")), Level: uint8(r.Uint(4, ""))}
	size, packed := int(r.U8("")), int(r.U8(""))
	size |= int(r.Uint(4, "")) << 8
	packed |= int(r.Uint(4, "")) << 8
	if p.Form > PlaneGrid {
		r.Fail("", errPlaneForm)
	}
	if packed == 0 || r.Err() != nil {
		return
	}
	defer r.Leave(r.Inflate(packed, size, ""))
	for r.More() && r.Err() == nil {
		tile := HouseTile{ItemID: r.U16BE("")}
		for _, part := range tile.place(p.Form) {
			*part = int8(r.U8(""))
		}
		p.Tiles = append(p.Tiles, tile)
	}
}

// WriteWire implements [wire.Extern].
func (p *HousePlane) WriteWire(w *wire.Writer) {
	if p.Form > PlaneGrid {
		w.Fail("", errPlaneForm)
		return
	}
	// The header needs the compressed size, so the tiles are written apart.
	tiles := wire.NewWriter(nil, w.Context())
	start := tiles.BeginDeflate()
	for _, tile := range p.Tiles {
		tiles.U16BE(tile.ItemID)
		for _, part := range tile.place(p.Form) {
			tiles.U8(uint8(*part))
		}
	}
	size := tiles.BytesSince(0)
	tiles.EndDeflate(start, maxPlaneSize, "")
	packed, err := tiles.Finish()
	if err != nil || len(packed) > maxPlaneSize {
		w.Fail("", fmt.Errorf("%w: a house plane holds at most %d bytes", wire.ErrTooLong, maxPlaneSize))
		return
	}
	w.Uint(uint64(p.Form), 4, "")
	w.Uint(uint64(p.Level), 4, "")
	w.Bytes([]byte{byte(size), byte(len(packed)), byte(size>>8<<4 | len(packed)>>8)})
	w.Bytes(packed)
}

// Report implements [wire.Extern]. A tile is a list: its id, and then what the
// form holds of its place.
func (p *HousePlane) Report() any {
	tiles := make([]any, len(p.Tiles))
	for i, tile := range p.Tiles {
		numbers := []any{float64(tile.ItemID)}
		for _, part := range tile.place(min(p.Form, PlaneGrid)) {
			numbers = append(numbers, float64(*part))
		}
		tiles[i] = numbers
	}
	return []wire.Field{
		{Name: "form", Value: float64(p.Form)},
		{Name: "level", Value: float64(p.Level)},
		{Name: "tiles", Value: tiles},
	}
}

var errPlaneValue = errors.New(`a house plane is written as {"form":0,"level":9,"tiles":[[id,x,y,z]]}, ` +
	`without z in form 1, and with the id alone in form 2`)

// Assign implements [wire.Extern].
func (p *HousePlane) Assign(value any) error {
	fields, _ := value.([]wire.Field)
	named := map[string]any{}
	for _, field := range fields {
		named[field.Name] = field.Value
	}
	tiles, ok := named["tiles"].([]any)
	whole := func(value any, low, high float64) int {
		n, isNumber := value.(float64)
		ok = ok && isNumber && n == math.Trunc(n) && low <= n && n <= high
		return int(n)
	}
	plane := HousePlane{Form: PlaneForm(whole(named["form"], 0, 2)), Level: uint8(whole(named["level"], 0, 15))}
	if !ok || len(fields) != 3 {
		return errPlaneValue
	}
	plane.Tiles = make([]HouseTile, len(tiles))
	for i := range tiles {
		numbers, _ := tiles[i].([]any)
		place := plane.Tiles[i].place(plane.Form)
		if len(numbers) != 1+len(place) {
			return errPlaneValue
		}
		plane.Tiles[i].ItemID = uint16(whole(numbers[0], 0, math.MaxUint16))
		for j, part := range place {
			*part = int8(whole(numbers[1+j], math.MinInt8, math.MaxInt8))
		}
	}
	if !ok {
		return errPlaneValue
	}
	*p = plane
	return nil
}

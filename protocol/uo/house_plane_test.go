package uo_test

import (
	"bytes"
	"compress/zlib"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// design returns a packet with one plane, whose tiles are stored without
// compression so that both sizes can pass 255.
func design(t *testing.T, formAndLevel byte, tiles []byte) []byte {
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
	if _, err := z.Write(tiles); errors.Join(err, z.Close()) != nil {
		t.Fatal(err)
	}
	size, n := len(tiles), packed.Len()
	return slices.Concat(
		[]byte{0xd8, byte((n + 22) >> 8), byte(n + 22), 3, 0, 0x40, 0, 0, 9, 0, 0, 0, 5, 0, 1, byte((n + 5) >> 8), byte(n + 5), 1},
		[]byte{formAndLevel, byte(size), byte(n), byte(size>>4)&0xf0 | byte(n>>8)},
		packed.Bytes())
}

func TestHousePlanes(t *testing.T) {
	ctx := wire.Context{From: wire.Server}
	for name, c := range map[string]struct {
		formAndLevel byte
		tiles        []byte
		want         uo.HousePlane
	}{
		"free":  {0x09, []byte{0, 100, 0xfe, 3, 7}, uo.HousePlane{Level: 9, Tiles: []uo.HouseTile{{ItemID: 100, X: -2, Y: 3, Z: 7}}}},
		"level": {0x12, []byte{0, 100, 0xfe, 3}, uo.HousePlane{Form: uo.PlaneLevel, Level: 2, Tiles: []uo.HouseTile{{ItemID: 100, X: -2, Y: 3}}}},
		"grid": {0x21, bytes.Repeat([]byte{0x31, 0xf4}, 380),
			uo.HousePlane{Form: uo.PlaneGrid, Level: 1, Tiles: slices.Repeat([]uo.HouseTile{{ItemID: 0x31f4}}, 380)}},
	} {
		t.Run(name, func(t *testing.T) {
			packet := design(t, c.formAndLevel, c.tiles)
			engines.Compare(t, packet, ctx)
			for range 2 { // the bytes above, and then our own
				var m uo.DesignStateDetailed
				err := m.Decode(packet, ctx)
				if err != nil || !reflect.DeepEqual(m.Planes, []uo.HousePlane{c.want}) {
					t.Fatalf("got %+v (%v), want %+v", m.Planes, err, c.want)
				}
				packet, err = m.Append(nil, ctx)
				if err != nil {
					t.Fatal(err)
				}
			}
			var assigned uo.HousePlane
			if err := assigned.Assign(c.want.Report()); err != nil || !reflect.DeepEqual(assigned, c.want) {
				t.Errorf("its report gives %+v (%v)", assigned, err)
			}
		})
	}
}

func TestBadHousePlanes(t *testing.T) {
	ctx := wire.Context{From: wire.Server}
	understated := design(t, 0x20, make([]byte, 8))
	understated[19] = 4
	for name, packet := range map[string][]byte{
		"an unknown form":         design(t, 0x30, make([]byte, 4)),
		"part of a tile":          design(t, 0x00, make([]byte, 7)),
		"more than its size says": understated,
	} {
		if m, err := uo.Decode(packet, ctx); err == nil {
			t.Errorf("%s decodes as %+v", name, m)
		}
	}
	for _, plane := range []uo.HousePlane{{Form: 3}, {Level: 16}, {Tiles: make([]uo.HouseTile, 820)}} {
		if _, err := (&uo.DesignStateDetailed{Planes: []uo.HousePlane{plane}}).Append(nil, ctx); err == nil {
			t.Errorf("a plane of form %d and level %d with %d tiles is written", plane.Form, plane.Level, len(plane.Tiles))
		}
	}
	for _, tile := range []any{"a", []any{1.0}, []any{1.0, 2.0, 3.0, 128.0}, []any{0.5, 2.0, 3.0, 4.0}} {
		value := []wire.Field{{Name: "form", Value: 0.0}, {Name: "level", Value: 0.0}, {Name: "tiles", Value: []any{tile}}}
		if new(uo.HousePlane).Assign(value) == nil {
			t.Errorf("%v is taken for a tile", tile)
		}
	}
}

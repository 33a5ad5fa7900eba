package terrain

import "slices"

// A DoorFacing says on which side a door is hinged, and whether it opens clockwise.
type DoorFacing uint8

// The facings, in the order of a door's graphics.
const (
	DoorWestCW DoorFacing = iota
	DoorEastCCW
	DoorWestCCW
	DoorEastCW
	DoorSouthCW
	DoorNorthCCW
	DoorSouthCCW
	DoorNorthCW
)

// A Doorway is a gap for one leaf of a door. The map's files hold the frames, and leave the doors to the server.
type Doorway struct {
	Point
	Facing DoorFacing
}

// frameSides says of each graphic of a frame on which sides of a door it can stand.
var frameSides = func() map[uint16]traits {
	sides := make(map[uint16]traits)
	add := func(side traits, graphics ...uint16) {
		for _, graphic := range graphics {
			sides[graphic] |= side
		}
	}
	add(westFrame|eastFrame|northFrame|southFrame,
		0x1a, 0x59, 0x80, 0x81, 0x82, 0x84, 0x90, 0xa6, 0xae, 0xc7, 0xf8, 0xfe, 0x104, 0x127, 0x132, 0x135, 0x14c,
		0x14f, 0x158, 0x15e, 0x1cf, 0x1ff)
	add(westFrame|eastFrame,
		0x7, 0x1c, 0x58, 0x5c, 0x5e, 0x92, 0x95, 0x97, 0x98, 0xa8, 0xaf, 0xc8, 0xea, 0xf9, 0xfc, 0xff, 0x102, 0x105,
		0x108, 0x128, 0x12c, 0x12e, 0x130, 0x133, 0x136, 0x138, 0x13a, 0x14d, 0x150, 0x152, 0x154, 0x156, 0x159,
		0x15c, 0x160, 0x163, 0x1d0, 0x1d3, 0x203, 0x207, 0x209)
	add(northFrame|southFrame,
		0x6, 0x8, 0x1b, 0x57, 0x5b, 0x5d, 0x91, 0x94, 0x96, 0x99, 0xa7, 0xb0, 0xc9, 0xfa, 0xfd, 0x100, 0x103, 0x106,
		0x109, 0x129, 0x12b, 0x12d, 0x12f, 0x131, 0x134, 0x137, 0x139, 0x13b, 0x14e, 0x151, 0x153, 0x155, 0x157,
		0x15a, 0x15d, 0x15f, 0x162, 0x1d1, 0x1d4, 0x204, 0x208, 0x20a)
	add(westFrame, 0xc, 0x21, 0x39, 0xad, 0xb5, 0x200)
	add(eastFrame, 0xa, 0x1e, 0x37, 0xab, 0xb2, 0x12b, 0x205)
	add(northFrame, 0xd, 0x20, 0x3a, 0xac, 0x201)
	add(southFrame, 0xb, 0x1f, 0x38, 0xaa, 0xb3, 0x206)
	return sides
}()

// A wallRun describes the doors of walls that run one way.
type wallRun struct {
	dx, dy     int
	start, end traits        // the frames on either side of the gap
	single     DoorFacing    // in a gap of one tile
	double     [2]DoorFacing // in a gap of two
}

var wallRuns = [...]wallRun{
	{1, 0, westFrame, eastFrame, DoorWestCW, [2]DoorFacing{DoorWestCW, DoorEastCCW}},
	{0, 1, northFrame, southFrame, DoorSouthCW, [2]DoorFacing{DoorNorthCCW, DoorSouthCW}},
}

// openArches are the places in Britain that look like doorways and have no door.
var openArches = []Rect{{1343, 1743, 2, 1}, {1392, 1679, 2, 1}, {1320, 1618, 1, 23}, {1383, 1642, 1, 2}}

// Doorways finds the gaps of one or two tiles between frames in which a person fits.
func (m *Map) Doorways() []Doorway {
	var ways []Doorway
	blocksDown := m.Height / blockSide
	for number, b := range m.blocks {
		for _, s := range m.statics[b.firstStatic:b.endStatic] {
			frame := Point{
				X: number/blocksDown*blockSide + int(s.cell%blockSide),
				Y: number%blocksDown*blockSide + int(s.cell/blockSide),
				Z: int(s.z),
			}
			for _, run := range wallRuns {
				if s.has(run.start) {
					ways = append(ways, m.doorwaysAfter(frame, run)...)
				}
			}
		}
	}
	return ways
}

// doorwaysAfter returns the doorways, if any, that begin next to a frame.
func (m *Map) doorwaysAfter(frame Point, run wallRun) []Doorway {
	at := func(tiles int) Point { return Point{frame.X + tiles*run.dx, frame.Y + tiles*run.dy, frame.Z} }
	endsAt := func(p Point) bool {
		return slices.ContainsFunc(m.staticsAt(p.X, p.Y), func(s solid) bool {
			return s.has(run.end) && abs(s.bottom()-p.Z) <= 1
		})
	}
	fits := func(p Point) bool {
		stand, ok := m.Settle(p)
		return ok && stand == p && !slices.ContainsFunc(openArches, func(r Rect) bool { return r.Contains(p.X, p.Y) })
	}
	switch {
	case !fits(at(1)):
		return nil
	case endsAt(at(2)):
		return []Doorway{{at(1), run.single}}
	case endsAt(at(3)) && fits(at(2)):
		return []Doorway{{at(1), run.double[0]}, {at(2), run.double[1]}}
	}
	return nil
}

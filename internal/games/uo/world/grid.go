package world

import (
	"iter"
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
)

// sectorSide is near the range of sight: smaller sectors would be more to visit,
// and larger ones would hold more players who are too far away.
const sectorSide = 16

// A grid finds the players near a point of one map, at a cost that the others
// add nothing to.
type grid struct {
	columns, rows int
	sectors       [][]*Player
}

func newGrid(width, height int) grid {
	columns, rows := (width+sectorSide-1)/sectorSide, (height+sectorSide-1)/sectorSide
	return grid{columns, rows, make([][]*Player, columns*rows)}
}

func (g *grid) sector(at terrain.Point) *[]*Player {
	return &g.sectors[at.Y/sectorSide*g.columns+at.X/sectorSide]
}

func (g *grid) add(p *Player) {
	sector := g.sector(p.character.Point)
	*sector = append(*sector, p)
}

func (g *grid) remove(p *Player) {
	sector := g.sector(p.character.Point)
	if *sector = slices.DeleteFunc(*sector, func(other *Player) bool { return other == p }); len(*sector) == 0 {
		*sector = nil // Or memory would grow with all the ground that was ever walked.
	}
}

// move changes the player's point.
func (g *grid) move(p *Player, to terrain.Point) {
	if g.sector(p.character.Point) == g.sector(to) {
		p.character.Point = to
		return
	}
	g.remove(p)
	p.character.Point = to
	g.add(p)
}

// within yields the players who are at most so many tiles from a point.
func (g *grid) within(distance int, of terrain.Point) iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		left, right := max(of.X-distance, 0)/sectorSide, min((of.X+distance)/sectorSide, g.columns-1)
		top, bottom := max(of.Y-distance, 0)/sectorSide, min((of.Y+distance)/sectorSide, g.rows-1)
		for row := top; row <= bottom; row++ {
			for _, sector := range g.sectors[row*g.columns+left : row*g.columns+right+1] {
				for _, p := range sector {
					if p.character.Distance(of) <= distance && !yield(p) {
						return
					}
				}
			}
		}
	}
}

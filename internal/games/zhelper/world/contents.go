package world

import (
	"maps"
	"slices"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// Contents are one run as a value: all that a board file holds. [ParseFile] makes them.
type Contents struct {
	// The Players and Locations of Board tell who is there now, and are never saved.
	zhelper.Board
	// entrances completes each key whose first part is in AutoPalettes. It is not
	// DungeonStarts, which players can move.
	entrances [zhelper.Dungeons]uint8
	extras    cellValues
	// players has everyone who belongs to the board, present or not.
	players []*player
}

// cellValues holds no cell whose value is 0.
type cellValues map[cell]value

func emptyContents() Contents { return Contents{Board: zhelper.NewBoard(), extras: cellValues{}} }

// clone returns a copy that later changes leave alone. Its players are all away.
func (c *Contents) clone() Contents {
	copied := *c
	copied.extras = maps.Clone(c.extras)
	copied.players = slices.Clone(c.players)
	for i, p := range copied.players {
		copied.players[i] = &player{name: p.name, slot: p.slot, placeholder: p.placeholder, progress: p.progress}
	}
	return copied
}

// valueOf returns 0 for a cell that a board does not have.
func (c *Contents) valueOf(name cell) value {
	if kind, onWire := wireKinds[name.kind()]; onWire {
		if at, err := name.within(kind.shape); err == nil {
			return value{number: kind.get(&c.Board, at)}
		}
	}
	return c.extras[name]
}

// set changes a cell of any kind, if it can hold the value.
func (c *Contents) set(name cell, v value) error {
	if kind, onWire := wireKinds[name.kind()]; onWire {
		update, err := kind.updateOf(name, v)
		if err != nil {
			return err
		}
		return c.Apply(update)
	}
	if err := checkExtra(name, v); err != nil {
		return err
	}
	if v == (value{}) {
		delete(c.extras, name)
	} else {
		c.extras[name] = v
	}
	return nil
}

// cells returns all that do not hold 0.
func (c *Contents) cells() cellValues {
	cells := maps.Clone(c.extras)
	for name := range wireKinds {
		c.addWireCells(cells, name)
	}
	return cells
}

func (c *Contents) addWireCells(cells cellValues, kindName string) {
	kind := wireKinds[kindName]
	for at := range kind.shape.all() {
		if number := kind.get(&c.Board, at); number != 0 {
			cells[cellAt(kindName, at[:len(kind.shape)]...)] = value{number: number}
		}
	}
}

// Package content holds what the shard's world is made of: the kinds of items
// and creatures, the shops, and the places. It reads them from the embedded
// tables, from an operator's tables, and from a copy of ModernUO's data.
//
// Nothing in a [Content] changes once it is loaded, so any goroutine may read it.
package content

import "strings"

// Content is everything that was loaded. Rows point to the rows that they name.
type Content struct {
	Items     []*Item
	Creatures []*Creature
	// Cities are where a character can start. Britain is the first.
	Cities      []*City
	Gates       []*Gate
	Teleporters []*Teleporter
	Decorations []*Decoration
	Regions     []*Region

	items     map[string]*Item // by folded name
	creatures map[string]*Creature
	gear      []*gearSet
	doors     []Door
	landmarks []*Landmark
	spawners  []*Spawner
	townsfolk []*resident
	wilds     []*wildBand

	imported *importReport // nil without a copy of ModernUO's data
	files    []string      // the operator's tables
}

// Item finds a kind of item by its name in any letter case, or returns nil.
func (c *Content) Item(name string) *Item { return c.items[fold(name)] }

// Creature finds a kind of creature by its name in any letter case, or returns nil.
func (c *Content) Creature(name string) *Creature { return c.creatures[fold(name)] }

// fold gives the form in which the names of rows are compared.
func fold(name string) string { return strings.ToLower(name) }

// A Range is the whole numbers from Min to Max, both included.
type Range struct{ Min, Max int }

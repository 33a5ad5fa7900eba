package cdclient

import (
	"github.com/retrowire/retrowire/protocol/lu"
)

// A LootMatrix row puts one loot table into a matrix.
type LootMatrix struct {
	Index       int32   `fdb:"LootMatrixIndex"`
	LootTable   int32   `fdb:"LootTableIndex"`
	MinToDrop   int32   `fdb:"minToDrop"`
	MaxToDrop   int32   `fdb:"maxToDrop"`
	Chance      float32 `fdb:"percent,optional"` // from 0 to 1
	RarityTable int32   `fdb:"RarityTableIndex,optional"`
}

// LootMatrix returns the rows of a matrix.
func (d *Database) LootMatrix(index int32) []LootMatrix { return d.matrices[index] }

// Loot puts one item into a loot table.
type Loot struct {
	Item         lu.LOT `fdb:"itemid"`
	LootTable    int32  `fdb:"LootTableIndex"`
	SortPriority int32  `fdb:"sortPriority"`
	MissionDrop  bool   `fdb:"MissionDrop,optional"` // It drops only for one who needs it.
}

// LootTable returns the items of a loot table.
func (d *Database) LootTable(index int32) []Loot { return d.loot[index] }

// A Rarity row is chosen by rolls up to its RollUpTo that no row with a smaller one takes.
type Rarity struct {
	Index    int32   `fdb:"RarityTableIndex"`
	RollUpTo float32 `fdb:"randmax"`
	Rarity   int32   `fdb:"rarity"`
}

// RarityTable returns the rows of a rarity table, in no order.
func (d *Database) RarityTable(index int32) []Rarity { return d.rarities[index] }

// Coins says how many coins drop from an object of some level.
type Coins struct {
	Index int32 `fdb:"currencyIndex"`
	Level int32 `fdb:"npcminlevel"`
	Min   int32 `fdb:"minvalue"`
	Max   int32 `fdb:"maxvalue"`
}

// Coins returns the row with that index and level.
func (d *Database) Coins(index, level int32) (Coins, bool) {
	for _, row := range d.coins[index] {
		if row.Level == level {
			return row, true
		}
	}
	return Coins{}, false
}

// An ActivityReward is the loot for finishing an activity, such as a quickbuild.
type ActivityReward struct {
	Activity   int32 `fdb:"objectTemplate"`
	Rating     int32 `fdb:"activityRating"` // the least that earns it
	LootMatrix int32 `fdb:"LootMatrixIndex"`
	CoinsIndex int32 `fdb:"CurrencyIndex"`
}

// ActivityRewards returns the rewards of an activity.
func (d *Database) ActivityRewards(activity int32) []ActivityReward {
	return d.activityRewards[activity]
}

package cdclient

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

// Carried is an item that an object starts with.
type Carried struct {
	ID    int32  `fdb:"id"`
	Item  lu.LOT `fdb:"itemid"`
	Count int32  `fdb:"count,optional"`
	Worn  bool   `fdb:"equip"`
}

// An Item is what can be kept in a bag.
type Item struct {
	ID              int32  `fdb:"id"`
	BaseValue       int32  `fdb:"baseValue"`
	Type            int32  `fdb:"itemType"`
	StackSize       int32  `fdb:"stackSize"`
	CurrencyLOT     lu.LOT `fdb:"currencyLOT"`
	AltCurrencyCost int32  `fdb:"altCurrencyCost"`
	ItemCosts       string `fdb:"currencyCosts,optional"` // other items, as LOT:count,LOT:count
	EquipLocation   string `fdb:"equipLocation,optional"`
	BindOnPickup    bool   `fdb:"isBOP,optional"`
	BindOnEquip     bool   `fdb:"isBOE,optional"`
	Rarity          int32  `fdb:"rarity,optional"`
	Color           int32  `fdb:"color1,optional"`
	Decal           int32  `fdb:"decal,optional"`
	SubItems        string `fdb:"subItems,optional"` // the LOTs that are worn along with it
	Preconditions   string `fdb:"reqPrecondition,optional"`
}

// OtherCosts returns the items that one of these costs, and false if they cannot be read.
func (it Item) OtherCosts() (costs []Stack, readable bool) {
	for text := range strings.FieldsFuncSeq(it.ItemCosts, func(r rune) bool { return r == ',' || r == ' ' }) {
		var s Stack
		if _, err := fmt.Sscanf(text+"\n", "%d:%d\n", &s.LOT, &s.Count); err != nil {
			return nil, false
		}
		costs = append(costs, s)
	}
	return costs, true
}

// A Vendor sells what its loot matrix holds.
type Vendor struct {
	ID         int32   `fdb:"id"`
	BuyScalar  float32 `fdb:"buyScalar"`
	SellScalar float32 `fdb:"sellScalar"`
	LootMatrix int32   `fdb:"LootMatrixIndex"`
}

// A Stack is so many of one item.
type Stack struct {
	LOT   lu.LOT
	Count int32
}

// Item returns a LOT's item component.
func (d *Database) Item(lot lu.LOT) (Item, bool) { return first(rowsOf(d, lot, ItemType, d.items)) }

// Carried returns the items that objects of a LOT start with.
func (d *Database) Carried(lot lu.LOT) []Carried { return rowsOf(d, lot, InventoryType, d.carried) }

// Vendor returns a LOT's vendor component.
func (d *Database) Vendor(lot lu.LOT) (Vendor, bool) {
	return first(rowsOf(d, lot, VendorType, d.vendors))
}

// An ItemSet gives skills to one who wears enough of its pieces.
type ItemSet struct {
	ID     int32  `fdb:"setID"`
	Pieces string `fdb:"itemIDs"`
	With2  int32  `fdb:"skillSetWith2"`
	With3  int32  `fdb:"skillSetWith3"`
	With4  int32  `fdb:"skillSetWith4"`
	With5  int32  `fdb:"skillSetWith5"`
	With6  int32  `fdb:"skillSetWith6"`
}

// SkillSet returns the skill set that the nth piece adds, or 0.
func (s ItemSet) SkillSet(n int) int32 {
	if n < 2 || n > 6 {
		return 0
	}
	return max([]int32{s.With2, s.With3, s.With4, s.With5, s.With6}[n-2], 0)
}

func setsByPiece(sets []ItemSet) index[lu.LOT, ItemSet] {
	found := make(index[lu.LOT, ItemSet])
	for _, set := range sets {
		for _, piece := range Numbers[lu.LOT](set.Pieces) {
			found[piece] = append(found[piece], set)
		}
	}
	return found
}

// ItemSets returns the sets of which an item is a piece.
func (d *Database) ItemSets(piece lu.LOT) []ItemSet { return d.itemSets[piece] }

// A SetSkill puts one skill into a skill set.
type SetSkill struct {
	SkillSet int32 `fdb:"SkillSetID"`
	Skill    int32 `fdb:"SkillID"`
	CastOn   int32 `fdb:"SkillCastType"` // as in ObjectSkill
}

// SetSkills returns the skills of a skill set.
func (d *Database) SetSkills(skillSet int32) []SetSkill { return d.setSkills[skillSet] }

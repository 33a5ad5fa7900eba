package cdclient

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

// Tables are the rows that the server uses, in the file's order. Each field is named
// as its table is, and a row's tags name its columns. A file may lack a table or column
// that is marked optional. Such a value is zero, and so is NULL.
type Tables struct {
	ComponentsRegistry              []Component
	InventoryComponent              []Carried `fdb:",optional"`
	ItemComponent                   []Item
	LootMatrix                      []LootMatrix
	LootTable                       []Loot
	MissionNPCComponent             []MissionNPC
	MissionTasks                    []MissionTask
	Missions                        []Mission
	RocketLaunchpadControlComponent []Launchpad
	VendorComponent                 []Vendor
	WorldConfig                     []WorldConfig
	ZoneTable                       []Zone
}

// A Component is one of a LOT's.
type Component struct {
	LOT  lu.LOT        `fdb:"id"`
	Type ComponentType `fdb:"component_type"`
	ID   int32         `fdb:"component_id"` // in the table of its type
}

// Carried is an item that an object starts with.
type Carried struct {
	ID   int32  `fdb:"id"`
	Item lu.LOT `fdb:"itemid"`
	Worn bool   `fdb:"equip"`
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

// A LootMatrix row puts one loot table into a matrix.
type LootMatrix struct {
	Index     int32 `fdb:"LootMatrixIndex"`
	LootTable int32 `fdb:"LootTableIndex"`
	MinToDrop int32 `fdb:"minToDrop"`
	MaxToDrop int32 `fdb:"maxToDrop"`
}

// Loot puts one item into a loot table.
type Loot struct {
	Item         lu.LOT `fdb:"itemid"`
	LootTable    int32  `fdb:"LootTableIndex"`
	SortPriority int32  `fdb:"sortPriority"`
}

// A MissionNPC row gives an object a part in one mission.
type MissionNPC struct {
	ID      int32 `fdb:"id"`
	Mission int32 `fdb:"missionID"`
	Offers  bool  `fdb:"offersMission"`
	Accepts bool  `fdb:"acceptsMission"`
}

// A Mission is a mission or an achievement.
type Mission struct {
	ID            int32  `fdb:"id"`
	Prerequisites string `fdb:"prereqMissionID"` // an expression over missions' ids
	RewardCoins   int64  `fdb:"reward_currency"`
	RewardScore   int32  `fdb:"LegoScore,optional"`
	// RewardIsChoice says that the player picks one of the items.
	RewardIsChoice bool   `fdb:"isChoiceReward,optional"`
	Item1          lu.LOT `fdb:"reward_item1,optional"`
	Count1         int32  `fdb:"reward_item1_count,optional"`
	Item2          lu.LOT `fdb:"reward_item2,optional"`
	Count2         int32  `fdb:"reward_item2_count,optional"`
	Item3          lu.LOT `fdb:"reward_item3,optional"`
	Count3         int32  `fdb:"reward_item3_count,optional"`
	Item4          lu.LOT `fdb:"reward_item4,optional"`
	Count4         int32  `fdb:"reward_item4_count,optional"`
}

// A Stack is so many of one item.
type Stack struct {
	LOT   lu.LOT
	Count int32
}

// RewardItems returns the items that the mission gives, or offers to choose from.
func (m Mission) RewardItems() (items []Stack) {
	for _, s := range []Stack{{m.Item1, m.Count1}, {m.Item2, m.Count2}, {m.Item3, m.Count3}, {m.Item4, m.Count4}} {
		if s.LOT > 0 {
			items = append(items, Stack{s.LOT, max(s.Count, 1)})
		}
	}
	return items
}

// A MissionTask is one thing that a mission asks for.
type MissionTask struct {
	Mission     int32  `fdb:"id"`
	Type        int32  `fdb:"taskType"`
	Target      lu.LOT `fdb:"target"`
	TargetValue int32  `fdb:"targetValue"`
}

// A Launchpad sends rockets to a zone.
type Launchpad struct {
	ID          int32  `fdb:"id"`
	TargetZone  int32  `fdb:"targetZone"`
	DefaultZone int32  `fdb:"defaultZoneID"`
	TargetScene string `fdb:"targetScene"`
}

// WorldConfig holds the numbers of the whole game, in one row.
type WorldConfig struct {
	VendorBuyMultiplier float32 `fdb:"vendor_buy_multiplier"`
	CoinsLostPercent    float32 `fdb:"coins_lost_on_death_percent,optional"`
	CoinsLostMin        int32   `fdb:"coins_lost_on_death_min,optional"`
	CoinsLostMax        int32   `fdb:"coins_lost_on_death_max,optional"`
}

// A Zone is a map.
type Zone struct {
	Map              int32  `fdb:"zoneID"`
	File             string `fdb:"zoneName"`
	LoseCoinsOnDeath *bool  `fdb:"PlayerLoseCoinsOnDeath,optional"` // nil if the database does not say
}

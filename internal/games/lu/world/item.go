package world

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An Item is a stack of things that a character owns.
type Item struct {
	ID    lu.ObjectID
	LOT   lu.LOT
	Bag   lu.Bag
	Slot  uint16
	Count int32
	Worn  bool
	Bound bool   // to its owner, who cannot trade it
	Parts string // of a rocket, such as "1:14454;1:4714;1:4715;"
}

// The clothes of a new character whose own choice is not in the game's database.
const (
	RedShirt lu.LOT = 4069
	RedPants lu.LOT = 2508
)

// The values of [cdclient.Item.Type] that matter here.
const (
	brickType     = 1
	hatType       = 2
	hairType      = 3
	neckType      = 4
	leftHandType  = 5
	rightHandType = 6
	legsType      = 7
	behaviorType  = 10
	propertyType  = 11
	modelType     = 12
	chestType     = 15
	questType     = 18
	petType       = 19
	lootModelType = 21
	vehicleType   = 22
	mountType     = 24
)

// An itemKind is what all the items of one LOT have in common.
type itemKind struct{ cdclient.Item }

// kindOf knows the red clothes even without the game's database. Any other item that
// the database lacks is kept, one to a slot.
func (w *World) kindOf(lot lu.LOT) itemKind {
	row, known := w.files.Item(lot)
	if !known {
		row.Type = map[lu.LOT]int32{RedShirt: chestType, RedPants: legsType}[lot]
	}
	return itemKind{row}
}

func (k itemKind) bag() lu.Bag {
	switch k.Type {
	case brickType:
		return lu.BagBricks
	case modelType, petType, lootModelType, vehicleType, mountType:
		return lu.BagModels
	case behaviorType:
		return lu.BagBehaviors
	case propertyType:
		return lu.BagProperties
	case questType:
		return lu.BagQuest
	}
	return lu.BagItems
}

func (k itemKind) stackSize() int32 {
	if k.Type == brickType {
		return math.MaxInt32
	}
	return max(k.StackSize, 1)
}

// wornAt names the part of the body, which holds one item. It is empty for what cannot
// be worn.
func (k itemKind) wornAt() string { return cmp.Or(k.EquipLocation, bodyParts[k.Type]) }

var bodyParts = map[int32]string{
	hatType: "hair", hairType: "hair", neckType: "clavicle", chestType: "chest", legsType: "legs",
	leftHandType: "special_l", rightHandType: "special_r",
}

const (
	buybackSlots = 27
	largeBag     = 240
)

func (ch *Character) slotsIn(bag lu.Bag) int {
	switch bag {
	case lu.BagItems:
		return int(min(firstSlots+ch.Progress.ExtraSlots, largeBag))
	case lu.BagBuyback:
		return buybackSlots
	}
	return largeBag
}

func withID(id lu.ObjectID) func(Item) bool { return func(it Item) bool { return it.ID == id } }

func find[T any](list []T, wanted func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i], true
	}
	return found, false
}

// item returns one of the character's stacks.
func (ch *Character) item(id lu.ObjectID) (Item, bool) { return find(ch.Items, withID(id)) }

// itemOf returns the character's oldest stack of a LOT.
func (ch *Character) itemOf(lot lu.LOT) (Item, bool) {
	return find(ch.Items, func(it Item) bool { return it.LOT == lot })
}

func (ch *Character) itemsIn(bag lu.Bag) []Item {
	return slices.DeleteFunc(slices.Clone(ch.Items), func(it Item) bool { return it.Bag != bag })
}

// owned returns how many of a LOT the character has, in all bags.
func (ch *Character) owned(lot lu.LOT) int32 {
	var total int64
	for _, it := range ch.Items {
		if it.LOT == lot {
			total += int64(it.Count)
		}
	}
	return int32(min(total, math.MaxInt32))
}

// settings returns what sets the item apart from others of its LOT.
func (it Item) settings() []lu.LDFEntry {
	if it.Parts == "" {
		return nil
	}
	return []lu.LDFEntry{{Key: "assemblyPartLOTs", Type: lu.LDFTypeText, Text: it.Parts}}
}

func (it Item) config() wire.Optional[lu.LDFBlock] {
	return wire.Optional[lu.LDFBlock]{Value: lu.LDFBlock{Entries: it.settings()}, Present: it.Parts != ""}
}

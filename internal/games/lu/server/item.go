package server

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An item is a stack of things that a character owns.
type item struct {
	id    lu.ObjectID
	lot   lu.LOT
	bag   lu.Bag
	slot  uint16
	count int32
	worn  bool
	bound bool   // to its owner, who cannot trade it
	parts string // of a rocket, such as "1:14454;1:4714;1:4715;"
}

// The shirt and pants that match a look are in the game's database. These are red.
const (
	firstShirt lu.LOT = 4069
	firstPants lu.LOT = 2508
)

const rocketLOT lu.LOT = 6416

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

// A kind is what all the items of one LOT have in common.
type kind struct{ cdclient.Item }

// kindOf knows the first clothes even without the game's
// database. Any other that is not there is kept, one to a slot.
func (s *Server) kindOf(lot lu.LOT) kind {
	row, known := s.files.Item(lot)
	if !known {
		row.Type = map[lu.LOT]int32{firstShirt: chestType, firstPants: legsType}[lot]
	}
	return kind{row}
}

func (k kind) bag() lu.Bag {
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

func (k kind) stackSize() int32 {
	if k.Type == brickType {
		return math.MaxInt32
	}
	return max(k.StackSize, 1)
}

// wornAt names the place on the body, which holds one item. It is empty for what
// cannot be worn.
func (k kind) wornAt() string {
	return cmp.Or(k.EquipLocation, usualPlaces[k.Type])
}

var usualPlaces = map[int32]string{
	hatType: "hair", hairType: "hair", neckType: "clavicle", chestType: "chest", legsType: "legs",
	leftHandType: "special_l", rightHandType: "special_r",
}

func slotsIn(bag lu.Bag) int {
	switch bag {
	case lu.BagItems:
		return 20
	case lu.BagBuyback:
		return 27
	default:
		return 240
	}
}

func withID(id lu.ObjectID) func(item) bool { return func(it item) bool { return it.id == id } }

func find(items []item, wanted func(item) bool) (item, bool) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i], true
	}
	return item{}, false
}

// item returns one of the character's stacks.
func (ch *character) item(id lu.ObjectID) (item, bool) { return find(ch.items, withID(id)) }

// itemOf returns the character's oldest stack of a LOT.
func (ch *character) itemOf(lot lu.LOT) (item, bool) {
	return find(ch.items, func(it item) bool { return it.lot == lot })
}

// soldItem returns a stack that the player can buy back.
func (p *player) soldItem(id lu.ObjectID) (item, bool) { return find(p.sold, withID(id)) }

// settings returns what sets the item apart from others of its LOT.
func (it item) settings() []lu.LDFEntry {
	if it.parts == "" {
		return nil
	}
	return []lu.LDFEntry{{Key: "assemblyPartLOTs", Type: lu.LDFTypeText, Text: it.parts}}
}

func (it item) config() wire.Optional[lu.LDFBlock] {
	return wire.Optional[lu.LDFBlock]{Value: lu.LDFBlock{Entries: it.settings()}, Present: it.parts != ""}
}

package world

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/internal/games/uo/content"
)

// kinds holds the rows of the content that the rules themselves name.
type kinds struct {
	gold, backpack, bankBox, corpse, fists *content.Item
	shirt, trousers, shoes                 *content.Item
	deathShroud, deathRobe                 *content.Item
	guard                                  *content.Creature
}

// The kinds of item that only the rules make. The brackets keep their names apart from those of the content.
var (
	sceneryKind  = &content.Item{Name: "(scenery)"}
	hairKind     = &content.Item{Name: "(hair)"}
	mountKind    = &content.Item{Name: "(mount)", Label: "mount"}
	spawnerKind  = &content.Item{Name: "(spawner)", Label: "spawner", Graphic: 0x1f13}
	tradeBoxKind = &content.Item{
		Name: "(trade)", Label: "trade", Graphic: 0x1e5e,
		Container: &content.Container{Gump: 0x52, Width: 110, Height: 60, DropSound: 0x42},
	}
)

// plainContainer draws an item that holds others, though the content no longer says that it can.
var plainContainer = &content.Container{Gump: 0x3c, X: 44, Y: 65, Width: 142, Height: 94, DropSound: 0x48}

// findKinds relies on the embedded tables for each name. An operator can change a row, but not remove it.
func findKinds(c *content.Content) kinds {
	return kinds{
		gold: c.Item("Gold"), backpack: c.Item("Backpack"), bankBox: c.Item("BankBox"), corpse: c.Item("Corpse"),
		fists: c.Item("Fists"), shirt: c.Item("Shirt"), trousers: c.Item("LongPants"), shoes: c.Item("Shoes"),
		deathShroud: c.Item("DeathShroud"), deathRobe: c.Item("DeathRobe"), guard: c.Creature("Guard"),
	}
}

// CheckContent reports the changes of an operator's that the rules could not work with.
func CheckContent(c *content.Content) error {
	var faults []error
	require := func(holds bool, kind *content.Item, what string) {
		if !holds {
			faults = append(faults, fmt.Errorf("the item %s must be %s", kind.Name, what))
		}
	}
	k := findKinds(c)
	require(k.gold.Stackable, k.gold, "stackable")
	require(k.fists.Weapon != nil && k.fists.Weapon.Ammo == nil, k.fists, "a weapon without ammo")
	for _, kind := range []*content.Item{k.backpack, k.bankBox, k.corpse} {
		require(kind.Container != nil, kind, "a container")
	}
	return errors.Join(faults...)
}

// itemKind finds the kind that a saved item names, or returns nil.
func itemKind(c *content.Content, name string) *content.Item {
	for _, own := range []*content.Item{mountKind, spawnerKind, tradeBoxKind} {
		if own.Name == name {
			return own
		}
	}
	return c.Item(name)
}

// UnknownKinds lists the names of the saved items and creatures that the content lacks.
func (r *Records) UnknownKinds(c *content.Content) []string {
	known := make(map[string]bool)
	for i := range r.Items {
		name := r.Items[i].Kind
		known[name] = known[name] || itemKind(c, name) != nil
	}
	for _, creature := range r.Creatures {
		known[creature.Kind] = known[creature.Kind] || c.Creature(creature.Kind) != nil
	}
	maps.DeleteFunc(known, func(_ string, isKnown bool) bool { return isKnown })
	return slices.Sorted(maps.Keys(known))
}

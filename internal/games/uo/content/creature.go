package content

import "strings"

// A Creature is a kind of animal, monster or townsperson.
type Creature struct {
	// Name is what admins type, and what spawn files list.
	Name string
	// Label is what players read, with its article, as in "an orc".
	Label string
	// Each creature takes one of the Bodies and one of the Hues. Neither is empty.
	Bodies, Hues []uint16
	BodyType     BodyType
	Sounds       Sounds

	Strength, Dexterity, Intelligence  int
	Hits, Damage                       Range
	Wrestling, Tactics, Resist, Magery int // in whole points; it casts spells if it has Magery
	Armor                              int
	Gold                               Range

	Hostile bool // It attacks on sight. Any other only fights back.
	Pace    Pace
	Poisons bool
	Swims   bool // It never leaves the water.

	MountGraphic uint16 // what its rider wears; 0 if it cannot be ridden
	Price        int    // what a shop asks for one

	Shop                  *Shop
	Banker, Healer, Guard bool
	Outfit                []Garment
}

// BodyType says which set of animations a body has.
type BodyType uint8

// The types of body.
const (
	BodyMonster BodyType = iota
	BodyAnimal
	BodyHuman
)

// Pace says how fast a creature moves.
type Pace uint8

// The paces.
const (
	PaceNormal Pace = iota
	PaceSlow
	PaceFast
	PaceRooted // It never moves.
)

// Sounds are what a creature utters. Each is 0 if it has none.
type Sounds struct{ Anger, Idle, Attack, Hurt, Death uint16 }

// A Garment is an item that a creature wears.
type Garment struct {
	Item *Item
	Hue  uint16
}

// A Shop is what a vendor sells.
type Shop struct {
	Name      string
	Items     []*Item
	Creatures []*Creature
}

func (l *loader) readCreature(r row, c *Creature) {
	if model := lookUp(r, "like", "creature", l.creatures); model != nil {
		r.require(model.Label != "", "the row that it is like must come before it")
		name := c.Name
		*c = *model
		c.Name = name
	}
	r.text("label", &c.Label)
	r.graphics("body", &c.Bodies)
	if c.Hues == nil {
		c.Hues = []uint16{0}
	}
	r.graphics("hue", &c.Hues)
	choice(r, "type", &c.BodyType, []string{"monster", "animal", "human"})
	readSounds(r, &c.Sounds)

	if stats, ok := r.integers("stats", 3, 1, 0x7fff); ok {
		c.Strength, c.Dexterity, c.Intelligence = stats[0], stats[1], stats[2]
	}
	r.span("hits", &c.Hits, 0xffff)
	r.span("damage", &c.Damage, 0xffff)
	if skills, ok := r.integers("skills", 3, 0, 255); ok {
		c.Wrestling, c.Tactics, c.Resist = skills[0], skills[1], skills[2]
	}
	integer(r, "magery", &c.Magery, 0, 255)
	integer(r, "armor", &c.Armor, 0, 255)
	r.span("gold", &c.Gold, mostAmount)
	r.boolean("hostile", &c.Hostile)
	choice(r, "pace", &c.Pace, []string{"normal", "slow", "fast", "rooted"})
	r.boolean("poisons", &c.Poisons)
	r.boolean("swims", &c.Swims)
	integer(r, "mount_graphic", &c.MountGraphic, 0, 0xffff)
	integer(r, "price", &c.Price, 0, 0xffff)
	l.readTrade(r, c)

	r.require(c.Label != "", "it needs a label")
	r.require(len(c.Bodies) > 0, "it needs a body")
	r.require(c.Strength > 0, "it needs stats of [strength, dexterity, intelligence]")
	r.require(c.Hits.Min > 0, "it needs 1 or more hits")
}

// readSounds takes the first of five sounds that follow each other, or all five.
func readSounds(r row, s *Sounds) {
	var first uint16
	if integer(r, "sound", &first, 1, 0xffff-4) {
		*s = Sounds{first, first + 1, first + 2, first + 3, first + 4}
	}
	if all, ok := r.integers("sounds", 5, 0, 0xffff); ok {
		*s = Sounds{uint16(all[0]), uint16(all[1]), uint16(all[2]), uint16(all[3]), uint16(all[4])}
	}
}

// readTrade reads what only townsfolk have.
func (l *loader) readTrade(r row, c *Creature) {
	if shop := lookUp(r, "shop", "shop", l.shops); shop != nil {
		c.Shop = shop
	}
	r.boolean("banker", &c.Banker)
	r.boolean("healer", &c.Healer)
	r.boolean("guard", &c.Guard)

	var hue uint16
	integer(r, "outfit_hue", &hue, 0, 0xffff)
	if items, ok := lookUpAll(r, "outfit", "item", l.items); ok {
		c.Outfit = nil
		for _, item := range items {
			garment := Garment{item, item.Hue}
			if item.Armor == nil && item.Weapon == nil {
				garment.Hue = hue
			}
			c.Outfit = append(c.Outfit, garment)
		}
		l.checkLast(func() {
			for _, item := range items {
				r.require(item.Layer != 0, item.Name+" has no layer, so it cannot be worn")
			}
		})
	}
}

// mostShopLines is what the client's list of goods can hold.
const mostShopLines = 250

func (l *loader) readShop(r row, s *Shop) {
	if items, ok := lookUpAll(r, "items", "item", l.items); ok {
		s.Items = items
	}
	if more, ok := lookUpAll(r, "more_items", "item", l.items); ok {
		s.Items = append(s.Items, more...)
	}
	if creatures, ok := lookUpAll(r, "creatures", "creature", l.creatures); ok {
		s.Creatures = creatures
	}
	r.require(len(s.Items)+len(s.Creatures) <= mostShopLines, "a shop has at most 250 goods")
	l.checkLast(func() {
		var free []string
		for _, item := range s.Items {
			if item.Price == 0 {
				free = append(free, item.Name)
			}
		}
		for _, creature := range s.Creatures {
			if creature.Price == 0 {
				free = append(free, creature.Name)
			}
		}
		r.require(free == nil, "it sells what has no price: "+strings.Join(free, ", "))
	})
}

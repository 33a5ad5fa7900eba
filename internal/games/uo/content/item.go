package content

import "github.com/retrowire/retrowire/protocol/uo"

// An Item is a kind of item.
type Item struct {
	// Name is what admins type, and what a saved item is stored under.
	Name string
	// Label is what players read, in the singular and without an article.
	Label     string
	Graphic   uint16
	Hue       uint16
	Weight    int // of one, in hundredths of a stone
	Stackable bool
	Layer     uo.Layer // 0 if it cannot be worn
	Strength  int      // the least that its wearer needs
	Price     int      // what a shop asks for one; 0 if no shop trades in it
	Light     bool     // It leaves the other hand free, as a shield does.
	Use       Use
	Spell     int   // the spell on a scroll, counted from 1
	Treasure  Range // the gold that a container is found with

	Container *Container
	Weapon    *Weapon
	Armor     *Armor
}

// Use says what a double click on an item does.
type Use uint8

// The uses of items.
const (
	UseNone Use = iota
	UseBandage
	UseHealPotion
	UseCurePotion
	UseRefreshPotion
	UseNightSightPotion
	UseFood
	UseSpellbook
	UseRune
	UseScroll
)

var useNames = []string{
	"none", "bandage", "heal_potion", "cure_potion", "refresh_potion", "night_sight_potion",
	"food", "spellbook", "rune", "scroll",
}

// A Container says how the client draws an item that holds others.
type Container struct {
	Gump                uint16
	X, Y, Width, Height int // the part of the gump in which items lie
	DropSound           uint16
}

// A Weapon says how an item strikes.
type Weapon struct {
	Skill     int
	Damage    Range
	Speed     int
	Range     int    // in tiles
	Action    uint16 // the animation of a person on foot
	HitSound  uint16
	MissSound uint16

	Ammo       *Item  // nil unless it shoots
	Projectile uint16 // the graphic that flies
}

// Armor says how an item protects. Its layer says which part of the body.
type Armor struct {
	Rating    int
	Dexterity int // what it adds to its wearer's, which is 0 or less
	Metal     bool
	Shield    bool
}

// A Stack is an amount of one kind of item.
type Stack struct {
	Item   *Item
	Amount int
}

// mostAmount is the most items in one pile.
const mostAmount = 60_000

func (l *loader) readItem(r row, item *Item) {
	if model := lookUp(r, "like", "item", l.items); model != nil {
		r.require(model.Label != "", "the row that it is like must come before it")
		name := item.Name
		*item = *model
		item.Name = name
	}
	r.text("label", &item.Label)
	integer(r, "graphic", &item.Graphic, 0, 0xffff)
	integer(r, "hue", &item.Hue, 0, 0xffff)
	r.hundredths("weight", &item.Weight)
	r.boolean("stackable", &item.Stackable)
	choice(r, "layer", &item.Layer, layerNames)
	integer(r, "strength", &item.Strength, 0, 255)
	integer(r, "price", &item.Price, 0, 0xffff)
	r.boolean("light", &item.Light)
	choice(r, "use", &item.Use, useNames)
	integer(r, "spell", &item.Spell, 1, 64)
	r.span("treasure", &item.Treasure, mostAmount)
	part(r, "container", &item.Container, readContainer)
	part(r, "weapon", &item.Weapon, l.readWeapon)
	part(r, "armor", &item.Armor, readArmor)

	r.require(item.Label != "", "it needs a label")
	r.require(item.Graphic != 0, "it needs a graphic")
	r.require(item.Use != UseScroll || item.Spell != 0, "a scroll needs a spell")
	r.require(item.Weapon == nil && item.Armor == nil || item.Layer != 0, "a weapon or a piece of armor needs a layer")
	r.require(!item.Stackable || item.Container == nil, "a container cannot be stackable")
	r.require(item.Treasure.Max == 0 || item.Container != nil, "only a container can hold treasure")
}

func readContainer(r row, c *Container) {
	integer(r, "gump", &c.Gump, 0, 0xffff)
	if area, ok := r.integers("area", 4, 0, 0x7fff); ok {
		c.X, c.Y, c.Width, c.Height = area[0], area[1], area[2], area[3]
	}
	integer(r, "drop_sound", &c.DropSound, 0, 0xffff)
	r.require(c.Gump != 0 && c.Width > 0 && c.Height > 0, "it needs a gump and an area of [x, y, width, height]")
}

func (l *loader) readWeapon(r row, w *Weapon) {
	choice(r, "skill", &w.Skill, SkillNames[:])
	r.span("damage", &w.Damage, 0xffff)
	integer(r, "speed", &w.Speed, 1, 1000)
	w.Range = max(w.Range, 1)
	integer(r, "range", &w.Range, 1, 18)
	integer(r, "action", &w.Action, 0, 0xffff)
	integer(r, "hit_sound", &w.HitSound, 0, 0xffff)
	integer(r, "miss_sound", &w.MissSound, 0, 0xffff)
	if ammo := lookUp(r, "ammo", "item", l.items); ammo != nil {
		w.Ammo = ammo
	}
	integer(r, "projectile", &w.Projectile, 0, 0xffff)
	r.require(w.Speed > 0 && w.Damage.Max > 0, "it needs a speed and damage")
}

func readArmor(r row, a *Armor) {
	integer(r, "rating", &a.Rating, 0, 255)
	integer(r, "dexterity", &a.Dexterity, -100, 0)
	r.boolean("metal", &a.Metal)
	r.boolean("shield", &a.Shield)
}

// layerNames holds the protocol's name of each layer, by its number.
var layerNames = func() []string {
	names := []string{"none"}
	for layer := uo.LayerOneHanded; layer <= uo.LayerBank; layer++ {
		names = append(names, layer.String())
	}
	return names
}()

package content

import "slices"

// SkillNames holds the name of each skill by its id.
var SkillNames = [...]string{
	"Alchemy", "Anatomy", "AnimalLore", "ItemID", "ArmsLore", "Parry", "Begging", "Blacksmith", "Fletching",
	"Peacemaking", "Camping", "Carpentry", "Cartography", "Cooking", "DetectHidden", "Discordance", "EvalInt",
	"Healing", "Fishing", "Forensics", "Herding", "Hiding", "Provocation", "Inscribe", "Lockpicking", "Magery",
	"MagicResist", "Tactics", "Snooping", "Musicianship", "Poisoning", "Archery", "SpiritSpeak", "Stealing",
	"Tailoring", "AnimalTaming", "TasteID", "Tinkering", "Tracking", "Veterinary", "Swords", "Macing", "Fencing",
	"Wrestling", "Lumberjacking", "Mining", "Meditation", "Stealth", "RemoveTrap", "Necromancy", "Focus",
	"Chivalry", "Bushido", "Ninjitsu", "Spellweaving", "Mysticism", "Imbuing", "Throwing",
}

// A gearSet is what the characters with a skill or a profession start with. A
// set that names neither is for everyone.
type gearSet struct {
	bySkill    bool
	skill      int
	profession int
	stacks     []Stack
}

// StartingGear lists what a new character gets, besides the clothes that the
// player chose. Profession 0 is none. An item that does not stack is listed
// once for each, with an amount of 1.
func (c *Content) StartingGear(profession int, skills []int) []Stack {
	var gear []Stack
	for _, set := range c.gear {
		if set.bySkill && !slices.Contains(skills, set.skill) || set.profession != 0 && set.profession != profession {
			continue
		}
		for _, stack := range set.stacks {
			if stack.Item.Stackable {
				gear = append(gear, stack)
			} else {
				gear = append(gear, slices.Repeat([]Stack{{stack.Item, 1}}, stack.Amount)...)
			}
		}
	}
	return gear
}

// mostLooseGear bounds the items of one kind that do not stack, so that they fit a backpack.
const mostLooseGear = 20

func (l *loader) readGear(r row, set *gearSet) {
	if choice(r, "skill", &set.skill, SkillNames[:]) {
		set.bySkill = true
	}
	integer(r, "profession", &set.profession, 1, 255)
	amounts, ok := r.table("items")
	if !ok {
		return
	}
	set.stacks = nil
	for _, name := range amounts.keys() {
		stack := Stack{Item: find(amounts, name, name, "item", l.items)}
		if !integer(amounts, name, &stack.Amount, 1, mostAmount) || stack.Item == nil {
			continue
		}
		set.stacks = append(set.stacks, stack)
		l.checkLast(func() {
			r.require(stack.Item.Stackable || stack.Amount <= mostLooseGear, name+" does not stack, so the most is 20")
		})
	}
}

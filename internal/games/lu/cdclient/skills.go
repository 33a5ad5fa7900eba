package cdclient

import (
	"github.com/retrowire/retrowire/protocol/lu"
)

// A Skill is something that a player or an enemy can cast.
type Skill struct {
	ID            int32   `fdb:"skillID"`
	Behavior      int32   `fdb:"behaviorID"` // the root of its tree
	Imagination   int32   `fdb:"imaginationcost"`
	Cooldown      float32 `fdb:"cooldown"` // in seconds
	CooldownGroup int32   `fdb:"cooldowngroup,optional"`
}

// Skill returns the skill of that id.
func (d *Database) Skill(id int32) (Skill, bool) { return first(d.skills[id]) }

// An ObjectSkill gives a skill to an item, an enemy, a powerup or a projectile.
type ObjectSkill struct {
	LOT    lu.LOT `fdb:"objectTemplate"`
	Skill  int32  `fdb:"skillID"`
	CastOn int32  `fdb:"castOnType"` // For an item, 0 is an action and 1 holds while it is worn.
	Weight int32  `fdb:"AICombatWeight"`
}

// ObjectSkills returns a LOT's skills.
func (d *Database) ObjectSkills(lot lu.LOT) []ObjectSkill { return d.objectSkills[lot] }

// A Behavior is a node of a skill's tree.
type Behavior struct {
	ID       int32  `fdb:"behaviorID"`
	Template int32  `fdb:"templateID"`
	Event    string `fdb:"effectHandle,optional"` // what a skill event tells its target
}

// Behaviors returns all nodes of all trees.
func (d *Database) Behaviors() []Behavior { return d.tables.BehaviorTemplate }

// A BehaviorParameter is a named value of a node. Its children's ids are such values too.
type BehaviorParameter struct {
	Behavior int32   `fdb:"behaviorID"`
	Name     string  `fdb:"parameterID"`
	Value    float32 `fdb:"value"`
}

// BehaviorParameters returns a node's values.
func (d *Database) BehaviorParameters(behavior int32) []BehaviorParameter {
	return d.parameters[behavior]
}

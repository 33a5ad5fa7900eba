package cdclient

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A Component is one of a LOT's.
type Component struct {
	LOT  lu.LOT        `fdb:"id"`
	Type ComponentType `fdb:"component_type"`
	ID   int32         `fdb:"component_id"` // in the table of its type
}

// Components returns all of a LOT's, and none if it is unknown.
func (d *Database) Components(lot lu.LOT) []Component { return d.components[lot] }

// Has reports whether a LOT has a component of that type.
func (d *Database) Has(lot lu.LOT, kind ComponentType) bool {
	return slices.ContainsFunc(d.components[lot], func(c Component) bool { return c.Type == kind })
}

// An Object is what the database says of a LOT as a whole.
type Object struct {
	LOT                 lu.LOT  `fdb:"id"`
	Type                string  `fdb:"type"`
	Notes               string  `fdb:"_internalNotes,optional"`
	InteractionDistance float32 `fdb:"interactionDistance,optional"`
}

// IsPowerup reports whether the object is cast on the player who picks it up.
func (o Object) IsPowerup() bool { return o.Type == "Powerup" }

// Object returns the row of a LOT.
func (d *Database) Object(lot lu.LOT) (Object, bool) { return first(d.objects[lot]) }

// A Destructible gives an object health, a side and loot.
type Destructible struct {
	ID            int32   `fdb:"id"`
	Faction       int32   `fdb:"faction"`
	FactionList   string  `fdb:"factionList"`
	Health        int32   `fdb:"life"`
	Armor         float32 `fdb:"armor"`
	Imagination   int32   `fdb:"imagination"`
	Level         int32   `fdb:"level"`
	Smashable     bool    `fdb:"isSmashable"`
	DeathBehavior int32   `fdb:"death_behavior"`
	LootMatrix    int32   `fdb:"LootMatrixIndex"`
	CoinsIndex    int32   `fdb:"CurrencyIndex"`
}

// Factions returns all the factions that the object is in.
func (d Destructible) Factions() []int32 {
	others := slices.DeleteFunc(Numbers[int32](d.FactionList), func(f int32) bool { return f == d.Faction })
	return append([]int32{d.Faction}, others...)
}

// Destructible returns a LOT's destroyable component.
func (d *Database) Destructible(lot lu.LOT) (Destructible, bool) {
	return first(rowsOf(d, lot, DestroyableType, d.destructibles))
}

// A Faction is a side in fights.
type Faction struct {
	ID      int32  `fdb:"faction"`
	Enemies string `fdb:"enemyList"`
}

// Enemies returns the factions that one attacks.
func (d *Database) Enemies(faction int32) []int32 {
	row, _ := first(d.factions[faction])
	return Numbers[int32](row.Enemies)
}

// A Quickbuild is a heap of bricks that a player puts together. Its times are in seconds.
type Quickbuild struct {
	ID              int32   `fdb:"id"`
	CompleteTime    float32 `fdb:"complete_time"`
	Imagination     int32   `fdb:"take_imagination"`
	ResetTime       float32 `fdb:"reset_time"`
	TimeBeforeSmash float32 `fdb:"time_before_smash"`
	Interruptible   bool    `fdb:"interruptible"`
	SelfActivator   bool    `fdb:"self_activator,optional"`
	Activity        int32   `fdb:"activityID"`
}

// Quickbuild returns a LOT's quickbuild component.
func (d *Database) Quickbuild(lot lu.LOT) (Quickbuild, bool) {
	return first(rowsOf(d, lot, QuickbuildType, d.quickbuilds))
}

// CombatAI says how an enemy fights. Its speeds multiply that of its Physics.
type CombatAI struct {
	ID               int32   `fdb:"id"`
	AggroRadius      float32 `fdb:"aggroRadius"`
	SoftTetherRadius float32 `fdb:"softTetherRadius"`
	HardTetherRadius float32 `fdb:"hardTetherRadius"`
	PursuitSpeed     float32 `fdb:"pursuitSpeed"`
	TetherSpeed      float32 `fdb:"tetherSpeed"`
}

// CombatAI returns a LOT's combat component.
func (d *Database) CombatAI(lot lu.LOT) (CombatAI, bool) {
	return first(rowsOf(d, lot, CombatAIType, d.combatAIs))
}

// Physics says how an object moves.
type Physics struct {
	ID    int32   `fdb:"id"`
	Speed float32 `fdb:"speed"`
}

// Physics returns the physics component of a LOT that moves by itself.
func (d *Database) Physics(lot lu.LOT) (Physics, bool) {
	return first(rowsOf(d, lot, ControllablePhysicsType, d.physics))
}

// A Script is a file of the game's server. Many names have been blanked, so go by the id.
type Script struct {
	ID   int32  `fdb:"id"`
	Name string `fdb:"script_name"`
}

// Script returns a LOT's script component. Its name is empty if the table lacks the row.
func (d *Database) Script(lot lu.LOT) (Script, bool) {
	for _, c := range d.components[lot] {
		if c.Type == ScriptType {
			row, _ := first(d.scripts[c.ID])
			return Script{ID: c.ID, Name: row.Name}, true
		}
	}
	return Script{}, false
}

// A Launchpad sends rockets to a zone.
type Launchpad struct {
	ID               int32  `fdb:"id"`
	TargetZone       int32  `fdb:"targetZone"`
	DefaultZone      int32  `fdb:"defaultZoneID"`
	TargetScene      string `fdb:"targetScene"`
	HasPreconditions bool   `fdb:"useLaunchPrecondition,optional"`
	Preconditions    string `fdb:"launchPrecondition,optional"`
}

// Launchpad returns a LOT's launchpad component.
func (d *Database) Launchpad(lot lu.LOT) (Launchpad, bool) {
	return first(rowsOf(d, lot, LaunchpadType, d.launchpads))
}

// Package cdclient reads cdclient.fdb, the database in a LEGO Universe client's folder, and
// the zones and names that it leads to. It has been tried on files that the tests write,
// and on no real one.
package cdclient

import (
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A Database looks rows up. It never changes, and what it returns must not be changed.
type Database struct {
	tables   Tables
	files    level.Files // nil if the tables come from no folder
	itemSets index[lu.LOT, ItemSet]

	activityRewards index[int32, ActivityReward]
	combatAIs       index[int32, CombatAI]
	parameters      index[int32, BehaviorParameter]
	components      index[lu.LOT, Component]
	coins           index[int32, Coins]
	destructibles   index[int32, Destructible]
	factions        index[int32, Faction]
	features        index[string, Feature]
	carried         index[int32, Carried]
	items           index[int32, Item]
	setSkills       index[int32, SetSkill]
	levels          index[int32, Level]
	matrices        index[int32, LootMatrix]
	loot            index[int32, Loot]
	emails          index[int32, MissionEmail]
	missionNPCs     index[int32, MissionNPC]
	tasks           index[int32, MissionTask]
	missions        index[int32, Mission]
	objectSkills    index[lu.LOT, ObjectSkill]
	objects         index[lu.LOT, Object]
	physics         index[int32, Physics]
	preconditions   index[int32, Precondition]
	rarities        index[int32, Rarity]
	quickbuilds     index[int32, Quickbuild]
	levelRewards    index[int32, LevelReward]
	launchpads      index[int32, Launchpad]
	scripts         index[int32, Script]
	skills          index[int32, Skill]
	vendors         index[int32, Vendor]
	zones           index[int32, Zone]
}

// New indexes the tables. The files are those of the same client, and may be nil.
func New(t Tables, files level.Files) *Database {
	return &Database{
		tables:   t,
		files:    files,
		itemSets: setsByPiece(t.ItemSets),

		activityRewards: by(t.ActivityRewards, func(r ActivityReward) int32 { return r.Activity }),
		combatAIs:       by(t.BaseCombatAIComponent, func(r CombatAI) int32 { return r.ID }),
		parameters:      by(t.BehaviorParameter, func(r BehaviorParameter) int32 { return r.Behavior }),
		components:      by(t.ComponentsRegistry, func(r Component) lu.LOT { return r.LOT }),
		coins:           by(t.CurrencyTable, func(r Coins) int32 { return r.Index }),
		destructibles:   by(t.DestructibleComponent, func(r Destructible) int32 { return r.ID }),
		factions:        by(t.Factions, func(r Faction) int32 { return r.ID }),
		features:        by(t.FeatureGating, func(r Feature) string { return r.Name }),
		carried:         by(t.InventoryComponent, func(r Carried) int32 { return r.ID }),
		items:           by(t.ItemComponent, func(r Item) int32 { return r.ID }),
		setSkills:       by(t.ItemSetSkills, func(r SetSkill) int32 { return r.SkillSet }),
		levels:          by(t.LevelProgressionLookup, func(r Level) int32 { return r.Level }),
		matrices:        by(t.LootMatrix, func(r LootMatrix) int32 { return r.Index }),
		loot:            by(t.LootTable, func(r Loot) int32 { return r.LootTable }),
		emails:          by(t.MissionEmail, func(r MissionEmail) int32 { return r.Mission }),
		missionNPCs:     by(t.MissionNPCComponent, func(r MissionNPC) int32 { return r.ID }),
		tasks:           by(t.MissionTasks, func(r MissionTask) int32 { return r.Mission }),
		missions:        by(t.Missions, func(r Mission) int32 { return r.ID }),
		objectSkills:    by(t.ObjectSkills, func(r ObjectSkill) lu.LOT { return r.LOT }),
		objects:         by(t.Objects, func(r Object) lu.LOT { return r.LOT }),
		physics:         by(t.PhysicsComponent, func(r Physics) int32 { return r.ID }),
		preconditions:   by(t.Preconditions, func(r Precondition) int32 { return r.ID }),
		rarities:        by(t.RarityTable, func(r Rarity) int32 { return r.Index }),
		quickbuilds:     by(t.RebuildComponent, func(r Quickbuild) int32 { return r.ID }),
		levelRewards:    by(t.Rewards, func(r LevelReward) int32 { return r.Level }),
		launchpads:      by(t.RocketLaunchpadControlComponent, func(r Launchpad) int32 { return r.ID }),
		scripts:         by(t.ScriptComponent, func(r Script) int32 { return r.ID }),
		skills:          by(t.SkillBehavior, func(r Skill) int32 { return r.ID }),
		vendors:         by(t.VendorComponent, func(r Vendor) int32 { return r.ID }),
		zones:           by(t.ZoneTable, func(r Zone) int32 { return r.Map }),
	}
}

// WorldConfig returns the numbers of the whole game.
func (d *Database) WorldConfig() WorldConfig {
	config, _ := first(d.tables.WorldConfig)
	return config
}

type index[Key comparable, Row any] map[Key][]Row

func by[Key comparable, Row any](rows []Row, key func(Row) Key) index[Key, Row] {
	found := make(index[Key, Row])
	for _, row := range rows {
		found[key(row)] = append(found[key(row)], row)
	}
	return found
}

// rowsOf returns the rows of a LOT's component, from the table of its type.
func rowsOf[Row any](d *Database, lot lu.LOT, kind ComponentType, table index[int32, Row]) []Row {
	for _, c := range d.components[lot] {
		if c.Type == kind {
			return table[c.ID]
		}
	}
	return nil
}

func first[Row any](rows []Row) (row Row, found bool) {
	if len(rows) == 0 {
		return row, false
	}
	return rows[0], true
}

package miniature

import (
	"cmp"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The factions.
const (
	players    = 1
	enemies    = 4
	smashables = 6
)

// The ids of loot matrices, which are also those of their tables.
const (
	bricks = iota + 1
	powerups
	stock
	crateLoot
)

const bridgeActivity = 77

// componentTypes gives each object's components. A component's id is its object's LOT.
var componentTypes = map[lu.LOT][]cdclient.ComponentType{
	lu.PlayerLOT: {1, 2, 4, 7, 9, 17}, Captain: {2, 3, 73}, Bob: {2, 3, 5, 73}, Crate: {2, 3, 7}, Flag: {2, 23, 40},
	Bridge: {2, 3, 48}, Vendor: {2, 3, 16}, Enemy: {1, 2, 7, 9, 60}, BuildBorder: {2, 3, 114}, Launchpad: {2, 3, 67},
	ReturnPad: {2, 3, 67}, Greeter: {2, 3, 73}, Mailbox: {2, 3, 5}, Switch: {2, 3, 49}, Barrel: {2, 3}, Lift: {2, 3, 25},
	Volume: {40}, Marker: {2, 3}, Rock: {2, 3}, Racetrack: {2, 3, 71}, Control: {5}, DeathPlane: {40}, Activator: {2, 40},
	Powerup: {2},
}

// scripts are the ids of the scripts that servers know.
var scripts = map[lu.LOT]int32{Bob: 625, Mailbox: 1088}

// Tables returns the made-up client's database. The caller may change them.
func Tables() cdclient.Tables {
	t := cdclient.Tables{
		WorldConfig: []cdclient.WorldConfig{{
			VendorBuyMultiplier: 1, CoinsLostPercent: 0.01, CoinsLostMin: 1, CoinsLostMax: 10000, ImmunityTime: 1,
			MailFee: MailFee, MailFeeShare: 0.1, LevelCap: 3, CoinsPerScoreAtCap: 10,
		}},
		ZoneTable: []cdclient.Zone{
			{Map: FirstWorld, File: `01_Mini\Ship\Ship.luz`, Control: -1, Script: -1, GhostDistance: -1, GhostMargin: -1},
			{Map: SecondWorld, File: "01_Mini/Garden/Garden.luz", Control: Control, GhostDistance: 100, GhostMargin: 50},
		},
		FeatureGating: []cdclient.Feature{{Name: "old", Major: 1, Current: 9}, {Name: "future", Major: 1, Current: 11}},
	}
	addObjects(&t)
	addItems(&t)
	addLoot(&t)
	addMissions(&t)
	addSkills(&t)
	return t
}

func addObjects(t *cdclient.Tables) {
	for _, lot := range slices.Sorted(maps.Keys(componentTypes)) {
		object := cdclient.Object{LOT: lot, Type: "Environmental"}
		if lot == Powerup {
			object.Type = "Powerup"
		}
		t.Objects = append(t.Objects, object)
		for _, kind := range componentTypes[lot] {
			id := int32(lot)
			if kind == cdclient.ScriptType {
				id = cmp.Or(scripts[lot], id)
				t.ScriptComponent = append(t.ScriptComponent, cdclient.Script{ID: id})
			}
			t.ComponentsRegistry = append(t.ComponentsRegistry, cdclient.Component{LOT: lot, Type: kind, ID: id})
		}
	}
	t.Factions = []cdclient.Faction{{ID: players, Enemies: "4,6"}, {ID: enemies, Enemies: "1"}, {ID: smashables}}
	t.DestructibleComponent = []cdclient.Destructible{
		{ID: int32(lu.PlayerLOT), Faction: players, FactionList: "1", Health: 4},
		{
			ID: int32(Crate), Faction: smashables, FactionList: "6", Health: 1, Level: 1, Smashable: true,
			LootMatrix: crateLoot, CoinsIndex: 1,
		},
		{ID: int32(Enemy), Faction: enemies, FactionList: "4", Health: 3, Level: 1, Smashable: true,
			LootMatrix: bricks, CoinsIndex: 1},
	}
	t.RebuildComponent = []cdclient.Quickbuild{
		{ID: int32(Bridge), CompleteTime: 1, Imagination: 2, ResetTime: 20, TimeBeforeSmash: 10, Activity: bridgeActivity},
	}
	t.BaseCombatAIComponent = []cdclient.CombatAI{
		{ID: int32(Enemy), AggroRadius: 25, SoftTetherRadius: 40, HardTetherRadius: 50, PursuitSpeed: 1, TetherSpeed: 2},
	}
	t.PhysicsComponent = []cdclient.Physics{{ID: int32(Enemy), Speed: 10}}
	t.VendorComponent = []cdclient.Vendor{{ID: int32(Vendor), BuyScalar: 1, SellScalar: 0.1, LootMatrix: stock}}
	t.RocketLaunchpadControlComponent = []cdclient.Launchpad{
		{ID: int32(Launchpad), TargetZone: SecondWorld, DefaultZone: SecondWorld, TargetScene: "Landing"},
		{ID: int32(ReturnPad), TargetZone: FirstWorld, DefaultZone: FirstWorld},
	}
}

func addItems(t *cdclient.Tables) {
	const brick, hat, rightHand, legs, consumable, chest, collectible, model = 1, 2, 6, 7, 14, 15, 13, 21
	add := func(lot lu.LOT, notes string, item cdclient.Item) {
		item.ID, item.Rarity, item.StackSize = int32(lot), 1, cmp.Or(item.StackSize, 1)
		t.ItemComponent = append(t.ItemComponent, item)
		t.ComponentsRegistry = append(t.ComponentsRegistry, cdclient.Component{LOT: lot, Type: cdclient.ItemType, ID: item.ID})
		t.Objects = append(t.Objects, cdclient.Object{LOT: lot, Type: "Loot", Notes: notes})
	}
	add(ThinkingHat, "", cdclient.Item{Type: hat, EquipLocation: "hair", BindOnPickup: true})
	add(Rocket, "", cdclient.Item{Type: model, EquipLocation: "Extra_1"})
	add(Nose, "", cdclient.Item{Type: model})
	add(Cockpit, "", cdclient.Item{Type: model})
	add(Engine, "", cdclient.Item{Type: model, BaseValue: EnginePrice})
	add(Brick, "", cdclient.Item{Type: brick, BaseValue: 10, StackSize: 999})
	add(Sword, "", cdclient.Item{Type: rightHand, EquipLocation: "special_r", BaseValue: 50})
	add(Potion, "", cdclient.Item{Type: consumable, BaseValue: 10, StackSize: 99})
	add(Medal, "", cdclient.Item{Type: collectible})
	add(RedShirt, "character create shirt", cdclient.Item{Type: chest, EquipLocation: "chest", Decal: 1})
	add(BlueShirt, "Character Create Shirt", cdclient.Item{Type: chest, EquipLocation: "chest", Color: 1, Decal: 2})
	add(RedPants, "cc pants", cdclient.Item{Type: legs, EquipLocation: "legs"})
	add(BluePants, "CC Pants", cdclient.Item{Type: legs, EquipLocation: "legs", Color: 1})
	// A powerup goes into no bag, but a loot table draws by the rarity of the item component.
	t.ItemComponent = append(t.ItemComponent, cdclient.Item{ID: int32(Powerup), Rarity: 1})
	t.ComponentsRegistry = append(t.ComponentsRegistry, cdclient.Component{LOT: Powerup, Type: cdclient.ItemType, ID: int32(Powerup)})
}

func addLoot(t *cdclient.Tables) {
	always := func(matrix, table, draws int32) cdclient.LootMatrix {
		return cdclient.LootMatrix{Index: matrix, LootTable: table, Chance: 1, MinToDrop: draws, MaxToDrop: draws, RarityTable: 1}
	}
	t.LootMatrix = []cdclient.LootMatrix{
		always(bricks, bricks, 1), always(stock, stock, 0), always(crateLoot, bricks, 1), always(crateLoot, powerups, 1),
	}
	t.LootTable = []cdclient.Loot{
		{LootTable: bricks, Item: Brick}, {LootTable: powerups, Item: Powerup},
		{LootTable: stock, Item: Engine},
		{LootTable: stock, Item: Sword, SortPriority: 1},
		{LootTable: stock, Item: Potion, SortPriority: 2},
	}
	t.RarityTable = []cdclient.Rarity{{Index: 1, RollUpTo: 1, Rarity: 1}}
	t.CurrencyTable = []cdclient.Coins{{Index: 1, Level: 1, Min: CrateCoins, Max: CrateCoins}}
	t.ActivityRewards = []cdclient.ActivityReward{{Activity: bridgeActivity, LootMatrix: bricks, CoinsIndex: 1}}
}

func addMissions(t *cdclient.Tables) {
	const smash, script, quickbuild, collect, talk, gather, explore, tame = 0, 1, 2, 3, 4, 11, 12, 22
	// A mission without a giver is an achievement.
	add := func(from, to lu.LOT, m cdclient.Mission, task cdclient.MissionTask) {
		m.IsMission, task.Mission, task.TargetValue = new(from != 0), m.ID, cmp.Or(task.TargetValue, 1)
		t.Missions, t.MissionTasks = append(t.Missions, m), append(t.MissionTasks, task)
		for _, npc := range slices.Compact([]lu.LOT{from, to}) {
			if npc != 0 {
				row := cdclient.MissionNPC{ID: int32(npc), Mission: m.ID, Offers: npc == from, Accepts: npc == to}
				t.MissionNPCComponent = append(t.MissionNPCComponent, row)
			}
		}
	}
	type mission = cdclient.Mission
	type task = cdclient.MissionTask
	add(Captain, Bob, mission{ID: MeetBob, RewardCoins: 50, RewardScore: 10}, task{Type: talk, Target: Bob})
	add(Bob, Bob, mission{ID: SmashCrates, Prerequisites: "2001", RewardCoins: 100, Item1: ThinkingHat, Count1: 1},
		task{Type: smash, Target: Crate, TargetValue: 2})
	add(Bob, Bob, mission{ID: CollectFlags, Prerequisites: "173", Item1: Nose, Count1: 1, RewardSlots: 2},
		task{Type: collect, Target: Flag, TargetValue: 2})
	add(Bob, Bob, mission{ID: BuildBridge, Prerequisites: "2002", Item1: Cockpit, Count1: 1, RewardMaxHealth: 1},
		task{Type: quickbuild, Target: bridgeActivity})
	add(Bob, Bob, mission{ID: BuyEngine, Prerequisites: "2003", RewardScore: 10}, task{Type: gather, Target: Engine, Parameters: "1"})
	add(Bob, Bob, mission{ID: BuildRocket, Prerequisites: "2004", RewardScore: 20, Emote1: 356},
		task{Type: script, Target: BuildBorder})
	add(Greeter, Greeter, mission{ID: SayHello, Prerequisites: "2005", RewardCoins: 10}, task{Type: talk, Target: Greeter})
	add(Greeter, Greeter, mission{ID: TamePet, Prerequisites: "2006"}, task{Type: tame, Target: 30000})

	add(0, 0, mission{ID: Imagine, RewardMaxImagination: 6}, task{Type: script, Target: Bob})
	add(0, 0, mission{ID: DefeatEnemy, RewardCoins: 20}, task{Type: smash, Target: Enemy})
	add(0, 0, mission{ID: FindLookout, RewardScore: 5}, task{Type: explore, Target: -1, TargetGroup: "Lookout"})
	t.MissionEmail = []cdclient.MissionEmail{{ID: 1, Mission: DefeatEnemy, Type: 1, Attachment: Medal}}
	t.LevelProgressionLookup = []cdclient.Level{{Level: 1}, {Level: 2, Score: 40}, {Level: 3, Score: 1000}}
	t.Rewards = []cdclient.LevelReward{{Level: 2, Value: int32(Potion), Count: 1}, {Level: 2, Type: 4, Value: 2}}
}

// Values are the parameters of a behaviour.
type Values map[string]float32

// AddBehavior adds a node of a skill's tree, and returns its id as its parent's parameter holds it.
func AddBehavior(t *cdclient.Tables, template int32, values Values) float32 {
	id := int32(len(t.BehaviorTemplate) + 1)
	t.BehaviorTemplate = append(t.BehaviorTemplate, cdclient.Behavior{ID: id, Template: template})
	for _, name := range slices.Sorted(maps.Keys(values)) {
		t.BehaviorParameter = append(t.BehaviorParameter, cdclient.BehaviorParameter{Behavior: id, Name: name, Value: values[name]})
	}
	return float32(id)
}

func addSkills(t *cdclient.Tables) {
	const attack, arc, heal, movement, imagination, onCaster, delay, raise, enemySkill = 1, 2, 5, 6, 13, 14, 18, 30, 52
	node := func(template int32, values Values) float32 { return AddBehavior(t, template, values) }
	swing := func(damage, reach float32) float32 {
		blow := node(attack, Values{"min damage": damage, "max damage": damage})
		return node(arc, Values{"action": blow, "max range": reach, "max targets": 3, "angle": 180, "target_enemy": 1})
	}
	after := func(seconds, action float32) float32 { return node(delay, Values{"delay": seconds, "action": action}) }
	onSelf := func(template int32, values Values) int32 {
		return int32(node(onCaster, Values{"action": node(template, values)}))
	}
	t.SkillBehavior = []cdclient.Skill{
		{ID: 1, Behavior: int32(node(movement, Values{"ground_action": swing(1, 6)}))},
		{ID: SwordSkill, Imagination: 1, Behavior: int32(after(0.2, swing(2, 8)))},
		{ID: EnemySkill, Cooldown: 1, Behavior: int32(node(enemySkill, Values{
			"behavior 1": after(0.5, swing(1, 8)), "max range": 7, "npc skill time": 1,
		}))},
		{ID: PowerupSkill, Behavior: onSelf(imagination, Values{"imagination": 1})},
		{ID: PotionSkill, Behavior: onSelf(heal, Values{"health": 3})},
		{ID: ArmorSkill, Behavior: onSelf(raise, Values{"armor": 2})},
	}
	const action, worn, consumed = 0, 1, 3
	t.ObjectSkills = []cdclient.ObjectSkill{
		{LOT: Sword, Skill: SwordSkill, CastOn: action}, {LOT: Sword, Skill: ArmorSkill, CastOn: worn},
		{LOT: Enemy, Skill: EnemySkill, Weight: 1}, {LOT: Powerup, Skill: PowerupSkill},
		{LOT: Potion, Skill: PotionSkill, CastOn: consumed},
	}
}

package cdclient

import (
	"strconv"
	"strings"
)

// Tables are the rows that the server uses, in the file's order. Each field is named
// as its table is, and a row's tags name its columns. A file may lack a table or column
// that is marked optional. Such a value is zero, and so is NULL.
type Tables struct {
	ActivityRewards                 []ActivityReward    `fdb:",optional"`
	BaseCombatAIComponent           []CombatAI          `fdb:",optional"`
	BehaviorParameter               []BehaviorParameter `fdb:",optional"`
	BehaviorTemplate                []Behavior          `fdb:",optional"`
	ComponentsRegistry              []Component
	CurrencyTable                   []Coins        `fdb:",optional"`
	DestructibleComponent           []Destructible `fdb:",optional"`
	Factions                        []Faction      `fdb:",optional"`
	FeatureGating                   []Feature      `fdb:",optional"`
	InventoryComponent              []Carried      `fdb:",optional"`
	ItemComponent                   []Item
	ItemSetSkills                   []SetSkill `fdb:",optional"`
	ItemSets                        []ItemSet  `fdb:",optional"`
	LevelProgressionLookup          []Level    `fdb:",optional"`
	LootMatrix                      []LootMatrix
	LootTable                       []Loot
	MissionEmail                    []MissionEmail `fdb:",optional"`
	MissionNPCComponent             []MissionNPC
	MissionTasks                    []MissionTask
	Missions                        []Mission
	ObjectSkills                    []ObjectSkill  `fdb:",optional"`
	Objects                         []Object       `fdb:",optional"`
	PhysicsComponent                []Physics      `fdb:",optional"`
	Preconditions                   []Precondition `fdb:",optional"`
	RarityTable                     []Rarity       `fdb:",optional"`
	RebuildComponent                []Quickbuild   `fdb:",optional"`
	Rewards                         []LevelReward  `fdb:",optional"`
	RocketLaunchpadControlComponent []Launchpad
	ScriptComponent                 []Script `fdb:",optional"`
	SkillBehavior                   []Skill  `fdb:",optional"`
	VendorComponent                 []Vendor
	WorldConfig                     []WorldConfig
	ZoneTable                       []Zone
}

// WorldConfig holds the numbers of the whole game, in one row.
type WorldConfig struct {
	VendorBuyMultiplier float32 `fdb:"vendor_buy_multiplier"`
	CoinsLostPercent    float32 `fdb:"coins_lost_on_death_percent,optional"`
	CoinsLostMin        int32   `fdb:"coins_lost_on_death_min,optional"`
	CoinsLostMax        int32   `fdb:"coins_lost_on_death_max,optional"`
	ImmunityTime        float32 `fdb:"globalImmunityTime,optional"` // in seconds, after a hit
	MailFee             int32   `fdb:"mail_base_fee,optional"`
	MailFeeShare        float32 `fdb:"mail_percent_attachment_fee,optional"` // of an attachment's value
	LevelCap            int32   `fdb:"LevelCap,optional"`
	CoinsPerScoreAtCap  int32   `fdb:"LevelCapCurrencyConversion,optional"`
}

// Numbers returns the whole numbers in a column that holds a list. Commas, semicolons and
// spaces all part them, and a word that is no number is passed over.
func Numbers[Number ~int32](list string) (numbers []Number) {
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) }) {
		if n, err := strconv.ParseInt(word, 10, 32); err == nil {
			numbers = append(numbers, Number(n))
		}
	}
	return numbers
}

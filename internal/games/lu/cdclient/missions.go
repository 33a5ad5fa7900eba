package cdclient

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A MissionNPC row gives an object a part in one mission.
type MissionNPC struct {
	ID      int32 `fdb:"id"`
	Mission int32 `fdb:"missionID"`
	Offers  bool  `fdb:"offersMission"`
	Accepts bool  `fdb:"acceptsMission"`
}

// MissionsOf returns the missions that a LOT offers or accepts.
func (d *Database) MissionsOf(lot lu.LOT) []MissionNPC {
	return rowsOf(d, lot, MissionNPCType, d.missionNPCs)
}

// A Mission is a mission or an achievement.
type Mission struct {
	ID                   int32  `fdb:"id"`
	IsMission            *bool  `fdb:"isMission,optional"` // nil if the database does not say
	Prerequisites        string `fdb:"prereqMissionID"`    // an expression over missions' ids
	RewardCoins          int64  `fdb:"reward_currency"`
	RewardScore          int32  `fdb:"LegoScore,optional"`
	RewardIsChoice       bool   `fdb:"isChoiceReward,optional"` // The player picks one of the items.
	Item1                lu.LOT `fdb:"reward_item1,optional"`
	Count1               int32  `fdb:"reward_item1_count,optional"`
	Item2                lu.LOT `fdb:"reward_item2,optional"`
	Count2               int32  `fdb:"reward_item2_count,optional"`
	Item3                lu.LOT `fdb:"reward_item3,optional"`
	Count3               int32  `fdb:"reward_item3_count,optional"`
	Item4                lu.LOT `fdb:"reward_item4,optional"`
	Count4               int32  `fdb:"reward_item4_count,optional"`
	Emote1               int32  `fdb:"reward_emote,optional"`
	Emote2               int32  `fdb:"reward_emote2,optional"`
	Emote3               int32  `fdb:"reward_emote3,optional"`
	Emote4               int32  `fdb:"reward_emote4,optional"`
	RewardMaxHealth      int32  `fdb:"reward_maxhealth,optional"`
	RewardMaxImagination int32  `fdb:"reward_maximagination,optional"`
	RewardSlots          int32  `fdb:"reward_maxinventory,optional"`
	RewardReputation     int64  `fdb:"reward_reputation,optional"`
	Repeatable           bool   `fdb:"repeatable,optional"`
	Cooldown             int64  `fdb:"cooldownTime,optional"` // in minutes
	RepeatCoins          int64  `fdb:"reward_currency_repeatable,optional"`
	RepeatItem1          lu.LOT `fdb:"reward_item1_repeatable,optional"`
	RepeatCount1         int32  `fdb:"reward_item1_repeat_count,optional"`
	RepeatItem2          lu.LOT `fdb:"reward_item2_repeatable,optional"`
	RepeatCount2         int32  `fdb:"reward_item2_repeat_count,optional"`
	RepeatItem3          lu.LOT `fdb:"reward_item3_repeatable,optional"`
	RepeatCount3         int32  `fdb:"reward_item3_repeat_count,optional"`
	RepeatItem4          lu.LOT `fdb:"reward_item4_repeatable,optional"`
	RepeatCount4         int32  `fdb:"reward_item4_repeat_count,optional"`
	IsRandom             bool   `fdb:"isRandom,optional"`
	RandomPool           string `fdb:"randomPool,optional"`
}

// IsAchievement reports whether it starts and pays by itself, with no giver.
func (m Mission) IsAchievement() bool { return m.IsMission != nil && !*m.IsMission }

// RewardItems returns the items that the mission gives, or offers to choose from.
func (m Mission) RewardItems() []Stack {
	return present([]Stack{{m.Item1, m.Count1}, {m.Item2, m.Count2}, {m.Item3, m.Count3}, {m.Item4, m.Count4}})
}

// RepeatItems is RewardItems for each time after the first.
func (m Mission) RepeatItems() []Stack {
	return present([]Stack{
		{m.RepeatItem1, m.RepeatCount1}, {m.RepeatItem2, m.RepeatCount2},
		{m.RepeatItem3, m.RepeatCount3}, {m.RepeatItem4, m.RepeatCount4},
	})
}

// present leaves out the columns that name no item. A count of 0 stands for one.
func present(columns []Stack) (items []Stack) {
	for _, s := range columns {
		if s.LOT > 0 {
			items = append(items, Stack{s.LOT, max(s.Count, 1)})
		}
	}
	return items
}

// RewardEmotes returns the emotes that the mission unlocks.
func (m Mission) RewardEmotes() []int32 {
	return slices.DeleteFunc([]int32{m.Emote1, m.Emote2, m.Emote3, m.Emote4}, func(id int32) bool { return id <= 0 })
}

// Mission returns the mission of that id.
func (d *Database) Mission(id int32) (Mission, bool) { return first(d.missions[id]) }

// Missions returns all missions and achievements.
func (d *Database) Missions() []Mission { return d.tables.Missions }

// A MissionTask is one thing that a mission asks for.
type MissionTask struct {
	Mission     int32  `fdb:"id"`
	Type        int32  `fdb:"taskType"`
	Target      lu.LOT `fdb:"target"`
	TargetValue int32  `fdb:"targetValue"`
	TargetGroup string `fdb:"targetGroup,optional"` // more targets, or the name of a place
	Parameters  string `fdb:"taskParam1,optional"`
}

// Targets returns the task's target and those in its group. By the task's type they are
// LOTs, or the ids of missions, flags, skills or activities.
func (t MissionTask) Targets() []int32 {
	return append([]int32{int32(t.Target)}, Numbers[int32](t.TargetGroup)...)
}

// Tasks returns a mission's tasks, in order.
func (d *Database) Tasks(mission int32) []MissionTask { return d.tasks[mission] }

// A MissionEmail is a message that follows a mission.
type MissionEmail struct {
	ID         int32  `fdb:"ID"`
	Mission    int32  `fdb:"missionID"`
	Type       int32  `fdb:"messageType"` // 1 is a letter
	Attachment lu.LOT `fdb:"attachmentLOT"`
}

// MissionEmails returns the messages that follow a mission.
func (d *Database) MissionEmails(mission int32) []MissionEmail { return d.emails[mission] }

// A Level says what score a player needs to reach it.
type Level struct {
	Level int32 `fdb:"id"`
	Score int32 `fdb:"requiredUScore"`
}

// Level returns the row of a level.
func (d *Database) Level(level int32) (Level, bool) { return first(d.levels[level]) }

// A LevelReward is given on reaching a level.
type LevelReward struct {
	Level int32 `fdb:"LevelID"`
	Type  int32 `fdb:"RewardType"` // 0 is an item, 4 slots and 9 speed
	Value int32 `fdb:"value"`
	Count int32 `fdb:"count"`
}

// LevelRewards returns the rewards of a level.
func (d *Database) LevelRewards(level int32) []LevelReward { return d.levelRewards[level] }

// A Precondition is something that must hold of a player.
type Precondition struct {
	ID      int32  `fdb:"id"`
	Type    int32  `fdb:"type"`
	Targets string `fdb:"targetLOT"`
	Count   int32  `fdb:"targetCount"`
}

// Precondition returns the precondition of that id.
func (d *Database) Precondition(id int32) (Precondition, bool) { return first(d.preconditions[id]) }

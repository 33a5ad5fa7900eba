package world

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var errNoChoice = errors.New("none of its rewards has been chosen")

// complete ends a mission and pays its rewards. Both are in one transaction, so they are
// paid once.
func (p *Player) complete(id int32) error {
	mission, _ := p.world.files.Mission(id)
	record := p.Missions[id]
	repeated := record.timesCompleted() > 0
	if repeated {
		record.Repeats++
	}
	record.State, record.Counts, record.Completed = lu.MissionStateComplete, nil, p.instance.timers.Now().Unix()
	p.setRecord(id, record)
	p.tell(&lu.NotifyMission{MissionID: id, SendingRewards: true})

	source := lu.LootSourceAchievement
	if !mission.IsAchievement() {
		source = lu.LootSourceMission
		p.count(lu.StatisticMissionsCompleted, 1)
	}
	if err := p.handOverItems(mission, source); err != nil {
		return err
	}
	if err := p.payMission(mission, repeated, source); err != nil {
		return err
	}
	p.mailRewards(id)
	p.tell(&lu.NotifyMission{MissionID: id, MissionState: lu.MissionStateComplete})
	p.raise(event{kind: missionTask, target: id})
	return nil
}

// takesItems reports whether the items of a task to gather go when its mission ends. Its first
// parameter may say so either way. If it does not, a giver takes them and an achievement does not.
func (t *task) takesItems(isAchievement bool) bool {
	const keep, take = 1, 2
	var says int32
	if len(t.parameters) > 0 {
		says = t.parameters[0]
	}
	return t.Type == gatherTask && says&keep == 0 && (says == take || !isAchievement)
}

func (p *Player) handOverItems(mission cdclient.Mission, source lu.LootSource) error {
	for _, t := range p.world.tasks.byMission[mission.ID] {
		if !t.takesItems(mission.IsAchievement()) {
			continue
		}
		left := t.needed()
		for _, lot := range t.targets {
			n := min(left, p.owned(lu.LOT(lot)))
			if err := p.takeLOT(lu.LOT(lot), n, source); err != nil {
				return err
			}
			left -= n
		}
	}
	return nil
}

func (p *Player) payMission(mission cdclient.Mission, repeated bool, source lu.LootSource) error {
	coins, items := mission.RewardCoins, mission.RewardItems()
	if repeated {
		coins, items = mission.RepeatCoins, mission.RepeatItems()
	}
	if mission.RewardIsChoice && len(items) > 1 && !mission.IsAchievement() {
		i := slices.IndexFunc(items, func(s cdclient.Stack) bool { return p.choice == choice{mission.ID, s.LOT} })
		if i < 0 {
			return errNoChoice
		}
		items = items[i : i+1]
	}
	if coins > 0 {
		if err := p.addCoins(coins, coinSource{kind: source}); err != nil {
			return err
		}
	}
	if err := p.earnScore(int64(mission.RewardScore), source); err != nil {
		return err
	}
	p.addReputation(mission.RewardReputation)
	if !repeated {
		p.payLastingRewards(mission) // These come before the items, which may need the new slots.
	}
	for _, reward := range items {
		if err := p.addItem(Item{LOT: reward.LOT, Count: reward.Count}, source); err != nil {
			return err
		}
	}
	return nil
}

// payLastingRewards gives what a mission adds to the character itself.
func (p *Player) payLastingRewards(mission cdclient.Mission) {
	p.edit()
	extra := Vitals{Health: p.Progress.ExtraHealth, Imagination: p.Progress.ExtraImagination}.
		plus(Vitals{Health: max(mission.RewardMaxHealth, 0), Imagination: max(mission.RewardMaxImagination, 0)})
	p.Progress.ExtraHealth, p.Progress.ExtraImagination = extra.Health, extra.Imagination
	p.instance.afterwards(p.refreshGear)
	p.showBarGrowing("health", mission.RewardMaxHealth)
	p.showBarGrowing("imagination", mission.RewardMaxImagination)
	p.addSlots(mission.RewardSlots)
	for _, emote := range mission.RewardEmotes() {
		if !slices.Contains(p.Progress.Emotes, emote) {
			p.Progress.Emotes = append(slices.Clip(p.Progress.Emotes), emote)
			p.tell(&lu.SetEmoteLockState{EmoteID: emote})
		}
	}
}

func (p *Player) showBarGrowing(bar string, by int32) {
	if by > 0 {
		p.tellInterface("MaxPlayerBarUpdate", wire.Field{Name: "amount", Value: fmt.Sprint(by)},
			wire.Field{Name: "type", Value: bar})
	}
}

func (p *Player) addReputation(n int64) {
	if n > 0 {
		n = min(n, math.MaxInt32)
		p.edit()
		p.Progress.Reputation += n
		p.tell(&lu.UpdateReputation{Reputation: p.Progress.Reputation})
		p.raise(event{kind: reputationTask, detail: int32(n)})
	}
}

func (p *Player) addSlots(n int32) {
	if n > 0 {
		p.edit()
		p.Progress.ExtraSlots = min(p.Progress.ExtraSlots+min(n, largeBag), largeBag)
		p.tell(&lu.SetInventorySize{Bag: lu.BagItems, Slots: int32(p.slotsIn(lu.BagItems))})
	}
}

// payAchievement completes an achievement whose tasks are done. If its rewards do not fit,
// it stays ready, and the action that finished it stands.
func (p *Player) payAchievement(id int32) {
	if err := p.transact(func() error { return p.complete(id) }); err != nil && !p.owedRewards {
		p.notice("An achievement's reward is waiting, since " + err.Error() + ".")
		p.owedRewards = true
	}
}

// payAchievements tries again to pay those whose rewards did not fit.
func (p *Player) payAchievements() {
	isOwed := func(id int32) bool {
		mission, _ := p.world.files.Mission(id)
		return mission.IsAchievement() && p.Missions[id].is(lu.MissionStateReadyToComplete)
	}
	for _, id := range slices.Sorted(maps.Keys(p.Missions)) {
		if isOwed(id) {
			p.payAchievement(id)
		}
	}
	p.owedRewards = p.owedRewards && slices.ContainsFunc(slices.Collect(maps.Keys(p.Missions)), isOwed)
}

// earnScore adds to the score within a transaction. At the last level it pays coins instead.
func (p *Player) earnScore(n int64, source lu.LootSource) error {
	rule := p.world.files.WorldConfig()
	switch {
	case n <= 0:
	case rule.LevelCap > 0 && p.Progress.level() >= rule.LevelCap:
		return p.addCoins(n*int64(max(rule.CoinsPerScoreAtCap, 0)), coinSource{kind: source})
	default:
		p.addScore(n, source)
	}
	return nil
}

func (p *Player) addScore(n int64, source lu.LootSource) {
	p.edit()
	p.Progress.Score += n
	p.tell(&lu.ModifyLEGOScore{Score: n, SourceType: source})
}

// The values of [cdclient.LevelReward.Type] that are paid.
const (
	itemReward  = 0
	slotsReward = 4
	speedReward = 9
)

// levelUp answers a client that has seen its score pass the next level's.
func (p *Player) levelUp(*lu.NotifyServerLevelProcessingComplete) error {
	files, next := p.world.files, p.Progress.level()+1
	row, known := files.Level(next)
	if limit := files.WorldConfig().LevelCap; !known || p.Progress.Score < int64(row.Score) || limit > 0 && next > limit {
		return fmt.Errorf("a score of %d does not earn level %d", p.Progress.Score, next)
	}
	err := p.transact(func() error {
		p.edit()
		p.Progress.ExtraLevels++
		p.instance.afterwards(func() {
			changes := lu.Player{Level: wire.Some(uint32(next)),
				Physics: lu.ControllablePhysics{Multipliers: p.multipliers()}}
			p.update(changes, nil)
		})
		return p.payLevel(next)
	})
	if err != nil {
		p.notice(fmt.Sprintf("You cannot have level %d yet: %v.", next, err))
	}
	return err
}

func (p *Player) payLevel(level int32) error {
	rewards := p.world.files.LevelRewards(level)
	if rewards == nil {
		return nil
	}
	p.tell(&lu.NotifyLevelRewards{Level: level, SendingRewards: true})
	for _, reward := range rewards {
		switch reward.Type {
		case itemReward:
			it := Item{LOT: lu.LOT(reward.Value), Count: max(reward.Count, 1)}
			if err := p.addItem(it, lu.LootSourceLevelReward); err != nil {
				return err
			}
		case slotsReward:
			p.addSlots(reward.Value)
		case speedReward:
			p.Progress.ExtraSpeed = max(reward.Value, firstSpeed) - firstSpeed
		}
	}
	p.tell(&lu.NotifyLevelRewards{Level: level})
	return nil
}

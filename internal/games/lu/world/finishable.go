package world

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/protocol/lu"
)

// An outlook is all that a player could do and get in the loaded zones. It knows nothing of
// walls, so it says what the rules allow and not what a player can walk to.
type outlook struct {
	*World
	possible          map[event]bool // by key
	collectibles      map[int32]int32
	offered, accepted map[int32]bool // missions that have a giver, and a taker
	touched           map[int32]bool // missions that a volume finishes
	finishable        map[int32]bool
}

// templates returns all the objects that can stand in a zone.
func (z *zone) templates() []*template {
	all := slices.Clone(z.fixtures)
	for _, plan := range z.spawners {
		all = append(all, plan.nodes...)
	}
	return all
}

// missionsOf returns a LOT's parts in missions, with each pool's members in its place.
func (w *World) missionsOf(lot lu.LOT) (parts []cdclient.MissionNPC) {
	for _, part := range w.files.MissionsOf(lot) {
		ids := []int32{part.Mission}
		if mission, _ := w.files.Mission(part.Mission); mission.IsRandom && mission.RandomPool != "" {
			ids = cdclient.Numbers[int32](mission.RandomPool)
		}
		for _, id := range ids {
			part.Mission = id
			parts = append(parts, part)
		}
	}
	return parts
}

func (w *World) offeredIn(z *zone) map[int32]bool {
	offered := make(map[int32]bool)
	for _, t := range z.templates() {
		for _, part := range w.missionsOf(t.lot) {
			if part.Offers {
				offered[part.Mission] = true
			}
		}
	}
	return offered
}

// findFinishable returns the missions and achievements that can be finished without an admin.
func (w *World) findFinishable(zones []*zone) map[int32]bool {
	o := outlook{
		World: w, possible: make(map[event]bool), collectibles: make(map[int32]int32),
		offered: make(map[int32]bool), accepted: make(map[int32]bool), touched: make(map[int32]bool),
		finishable: make(map[int32]bool),
	}
	o.allow(skillTask, skill.BareHand)
	for _, z := range zones {
		for _, t := range z.templates() {
			o.addObject(t)
		}
	}
	// A mission's rewards, and its being complete, can make further ones possible.
	for grown := true; grown; {
		grown = false
		for _, mission := range w.files.Missions() {
			if !o.finishable[mission.ID] && o.canFinish(mission) {
				o.finish(mission.ID)
				grown = true
			}
		}
	}
	return o.finishable
}

func (o *outlook) allow(kind, target int32) { o.possible[event{kind: kind, target: target}] = true }

func (o *outlook) addObject(t *template) {
	lot := int32(t.lot)
	o.allow(talkTask, lot)
	o.allow(useTask, lot)
	for _, part := range o.missionsOf(t.lot) {
		o.offered[part.Mission] = o.offered[part.Mission] || part.Offers
		o.accepted[part.Mission] = o.accepted[part.Mission] || part.Accepts
	}
	if vendor, sells := o.files.Vendor(t.lot); sells {
		o.addMatrix(vendor.LootMatrix)
	}
	if row, _ := o.files.Destructible(t.lot); t.attackable || t.lot == sampleLOT {
		o.allow(smashTask, lot)
		o.addMatrix(row.LootMatrix)
	}
	if t.has(lu.ComponentSetDonationVendor) {
		o.allow(donationTask, 0)
	}
	if t.has(lu.ComponentSetCollectible) {
		o.collectibles[lot]++
	}
	if t.has(lu.ComponentSetQuickbuild) && t.levelID == 0 {
		activity := o.quickbuildOf(t).Activity
		o.allow(buildTask, activity)
		for _, reward := range o.files.ActivityRewards(activity) {
			o.addMatrix(reward.LootMatrix)
		}
	}
	if o.files.Has(t.lot, cdclient.BuildBorderType) {
		o.allow(scriptTask, lot)
		o.addItem(rocketLOT)
	}
	o.addScripted(t)
}

// addScripted adds what an object's volume, script and trigger make possible.
func (o *outlook) addScripted(t *template) {
	if t.shape != nil {
		o.possible[event{kind: exploreTask, name: t.config.Text("POI")}] = true
		o.touched[t.touchMission()] = o.touched[t.touchMission()] || t.script.enter != nil
	}
	switch t.script {
	case o.scripts.byID[crateScript]:
		o.addItem(imaginationLOT)
	case o.scripts.byID[mechScript]:
		turret, _ := o.files.Quickbuild(turretLOT)
		o.allow(buildTask, turret.Activity)
	}
	for _, c := range t.commands() {
		if !t.shapeless {
			o.possible[event{kind: exploreTask, name: discovery(c)}] = true
		}
	}
}

func (o *outlook) addMatrix(matrix int32) {
	for _, row := range o.files.LootMatrix(matrix) {
		for _, loot := range o.files.LootTable(row.LootTable) {
			o.addItem(loot.Item)
		}
	}
}

func (o *outlook) addItem(lot lu.LOT) {
	if lot == factionTokenLOT {
		for _, faction := range factionTokens {
			o.addItem(faction.token)
		}
	}
	o.allow(gatherTask, int32(lot))
	o.allow(consumeTask, int32(lot))
	kind := int32(skillTask)
	if object, _ := o.files.Object(lot); object.IsPowerup() {
		kind = powerupTask
	}
	for _, s := range o.files.ObjectSkills(lot) {
		o.allow(kind, s.Skill)
	}
}

// finish counts a mission as finishable, and with it those that scripts complete along with it.
func (o *outlook) finish(id int32) {
	o.finishable[id] = true
	o.allow(missionTask, id)
	mission, _ := o.files.Mission(id)
	for _, reward := range mission.RewardItems() {
		o.addItem(reward.LOT)
	}
	if mission.RewardReputation > 0 {
		o.allow(reputationTask, 0)
	}
	switch id {
	case bobsMission:
		o.finish(imaginationAchievement)
	case blockYardMission:
		o.finish(blockYardAchievement)
		o.offered[afterBlockYard] = true
	case factionMission:
		o.finish(factionAchievement)
		for _, faction := range factions {
			o.finish(faction.mission)
			o.finish(faction.mission + 1)
		}
	}
}

func (o *outlook) canFinish(mission cdclient.Mission) bool {
	id, tasks := mission.ID, o.tasks.byMission[mission.ID]
	// A prerequisite may ask for another mission to be under way, which it is before it is complete.
	isUnlocked := slices.ContainsFunc(
		[]lu.MissionState{lu.MissionStateComplete, lu.MissionStateActive, lu.MissionStateReadyToComplete},
		func(state lu.MissionState) bool {
			return mission.Unlocked(func(other int32) lu.MissionState {
				if o.finishable[other] {
					return state
				}
				return lu.MissionStateUnavailable
			})
		})
	switch {
	case id == blockYardMission:
		return isUnlocked && o.offered[id]
	case tasks == nil || !isUnlocked:
		return false
	case !mission.IsAchievement() && (!o.offered[id] || !o.accepted[id]):
		return false
	}
	return o.touched[id] || !slices.ContainsFunc(tasks, func(t task) bool { return !o.canDo(&t) })
}

func (o *outlook) canDo(t *task) bool {
	anyTarget := func(kind int32) bool {
		return slices.ContainsFunc(t.targets,
			func(target int32) bool { return o.possible[event{kind: kind, target: target}] })
	}
	switch t.Type {
	case flagTask: // The client's own scripts set most flags, so there is no telling.
		return true
	case emoteTask:
		return t.targets == nil || anyTarget(talkTask)
	case collectTask:
		var total int32
		for _, lot := range t.targets {
			total += o.collectibles[lot]
		}
		return total >= t.needed()
	case missionTask:
		var total int32
		for _, id := range t.targets {
			switch mission, _ := o.files.Mission(id); {
			case !o.finishable[id]:
			case mission.Repeatable:
				return true
			default:
				total++
			}
		}
		return total >= t.needed()
	case skillTask:
		if t.targets != nil && !anyTarget(smashTask) {
			return false
		}
	}
	return slices.ContainsFunc(t.keys(), func(key event) bool { return o.possible[key] })
}

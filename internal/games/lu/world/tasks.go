package world

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The kinds of task that are run. The others belong to races, pets and properties.
const (
	smashTask      = 0
	scriptTask     = 1
	buildTask      = 2
	collectTask    = 3
	talkTask       = 4
	emoteTask      = 5
	consumeTask    = 9
	skillTask      = 10
	gatherTask     = 11
	exploreTask    = 12
	minigameTask   = 14
	useTask        = 15
	missionTask    = 16
	reputationTask = 17
	powerupTask    = 21
	flagTask       = 24
	donationTask   = 32
)

var taskKinds = []int32{
	smashTask, scriptTask, buildTask, collectTask, talkTask, emoteTask, consumeTask, skillTask, gatherTask, exploreTask,
	minigameTask, useTask, missionTask, reputationTask, powerupTask, flagTask, donationTask,
}

// maxTasks is how many tasks the mask in a message has room for.
const maxTasks = 30

// An event is something that a player has done, which tasks of its kind may count.
type event struct {
	kind   int32
	target int32  // a LOT or, by the kind, an activity, a skill, a mission or a flag
	name   string // of a place, or of a minigame's score
	// detail is a collectible's key, an emote, a score, an amount, or the LOT that a skill has smashed.
	detail int32
}

type playerEvent struct {
	player *Player
	event  event
}

// A task is a row of the database, with its lists parsed.
type task struct {
	cdclient.MissionTask
	targets, parameters []int32
}

func (t *task) needed() int32 { return max(t.TargetValue, 1) }

// A taskIndex finds the missions that an event may advance.
type taskIndex struct {
	byMission map[int32][]task // only of the missions whose tasks are all run
	byEvent   map[event][]int32
}

func newTaskIndex(files *cdclient.Database) taskIndex {
	index := taskIndex{byMission: make(map[int32][]task), byEvent: make(map[event][]int32)}
	isUnknown := func(row cdclient.MissionTask) bool { return !slices.Contains(taskKinds, row.Type) }
	for _, mission := range files.Missions() {
		id, rows := mission.ID, files.Tasks(mission.ID)
		if id <= 0 || len(rows) > maxTasks || slices.ContainsFunc(rows, isUnknown) || index.byMission[id] != nil {
			continue
		}
		for _, row := range rows {
			t := newTask(row)
			index.byMission[id] = append(index.byMission[id], t)
			for _, key := range t.keys() {
				if !slices.Contains(index.byEvent[key], id) {
					index.byEvent[key] = append(index.byEvent[key], id)
				}
			}
		}
	}
	return index
}

func newTask(row cdclient.MissionTask) task {
	t := task{MissionTask: row, parameters: cdclient.Numbers[int32](row.Parameters)}
	for _, target := range row.Targets() {
		if target > 0 && !slices.Contains(t.targets, target) {
			t.targets = append(t.targets, target)
		}
	}
	return t
}

// key returns the part of an event by which its tasks are found.
func (e event) key() event {
	if e.kind == emoteTask {
		return event{kind: emoteTask, target: e.detail}
	}
	return event{kind: e.kind, target: e.target, name: e.name}
}

// keys returns the keys of the events that the task counts.
func (t *task) keys() (keys []event) {
	numbers := t.targets
	switch t.Type {
	case exploreTask:
		return []event{{kind: exploreTask, name: t.TargetGroup}}
	case minigameTask:
		return []event{{kind: minigameTask, target: int32(t.Target), name: t.TargetGroup}}
	case reputationTask, donationTask:
		return []event{{kind: t.Type}}
	case skillTask, emoteTask:
		numbers = t.parameters
	}
	for _, n := range numbers {
		keys = append(keys, event{kind: t.Type, target: n})
	}
	return keys
}

// counts reports whether the event is one of those that the task asks for.
func (t *task) counts(e event) bool {
	if t.Type != e.kind {
		return false
	}
	switch t.Type {
	case reputationTask, donationTask:
		return true
	case exploreTask:
		return e.name == t.TargetGroup
	case minigameTask:
		return e.target == int32(t.Target) && e.name == t.TargetGroup && e.detail >= t.TargetValue
	case emoteTask:
		return slices.Contains(t.parameters, e.detail) && (t.targets == nil || slices.Contains(t.targets, e.target))
	case skillTask:
		isWanted := slices.Contains(t.targets, e.detail) || t.targets == nil && e.detail == 0
		return isWanted && slices.Contains(t.parameters, e.target)
	}
	return slices.Contains(t.targets, e.target)
}

// standing returns the count of a task that goes by what the character has, and not by what
// they have done since they took it up. For any other kind it returns false.
func (ch *Character) standing(t *task) (count int32, applies bool) {
	var total int64
	for _, target := range t.targets {
		switch {
		case t.Type == gatherTask:
			total += int64(ch.owned(lu.LOT(target)))
		case t.Type == missionTask:
			total += int64(ch.Missions[target].timesCompleted())
		case t.Type == flagTask && ch.hasFlag(target):
			total++
		}
	}
	return int32(min(total, int64(t.needed()))), t.Type == gatherTask || t.Type == missionTask || t.Type == flagTask
}

// raise counts an event towards the player's tasks, as part of the transaction under way
// or in one of its own.
func (p *Player) raise(e event) {
	if !slices.ContainsFunc(p.world.tasks.byEvent[e.key()], p.mayAdvance) {
		return
	}
	_ = p.transact(func() error { // Only the disk can make it fail, and the player is told of that.
		t := p.instance.transaction
		t.events = append(t.events, playerEvent{p, e})
		return nil
	})
}

// mayAdvance reports whether the mission is under way, or is an achievement that could begin.
func (p *Player) mayAdvance(id int32) bool {
	if p.Missions[id].underWay() {
		return true
	}
	mission, _ := p.world.files.Mission(id)
	return mission.IsAchievement() && p.mayAccept(id)
}

func (p *Player) countEvent(e event) {
	for _, id := range p.world.tasks.byEvent[e.key()] {
		if !p.mayAdvance(id) {
			continue
		}
		tasks := p.world.tasks.byMission[id]
		if !p.Missions[id].underWay() {
			if !slices.ContainsFunc(tasks, func(t task) bool { return t.counts(e) }) {
				continue
			}
			p.accept(id)
		}
		p.advance(id, func(i int, record *MissionRecord) {
			if t := &tasks[i]; t.counts(e) {
				p.countFor(t, i, e, record)
			}
		})
	}
}

// countFor changes the count of task i in a record that is the caller's own copy.
func (p *Player) countFor(t *task, i int, e event, record *MissionRecord) {
	standing, applies := p.standing(t)
	switch {
	case applies:
		record.Counts[i] = standing
	case record.Counts[i] >= t.needed():
	case t.Type == minigameTask:
		record.Counts[i] = t.needed()
	case t.Type == reputationTask, t.Type == donationTask:
		record.Counts[i] += min(e.detail, t.needed()-record.Counts[i])
	case t.Type != collectTask:
		record.Counts[i]++
	case !slices.Contains(record.Collected[i], e.detail):
		record.Counts[i]++
		record.Collected = with(record.Collected, i, append(slices.Clip(record.Collected[i]), e.detail))
	}
}

// advance lets count change each task's count in a mission that is under way, and tells the
// player what has come of that. It runs within a transaction.
func (p *Player) advance(id int32, count func(task int, record *MissionRecord)) {
	tasks, former := p.world.tasks.byMission[id], p.Missions[id]
	if !former.underWay() { // An achievement may be complete as soon as it begins.
		return
	}
	record := former
	record.Counts = make([]int32, len(tasks)) // The database may have changed since it was stored.
	copy(record.Counts, former.Counts)
	changed, done := false, true
	for i := range tasks {
		before := record.Counts[i]
		count(i, &record)
		if now := record.Counts[i]; now != before {
			changed = true
			p.tell(&lu.NotifyMissionTask{MissionID: id, TaskMask: 2 << i, Updates: []float32{float32(now)}})
		}
		done = done && record.Counts[i] >= tasks[i].needed()
	}
	record.State = record.stateUnderWay(done)
	if !changed && record.State == former.State {
		return
	}
	p.setRecord(id, record)
	mission, _ := p.world.files.Mission(id)
	switch {
	case done && mission.IsAchievement():
		p.payAchievement(id)
	case record.State != former.State:
		p.tell(&lu.NotifyMission{MissionID: id, MissionState: record.State})
	}
}

// finishTasks counts every task of a mission as done, if that is under way.
func (p *Player) finishTasks(id int32) error {
	tasks := p.world.tasks.byMission[id]
	if !p.Missions[id].underWay() || tasks == nil {
		return errNotUnderWay
	}
	return p.transact(func() error {
		p.advance(id, func(i int, record *MissionRecord) { record.Counts[i] = tasks[i].needed() })
		return nil
	})
}

// needsItem reports whether a task of the player's still lacks items of the LOT.
func (p *Player) needsItem(lot lu.LOT) bool {
	gain := event{kind: gatherTask, target: int32(lot)}
	return slices.ContainsFunc(p.world.tasks.byEvent[gain], func(id int32) bool {
		return p.mayAdvance(id) && slices.ContainsFunc(p.world.tasks.byMission[id], func(t task) bool {
			count, _ := p.standing(&t)
			return t.counts(gain) && count < t.needed()
		})
	})
}

package server

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	anyMission = -1
	talkTask   = 4  // the one type of task that is run
	maxTasks   = 30 // that a task's mask has room for
)

var errNoChoice = errors.New("none of its rewards has been chosen")

// A record is how far a character has got with a mission that they have accepted.
type record struct {
	State     lu.MissionState `json:"state"`
	Order     int             `json:"order"`     // 1 for the first that they accepted
	Talks     []int32         `json:"talks"`     // by task
	Completed int64           `json:"completed"` // Unix time
}

// A choice is the reward that a player has picked in a mission's dialogue.
type choice struct {
	mission int32
	item    lu.LOT
}

// announce tells the player a mission's state, in its turn among the effects.
func (t *transaction) announce(p *player, mission int32, state lu.MissionState) {
	t.then(func() { p.tell(&lu.NotifyMission{MissionID: mission, MissionState: state}) })
}

// mayAccept reports whether the mission is new to the player, unlocked, and one that
// can be finished here.
func (p *player) mayAccept(id int32) bool {
	mission, known := p.server.files.Mission(id)
	tasks := p.server.files.Tasks(id)
	_, accepted := p.missions[id]
	return known && !accepted && len(tasks) > 0 && len(tasks) <= maxTasks &&
		!slices.ContainsFunc(tasks, func(task cdclient.MissionTask) bool { return task.Type != talkTask }) &&
		mission.Unlocked(func(other int32) lu.MissionState { return p.missions[other].State })
}

// talkTo opens the dialogues that the object has for the player, of one mission or
// any, and counts the talk towards their tasks.
func (p *player) talkTo(o *object, only int32) error {
	for _, part := range p.server.files.MissionsOf(o.lot) {
		state := p.missions[part.Mission].State
		underWay := state == lu.MissionStateActive || state == lu.MissionStateReadyToComplete
		if (only == anyMission || only == part.Mission) && (part.Accepts && underWay || part.Offers && p.mayAccept(part.Mission)) {
			p.send(&lu.OfferMission{Subject: o.id, MissionID: part.Mission, Offerer: o.id})
			p.tell(&lu.OfferMission{MissionID: part.Mission, Offerer: o.id})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.missions)) {
		if err := p.countTalk(id, o.lot); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) countTalk(mission int32, with lu.LOT) error {
	r := p.missions[mission]
	if r.State != lu.MissionStateActive {
		return nil
	}
	tasks := p.server.files.Tasks(mission)
	talks := make([]int32, len(tasks)) // The database may have changed since.
	copy(talks, r.Talks)
	r.Talks, r.State = talks, lu.MissionStateReadyToComplete
	var advanced []int
	for i, task := range tasks {
		needed := max(task.TargetValue, 1)
		if task.Type == talkTask && task.Target == with && talks[i] < needed {
			talks[i]++
			advanced = append(advanced, i)
		}
		if talks[i] < needed {
			r.State = lu.MissionStateActive
		}
	}
	if advanced == nil {
		return nil
	}
	return p.server.transact(func(t *transaction) {
		t.note(p, mission, r)
		t.then(func() {
			for _, i := range advanced {
				p.tell(&lu.NotifyMissionTask{MissionID: mission, TaskMask: 2 << i, Updates: []float32{float32(talks[i])}})
			}
		})
		if r.State != lu.MissionStateActive {
			t.announce(p, mission, r.State)
		}
	})
}

func (c *connection) offerLinkedMission(m *lu.RequestLinkedMission) error {
	o, err := c.player.usable(m.Subject)
	if err != nil {
		return err
	}
	return c.player.talkTo(o, anyMission)
}

func (c *connection) chooseReward(m *lu.RespondToMission) error {
	c.player.choice = choice{m.MissionID, m.RewardItem}
	return nil
}

// confirmMission accepts a mission or hands it in, whichever the player's record
// allows. Only their own goroutine changes that record.
func (c *connection) confirmMission(m *lu.MissionDialogueOK) error {
	p, id := c.player, m.MissionID
	o, err := p.usable(m.Subject)
	if err != nil {
		return err
	}
	for _, part := range c.files.MissionsOf(o.lot) {
		switch {
		case part.Mission != id:
		case part.Accepts && p.missions[id].State == lu.MissionStateReadyToComplete:
			if err = c.transact(func(t *transaction) { t.completeMission(p, id) }); err != nil {
				p.notice("The mission was not handed in: " + err.Error() + ".")
			}
			return err
		case part.Offers && !m.IsComplete && p.mayAccept(id):
			return c.transact(func(t *transaction) {
				t.note(p, id, record{State: lu.MissionStateActive, Order: len(p.missions) + 1, Talks: make([]int32, len(c.files.Tasks(id)))})
				t.announce(p, id, lu.MissionStateActive)
			})
		}
	}
	return fmt.Errorf("the player can neither accept mission %d here, nor hand it in", id)
}

// completeMission pays the reward in the transaction that ends the mission, and so once.
func (t *transaction) completeMission(p *player, id int32) {
	mission, _ := t.server.files.Mission(id)
	t.note(p, id, record{State: lu.MissionStateComplete, Order: p.missions[id].Order, Completed: time.Now().Unix()})
	t.then(func() {
		p.count(lu.StatisticMissionsCompleted, 1)
		p.tell(&lu.NotifyMission{MissionID: id, SendingRewards: true})
	})
	if mission.RewardCoins > 0 {
		t.purse(p, cause{source: lu.LootSourceMission}).add(mission.RewardCoins)
	}
	if mission.RewardScore > 0 {
		t.addScore(p, int64(mission.RewardScore))
	}

	rewards := mission.RewardItems()
	if mission.RewardIsChoice && len(rewards) > 1 {
		i := slices.IndexFunc(rewards, func(s cdclient.Stack) bool { return p.choice == choice{id, s.LOT} })
		if i < 0 {
			t.refuse(errNoChoice)
			return
		}
		rewards = rewards[i : i+1]
	}
	b := t.bags(p)
	for _, reward := range rewards {
		b.add(item{lot: reward.LOT, count: reward.Count}, lu.LootSourceMission)
	}
	t.announce(p, id, lu.MissionStateComplete)
}

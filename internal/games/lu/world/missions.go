package world

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

const anyMission = -1

var errNotUnderWay = errors.New("that mission is not under way")

// A MissionRecord is how far a character has got with a mission that they have accepted.
type MissionRecord struct {
	State     lu.MissionState `json:"state"`
	Order     int             `json:"order"`               // 1 for the first that they accepted
	Counts    []int32         `json:"talks"`               // by task
	Collected map[int][]int32 `json:"collected,omitempty"` // the keys of collectibles, by task
	Completed int64           `json:"completed"`           // the last time, in Unix time
	Repeats   int32           `json:"repeats,omitempty"`   // completions after the first
}

// A state is a set of bits: complete, and beside that one of active and ready.
func (r MissionRecord) is(state lu.MissionState) bool { return r.State&state != 0 }

func (r MissionRecord) underWay() bool {
	return r.is(lu.MissionStateActive | lu.MissionStateReadyToComplete)
}

func (r MissionRecord) stateUnderWay(ready bool) lu.MissionState {
	if ready {
		return r.State&lu.MissionStateComplete | lu.MissionStateReadyToComplete
	}
	return r.State&lu.MissionStateComplete | lu.MissionStateActive
}

func (r MissionRecord) timesCompleted() int32 {
	if !r.is(lu.MissionStateComplete) {
		return 0
	}
	return 1 + r.Repeats
}

// A choice is the reward that a player has picked in a mission's dialogue.
type choice struct {
	mission int32
	item    lu.LOT
}

// stateOf is for prerequisites, to which a mission that is being repeated stays complete.
func (ch *Character) stateOf(mission int32) lu.MissionState {
	if ch.Missions[mission].timesCompleted() > 0 {
		return lu.MissionStateComplete
	}
	return ch.Missions[mission].State
}

// mayAccept reports whether the mission is unlocked, is new to the player or due again, and
// has only tasks that are run here.
func (p *Player) mayAccept(id int32) bool {
	mission, known := p.world.files.Mission(id)
	record := p.Missions[id]
	if !known || record.underWay() || p.world.tasks.byMission[id] == nil && id != blockYardMission {
		return false
	}
	if record.timesCompleted() > 0 {
		// At least a minute passes, so that an achievement cannot feed on its own reward.
		minutes := int64(p.instance.timers.Now().Sub(time.Unix(record.Completed, 0)) / time.Minute)
		if !mission.Repeatable || minutes < max(mission.Cooldown, 1) {
			return false
		}
	}
	return mission.Unlocked(p.stateOf)
}

// missionsAt returns the parts that objects of a LOT play in the player's missions. A mission
// that stands for a pool gives way to those in the pool, of which one is offered each day.
func (p *Player) missionsAt(lot lu.LOT) (parts []cdclient.MissionNPC) {
	for _, part := range p.world.files.MissionsOf(lot) {
		mission, _ := p.world.files.Mission(part.Mission)
		pool := cdclient.Numbers[int32](mission.RandomPool)
		if !mission.IsRandom {
			parts = append(parts, part)
			continue
		}
		if pool == nil { // It is in a pool, and is offered only from there.
			parts = append(parts, cdclient.MissionNPC{Mission: part.Mission, Accepts: part.Accepts})
			continue
		}
		today := int32(anyMission)
		if part.Offers && mission.Unlocked(p.stateOf) {
			today = p.drawFrom(pool)
		}
		for _, id := range pool {
			parts = append(parts, cdclient.MissionNPC{Mission: id, Offers: id == today, Accepts: part.Accepts})
		}
	}
	return parts
}

// drawFrom returns the player's mission of the day, or none while one of the pool is under way.
// It goes by the date and not by chance, so that asking again gives no other.
func (p *Player) drawFrom(pool []int32) int32 {
	if slices.ContainsFunc(pool, func(id int32) bool { return p.Missions[id].underWay() }) {
		return anyMission
	}
	day := uint64(p.instance.timers.Now().Unix()) / (24 * 60 * 60)
	first := int((day + uint64(p.ID)) % uint64(len(pool)))
	for _, id := range slices.Concat(pool[first:], pool[:first]) {
		mission, known := p.world.files.Mission(id)
		if known && mission.Unlocked(p.stateOf) && (mission.Repeatable || p.Missions[id].timesCompleted() == 0) {
			return id
		}
	}
	return anyMission
}

// talkTo opens the dialogues that the object has for the player, of one mission or any, and
// counts the talk towards their tasks.
func (p *Player) talkTo(o *object, only int32) {
	var offered []int32
	for _, part := range p.missionsAt(o.lot) {
		id := part.Mission
		hasDialogue := part.Accepts && p.Missions[id].underWay() || part.Offers && p.mayAccept(id)
		if hasDialogue && (only == anyMission || only == id) && !slices.Contains(offered, id) {
			offered = append(offered, id)
			p.send(&lu.OfferMission{Subject: o.id, MissionID: id, Offerer: o.id})
			p.tell(&lu.OfferMission{MissionID: id, Offerer: o.id})
		}
	}
	p.raise(event{kind: talkTask, target: int32(o.lot)})
}

func (p *Player) offerLinkedMission(m *lu.RequestLinkedMission) error {
	o, err := p.usable(m.Subject)
	if err == nil {
		p.talkTo(o, anyMission)
	}
	return err
}

func (p *Player) chooseReward(m *lu.RespondToMission) error {
	p.choice = choice{m.MissionID, m.RewardItem}
	return nil
}

// confirmMission accepts a mission or hands it in, whichever the player's record allows.
func (p *Player) confirmMission(m *lu.MissionDialogueOK) error {
	id := m.MissionID
	giver, err := p.usable(m.Subject)
	if err != nil {
		return err
	}
	for _, part := range p.missionsAt(giver.lot) {
		switch {
		case part.Mission != id:
		case part.Accepts && p.Missions[id].is(lu.MissionStateReadyToComplete):
			return p.handIn(giver, id)
		case part.Offers && !m.IsComplete && p.mayAccept(id):
			return p.takeUp(giver, id)
		}
	}
	return fmt.Errorf("the player can neither accept mission %d here, nor hand it in", id)
}

func (p *Player) takeUp(giver *object, id int32) error {
	err := p.transact(func() error {
		p.accept(id)
		if giver.script.accepted != nil {
			giver.script.accepted(p, id)
		}
		return p.skipBlockYard(id)
	})
	if err != nil {
		p.notice("The mission was not accepted: " + err.Error() + ".")
	}
	return err
}

func (p *Player) handIn(giver *object, id int32) error {
	err := p.transact(func() error {
		if err := p.complete(id); err != nil || giver.script.handedIn == nil {
			return err
		}
		return giver.script.handedIn(p, id)
	})
	if err != nil {
		p.notice("The mission was not handed in: " + err.Error() + ".")
	}
	return err
}

// accept starts a mission within a transaction, and counts what the player has already.
func (p *Player) accept(id int32) {
	tasks := p.world.tasks.byMission[id]
	record := p.Missions[id]
	if record.Order == 0 {
		record.Order = len(p.Missions) + 1
	}
	record.State, record.Counts, record.Collected = record.stateUnderWay(false), make([]int32, len(tasks)), nil
	p.setRecord(id, record)
	p.tell(&lu.NotifyMission{MissionID: id, MissionState: record.State})
	if tasks != nil {
		p.advance(id, func(i int, record *MissionRecord) { record.Counts[i], _ = p.standing(&tasks[i]) })
	}
}

// completeByScript completes a mission whatever its tasks are, unless the database lacks it
// or the player has completed it before. It runs within a transaction.
func (p *Player) completeByScript(id int32) error {
	if _, known := p.world.files.Mission(id); !known || p.Missions[id].timesCompleted() > 0 {
		return nil
	}
	if !p.Missions[id].underWay() {
		p.accept(id)
	}
	if p.Missions[id].timesCompleted() > 0 { // It is an achievement whose tasks were done already.
		return nil
	}
	return p.complete(id)
}

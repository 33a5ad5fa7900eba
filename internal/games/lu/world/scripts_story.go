package world

import (
	"errors"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

// This file has the scripts of the story's first three zones.

// The Venture Explorer.
const (
	bobsMission, imaginationAchievement        = 173, 664
	bobsImagination                            = 6
	imaginationLOT                      lu.LOT = 935
)

func bobGivesImagination(p *Player, mission int32) error {
	if mission != bobsMission {
		return nil
	}
	err := p.completeByScript(imaginationAchievement)
	p.edit()
	p.Progress.ExtraImagination = max(p.Progress.ExtraImagination, bobsImagination)
	p.instance.afterwards(func() {
		p.refreshGear()
		p.restore(Vitals{Imagination: max(bobsImagination-p.vitals.Imagination, 0)})
	})
	return err
}

func dropImagination(in *instance, crate *object, by *Player) {
	if by != nil && by.most.Imagination > 0 {
		for range in.between(1, 3) {
			in.dropItem(crate, imaginationLOT, by)
		}
	}
}

// Avant Gardens.
const (
	sampleSpawner            = "MaelstromSamples"
	sampleLOT         lu.LOT = 14718
	vacuumItemLOT     lu.LOT = 14592
	cageKeyLOT        lu.LOT = 14553
	cageFlag                 = 74
	maelstromFaction         = 4
	turretLOT         lu.LOT = 6254
	turretLife               = time.Minute
	fanEffect                = 495
	liftWait, liftRun        = 4 * time.Second, 10 * time.Second

	blockYardMission, blockYardAchievement, afterBlockYard = 377, 768, 320
)

var sampleMissions = []int32{1849, 1883}

func showSamples(p *Player, mission int32) {
	if slices.Contains(sampleMissions, mission) {
		p.setSamplesVisible(1)
	}
}

func takeBackVacuum(p *Player, mission int32) error {
	if !slices.Contains(sampleMissions, mission) {
		return nil
	}
	p.setSamplesVisible(0)
	return p.takeLOT(vacuumItemLOT, p.owned(vacuumItemLOT), lu.LootSourceMission)
}

func (p *Player) setSamplesVisible(visible int32) {
	p.instance.eachSpawner(sampleSpawner, func(s *spawner) {
		for _, sample := range s.objects {
			if p.sees(sample) {
				p.send(&lu.NotifyClientObject{Subject: sample.id, Name: "SetVisibility", Param1: visible})
			}
		}
	})
}

// vacuumSample smashes the sample that a client names, if the player and the vacuum are at it.
func vacuumSample(p *Player, vacuum *object, m *lu.FireEventServerSide) error {
	if m.Args != "attemptCollection" {
		return nil
	}
	sample, err := p.usable(m.Sender)
	if err != nil {
		return err
	}
	if sample.lot != sampleLOT || geometry.Distance(sample.position(), vacuum.position()) > reach {
		return errors.New("the vacuum is at no such sample")
	}
	p.instance.smash(sample, p)
	return nil
}

func freeCagedBricks(p *Player, _ *object) error {
	return p.transact(func() error {
		if err := p.setFlag(cageFlag, true); err != nil {
			return err
		}
		return p.takeLOT(cageKeyLOT, min(p.owned(cageKeyLOT), 1), lu.LootSourceMission)
	})
}

func leaveTurret(in *instance, mech *object, _ *Player) {
	in.addForAWhile(turretLOT, lu.Placement{Position: mech.position(), Rotation: upright}, turretLife)
}

func switchFan(in *instance, fan *object, event string) {
	if event == "turnOn" || event == "turnOff" {
		in.turnFan(fan, event == "turnOn")
	}
}

func breakFan(in *instance, fan *object, _ *Player) { in.turnFan(fan, false) }

// turnFan starts or stops a fan, and the volumes of its group that carry its wind.
func (in *instance) turnFan(fan *object, on bool) {
	if on {
		wind := lu.NewPlayFXEffect()
		wind.EffectID, wind.EffectType, wind.Name = fanEffect, "fanOn", "fanOn"
		in.tellViewers(fan, animation("fan-on"))
		in.tellViewers(fan, wind)
	} else {
		in.tellViewers(fan, animation("fan-off"))
		in.tellViewers(fan, &lu.StopFXEffect{Name: "fanOn"})
	}
	for _, name := range fan.groups {
		for _, volume := range in.group(name) {
			in.switchForce(volume, on)
		}
	}
}

// raiseLift gives the builder time to step on, sends the lift up, and smashes it at the top.
func raiseLift(in *instance, lift *object) {
	in.timers.After(liftWait, func() {
		lift.on = true
		in.sendToViewers(lift, lift.platformState())
		in.timers.After(liftRun, func() { in.smash(lift, nil) })
	})
}

// skipBlockYard lets the story pass the fight at Block Yard, which needs properties.
func (p *Player) skipBlockYard(accepted int32) error {
	if accepted != blockYardMission {
		return nil
	}
	for _, id := range []int32{blockYardMission, blockYardAchievement} {
		if err := p.completeByScript(id); err != nil {
			return err
		}
	}
	if _, begun := p.Missions[afterBlockYard]; !begun && p.world.tasks.byMission[afterBlockYard] != nil {
		p.accept(afterBlockYard)
	}
	return nil
}

// Nimbus Station.
const factionMission, factionAchievement = 474, 778

// factions has what joining each one brings, by the reward that the player chooses.
var factions = map[lu.LOT]struct{ flag, mission int32 }{
	6980: {46, 555},
	6979: {47, 544},
	6981: {48, 577},
	6978: {49, 566},
}

func joinFaction(p *Player, mission int32) error {
	faction, chosen := factions[p.choice.item]
	if mission != factionMission || p.choice.mission != mission || !chosen {
		return nil
	}
	for _, id := range []int32{faction.mission, faction.mission + 1, factionAchievement} {
		if err := p.completeByScript(id); err != nil {
			return err
		}
	}
	return p.setFlag(faction.flag, true)
}

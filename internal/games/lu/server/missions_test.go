package server_test

import (
	"regexp"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func offer(by lu.ObjectID, mission int32, then ...wire.Message) []wire.Message {
	return append([]wire.Message{&lu.OfferMission{Subject: by, MissionID: mission, Offerer: by},
		&lu.OfferMission{MissionID: mission, Offerer: by}}, then...)
}

func inState(mission int32, state lu.MissionState) *lu.NotifyMission {
	return &lu.NotifyMission{MissionID: mission, MissionState: state}
}

func (p *player) wantMissions(pattern string) {
	p.t.Helper()
	if !regexp.MustCompile("<mis>" + pattern + "</mis>").MatchString(p.CharacterXML()) {
		p.t.Fatalf("want the missions %s in %s", pattern, p.CharacterXML())
	}
}

func TestAMissionIsPaidOnce(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	giver, target := root.spawn(mayor), root.spawn(baker)
	ann := w.join("Ann")
	ann.use(target)
	ann.use(giver)
	ann.expect(offer(giver, errand)...)

	check(t, ann.AcceptMission(giver, sequel))
	check(t, ann.AcceptMission(giver, taming))
	check(t, ann.AcceptMission(target, errand))
	check(t, ann.CompleteMission(giver, errand))
	check(t, ann.CompleteMission(target, errand))
	ann.expect()
	check(t, ann.AcceptMission(giver, errand))
	check(t, ann.AcceptMission(giver, errand))
	check(t, ann.CompleteMission(target, errand))
	ann.expect(inState(errand, lu.MissionStateActive))

	w = w.restart()
	ann = w.join("Ann")
	ann.wantMissions(`<done/><cur><m id="10" o="1"><sv v="0"/></m></cur>`)
	ann.use(target)
	ann.expect(offer(target, errand,
		&lu.NotifyMissionTask{MissionID: errand, TaskMask: 2, Updates: []float32{1}},
		inState(errand, lu.MissionStateReadyToComplete))...)
	check(t, ann.CompleteMission(giver, errand))
	ann.step(30)
	check(t, ann.CompleteMission(target, errand))
	ann.expect()

	ann.step(-30)
	check(t, ann.CompleteMission(target, errand))
	check(t, ann.CompleteMission(target, errand))
	coins := lu.NewSetCurrency()
	coins.Currency, coins.SourceType, coins.SourceLOT, coins.SourceObject = 100, lu.LootSourceMission, lu.PlayerLOT,
		ann.id
	ann.expect(&lu.NotifyMission{MissionID: errand, SendingRewards: true}, coins,
		&lu.UpdatePlayerStatistic{UpdateID: lu.StatisticCoinsCollected, UpdateValue: 100},
		inState(errand, lu.MissionStateComplete))

	ann = w.restart().join("Ann")
	ann.wantMissions(`<done><m id="10" cct="1" cts="\d{10}"/></done><cur/>`)
	check(t, ann.AcceptMission(giver, errand))
	check(t, ann.CompleteMission(target, errand))
	ann.send(&lu.RequestLinkedMission{Subject: giver, MissionID: errand})
	ann.expect(offer(giver, sequel)...)
	equal(t, "the coins", ann.Coins(), 100)
}

func TestAMissionOfSeveralTasksWithAChoice(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	giver, target, vendor := root.spawn(mayor), root.spawn(baker), root.spawn(grocer)
	check(t, root.AcceptMission(giver, errand))
	root.use(target)
	check(t, root.CompleteMission(target, errand))
	check(t, root.AcceptMission(giver, sequel))
	root.use(vendor)
	root.drain()
	root.use(target)
	root.use(target)
	root.expect(&lu.NotifyMissionTask{MissionID: sequel, TaskMask: 2, Updates: []float32{1}})
	root.use(vendor)
	got := root.expectNames("VendorOpenWindow VendorStatusUpdate NotifyMissionTask NotifyMission")
	equal(t, "the last task", got[2],
		wire.Message(&lu.NotifyMissionTask{Subject: root.id, MissionID: sequel, TaskMask: 4, Updates: []float32{2}}))

	root.send(&lu.RespondToMission{MissionID: sequel, RewardItem: cloak})
	check(t, root.CompleteMission(giver, sequel))
	root.expectNotice("none of its rewards has been chosen")
	root.send(&lu.RespondToMission{MissionID: sequel, RewardItem: pear})
	check(t, root.CompleteMission(giver, sequel))
	root.expectNames("NotifyMission ModifyLEGOScore AddItemToInventoryClientSync NotifyMission")
	root = w.restart().join("Root")
	equal(t, "the reward", []string{root.inventory(), root.saved("char")[0]["ls"]}, []string{"207x2@2", "7"})
}

func TestARewardThatCannotBeSavedStaysDue(t *testing.T) {
	w := start(t, withTown(t))
	root := w.join("Root")
	giver, target := root.spawn(mayor), root.spawn(baker)
	check(t, root.AcceptMission(giver, errand))
	root.use(target)
	root.drain()
	mend := w.breakTable("UPDATE OF coins ON lu_characters")
	check(t, root.CompleteMission(target, errand))
	root.wantSaveFailure()
	mend()
	root = w.join("Root")
	root.wantMissions(`<done/><cur><m id="10" o="1"><sv v="1"/></m></cur>`)
	check(t, root.CompleteMission(target, errand))
	equal(t, "the coins", next[*lu.SetCurrency](root).Currency, 100)
}

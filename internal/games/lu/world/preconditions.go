package world

import (
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The values of [cdclient.Precondition.Type] that are checked. Any other is taken to hold,
// so that it cannot lock players out of what the game lets them do.
const (
	ifWorn            = 0
	ifNotWorn         = 1
	ifOwned           = 2
	ifNotOwned        = 3
	ifMissionDone     = 4
	ifOnMission       = 6
	ifAchievementDone = 7
	ifFlagSet         = 9
	ifLevel           = 22
)

var withoutBrackets = strings.NewReplacer("(", " ", ")", " ", "&", " ")

// meets reports whether the player meets a list of preconditions, and if not tells their
// client of one that fails. All in the list must hold, or all between two "|".
func (p *Player) meets(list string) bool {
	var failed int32
	for alternative := range strings.SplitSeq(withoutBrackets.Replace(list), "|") {
		id, fails := find(cdclient.Numbers[int32](alternative), func(id int32) bool { return !p.holds(id) })
		if !fails {
			return true
		}
		failed = id
	}
	p.tell(&lu.NotifyClientFailedPrecondition{PreconditionID: failed})
	return false
}

func (p *Player) holds(id int32) bool {
	row, known := p.world.files.Precondition(id)
	if !known {
		return true
	}
	anyTarget := func(test func(int32) bool) bool {
		return slices.ContainsFunc(cdclient.Numbers[int32](row.Targets), test)
	}
	isWorn := func(lot int32) bool {
		return slices.ContainsFunc(p.gear.shown, func(it lu.WornItem) bool { return it.LOT == lu.LOT(lot) })
	}
	isOwned := func(lot int32) bool { return p.owned(lu.LOT(lot)) >= max(row.Count, 1) }
	switch row.Type {
	case ifWorn:
		return anyTarget(isWorn)
	case ifNotWorn:
		return !anyTarget(isWorn)
	case ifOwned:
		return anyTarget(isOwned)
	case ifNotOwned:
		return !anyTarget(isOwned)
	case ifMissionDone, ifAchievementDone:
		return anyTarget(func(mission int32) bool { return p.Missions[mission].timesCompleted() > 0 })
	case ifOnMission:
		return anyTarget(func(mission int32) bool { return p.Missions[mission].underWay() })
	case ifFlagSet:
		return anyTarget(p.hasFlag)
	case ifLevel:
		return anyTarget(func(level int32) bool { return p.Progress.level() >= level })
	}
	return true
}

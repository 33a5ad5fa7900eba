package world

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// withTooltip does the client's own arithmetic, in which clearing a bit clears all the
// lower ones too.
func withTooltip(bits uint64, tooltip int32, set bool) uint64 {
	switch {
	case tooltip < 0 || tooltip > 127:
		return bits
	case set:
		return bits | 1<<tooltip
	}
	return bits & (^uint64(1) << tooltip)
}

// saveSoon stores a change to progress that has no answer: at once, or when the disk allows.
func (p *Player) saveSoon() {
	p.unsaved = true
	if p.instance.journal.Fault() == nil {
		p.store(Change{Characters: []CharacterChange{p.takeChange(p.Items)}})
	}
}

func (p *Player) setTooltip(m *lu.SetTooltipFlag) error {
	if bits := withTooltip(p.Progress.Tooltips, m.Tooltip, m.Flag); bits != p.Progress.Tooltips {
		p.Progress.Tooltips = bits
		p.saveSoon()
	}
	return nil
}

func (p *Player) setRocket(m *lu.SetLastCustomBuild) error {
	build := m.TokenizedLOTList
	if err := p.world.config.CheckLength(build); err != nil {
		return err
	}
	if !fitsXML(build) {
		return errors.New("the build has a character that XML forbids")
	}
	if build != p.Progress.Rocket {
		p.Progress.Rocket = build
		p.saveSoon()
	}
	return nil
}

func (ch *Character) hasFlag(id int32) bool {
	_, set := slices.BinarySearch(ch.Progress.Flags, id)
	return set
}

func (p *Player) requestFlag(m *lu.SetFlag) error { return p.setFlag(m.FlagID, m.Flag) }

func (p *Player) setFlag(id int32, on bool) error {
	flags := p.Progress.Flags
	switch i, set := slices.BinarySearch(flags, id); {
	case id < 0:
		return errors.New("a flag's number cannot be negative")
	case set == on:
		return nil
	case set:
		flags = slices.Concat(flags[:i], flags[i+1:])
	case len(flags) >= p.world.config.MaxFlags:
		return fmt.Errorf("the character has %d flags; see --lu-max-flags", len(flags))
	default:
		flags = slices.Concat(flags[:i], []int32{id}, flags[i:])
	}
	return p.transact(func() error {
		p.edit()
		p.Progress.Flags = flags
		p.tell(&lu.NotifyClientFlagChange{Flag: on, FlagID: id})
		p.raise(event{kind: flagTask, target: id})
		return nil
	})
}

func (p *Player) updateStatistic(m *lu.UpdatePlayerStatistic) error {
	if m.UpdateID < 1 || int(m.UpdateID) > len(p.Progress.Statistics) || m.UpdateValue < 0 {
		return fmt.Errorf("statistic %d cannot rise by %d", m.UpdateID, m.UpdateValue)
	}
	p.count(m.UpdateID, m.UpdateValue)
	return nil
}

// count raises a statistic by n, if that is above 0.
func (p *Player) count(statistic lu.Statistic, n int64) {
	if n > 0 {
		p.editLazily()
		total := &p.Progress.Statistics[statistic-1]
		*total = min(*total+uint64(n), math.MaxInt64)
	}
}

// countAndTell also has the client's passport show the new count.
func (p *Player) countAndTell(statistic lu.Statistic, n int64) {
	p.count(statistic, n)
	p.tell(&lu.UpdatePlayerStatistic{UpdateID: statistic, UpdateValue: n})
}

// zoneStatistics has the XML attribute of each name that the client reports.
var zoneStatistics = map[string]string{
	"AchievementsCompleted": "ac",
	"BricksCollected":       "bc",
	"CoinsCollected":        "cc",
	"EnemiesSmashed":        "es",
	"QuickBuildsCompleted":  "qbc",
}

func (p *Player) modifyZoneStatistic(m *lu.ModifyPlayerZoneStatistic) error {
	mapID := m.ZoneID
	if mapID == 0 {
		mapID = p.Place.Map
	}
	if zoneStatistics[m.StatName] == "" || p.world.zones[mapID] == nil {
		return fmt.Errorf("map %d has no statistic %.40q", mapID, m.StatName)
	}
	counts, value := p.Progress.ZoneStatistics[mapID], int64(m.StatValue)
	if !m.Set {
		value += counts[m.StatName]
	}
	p.editLazily()
	p.Progress.ZoneStatistics = with(p.Progress.ZoneStatistics, mapID, with(counts, m.StatName, max(value, 0)))
	return nil
}

func (p *Player) showLeaderboard(m *lu.RequestActivitySummaryLeaderboardData) error {
	noRows, err := lu.FormatLDF(
		lu.LDFEntry{Key: "ADO.Result", Type: lu.LDFTypeBool, Bool: true},
		lu.LDFEntry{Key: "Result.Count", Type: lu.LDFTypeInt32, Int32: 1},
		lu.LDFEntry{Key: "Result[0].RowCount", Type: lu.LDFTypeInt32},
	)
	if err == nil {
		p.send(&lu.SendActivitySummaryLeaderboardData{
			Subject: m.Subject, GameID: m.GameID, InfoType: m.QueryType, Weekly: m.Weekly, LeaderboardData: noRows,
		})
	}
	return err
}

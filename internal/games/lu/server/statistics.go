package server

import (
	"context"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

func (c *connection) updateStatistic(m *lu.UpdatePlayerStatistic) error {
	if m.UpdateID < 1 || int(m.UpdateID) > len(c.player.progress.Statistics) || m.UpdateValue < 0 {
		return fmt.Errorf("statistic %d cannot rise by %d", m.UpdateID, m.UpdateValue)
	}
	c.player.count(m.UpdateID, m.UpdateValue)
	return nil
}

// count raises a statistic by n, which is not negative.
func (p *player) count(statistic lu.Statistic, n int64) {
	total := &p.progress.Statistics[statistic-1]
	*total = min(*total+uint64(n), math.MaxInt64)
	p.changed(progressPart)
}

// zoneStatistics has the XML attribute of each name that the client reports.
var zoneStatistics = map[string]string{
	"AchievementsCompleted": "ac",
	"BricksCollected":       "bc",
	"CoinsCollected":        "cc",
	"EnemiesSmashed":        "es",
	"QuickBuildsCompleted":  "qbc",
}

func (c *connection) modifyZoneStatistic(m *lu.ModifyPlayerZoneStatistic) error {
	p, mapID := c.player, m.ZoneID
	if mapID == 0 {
		mapID = p.place.Map
	}
	if zoneStatistics[m.StatName] == "" || zones[mapID].checksum == 0 {
		return fmt.Errorf("map %d has no statistic %.40q", mapID, m.StatName)
	}
	zone, value := p.progress.ZoneStatistics[mapID], int64(m.StatValue)
	if !m.Set {
		value += zone[m.StatName]
	}
	p.progress.ZoneStatistics = put(p.progress.ZoneStatistics, mapID, put(zone, m.StatName, max(value, 0)))
	p.changed(progressPart)
	return nil
}

func (c *connection) showLeaderboard(m *lu.RequestActivitySummaryLeaderboardData) error {
	noRows, err := lu.FormatLDF(
		lu.LDFEntry{Key: "ADO.Result", Type: lu.LDFTypeBool, Bool: true},
		lu.LDFEntry{Key: "Result.Count", Type: lu.LDFTypeInt32, Int32: 1},
		lu.LDFEntry{Key: "Result[0].RowCount", Type: lu.LDFTypeInt32},
	)
	if err == nil {
		c.send(&lu.SendActivitySummaryLeaderboardData{
			Subject: m.Subject, GameID: m.GameID, InfoType: m.QueryType, Weekly: m.Weekly, LeaderboardData: noRows,
		})
	}
	return err
}

func (t *transaction) addScore(p *player, n int64) {
	total := p.progress.Score + n
	t.write(func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE lu_characters SET progress = json_set(progress, '$.score', ?) WHERE id = ?", total, p.id)
		return err
	})
	t.then(func() {
		p.progress.Score = total
		p.tell(&lu.ModifyLEGOScore{Score: n, SourceType: lu.LootSourceMission})
	})
}

package server

import (
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

// deathLoss returns what a death in a map takes of so many coins. Where the game's
// database is silent, that is a hundredth, from 1 to 10,000, in the open worlds.
func (s *Server) deathLoss(mapID uint16, coins int64) int64 {
	applies := mapID%100 == 0
	if zone, _ := s.files.Zone(mapID); zone.LoseCoinsOnDeath != nil {
		applies = *zone.LoseCoinsOnDeath
	}
	rule := s.files.WorldConfig()
	if rule.CoinsLostMax == 0 {
		rule = cdclient.WorldConfig{CoinsLostPercent: 0.01, CoinsLostMin: 1, CoinsLostMax: 10_000}
	}
	if !applies || coins < int64(rule.CoinsLostMin) {
		return 0
	}
	return min(max(scaled(coins, rule.CoinsLostPercent), int64(rule.CoinsLostMin)), int64(rule.CoinsLostMax), coins)
}

func (c *connection) smashPlayer(*lu.RequestSmashPlayer) error {
	return c.die(lu.DeathCause{Killer: c.player.id})
}

func (c *connection) requestDeath(m *lu.RequestDie) error {
	if err := c.checkLength(m.Cause.DeathType); err != nil {
		return err
	}
	if !finite(lu.Vec3{X: m.Cause.AngleXZ, Y: m.Cause.AngleY, Z: m.Cause.Force}) {
		return errNotANumber
	}
	return c.die(m.Cause)
}

func (c *connection) die(how lu.DeathCause) error {
	p := c.player
	if p.dead {
		return nil
	}
	p.setDead(true)
	p.count(lu.StatisticTimesSmashed, 1)
	death := lu.NewDie()
	death.ClientDeath, death.Cause = true, how
	p.perform(death)

	if c.deathLoss(p.place.Map, p.coins) <= 0 {
		return nil
	}
	return c.transact(func(t *transaction) {
		loss := c.deathLoss(p.place.Map, p.coins)
		t.purse(p, cause{source: lu.LootSourceDeletion}).add(-loss)
		t.then(func() { p.dropped += loss }) // The client seems to scatter them itself.
	})
}

func (c *connection) resurrect(*lu.RequestResurrect) error {
	if p := c.player; p.dead {
		p.perform(&lu.Resurrect{})
		p.setDead(false)
	}
	return nil
}

func (p *player) setDead(dead bool) {
	p.dead = dead
	p.update(lu.Player{Destroyable: lu.Destroyable{Stats: p.stats()}}, nil)
}

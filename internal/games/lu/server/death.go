package server

import "github.com/retrowire/retrowire/protocol/lu"

// deathLoss is a hundredth of the coins, from 1 to 10,000.
func deathLoss(coins int64) int64 { return min(max(coins/100, 1), 10_000, coins) }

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

	if !deathCostsCoins(p.place.Map) || p.coins == 0 {
		return nil
	}
	return c.transact(func(t *transaction) {
		loss := deathLoss(p.coins)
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

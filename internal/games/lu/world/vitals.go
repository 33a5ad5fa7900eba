package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	// rebuildTime is the length of the animation in which a smashed player comes back. They
	// cannot act in it, so they cannot be hurt either.
	rebuildTime = 4 * time.Second
	// maxVital keeps sums of the files' numbers from overflowing.
	maxVital = 1 << 24
)

// afterRebuild is what a smashed player comes back with, within their maxima.
var afterRebuild = Vitals{Health: 4, Imagination: 6}

func (v Vitals) plus(other Vitals) Vitals {
	sum := func(a, b int32) int32 { return int32(min(max(int64(a)+int64(b), -maxVital), maxVital)) }
	return Vitals{sum(v.Health, other.Health), sum(v.Armor, other.Armor), sum(v.Imagination, other.Imagination)}
}

func (v Vitals) within(most Vitals) Vitals {
	clamp := func(n, most int32) int32 { return max(min(n, most), 0) }
	return Vitals{clamp(v.Health, most.Health), clamp(v.Armor, most.Armor), clamp(v.Imagination, most.Imagination)}
}

// damaged returns what is left after a hit, which takes armour first.
func (v Vitals) damaged(amount int32) Vitals {
	absorbed := min(v.Armor, amount)
	v.Armor -= absorbed
	v.Health = max(v.Health-(amount-absorbed), 0)
	return v
}

// restoreVitals gives a player who enters a zone what they left the last one with.
func (p *Player) restoreVitals() {
	p.gear, p.most = p.findGear()
	p.vitals = p.most
	if saved := p.Progress.Vitals; saved.Health > 0 {
		p.vitals = saved.within(p.most)
	}
}

func (p *Player) vitalsToKeep() Vitals {
	if p.dead {
		return afterRebuild
	}
	return p.vitals
}

func (p *Player) setVitals(v Vitals) {
	if v = v.within(p.most); v != p.vitals {
		p.vitals, p.unsaved = v, true
		p.showVitals()
	}
}

func (p *Player) showVitals() {
	p.update(lu.Player{Destroyable: lu.Destroyable{Stats: p.stats()}}, nil)
}

// restore adds to a living player's vitals. It takes imagination and armour too, but it
// never kills.
func (p *Player) restore(gain Vitals) {
	if p.dead {
		return
	}
	before, after := p.vitals, p.vitals.plus(gain)
	after.Health = max(after.Health, 1)
	p.setVitals(after)
	p.count(lu.StatisticDamageHealed, int64(p.vitals.Health-before.Health))
	p.count(lu.StatisticArmorRepaired, int64(p.vitals.Armor-before.Armor))
	p.count(lu.StatisticImaginationRestored, int64(p.vitals.Imagination-before.Imagination))
	p.count(lu.StatisticImaginationUsed, int64(before.Imagination-p.vitals.Imagination))
}

func (p *Player) isImmune() bool { return p.dead || p.instance.timers.Now().Before(p.immuneUntil) }

// hurt deals the player a hit, unless another has just made them immune.
func (p *Player) hurt(amount int32, by lu.ObjectID) {
	if amount <= 0 || p.isImmune() {
		return
	}
	p.immuneUntil = p.instance.timers.Now().Add(seconds(p.world.files.WorldConfig().ImmunityTime))
	p.count(lu.StatisticDamageTaken, int64(amount))
	after := p.vitals.damaged(p.absorb(amount))
	if after.Health == 0 {
		p.die(lu.DeathCause{Killer: by})
		return
	}
	p.setVitals(after)
	if p.building != nil && p.building.build.Interruptible {
		p.stopBuilding(lu.FailReasonCanceledEarly)
	}
}

func (p *Player) smashSelf(*lu.RequestSmashPlayer) error {
	p.die(lu.DeathCause{Killer: p.ID})
	return nil
}

func (p *Player) requestDeath(m *lu.RequestDie) error {
	if err := p.world.config.CheckLength(m.Cause.DeathType); err != nil {
		return err
	}
	if !geometry.Finite(lu.Vec3{X: m.Cause.AngleXZ, Y: m.Cause.AngleY, Z: m.Cause.Force}) {
		return errNotANumber
	}
	p.die(m.Cause)
	return nil
}

func (p *Player) die(how lu.DeathCause) {
	if p.dead {
		return
	}
	p.stopBuilding(lu.FailReasonCanceledEarly)
	p.dead, p.vitals = true, Vitals{}
	p.showVitals()
	p.count(lu.StatisticTimesSmashed, 1)
	death := lu.NewDie()
	death.ClientDeath, death.Cause = true, how
	p.tellAll(death)
	p.leaveVolumes()

	if loss := p.deathLoss(); loss > 0 {
		_ = p.transact(func() error { // While the disk fails, a death costs nothing.
			p.instance.afterwards(func() { p.droppedCoins += loss }) // The client seems to scatter them itself.
			return p.addCoins(-loss, coinSource{kind: lu.LootSourceDeletion})
		})
	}
}

// deathLoss returns the coins that a death here takes. Where the game's database is
// silent, that is a hundredth, from 1 to 10,000, in the open worlds.
func (p *Player) deathLoss() int64 {
	applies := p.Place.Map%100 == 0
	if says := p.instance.zone.row.LoseCoinsOnDeath; says != nil {
		applies = *says
	}
	rule := p.world.files.WorldConfig()
	if rule.CoinsLostMax == 0 {
		rule = cdclient.WorldConfig{CoinsLostPercent: 0.01, CoinsLostMin: 1, CoinsLostMax: 10_000}
	}
	if !applies || p.Coins < int64(rule.CoinsLostMin) {
		return 0
	}
	loss := max(scaled(p.Coins, rule.CoinsLostPercent), int64(rule.CoinsLostMin))
	return min(loss, int64(rule.CoinsLostMax), p.Coins)
}

// resurrect rebuilds the player. Their client takes them to its checkpoint by itself.
func (p *Player) resurrect(*lu.RequestResurrect) error {
	if !p.dead {
		return nil
	}
	p.tellAll(&lu.Resurrect{})
	p.dead, p.immuneUntil = false, p.instance.timers.Now().Add(rebuildTime)
	p.setVitals(afterRebuild)
	p.expectJump()
	if z := p.instance.zone; p.frame.Position.Y < z.floor && p.world.hasEntrance(p.Character, z, "") {
		p.teleport(p.entrance("").Position)
	}
	return nil
}

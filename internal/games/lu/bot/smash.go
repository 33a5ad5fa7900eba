package bot

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	reach       = 4
	swingPeriod = 600 * time.Millisecond
	// maxBlows ends the attack on what takes no harm, since the game has no refusal.
	maxBlows = 10
	// whim is how much farther than the nearest object a bot may choose to go, so that a crowd spreads out.
	whim = 80
	// shortlist is how many targets a bot chooses at a time, since it costs much to look at every object.
	shortlist = 6
)

// A smasher runs to one object after another, smashes it and picks up the loot. Others may get
// there first, so a blow that does nothing is no fault.
type smasher struct {
	nextBlow time.Time
	blows    int // at the target

	mu       sync.Mutex
	target   client.Object   // zero while there is none
	later    []client.Object // the targets after that
	lastBlow time.Time       // when it was due
	smashed  bool            // The player has been, and must be rebuilt.
}

// died takes the server's word that an object or a player is smashed.
func (p *player) died(m *lu.Die, self lu.ObjectID) {
	s := &p.smasher
	s.mu.Lock()
	defer s.mu.Unlock()
	s.later = slices.DeleteFunc(s.later, func(o client.Object) bool { return o.ID == m.Subject })
	switch m.Subject {
	case self:
		s.smashed = true
	case s.target.ID:
		s.target = client.Object{}
		if m.Cause.Killer == self {
			p.Measure("smash", s.lastBlow)
		}
	}
}

// smash does what is due besides the bot's move, and turns it to its target.
func (p *player) smash(ctx context.Context, due time.Time) error {
	if err := errors.Join(p.rebuild(ctx), p.pickUpLoot()); err != nil {
		return err
	}
	s := &p.smasher
	s.mu.Lock()
	if s.target.ID == 0 || s.blows == maxBlows {
		s.target, s.blows = p.nextTarget(), 0
	}
	target := s.target
	strikes := target.ID != 0 && p.distanceTo(target) <= reach && !due.Before(s.nextBlow)
	if strikes {
		s.lastBlow = due
	}
	s.mu.Unlock()

	switch {
	case target.ID == 0:
		p.walk.Step()
	case p.distanceTo(target) > reach:
		p.walk.StepTowards(float64(target.Position.X-p.home.X), float64(target.Position.Z-p.home.Z))
	case strikes:
		s.blows, s.nextBlow = s.blows+1, due.Add(swingPeriod)
		p.Sent()
		return p.Cast(ctx, skill.BareHand, target.ID)
	}
	return nil
}

func (p *player) distanceTo(o client.Object) float64 {
	return math.Hypot(float64(o.Position.X-p.home.X)-p.walk.X, float64(o.Position.Z-p.home.Z)-p.walk.Y)
}

// nextTarget is called with the smasher's lock held.
func (p *player) nextTarget() (target client.Object) {
	s := &p.smasher
	if len(s.later) == 0 {
		s.later = p.chooseTargets()
	}
	if len(s.later) > 0 {
		target, s.later = s.later[0], s.later[1:]
	}
	return target
}

// chooseTargets returns the best first.
func (p *player) chooseTargets() (targets []client.Object) {
	var distances []float64
	for _, o := range p.Objects() {
		distance := p.distanceTo(o) + whim*rand.Float64()
		if rank, _ := slices.BinarySearch(distances, distance); o.Health > 0 && rank < shortlist {
			kept := min(len(targets), shortlist-1)
			targets, distances = slices.Insert(targets[:kept], rank, o), slices.Insert(distances[:kept], rank, distance)
		}
	}
	return targets
}

func (p *player) pickUpLoot() error {
	for _, drop := range p.Drops() {
		p.Sent()
		if err := p.PickUp(drop); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) rebuild(ctx context.Context) error {
	s := &p.smasher
	s.mu.Lock()
	smashed := s.smashed
	s.smashed = false
	s.mu.Unlock()
	if !smashed {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, p.Timeout())
	defer cancel()
	p.Sent()
	err := p.Resurrect(limited)
	if errors.Is(err, context.DeadlineExceeded) {
		p.Fault(bot.NoAnswer, "waited %v to be rebuilt", p.Timeout())
		return nil
	}
	return err
}

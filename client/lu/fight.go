package lu

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	// swingPeriod is the pace at which Smash strikes, which is about that of a player.
	swingPeriod = 500 * time.Millisecond
	// maxCastParts bounds the syncs and impacts of one cast, since a tree can lead back to itself.
	maxCastParts = 256
)

var errNoFiles = errors.New("only the game's files say what a skill sends: set Config.Files")

// Smash strikes an object with the bare hand until it is gone. The player must stand within
// its reach. The game has no refusal: for an object that takes no harm, it waits for ctx.
func (c *Client) Smash(ctx context.Context, object lu.ObjectID) error {
	isGone := func() bool {
		return read(c, func(v *view) bool {
			_, known := v.keys[object]
			return !known
		})
	}
	for !isGone() {
		if err := c.Cast(ctx, skill.BareHand, object); err != nil {
			return err
		}
		swing, cancel := context.WithTimeout(ctx, swingPeriod)
		err := c.Until(swing, isGone)
		cancel()
		if err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
			return err
		}
	}
	return c.Sync(ctx) // The loot follows the death.
}

// Cast uses a skill on a target, or with 0 on none, and says that all of it hit. It returns
// once the parts that come after a delay have been sent too.
func (c *Client) Cast(ctx context.Context, skillID int32, target lu.ObjectID) error {
	if c.config.Files == nil {
		return errNoFiles
	}
	self, trees := c.Self().ID, c.config.Files.skills
	cast, found := trees.Cast(skillID, self, target)
	if !found {
		return fmt.Errorf("the game's database has no skill %d", skillID)
	}
	choices := skill.Choices{NewID: func() lu.ObjectID { return lu.ObjectID(c.handles.Add(1)) }}
	bits, result, err := trees.Write(cast, choices)
	if err != nil {
		return fmt.Errorf("skill %d: %w", skillID, err)
	}
	start := lu.NewStartSkill()
	start.Originator, start.Target, start.Behaviors = self, target, bits
	start.SkillID, start.SkillHandle = uint32(skillID), c.handles.Add(1)
	if err := c.act(start); err != nil {
		return err
	}

	parts := result.Pending
	for sent := 0; len(parts) > 0 && sent < maxCastParts; sent++ {
		more, err := c.sendPart(ctx, start.SkillHandle, parts[0], choices)
		if err != nil {
			return fmt.Errorf("skill %d: %w", skillID, err)
		}
		parts = append(parts[1:], more...)
	}
	return nil
}

// sendPart sends a later part of a cast, and returns those that it leads to.
func (c *Client) sendPart(ctx context.Context, handle uint32, part skill.Pending, choices skill.Choices) ([]skill.Pending, error) {
	if part.Carrier == skill.ByServer {
		return nil, nil
	}
	var more []skill.Pending
	for i := range part.Times {
		select {
		case <-time.After(part.Delay):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		bits, result, err := c.config.Files.skills.Write(part.Cast, choices)
		if err != nil {
			return nil, err
		}
		var m lu.GameMessage = &lu.SyncSkill{
			Done: i == part.Times-1, Behaviors: bits, BehaviorHandle: part.Handle, SkillHandle: handle,
		}
		if part.Carrier == skill.ByProjectile {
			m = &lu.RequestServerProjectileImpact{Projectile: part.Projectile, Target: part.Cast.Target, Behaviors: bits}
		}
		if err := c.act(m); err != nil {
			return nil, err
		}
		more = append(more, result.Pending...)
	}
	return more, nil
}

// Resurrect rebuilds a player who has been smashed. Their health comes back a few seconds later.
func (c *Client) Resurrect(ctx context.Context) error {
	self := c.Self().ID
	_, err := c.session.Await(ctx, func() error { return c.act(new(lu.RequestResurrect)) }, func(m wire.Message) bool {
		rebuilt, ok := m.(*lu.Resurrect)
		return ok && rebuilt.Subject == self
	})
	return err
}

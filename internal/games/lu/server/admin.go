package server

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

// The vendor that /coins names, for want of a real one. The LOT is a vendor's.
const (
	standInVendor    lu.ObjectID = 0x0400_4000_0000_0000
	standInVendorLOT lu.LOT      = 1867
)

func (c *connection) dropCoinsCommand(args string) error {
	n, err := parseInt(args, 1, math.MaxInt32)
	if err == nil {
		c.player.dropCoins(int32(n))
	}
	return err
}

func (c *connection) coinsCommand(args string) error {
	words := strings.Fields(args)
	if len(words) != 2 {
		return errUsage
	}
	n, err := parseInt(words[0], math.MinInt64, math.MaxInt64)
	if err != nil {
		return err
	}
	source, err := parseSource(words[1])
	if err != nil {
		return err
	}
	p := c.player
	why := cause{source: source, position: p.frame.Position, vendor: standInVendor, vendorLOT: standInVendorLOT, trade: c.newPassingID()}
	return c.transact(func(t *transaction) { t.purse(p, why).add(n) })
}

func (c *connection) scoreCommand(args string) error {
	n, err := parseInt(args, math.MinInt32, math.MaxInt32)
	if p := c.player; err == nil {
		n = max(n, -p.progress.Score)
		p.progress.Score += n
		if err = p.keepOrUndo(func() { p.progress.Score -= n }); err == nil {
			p.tell(&lu.ModifyLEGOScore{Score: n})
		}
	}
	return err
}

func (c *connection) teleportCommand(args string) error {
	xyz, err := parseFloats(args, 3)
	if err == nil {
		c.player.teleport(lu.Vec3{X: xyz[0], Y: xyz[1], Z: xyz[2]})
	}
	return err
}

func (c *connection) checkpointCommand(args string) error {
	if args != "" {
		return errUsage
	}
	p := c.player
	former := p.progress.Checkpoints
	p.progress.Checkpoints = put(maps.Clone(former), p.place.Map, p.frame.Position)
	if err := p.keepOrUndo(func() { p.progress.Checkpoints = former }); err != nil {
		return err
	}
	p.tellCheckpoint()
	return nil
}

func (c *connection) zoneCommand(args string) error {
	mapID, err := parseMap(args)
	if err == nil {
		c.player.progress.Rocket = ""
		c.transfer(mapID)
	}
	return err
}

func (c *connection) launchCommand(args string) error {
	mapID, err := parseMap(args)
	if err == nil {
		c.transfer(mapID)
	}
	return err
}

func (c *connection) tooltipCommand(args string) error {
	id, err := parseInt(args, 0, math.MaxInt32)
	if err == nil {
		c.player.tell(&lu.Help{HelpID: int32(id)})
	}
	return err
}

func (c *connection) announceCommand(text string) error {
	if text == "" {
		return errUsage
	}
	if c.maySay(text) {
		c.announce(text)
	}
	return nil
}

func (c *connection) gmCommand(args string) error {
	n, err := parseInt(args, 0, int64(lu.GMLevelOperator))
	if p, level := c.player, lu.GMLevel(n); err == nil {
		former := p.progress.GMLevel
		p.progress.GMLevel = level
		if err := p.keepOrUndo(func() { p.progress.GMLevel = former }); err != nil {
			return err
		}
		p.tell(&lu.SetGMLevel{Override: true, Level: level})
		p.tell(&lu.UpdateChatMode{Level: level})
		p.update(lu.Player{Character: lu.Character{Status: p.status()}}, nil)
	}
	return err
}

func (c *connection) gravityCommand(args string) error {
	scale, err := parseFloats(args, 1)
	if err != nil || scale[0] < 0 {
		return errUsage
	}
	p := c.player
	p.gravity = scale[0]
	p.tell(&lu.SetGravityScale{Scale: p.gravity})
	p.update(lu.Player{Physics: lu.ControllablePhysics{Multipliers: p.multipliers()}}, p)
	return nil
}

func (c *connection) jetpackCommand(args string) error {
	if args != "" {
		return errUsage
	}
	p, m := c.player, lu.NewSetJetPackMode()
	if p.jetpack = !p.jetpack; p.jetpack {
		m.Use, m.BypassChecks, m.EffectID = true, true, jetpackEffect
	}
	p.perform(m)
	return nil
}

func (c *connection) giveCommand(args string) error {
	words := append(strings.Fields(args), "1")
	if len(words) < 2 || len(words) > 3 {
		return errUsage
	}
	lot, err := parseInt(words[0], 0, math.MaxInt32)
	if err != nil {
		return err
	}
	n, err := parseInt(words[1], 1, math.MaxInt32)
	if err != nil {
		return err
	}
	if _, known := c.files.Item(lu.LOT(lot)); !known {
		return fmt.Errorf("the game's database, which --lu-files names, has no item of LOT %d", lot)
	}
	return c.transact(func(t *transaction) {
		t.bags(c.player).add(item{lot: lu.LOT(lot), count: int32(n)}, lu.LootSourceModeration)
	})
}

func (c *connection) rocketCommand(name string) error {
	to := c.player
	if here := to.instance.seen; name != "" {
		i := slices.IndexFunc(here, func(p *player) bool { return strings.EqualFold(p.name, name) })
		if i < 0 {
			return errors.New("nobody of that name is here")
		}
		to = here[i]
	}
	return c.transact(func(t *transaction) {
		t.bags(to).add(item{lot: rocketLOT, count: 1}, lu.LootSourceModeration)
	})
}

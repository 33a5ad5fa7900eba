package server

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

// The vendor that /coins names, for want of a real one. The LOT is a vendor's.
const (
	standInVendor    lu.ObjectID = 0x0400_4000_0000_0000
	standInVendorLOT lu.LOT      = 1867
)

func parseInt(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, errUsage
	}
	return n, nil
}

// parseFloats takes exactly count finite numbers.
func parseFloats(text string, count int) (numbers []float32, err error) {
	for word := range strings.FieldsSeq(text) {
		n, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, errUsage
		}
		numbers = append(numbers, float32(n))
	}
	if len(numbers) != count {
		return nil, errUsage
	}
	return numbers, nil
}

// parseSource takes a source's name in any case, with or without its underscore, or
// its number.
func parseSource(text string) (lu.LootSource, error) {
	bare := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	if bare(text) == "death" {
		return lu.LootSourceDeletion, nil
	}
	var names []string
	for source := range lu.LootSourceRelocate + 1 {
		if bare(text) == bare(source.String()) || text == strconv.Itoa(int(source)) {
			return source, nil
		}
		names = append(names, source.String())
	}
	return 0, fmt.Errorf("the causes are death, %s", strings.Join(names, ", "))
}

func parseMap(text string) (uint16, error) {
	id, err := parseInt(text, 0, math.MaxUint16)
	if err == nil && zones[uint16(id)].checksum == 0 {
		err = fmt.Errorf("there is no zone %d; choose from %v", id, slices.Sorted(maps.Keys(zones)))
	}
	return uint16(id), err
}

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

// describeObject answers a developer's question about an object in the zone.
func (c *connection) describeObject(m *lu.RequestServerObjectInfo) error {
	p := c.player
	if p.gmLevel() < lu.GMLevelDeveloper {
		return fmt.Errorf("it needs GM level %d", lu.GMLevelDeveloper)
	}
	if target := p.instance.player(m.TargetForReport); target != nil {
		at := target.frame.Position
		p.notice(fmt.Sprintf("%d is the player %s, at %g %g %g, with %d coins.", target.id, target.name, at.X, at.Y, at.Z, target.coins))
	} else if o := p.instance.object(m.TargetForReport); o != nil {
		at := o.placement.Position
		p.notice(fmt.Sprintf("%d is of LOT %d, at %g %g %g.", o.id, o.lot, at.X, at.Y, at.Z))
	} else {
		p.notice(fmt.Sprintf("%d is nothing in this zone.", m.TargetForReport))
	}
	return nil
}

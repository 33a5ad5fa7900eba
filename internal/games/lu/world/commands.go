package world

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The vendor that /coins names, for want of a real one. The LOT is a vendor's.
const (
	standInVendor           = placedIDs
	standInVendorLOT lu.LOT = 1867
)

// Commands returns the admins' commands that act within a zone. Each takes the locks it needs.
func Commands() []command.Command[*Player] {
	row := func(name, usage, help string, run func(*Player, string) error) command.Command[*Player] {
		return command.Command[*Player]{Name: name, Usage: usage, Help: help, Admin: true, Run: run}
	}
	locked := func(run func(*Player, string) error) func(*Player, string) error {
		return func(p *Player, args string) (err error) {
			p.whileHere(func() { err = run(p, args) })
			return err
		}
	}
	return []command.Command[*Player]{
		row("dropcoins", "N", "drops coins for you to pick up", locked((*Player).dropCoinsCommand)),
		row("coins", "N CAUSE", "gains or loses coins as mission, vendor, mail or another source",
			locked((*Player).coinsCommand)),
		row("give", "LOT [N]", "puts an item, or N of it, into your bags", locked((*Player).giveCommand)),
		row("rocket", "[NAME]", "gives you a rocket, or a player who is here", locked((*Player).rocketCommand)),
		row("finish", "MISSION [NAME]", "counts a mission's tasks as done, for you or a player who is here",
			locked((*Player).finishCommand)),
		row("minigame", "LOT SCORE N [NAME]", "reports a minigame's score, for you or a player who is here",
			locked((*Player).minigameCommand)),
		row("spawn", "LOT", "places an object where you stand, for good", (*Player).spawnCommand),
		row("despawn", "[LOT|ID]", "removes the nearest object that an admin has placed", (*Player).despawnCommand),
		row("score", "N", "gains or loses score", locked((*Player).scoreCommand)),
		row("teleport", "X Y Z", "moves you within the zone", locked((*Player).teleportCommand)),
		row("checkpoint", "", "has you arrive and come back to life where you stand",
			locked((*Player).checkpointCommand)),
		row("zone", "ID", "changes zone, without your rocket", locked((*Player).zoneCommand)),
		row("launch", "ID", "changes zone with your rocket", locked((*Player).launchCommand)),
		row("tooltip", "ID", "shows a one-time tooltip", locked((*Player).tooltipCommand)),
		row("gm", "LEVEL", "sets your GM level, from 0 to 9", locked((*Player).gmCommand)),
		row("gravity", "N", "scales your gravity, where 1 is normal", locked((*Player).gravityCommand)),
		row("jetpack", "", "puts a jetpack on, or takes it off", locked((*Player).jetpackCommand)),
	}
}

func (p *Player) dropCoinsCommand(args string) error {
	n, err := parseInt(args, 1, math.MaxInt32)
	if err == nil {
		p.dropCoins(p.ID, p.frame.Position, int32(n))
	}
	return err
}

func (p *Player) coinsCommand(args string) error {
	words := strings.Fields(args)
	if len(words) != 2 {
		return command.ErrUsage
	}
	n, err := parseInt(words[0], math.MinInt64, math.MaxInt64)
	if err != nil {
		return err
	}
	kind, err := parseSource(words[1])
	if err != nil {
		return err
	}
	source := coinSource{
		kind: kind, position: p.frame.Position, vendor: standInVendor, vendorLOT: standInVendorLOT,
		trade: p.instance.newTransientID(),
	}
	return p.transact(func() error { return p.addCoins(n, source) })
}

func (p *Player) giveCommand(args string) error {
	words := append(strings.Fields(args), "1")
	if len(words) < 2 || len(words) > 3 {
		return command.ErrUsage
	}
	lot, err := parseInt(words[0], 0, math.MaxInt32)
	if err != nil {
		return err
	}
	n, err := parseInt(words[1], 1, math.MaxInt32)
	if err != nil {
		return err
	}
	if _, known := p.world.files.Item(lu.LOT(lot)); !known {
		return fmt.Errorf("the game's database, which --lu-files names, has no item of LOT %d", lot)
	}
	return p.transact(func() error { return p.addItem(Item{LOT: lu.LOT(lot), Count: int32(n)}, lu.LootSourceModeration) })
}

// selfOr returns the player here who has the name, or p if that is empty. The exact spelling
// comes first, since two old names may count as the same.
func (p *Player) selfOr(name string) (*Player, error) {
	if name == "" {
		return p, nil
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, names.Equal} {
		if found, ok := find(p.instance.present, func(other *Player) bool { return same(other.Name, name) }); ok {
			return found, nil
		}
	}
	return nil, errors.New("nobody of that name is here")
}

func (p *Player) rocketCommand(name string) error {
	to, err := p.selfOr(name)
	if err != nil {
		return err
	}
	return p.transact(func() error { return to.addItem(Item{LOT: rocketLOT, Count: 1}, lu.LootSourceModeration) })
}

func (p *Player) finishCommand(args string) error {
	number, name, _ := strings.Cut(args, " ")
	mission, err := parseInt(number, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	to, err := p.selfOr(strings.TrimSpace(name))
	if err != nil {
		return err
	}
	return to.finishTasks(int32(mission))
}

func (p *Player) minigameCommand(args string) error {
	words := strings.Fields(args)
	if len(words) < 3 {
		return command.ErrUsage
	}
	lot, lotErr := parseInt(words[0], 1, math.MaxInt32)
	score, scoreErr := parseInt(words[2], 0, math.MaxInt32)
	to, nameErr := p.selfOr(strings.Join(words[3:], " "))
	if err := errors.Join(lotErr, scoreErr, nameErr); err != nil {
		return err
	}
	to.raise(event{kind: minigameTask, target: int32(lot), name: words[1], detail: int32(score)})
	return nil
}

func (p *Player) scoreCommand(args string) error {
	n, err := parseInt(args, math.MinInt32, math.MaxInt32)
	if err != nil {
		return err
	}
	return p.transact(func() error {
		p.addScore(max(n, -p.Progress.Score), lu.LootSourceNone)
		return nil
	})
}

func (p *Player) teleportCommand(args string) error {
	xyz, err := parseFloats(args, 3)
	if err == nil {
		p.teleport(lu.Vec3{X: xyz[0], Y: xyz[1], Z: xyz[2]})
	}
	return err
}

func (p *Player) checkpointCommand(args string) error {
	if args != "" {
		return command.ErrUsage
	}
	return p.setCheckpoint(lu.Placement{Position: p.frame.Position, Rotation: upright})
}

func (p *Player) zoneCommand(args string) error   { return p.travelByCommand(args, "") }
func (p *Player) launchCommand(args string) error { return p.travelByCommand(args, p.Progress.Rocket) }

func (p *Player) travelByCommand(args, rocket string) error {
	id, err := parseInt(args, 0, math.MaxUint16)
	if err != nil {
		return err
	}
	if p.world.zones[uint16(id)] == nil {
		return fmt.Errorf("there is no zone %d; choose from %v", id, p.world.Maps())
	}
	if fault := p.instance.journal.Fault(); fault != nil {
		return fault
	}
	p.Progress.Rocket = rocket
	p.travel(uint16(id), "")
	return nil
}

func (p *Player) tooltipCommand(args string) error {
	id, err := parseInt(args, 0, math.MaxInt32)
	if err == nil {
		p.tell(&lu.Help{HelpID: int32(id)})
	}
	return err
}

func (p *Player) gmCommand(args string) error {
	n, err := parseInt(args, 0, int64(lu.GMLevelOperator))
	if err != nil {
		return err
	}
	return p.transact(func() error {
		p.edit()
		p.Progress.GMLevel = lu.GMLevel(n)
		p.tell(&lu.SetGMLevel{Override: true, Level: lu.GMLevel(n)})
		p.tell(&lu.UpdateChatMode{Level: lu.GMLevel(n)})
		p.instance.afterwards(func() { p.update(lu.Player{Character: lu.Character{Status: p.gmStatus()}}, nil) })
		return nil
	})
}

func (p *Player) gravityCommand(args string) error {
	scale, err := parseFloats(args, 1)
	if err != nil || scale[0] < 0 {
		return command.ErrUsage
	}
	p.gravity = scale[0]
	p.tell(&lu.SetGravityScale{Scale: p.gravity})
	p.update(lu.Player{Physics: lu.ControllablePhysics{Multipliers: p.multipliers()}}, p)
	return nil
}

func (p *Player) jetpackCommand(args string) error {
	if args != "" {
		return command.ErrUsage
	}
	p.jetpack = !p.jetpack
	m := lu.NewSetJetPackMode()
	if p.jetpack {
		m.Use, m.BypassChecks, m.EffectID = true, true, jetpackEffect
	}
	p.tellAll(m)
	return nil
}

// describeObject answers a developer's question about an object in the zone.
func (p *Player) describeObject(m *lu.RequestServerObjectInfo) error {
	if p.gmLevel() < lu.GMLevelDeveloper {
		return fmt.Errorf("it needs GM level %d", lu.GMLevelDeveloper)
	}
	id := m.TargetForReport
	switch other, o := p.instance.player(id), p.instance.objects[id]; {
	case other != nil:
		at := other.frame.Position
		p.notice(fmt.Sprintf("%d is the player %s, at %g %g %g, with %d coins.", id, other.Name, at.X, at.Y, at.Z,
			other.Coins))
	case o != nil:
		at := o.position()
		p.notice(fmt.Sprintf("%d is of LOT %d, at %g %g %g.", id, o.lot, at.X, at.Y, at.Z))
	default:
		p.notice(fmt.Sprintf("%d is nothing in this zone.", id))
	}
	return nil
}

func parseInt(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, command.ErrUsage
	}
	return n, nil
}

// parseFloats takes exactly count finite numbers.
func parseFloats(text string, count int) (numbers []float32, err error) {
	for word := range strings.FieldsSeq(text) {
		n, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, command.ErrUsage
		}
		numbers = append(numbers, float32(n))
	}
	if len(numbers) != count {
		return nil, command.ErrUsage
	}
	return numbers, nil
}

// parseSource takes a source's name in any case, with or without its underscore, or its number.
func parseSource(text string) (lu.LootSource, error) {
	bare := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	if bare(text) == "death" {
		return lu.LootSourceDeletion, nil
	}
	var all []string
	for source := range lu.LootSourceRelocate + 1 {
		if bare(text) == bare(source.String()) || text == strconv.Itoa(int(source)) {
			return source, nil
		}
		all = append(all, source.String())
	}
	return 0, fmt.Errorf("the causes are death, %s", strings.Join(all, ", "))
}

package world

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/protocol/uo"
)

// This file has the admins' commands that end with a cursor.

const (
	// maxAdded bounds how many creatures, or items that do not stack, one command makes.
	maxAdded       = 100
	maxSpawnRadius = 50
	// What an admin can set is more than play can reach.
	maxSetSkill, maxSetStat = 200, math.MaxUint8
)

const errNoPlayer refusal = "That is no player."

// askAdmin gives a cursor. It checks again at the answer what may have changed since the command.
func (p *Player) askAdmin(kind uo.TargetKind, prompt string, answer func(target) error) {
	p.tell("%s", prompt)
	p.askTarget(kind, uo.TargetIntentNeutral, func(t target) error {
		if !p.client.Account().Admin {
			return refusal("Only an admin can do that.")
		}
		if err := p.world.mayChange(); err != nil {
			return err
		}
		return answer(t)
	})
}

func (p *Player) askForPlayer(prompt string, answer func(*Player) error) {
	p.askAdmin(uo.TargetKindObject, prompt, func(t target) error {
		if t.mobile == nil || t.mobile.player == nil {
			return errNoPlayer
		}
		return answer(t.mobile.player)
	})
}

// A request is a kind of item or of creature that an admin has named, with the numbers after the name.
type request struct {
	item     *content.Item
	creature *content.Creature
	numbers  []int
}

// parseRequest reads a name and up to as many numbers as there are defaults. The first is an amount.
func (w *World) parseRequest(args string, defaults ...int) (r request, err error) {
	words := strings.Fields(args)
	if len(words) == 0 || len(words) > 1+len(defaults) {
		return r, command.ErrUsage
	}
	r.numbers = defaults
	for i, word := range words[1:] {
		r.numbers[i], err = strconv.Atoi(strings.ReplaceAll(word, ",", ""))
		if err != nil {
			return r, command.ErrUsage
		}
	}
	r.creature = w.config.Content.Creature(words[0])
	if r.creature == nil {
		r.item = w.config.Content.Item(words[0])
	}
	if r.creature == nil && (r.item == nil || slices.Contains([]*content.Item{w.kinds.corpse, w.kinds.fists}, r.item)) {
		return r, fmt.Errorf("there is no item or creature %.40s%s", words[0], w.similarNames(words[0]))
	}
	return r, nil
}

// checkAmount lets a pile be large, if piles count.
func (r request) checkAmount(piles bool) error {
	most := maxAdded
	if piles && r.item != nil && r.item.Stackable {
		most = maxPile
	}
	if r.numbers[0] < 1 || r.numbers[0] > most {
		return fmt.Errorf("the amount must be from 1 to %d", most)
	}
	return nil
}

// similarNames suggests a few of the names that hold what was typed.
func (w *World) similarNames(part string) string {
	const most = 10
	var found []string
	consider := func(name string) {
		if len(found) < most && strings.Contains(strings.ToLower(name), strings.ToLower(part)) {
			found = append(found, name)
		}
	}
	for _, kind := range w.config.Content.Creatures {
		consider(kind.Name)
	}
	for _, kind := range w.config.Content.Items {
		consider(kind.Name)
	}
	if found == nil {
		return ""
	}
	return "; there are " + strings.Join(found, ", ")
}

func add(admin *Player, args string) error {
	w := admin.world
	r, err := w.parseRequest(args, 1)
	if err != nil {
		return err
	}
	if err := r.checkAmount(true); err != nil {
		return err
	}
	admin.askAdmin(uo.TargetKindPlace, "Where shall it be?", func(t target) error {
		if r.item != nil {
			for it := range w.newItems(r.item, r.numbers[0]) {
				w.hideTreasure(it)
				w.putOnGround(it, t.at)
			}
			return nil
		}
		at, err := w.placeFor(r.creature, t.at)
		if err != nil {
			return err
		}
		for range r.numbers[0] {
			m := w.newCreature(w.newCreatureSerial(), r.creature)
			m.creature.kept = true
			m.settleAt(at)
		}
		return nil
	})
	return nil
}

func (w *World) placeFor(kind *content.Creature, at Place) (Place, error) {
	if kind.Swims {
		if surface, ok := w.facets[at.Map].Float(at.Point); ok {
			return Place{Map: at.Map, Point: surface}, nil
		}
		return at, refusal("That creature needs open water.")
	}
	if at, ok := w.standingPlace(at); ok {
		return at, nil
	}
	return at, refusal("There is no room to stand there.")
}

func addToPack(admin *Player, args string) error {
	r, err := admin.world.parseRequest(args, 1)
	if err != nil {
		return err
	}
	if r.item == nil {
		return fmt.Errorf("%s is a creature", r.creature.Name)
	}
	if err := r.checkAmount(true); err != nil {
		return err
	}
	admin.askForPlayer("Who shall have it?", func(p *Player) error {
		p.giveNew(r.item, r.numbers[0])
		return nil
	})
	return nil
}

func placeSpawner(admin *Player, args string) error {
	const defaultRadius = 5
	w := admin.world
	r, err := w.parseRequest(args, 1, defaultRadius)
	if err != nil {
		return err
	}
	if err := r.checkAmount(false); err != nil {
		return err
	}
	order := &SpawnDetails{Kind: strings.Fields(args)[0], Count: r.numbers[0], Radius: r.numbers[1]}
	if order.Radius < 0 || order.Radius > maxSpawnRadius {
		return fmt.Errorf("the range must be from 0 to %d", maxSpawnRadius)
	}
	admin.askAdmin(uo.TargetKindPlace, "Where shall the spawner be?", func(t target) error {
		it := w.newItem(spawnerKind, 1)
		it.fixed, it.details = true, &Details{
			Label: fmt.Sprintf("a spawner of %d %s", order.Count, order.Kind), Spawner: order,
		}
		w.putOnGround(it, t.at)
		w.attachSpawner(it).start()
		return nil
	})
	return nil
}

func remove(admin *Player, _ string) error {
	w := admin.world
	admin.askAdmin(uo.TargetKindObject, "What shall be removed?", func(t target) error {
		switch it := t.item; {
		case t.mobile != nil && t.mobile.creature != nil:
			t.mobile.delete()
		case it == nil || it.kind == sceneryKind || it.fixed && it.wearer != nil:
			return refusal("Only a creature, a spawner or a loose item can be removed.")
		default:
			if s, ok := it.mechanism.(*spawner); ok {
				s.remove()
			}
			w.destroy(it)
		}
		admin.tell("Removed.")
		return nil
	})
	return nil
}

func kill(admin *Player, _ string) error {
	admin.askAdmin(uo.TargetKindObject, "Who shall die?", func(t target) error {
		if t.mobile == nil || t.mobile.dead() {
			return refusal("That is not alive.")
		}
		t.mobile.die()
		return nil
	})
	return nil
}

func raise(admin *Player, _ string) error {
	admin.askAdmin(uo.TargetKindObject, "Who shall be raised? A ghost shows itself in war mode, or point at its corpse.",
		func(t target) error {
			ghost := t.mobile
			if t.item != nil && t.item.detail().Corpse != nil {
				ghost = admin.world.mobiles[t.item.detail().Corpse.Owner]
			}
			if ghost == nil || ghost.player == nil {
				return errNoPlayer
			}
			return ghost.player.revive()
		})
	return nil
}

// set takes a stat by its name or by the first three letters of that, and a skill by RunUO's name.
func set(admin *Player, args string) error {
	words := strings.Fields(args)
	if len(words) != 2 {
		return command.ErrUsage
	}
	value, err := strconv.ParseFloat(words[1], 64)
	if err != nil || math.IsNaN(value) {
		return command.ErrUsage
	}
	named := func(name string) bool { return strings.EqualFold(name, words[0]) }
	stat := slices.IndexFunc(statNames[:], func(name string) bool { return named(name) || named(name[:3]) })
	skill := slices.IndexFunc(content.SkillNames[:], named)
	var change func(*Player)
	switch {
	case stat >= 0 && (value < 1 || value > maxSetStat || value != math.Trunc(value)):
		return fmt.Errorf("a stat is a whole number from 1 to %d", maxSetStat)
	case stat >= 0:
		change = func(p *Player) {
			p.setStat(stat, uint8(value))
			p.restoreGauges()
		}
	case skill < 0:
		return fmt.Errorf("%.40s is none of Str, Dex, Int, %s", words[0], strings.Join(content.SkillNames[:], ", "))
	case value < 0 || value > maxSetSkill:
		return fmt.Errorf("a skill is from 0 to %d", maxSetSkill)
	default:
		change = func(p *Player) { p.setSkill(skill, uint16(math.Round(10*value))) }
	}
	admin.askForPlayer("Whose shall be set?", func(p *Player) error {
		change(p)
		admin.tell("%s of %s is %v.", words[0], p.name, value)
		return nil
	})
	return nil
}

// restoreGauges fills the gauges of one who lives, so that a stat which an admin has raised counts at once.
func (p *Player) restoreGauges() {
	for kind := range gaugeCount {
		if !p.dead() {
			p.setLevel(kind, p.maximum(kind))
		}
	}
}

package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

// rescuePause keeps the way out from becoming everyone's way to travel.
const rescuePause = 5 * time.Minute

// The buttons of the Help dialog. The last two are only for a shard without map files.
const (
	rescueButton = okButton + iota
	liftButton
	lowerButton
)

func (p *Player) greet() {
	p.tell("Welcome to %s, %s.", p.world.config.Name, p.name)
	p.tell(`In town, say "vendor buy" or "bank". Hunt outside it, or take a moongate. The Help button tells more.`)
}

func (p *Player) showHelp() {
	var g gump
	g.text(
		"Double-click your backpack, and drag a weapon onto your paperdoll.",
		`Say "vendor buy" or "vendor sell" by a trader, and "bank" by a banker.`,
		"To fight, go to war mode and double-click a creature. Then loot its corpse.",
		"The farther from town, the harder the creatures. Bandages heal you.",
		"If you die, walk to a healer. Your corpse holds what you carried.",
		"An animal trainer sells horses. A moongate leads to the other cities.",
		"Are you stuck?",
	)
	g.button(rescueButton, "Take me to "+p.world.nearestCity(p.Place).Name)
	if p.facet().IsLevel() {
		g.button(liftButton, "I am under the ground")
		g.button(lowerButton, "I am on a roof")
	}
	g.button(cancelButton, "Close")
	p.showGump(helpGump, &g, func(m *uo.GumpResponse) error {
		switch {
		case m.Button == rescueButton:
			return p.rescue()
		case m.Button == liftButton && p.facet().IsLevel():
			p.placeClientAt(aboveAllGround)
		case m.Button == lowerButton && p.facet().IsLevel():
			p.placeClientAt(p.world.nearestCity(p.Place).Z)
		}
		return nil
	})
}

// rescue takes a player to the nearest city. A ghost, who has nothing to gain by it, may always go.
func (p *Player) rescue() error {
	w, c := p.world, p.character
	if !p.dead() {
		if err := p.checkEscape(); err != nil {
			return err
		}
		if w.now().Before(c.nextRescue) {
			return refusal("You were taken to a city a moment ago. Try again in a few minutes.")
		}
		c.nextRescue = w.now().Add(rescuePause)
	}
	city := w.nearestCity(p.Place)
	p.teleport(city.Place)
	p.tell("You are in %s.", city.Name)
	return nil
}

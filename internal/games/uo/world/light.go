package world

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

// The levels of darkness, as the client counts them.
const (
	dayLight     = 0
	nightLight   = 12
	dungeonLight = 26
)

const (
	gameMinute = 5 * time.Second
	// lightPeriod is less than the 50 s that dusk and dawn take for one level.
	lightPeriod = 20 * time.Second
)

// lightAt follows the game's own clock, which is a minute later for each 16 tiles to the east.
func (w *World) lightAt(at Place) int {
	if w.inRegion(at, func(r *content.Region) bool { return r.Dungeon }) {
		return dungeonLight
	}
	const hour, day = 60, 24 * 60
	const dawn, dusk, twilight = 4 * hour, 22 * hour, 2 * hour
	switch minute := int((w.now().Unix()/int64(gameMinute/time.Second) + int64(at.X/16)) % day); {
	case minute < dawn:
		return nightLight
	case minute < dawn+twilight:
		return nightLight * (dawn + twilight - minute) / twilight
	case minute < dusk:
		return dayLight
	default:
		return nightLight * (minute - dusk) / twilight
	}
}

func (p *Player) updateLight() {
	if light := p.world.lightAt(p.Place); light != p.light {
		p.light = light
		p.send(&uo.GlobalLightLevel{Level: uint8(light)})
	}
}

// grantNightSight lets the player see in the dark, by so many levels.
func (p *Player) grantNightSight(level int) {
	p.nightSight.Stop()
	p.send(&uo.PersonalLightLevel{Serial: p.serial, Level: uint8(level)})
	p.nightSight = p.world.sched.After(p.world.betweenTimes(15*time.Minute, 39*time.Minute), func() {
		p.send(&uo.PersonalLightLevel{Serial: p.serial})
	})
}

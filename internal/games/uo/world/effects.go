package world

import (
	"strings"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// The sounds that the rules make themselves. Items, creatures and spells have their own.
const (
	groundDropSound = 0x42
	liftSound       = 0x57
	coinSound       = 0x32
	eatSound        = 0x3a
	drinkSound      = 0x2d6
	bandageSound    = 0x57
	fizzleSound     = 0x5c
	tranceSound     = 0xf9
	inscribeSound   = 0x249
	travelSound     = 0x1fe
	revivalSound    = 0x214
)

// The graphics of effects that several rules use.
const (
	sparkleEffect = 0x376a
	smokeEffect   = 0x3728
	fizzleEffect  = 0x3735
)

// An animation is one of a body's actions.
type animation struct{ action, frames uint16 }

// gestures has what a player can do by name. The same numbers come in an Animate.
var gestures = map[string]animation{"bow": {32, 5}, "salute": {33, 5}}

func soundAt(at Place, sound uint16) wire.Message {
	m := uo.NewSoundEffect()
	m.Sound, m.X, m.Y = sound, uint16(at.X), uint16(at.Y)
	m.ZHigh, m.Z = int8(at.Z>>8), int8(at.Z)
	return m
}

// showAt sends one message to all the players in sight of a place.
func (w *World) showAt(at Place, m wire.Message) {
	var b broadcast
	for p := range w.playersNear(at, sightRange) {
		p.socket.SendSoon(b.packet(p, m))
	}
}

// playSound does nothing for sound 0, which the content uses for none.
func (w *World) playSound(at Place, sound uint16) {
	if sound != 0 {
		w.showAt(at, soundAt(at, sound))
	}
}

// hear plays the sound of a drop to the player alone, in step with the packets that show it.
func (p *Player) hear(sound uint16) { p.confirm(soundAt(p.Place, sound)) }

func (m *mobile) animate(a animation) {
	m.showAll(&uo.MobileAnimation{Serial: m.serial, Action: a.action, FrameCount: a.frames, RepeatCount: 1})
}

func (p *Player) gesture(name string) error {
	a, known := gestures[strings.ToLower(name)]
	if !known {
		return errNotHere
	}
	return p.perform(a)
}

// animateByNumber allows what a person can do standing, but not the falls of death.
func (p *Player) animateByNumber(action uint32) error {
	const lastStanding, firstGesture, lastGesture = 20, 30, 34
	if action > lastStanding && (action < firstGesture || action > lastGesture) {
		return errNotHere
	}
	return p.perform(animation{uint16(action), 7})
}

func (p *Player) perform(a animation) error {
	switch {
	case p.dead():
		return errDead
	case p.mounted():
		return refusal("You cannot do that while you ride.")
	}
	p.animate(a)
	return nil
}

func effectPoint(at Place) uo.Point { return uo.Point{X: uint16(at.X), Y: uint16(at.Y), Z: int8(at.Z)} }

// showEffect plays an effect on the mobile, which follows it as it moves.
func (m *mobile) showEffect(graphic uint16) {
	m.showAll(&uo.GraphicalEffect{
		Kind: uo.EffectKindOnSource, Source: m.serial, Graphic: graphic,
		From: effectPoint(m.Place), To: effectPoint(m.Place), Speed: 10, Duration: 16, FixedDirection: true,
	})
}

func (m *mobile) showLightning() {
	at := effectPoint(m.Place)
	m.showAll(&uo.GraphicalEffect{Kind: uo.EffectKindLightning, Source: m.serial, From: at, To: at})
}

func (m *mobile) showMissile(graphic uint16, target *mobile) {
	m.showAll(&uo.GraphicalEffect{
		Kind: uo.EffectKindMoving, Source: m.serial, Target: target.serial, Graphic: graphic,
		From: effectPoint(m.Place), To: effectPoint(target.Place), Speed: 10,
	})
}

func (w *World) showEffectAt(at Place, graphic uint16) {
	w.showAt(at, &uo.GraphicalEffect{
		Kind: uo.EffectKindAtPlace, Graphic: graphic, From: effectPoint(at), To: effectPoint(at),
		Speed: 10, Duration: 10, FixedDirection: true,
	})
}

package formula

import "time"

// Circle returns the circle, from 1 to 8, of the spell with that number.
func Circle(spell int) int { return (spell + 7) / 8 }

// ManaCost returns what a spell of that circle takes.
func ManaCost(circle int) int { return [...]int{4, 6, 9, 11, 14, 20, 40, 50}[circle-1] }

// CastTime returns how long a caster stands still.
func CastTime(circle int) time.Duration { return time.Duration(circle+1) * 250 * time.Millisecond }

// CastChance returns the chance that a spell does not fizzle. It is below 0 for
// a spell that is out of the caster's reach, and above 1 for a certain one.
func CastChance(magery float64, circle int, fromScroll bool) float64 {
	if fromScroll {
		circle -= 2
	}
	return (magery - (100*float64(circle-1)/7 - 20)) / 40
}

// SpellDamage scales what a spell rolled, by the caster's skills and the target's Resist.
func SpellDamage(roll int, magery, evaluating, resist float64) float64 {
	edge := (evaluating - resist) / 500
	if evaluating < resist {
		edge = (evaluating - resist) / 200
	}
	return float64(roll) * (1 + edge + (magery-100)/400)
}

// ResistChance returns the chance that the target weakens a spell.
func ResistChance(resist, magery float64, circle int) float64 {
	return max(resist/5, resist-(magery-20)/5-5*float64(circle)) / 2 / 100
}

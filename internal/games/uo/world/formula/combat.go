// Package formula holds the arithmetic of the Renaissance rules: blows, spells,
// healing and learning. Skills are in points, such as 62.5, and a chance is from 0
// to 1. The numbers follow RunUO, and are unconfirmed for the makers' own shards.
package formula

import (
	"math/rand/v2"
	"time"
)

// Between returns a whole number from least to most, both included.
func Between(random *rand.Rand, least, most int) int { return least + random.IntN(most-least+1) }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// SwingDelay returns the time from one blow to the next.
func SwingDelay(stamina, weaponSpeed int) time.Duration {
	return seconds(15000 / float64((stamina+100)*weaponSpeed))
}

// HitChance takes each side's skill with the weapon that it holds.
func HitChance(attack, defense float64) float64 { return (attack + 50) / (2 * (defense + 50)) }

// BlowDamage scales what a weapon rolled, before any shield or armor.
func BlowDamage(roll, strength int, tactics, anatomy float64) int {
	bonus := 1 + float64(strength)/500 + anatomy/500
	if anatomy >= 100 {
		bonus += 0.1
	}
	return int(float64(roll) * (tactics + 50) / 100 * bonus)
}

// Parry returns the chance that a shield is raised in time, and what it then absorbs.
func Parry(skill float64, shieldRating int, arrow bool) (chance float64, absorbed int) {
	rating := skill*float64(shieldRating)/200 + 1
	chance = max((skill-2*rating)/100, 0.01)
	if arrow {
		return chance, int(rating)
	}
	return chance, int(rating / 2)
}

// A BodyPart is where a blow lands.
type BodyPart int

// The parts of a body.
const (
	Neck BodyPart = iota
	Hands
	Arms
	Head
	Legs
	Chest
)

var percentOfBody = [...]int{Neck: 7, Hands: 7, Arms: 14, Head: 15, Legs: 22, Chest: 35}

// StruckPart picks a part by its share of the body.
func StruckPart(random *rand.Rand) BodyPart {
	part := Neck
	for roll := random.IntN(100); roll >= percentOfBody[part]; part++ {
		roll -= percentOfBody[part]
	}
	return part
}

// Share returns the part's share of a rating that covers the whole body.
func (p BodyPart) Share(rating int) float64 { return float64(rating*percentOfBody[p]) / 100 }

// Absorbed returns what armor takes off a blow: from half to all of its rating.
func Absorbed(random *rand.Rand, rating int) int { return Between(random, rating/2, rating) }

// PoisonDamage returns what one tick of poison does to someone with so many hits.
func PoisonDamage(hits int) int { return min(max(1+hits/40, 4), 26) }

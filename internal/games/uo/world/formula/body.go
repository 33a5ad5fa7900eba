package formula

import (
	"math/rand/v2"
	"time"
)

// The times in which one point comes back.
const (
	HitRegeneration     = 11 * time.Second
	StaminaRegeneration = 7 * time.Second
)

// BodyWeight is what a player weighs with nothing on, in stones.
const BodyWeight = 14

// MaxHits returns the health of a player.
func MaxHits(strength int) int { return 50 + strength/2 }

// MaxWeight returns the stones that a player carries with ease, body included.
func MaxWeight(strength int) int { return 40 + strength*7/2 }

// StepStamina returns what a step costs a player of that weight. It is 0 unless they are overloaded.
func StepStamina(weight, strength int, running bool) int {
	const allowance = 4
	excess := weight - MaxWeight(strength) - allowance
	switch {
	case excess <= 0:
		return 0
	case running:
		return 2 * (5 + excess/25)
	}
	return 5 + excess/25
}

// ManaRegeneration returns the time in which one point of mana comes back. Metal
// is the rating of the metal armor that is worn, as a share of the whole body.
func ManaRegeneration(intelligence int, meditation, metal float64, meditating bool) time.Duration {
	const fastest, slowest = 0.5, 7
	mind := min((float64(intelligence)+meditation)/2, 100)
	delay := 7 - 239*mind/2400 + 19*mind*mind/48000 + metal/4
	if meditating {
		delay /= 2
	}
	return seconds(min(max(delay, fastest), slowest))
}

// MeditationChance returns the chance of entering a trance.
func MeditationChance(skill float64, missingMana int) float64 {
	return (50 + 2*(skill-float64(missingMana))) / 100
}

// BandageTime returns how long a healer takes over a bandage.
func BandageTime(dexterity int, onSelf bool) time.Duration {
	switch {
	case onSelf:
		return seconds(9.4 + 0.06*float64(120-dexterity))
	case dexterity >= 100:
		return 3 * time.Second
	case dexterity >= 40:
		return 4 * time.Second
	}
	return 5 * time.Second
}

// BandageChance returns the chance that a bandage helps.
func BandageChance(healing float64) float64 { return (healing + 10) / 100 }

// BandageHits returns what a bandage heals.
func BandageHits(random *rand.Rand, healing, anatomy float64) int {
	return int(anatomy/5) + Between(random, int(healing/5)+3, int(healing/2)+10)
}

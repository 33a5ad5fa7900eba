package formula

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKnownValues(t *testing.T) {
	parryChance, parried := Parry(100, 23, false)
	for name, c := range map[string]struct{ got, want float64 }{
		"a katana's delay at 100 stamina":       {SwingDelay(100, 58).Seconds(), 1.293},
		"the hit chance of equal skills":        {HitChance(70, 70), 0.5},
		"a master's blow":                       {float64(BlowDamage(20, 100, 100, 100)), 45},
		"a beginner's blow":                     {float64(BlowDamage(20, 50, 0, 0)), 11},
		"a heater shield's chance":              {parryChance, 0.75},
		"what a heater shield absorbs":          {float64(parried), 6},
		"a step within the allowance":           {float64(StepStamina(219, 50, true)), 0},
		"a walking step 50 stones past it":      {float64(StepStamina(269, 50, false)), 7},
		"a running step 1 stone past it":        {float64(StepStamina(220, 50, true)), 10},
		"a master's mana":                       {ManaRegeneration(100, 100, 0, false).Seconds(), 1},
		"a master's mana in a trance":           {ManaRegeneration(100, 100, 0, true).Seconds(), 0.5},
		"a bandage on oneself":                  {BandageTime(100, true).Seconds(), 10.6},
		"the circle of Recall":                  {float64(Circle(32)), 4},
		"the first circle with no Magery":       {CastChance(0, 1, false), 0.5},
		"the eighth circle with 100 Magery":     {CastChance(100, 8, false), 0.5},
		"a third circle scroll with no Magery":  {CastChance(0, 3, true), 0.5},
		"a spell on a better resister":          {SpellDamage(10, 100, 50, 70), 9},
		"a master resisting a sixth circle":     {ResistChance(100, 100, 6), 0.27},
		"a gain at 50 of 350 after an even try": {GainChance(50, 350, 0.5, true), 0.375},
	} {
		if math.Abs(c.got-c.want) > 0.001 {
			t.Errorf("%s is %v, want %v", name, c.got, c.want)
		}
	}
}

func TestPartsAreStruckByTheirShares(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var percent [Chest + 1]float64
	for range 100_000 {
		percent[StruckPart(random)] += 0.001
	}
	for part, want := range []float64{7, 7, 14, 15, 22, 35} {
		if math.Abs(percent[part]-want) > 0.5 {
			t.Errorf("part %d took %.1f%% of the blows, want %v", part, percent[part], want)
		}
	}
}

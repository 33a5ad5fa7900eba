package formula

// The most that a player can have, in points.
const (
	SkillCap      = 100
	TotalSkillCap = 700
	StatCap       = 125
	TotalStatCap  = 225
)

// GainChance returns the chance that a try raises its skill by a tenth of a point.
// Total is the sum of all the player's skills, and chance is that of the try itself.
func GainChance(skill, total, chance float64, succeeded bool) float64 {
	const beginner = 10
	if skill < beginner {
		return 1
	}
	room := ((SkillCap-skill)/SkillCap + (TotalSkillCap-total)/TotalSkillCap) / 2
	lesson := 0.2
	if succeeded {
		lesson = 0.5
	}
	return max((room+lesson*(1-chance))/2, 0.01)
}

// StatGainChance returns the chance that a gain in a skill also raises a stat, by that stat's weight in the skill.
func StatGainChance(weight float64) float64 { return weight / 33.3 }

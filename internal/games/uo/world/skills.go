package world

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/world/formula"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// SkillCount is the number of skills that a character has.
const SkillCount = len(content.SkillNames)

const (
	statCount = 3
	// statGainPause is the least time between two gains of one stat, at a gain rate of 1.
	statGainPause = 15 * time.Minute
	minStat       = 10
	skillDelay    = 10 * time.Second // from one use of a skill's button to the next
)

// The ids of the skills that the rules use.
const (
	anatomy    = 1
	parrying   = 5
	evaluating = 16
	healing    = 17
	magery     = 25
	resisting  = 26
	tactics    = 27
	archery    = 31
	swords     = 40
	macing     = 41
	fencing    = 42
	wrestling  = 43
	meditation = 46
)

var statNames = [statCount]string{"strength", "dexterity", "intelligence"}

// statWeights says how much a gain in each skill trains each stat.
var statWeights = map[int][statCount]float64{
	anatomy: {0.15, 0.15, 0.7}, parrying: {0.75, 0.25, 0}, evaluating: {0, 0, 1}, healing: {0.6, 0.6, 0.8},
	magery: {0, 0, 1.5}, resisting: {0.25, 0.25, 0.5}, archery: {0.25, 0.75, 0}, swords: {0.75, 0.25, 0},
	macing: {0.9, 0.1, 0}, fencing: {0.45, 0.55, 0}, wrestling: {0.9, 0.1, 0},
}

// skill returns a skill in points.
func (m *mobile) skill(id int) float64 {
	if m.character != nil {
		return float64(m.character.Skills[id]) / 10
	}
	switch kind := m.creature.kind; id {
	case wrestling:
		return float64(kind.Wrestling)
	case tactics:
		return float64(kind.Tactics)
	case resisting:
		return float64(kind.Resist)
	case magery, evaluating:
		return float64(kind.Magery)
	}
	return 0
}

// try rolls for a use of a skill. A player learns from it, unless it was certain or hopeless.
func (m *mobile) try(skill int, chance float64) bool {
	succeeded := m.world.happens(chance)
	if m.player != nil && chance > 0 && chance < 1 {
		m.player.learnFrom(skill, chance, succeeded, 1)
	}
	return succeeded
}

// practice trains a skill that works by itself, as Tactics does. Weight is how much of a whole try it counts as.
func (m *mobile) practice(skill int, weight float64) {
	if m.player != nil {
		chance := min(m.skill(skill)/formula.SkillCap, 1)
		m.player.learnFrom(skill, chance, m.world.happens(chance), weight)
	}
}

// learnFrom shows the gains of one try together, since the client prints a line for each update.
func (p *Player) learnFrom(skill int, chance float64, succeeded bool, weight float64) {
	w, before := p.world, p.character.Skills
	gainChance := weight * formula.GainChance(p.skill(skill), float64(sum(p.character.Skills[:]))/10, chance, succeeded)
	for range w.config.GainRate {
		if w.happens(gainChance) && p.gainSkill(skill) {
			p.trainStats(skill)
		}
	}
	for id, tenths := range p.character.Skills {
		if tenths != before[id] {
			p.setSkill(id, tenths)
		}
	}
}

// gainSkill adds a tenth of a point. At the total's cap, a skill whose arrow points down gives it up.
func (p *Player) gainSkill(skill int) bool {
	c := p.character
	if c.SkillLocks[skill] != uo.SkillLockUp || c.Skills[skill] >= 10*formula.SkillCap {
		return false
	}
	if sum(c.Skills[:]) >= 10*formula.TotalSkillCap {
		giver := -1
		for id, lock := range c.SkillLocks {
			if lock == uo.SkillLockDown && c.Skills[id] > 0 {
				giver = id
			}
		}
		if giver < 0 {
			return false
		}
		c.Skills[giver]--
	}
	c.Skills[skill]++
	return true
}

func (p *Player) trainStats(skill int) {
	w, c := p.world, p.character
	for stat, weight := range statWeights[skill] {
		if c.StatLocks[stat] != uo.StatLockUp || c.Stats[stat] >= formula.StatCap ||
			w.now().Before(c.nextStatGain[stat]) || !w.happens(formula.StatGainChance(weight)) {
			continue
		}
		if sum(c.Stats[:]) >= formula.TotalStatCap {
			giver := slices.Index(c.StatLocks[:], uo.StatLockDown)
			if giver < 0 || c.Stats[giver] <= minStat {
				continue
			}
			p.setStat(giver, c.Stats[giver]-1)
		}
		c.nextStatGain[stat] = w.now().Add(statGainPause / time.Duration(w.config.GainRate))
		p.setStat(stat, c.Stats[stat]+1)
	}
}

func (p *Player) setSkill(id int, tenths uint16) {
	p.character.Skills[id] = tenths
	p.saveSoon()
	p.send(&uo.SkillsUpdate{Form: uo.SkillsFormOneWithCap, Skill: p.skillState(id)})
}

func (p *Player) setStat(stat int, value uint8) {
	p.character.Stats[stat] = value
	p.saveSoon()
	p.regenerateAll()
	p.confirm(p.ownStatus())
}

func (p *Player) skillState(id int) uo.Skill {
	tenths := p.character.Skills[id]
	return uo.Skill{
		ID: uint16(id), Value: tenths, Base: tenths, Lock: p.character.SkillLocks[id], Cap: 10 * formula.SkillCap,
	}
}

func (p *Player) skills() wire.Message {
	m := &uo.SkillsUpdate{Form: uo.SkillsFormAllWithCaps, Skills: make([]uo.Skill, SkillCount)}
	for id := range m.Skills {
		m.Skills[id] = p.skillState(id)
		m.Skills[id].ID++ // A whole list counts from 1, since 0 ends it.
	}
	return m
}

func (p *Player) lockSkill(m *uo.ChangeSkillLock) {
	if int(m.Skill) < SkillCount && m.Lock <= uo.SkillLockLocked {
		p.character.SkillLocks[m.Skill] = m.Lock
		p.saveSoon()
	}
}

func (p *Player) lockStat(m *uo.StatLockChange) {
	if m.Stat < statCount && m.Lock <= uo.StatLockLocked {
		p.character.StatLocks[m.Stat] = m.Lock
		p.saveSoon()
	}
	p.send(p.statLocks())
}

func (p *Player) statLocks() wire.Message {
	locks := p.character.StatLocks
	return &uo.ExtendedStatus{
		Kind: uo.ExtendedStatusKindLocks, Serial: p.serial,
		StrengthLock: locks[uo.StatStrength], DexterityLock: locks[uo.StatDexterity],
		IntelligenceLock: locks[uo.StatIntelligence],
	}
}

// firstNumber reads the number that a macro's text begins with, or returns -1.
func firstNumber(text string) int {
	word, _, _ := strings.Cut(text, " ")
	number, err := strconv.Atoi(word)
	if err != nil {
		return -1
	}
	return number
}

// useSkill answers a skill's button. The other skills that count here work by themselves.
func (p *Player) useSkill(id int) error {
	missing := p.maximum(mana) - p.level(mana)
	switch {
	case id != meditation:
		return refusal("Of the skills that have a button, only Meditation works on this shard.")
	case p.dead():
		return errDead
	case p.world.now().Before(p.nextSkill):
		return refusal("You must wait a few moments to use another skill.")
	case missing == 0:
		return refusal("You are at peace.")
	}
	p.nextSkill = p.world.now().Add(skillDelay)
	if !p.try(meditation, formula.MeditationChance(p.skill(meditation), missing)) {
		return refusal("You cannot focus your concentration.")
	}
	p.meditating = true
	p.tell("You enter a meditative trance.")
	p.world.playSound(p.Place, tranceSound)
	return nil
}

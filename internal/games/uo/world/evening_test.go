package world

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world/path"
	"github.com/retrowire/retrowire/protocol/uo"
)

// hunt has a player walk up to a creature, fight it to the death of either, and take its gold.
func (p *tester) hunt(prey *mobile) {
	p.request(&uo.AttackRequest{Serial: prey.serial})
	for began := p.world.now(); !prey.deleted && !p.dead() && p.world.now().Sub(began) < 5*time.Minute; {
		if p.Distance(prey.Point) > 1 {
			p.stride(path.Toward(p.Point, prey.Point), 1)
		} else {
			p.shard.wait(walkWait)
		}
	}
	if !prey.deleted || p.dead() {
		return
	}
	corpse := p.shard.itemAt(prey.Place)
	p.doubleClick(corpse.serial)
	if len(corpse.contents) > 0 {
		p.move(corpse.contents[0], p.serial)
	}
}

// The tables and the formulas together must make a game, in which a beginner can win next to town.
func TestANewWarriorBeatsTheOutskirtsAndLosesFartherOut(t *testing.T) {
	const fights = 10
	for name, wins := range map[string][2]int{"Mongbat": {10, 10}, "Skeleton": {9, 10}, "Orc": {5, 10},
		"Dragon": {0, 0}} {
		s, won := newShard(t), 0
		for i := range fights {
			ann := s.join("Ann"+string(rune('a'+i)), at(100*i, 0))
			ann.wear(ann.carried("Katana"))
			ann.hunt(s.spawn(name, at(100*i+8, 3)))
			if ann.has("Gold") > 1000 {
				won++
			}
		}
		wantBetween(t, "wins and lootings against a "+name, won, wins[0], wins[1])
	}
}

package world

import (
	"errors"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// collectibleKey tells a collectible from all others in the game.
func (in *instance) collectibleKey(o *object) int32 {
	return o.config.Int("collectible_id", 0) + int32(in.id.Map)<<8
}

func (p *Player) collect(m *lu.HasBeenCollected) error {
	o, err := p.usable(m.Subject)
	if err != nil {
		return err
	}
	if !o.has(lu.ComponentSetCollectible) {
		return errors.New("the object is no collectible")
	}
	p.raise(event{kind: collectTask, target: int32(o.lot), detail: p.instance.collectibleKey(o)})
	return nil
}

// hasCollected reports whether the collectible has counted for the player, and no task of
// theirs still wants it.
func (p *Player) hasCollected(o *object) (counted bool) {
	key := p.instance.collectibleKey(o)
	for _, id := range p.world.tasks.byEvent[event{kind: collectTask, target: int32(o.lot)}] {
		record, has := p.Missions[id], false
		for _, keys := range record.Collected {
			has = has || slices.Contains(keys, key)
		}
		if !has && record.underWay() {
			return false
		}
		counted = counted || has
	}
	return counted
}

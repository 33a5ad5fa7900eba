package world

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// teammates returns those who share in what the player achieves: the player, and then the
// members of their team who are in the instance.
func (p *Player) teammates() []*Player {
	members := []*Player{p}
	for _, id := range p.world.company.Teammates(p.ID) {
		if other, found := find(p.instance.present, func(other *Player) bool { return other.ID == id }); found {
			members = append(members, other)
		}
	}
	return members
}

// lootOwners returns those of the player's teammates for whom the next item drops.
func (p *Player) lootOwners(members []*Player) []*Player {
	if len(members) == 1 {
		return members
	}
	ids := make([]lu.ObjectID, len(members))
	for i, member := range members {
		ids[i] = member.ID
	}
	owners := p.world.company.ShareItem(ids)
	return slices.DeleteFunc(slices.Clone(members), func(member *Player) bool { return !slices.Contains(owners, member.ID) })
}

package world

import "github.com/retrowire/retrowire/protocol/lu"

// A team is what the rules of a zone need to know of the team that a player is in.
type team struct {
	id       lu.ObjectID
	freeLoot bool // An item drops for all, and is the first taker's. Otherwise they take turns.
	turn     int  // counts the items that this member has caused to drop
}

// SetTeam notes the player's team, or with id 0 that they have none.
func (p *Player) SetTeam(id lu.ObjectID, freeLoot bool) {
	p.whileHere(func() { p.team = team{id: id, freeLoot: freeLoot} })
}

// teammates returns those who share in what the player achieves: the members of their team
// who are in the instance, or else the player alone.
func (p *Player) teammates() []*Player {
	members := []*Player{p}
	for _, other := range p.instance.present {
		if p.team.id != 0 && other.team.id == p.team.id && other != p {
			members = append(members, other)
		}
	}
	return members
}

// lootOwners returns those of the player's teammates for whom the next item drops.
func (p *Player) lootOwners(members []*Player) []*Player {
	if p.team.freeLoot {
		return members
	}
	owner := members[p.team.turn%len(members)]
	p.team.turn++
	return []*Player{owner}
}

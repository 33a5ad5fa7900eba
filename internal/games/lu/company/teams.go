package company

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// MaxTeam is how many players a team has at most.
const MaxTeam = 4

// A team is two or more players who share what they achieve. It is not stored, so its
// messages never wait for the disk.
type team struct {
	members []*person // in the order in which they joined
	leader  *person
	rule    lu.LootRule
	turn    int // counts the items that have been shared out
}

// Teammates returns the others in a player's team.
func (m *Manager) Teammates(id lu.ObjectID) (others []lu.ObjectID) {
	m.as(id, func(p *person) {
		for _, other := range p.team.others(p) {
			others = append(others, other.ID)
		}
	})
	return others
}

// ShareItem returns for which of those who are present the next item drops, by the rule of the
// first one's team: for all of them, or for the one whose turn it is.
func (m *Manager) ShareItem(present []lu.ObjectID) (owners []lu.ObjectID) {
	owners = present
	m.as(present[0], func(p *person) {
		if t := p.team; t != nil && t.rule == lu.LootRuleByTurns {
			// Sorted, the turns go round whoever has made the item drop.
			owners = []lu.ObjectID{slices.Sorted(slices.Values(present))[t.turn%len(present)]}
			t.turn++
		}
	})
	return owners
}

// others returns the members but for one. A nil team has none.
func (t *team) others(p *person) []*person {
	if t == nil {
		return nil
	}
	return without(slices.Clone(t.members), p)
}

func (t *team) isFull() bool { return t != nil && len(t.members) >= MaxTeam }

func (p *person) tell(m lu.GameMessage) {
	m.SetSubject(p.ID)
	p.sendNow(m)
}

func (t *team) tellZoneOf(p *person) {
	for _, other := range t.others(p) {
		other.tell(&lu.TeamSetOffWorldFlag{PlayerID: p.ID, Zone: p.zone})
	}
}

func (p *person) tellOfMember(member *person) {
	p.tell(&lu.TeamAddPlayer{PlayerID: member.ID, PlayerName: member.Name, Zone: member.zone})
}

func (p *person) tellTeamStatus() {
	leader := p.team.leader
	p.tell(&lu.TeamGetStatusResponse{
		LeaderID: leader.ID, LeaderZone: leader.zone, LeaderName: leader.Name, LootRule: p.team.rule,
	})
}

// tellOfTeam names the leader and the other members.
func (p *person) tellOfTeam() {
	p.tell(&lu.TeamSetLeader{PlayerID: p.team.leader.ID})
	for _, other := range p.team.others(p) {
		p.tellOfMember(other)
	}
}

// InviteToTeam passes an invitation on. Any member may invite.
func (m *Manager) InviteToTeam(id lu.ObjectID, name string) {
	m.as(id, func(p *person) {
		guest := m.named(name)
		problem := whyNoTeam(p, guest)
		p.sendNow(&lu.TeamInviteInitialResponse{Failed: problem != "", PlayerName: name})
		if problem != "" {
			p.sendNow(notice(problem))
			return
		}
		var again bool
		guest.wouldTeamUp, again = invited(guest.wouldTeamUp, p)
		if !again {
			guest.sendNow(&lu.TeamInvite{InviterName: p.Name, InviterID: p.ID})
		}
	})
}

// whyNoTeam returns what keeps a guest out of the host's team, or "".
func whyNoTeam(host, guest *person) string {
	switch {
	case !host.online() || !guest.online():
		return "That player is not online."
	case guest == host:
		return "You cannot team up with yourself."
	case guest.tiedTo(Ignore, host):
		return guest.Name + " takes no invitations from " + host.Name + "."
	case guest.team != nil:
		return guest.Name + " is in a team already."
	case host.team.isFull():
		return "The team is full."
	}
	return ""
}

// AnswerTeamInvite takes a player's answer to an invitation.
func (m *Manager) AnswerTeamInvite(id, inviter lu.ObjectID, accepted bool) {
	m.as(id, func(p *person) {
		host := m.people[inviter]
		wasInvited := slices.Contains(p.wouldTeamUp, host)
		p.wouldTeamUp = without(p.wouldTeamUp, host)
		switch problem := whyNoTeam(host, p); {
		case !accepted && wasInvited:
			host.sendNow(notice(p.Name + " has declined to join your team."))
		case !accepted:
		case !wasInvited:
			p.sendNow(notice("That invitation to a team has lapsed."))
		case problem != "":
			p.sendNow(notice(problem))
		default:
			if host.team == nil {
				(&team{leader: host}).add(host)
			}
			host.team.add(p)
		}
	})
}

func (t *team) add(p *person) {
	for _, member := range t.members {
		member.tellOfMember(p)
	}
	t.members, p.team = append(t.members, p), t
	p.tell(&lu.TeamInviteConfirm{LeaderID: t.leader.ID, LeaderZone: t.leader.zone, LeaderName: t.leader.Name, LootRule: t.rule})
	p.tellOfTeam()
}

// DescribeTeam sends a player their team anew, as a client asks in each zone. Without a team
// there is nothing to send, and the client expects nothing.
func (m *Manager) DescribeTeam(id lu.ObjectID) {
	m.as(id, func(p *person) {
		if p.team != nil {
			p.tellTeamStatus()
			p.tellOfTeam()
		}
	})
}

// LeaveTeam takes a player out of their team.
func (m *Manager) LeaveTeam(id lu.ObjectID) {
	m.asMember(id, func(p *person) { p.leaveTeam(false) })
}

// leaveTeam hands the team to its oldest member if the leader goes, and ends it if one is left.
func (p *person) leaveTeam(kicked bool) {
	t := p.team
	if t == nil {
		return
	}
	t.members, p.team = t.others(p), nil
	if t.leader == p {
		t.leader = t.members[0]
	}
	removal := lu.TeamRemovePlayer{Kicked: kicked, Leaving: !kicked, PlayerID: p.ID, PlayerName: p.Name}
	p.tell(new(removal))

	removal.LeaderID = t.leader.ID
	if len(t.members) == 1 {
		t.leader.team = nil
		t.leader.tell(new(lu.TeamSetLeader))
		removal.Disband, removal.Kicked, removal.Leaving = true, false, false
	}
	for _, member := range t.members {
		member.tell(new(removal))
	}
}

// KickFromTeam lets the leader put a member out.
func (m *Manager) KickFromTeam(id lu.ObjectID, name string) {
	m.toMember(id, name, func(member *person) { member.leaveTeam(true) })
}

// HandTeamOver lets the leader make a member the leader.
func (m *Manager) HandTeamOver(id lu.ObjectID, name string) {
	m.toMember(id, name, func(heir *person) {
		heir.team.leader = heir
		for _, member := range heir.team.members {
			member.tell(&lu.TeamSetLeader{PlayerID: heir.ID})
		}
	})
}

// SetLootRule lets the leader choose how items are shared. Any value but by turns means free for all.
func (m *Manager) SetLootRule(id lu.ObjectID, rule lu.LootRule) {
	m.asLeader(id, func(p *person) {
		p.team.rule = min(rule, lu.LootRuleFreeForAll)
		for _, member := range p.team.members {
			member.tellTeamStatus()
		}
	})
}

// SayToTeam sends a line to the speaker's team, the speaker too.
func (m *Manager) SayToTeam(id lu.ObjectID, level lu.GMLevel, text string) {
	m.asMember(id, func(p *person) {
		for _, member := range p.team.members {
			if !member.tiedTo(Ignore, p) {
				member.sendNow(&lu.PrivateChatMessage{
					Channel: lu.ChatChannelTeam, SenderName: p.Name, SenderID: p.ID, GMLevel: level,
					RecipientName: member.Name, Text: text,
				})
			}
		}
	})
}

func (m *Manager) asMember(id lu.ObjectID, request func(*person)) {
	m.as(id, func(p *person) {
		if p.team == nil {
			p.sendNow(notice("You are in no team."))
			return
		}
		request(p)
	})
}

func (m *Manager) asLeader(id lu.ObjectID, request func(*person)) {
	m.asMember(id, func(p *person) {
		if p.team.leader != p {
			p.sendNow(notice("Only the team's leader can do that."))
			return
		}
		request(p)
	})
}

// toMember runs a leader's request about another member.
func (m *Manager) toMember(id lu.ObjectID, name string, request func(member *person)) {
	m.asLeader(id, func(p *person) {
		member := m.named(name)
		if !slices.Contains(p.team.others(p), member) {
			p.sendNow(notice("No other member of your team has that name."))
			return
		}
		request(member)
	})
}

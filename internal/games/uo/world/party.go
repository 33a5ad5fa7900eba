package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	maxPartySize       = 10
	invitationLifetime = 30 * time.Second
)

const (
	errNoParty   refusal = "You are in no party."
	errNotLeader refusal = "Only the party's leader can do that."
	errPartyFull refusal = "The party is full."
	errNoMember  refusal = "That is no member of your party."
)

// A party has two or more members who are in play. The first is its leader.
type party struct{ members []*Player }

// An invitation binds nobody until it is accepted.
type invitation struct {
	from   *Player
	expiry *sched.Timer
}

func (p *Player) inPartyWith(m *mobile) bool {
	return p.party != nil && m.player != nil && m.player.party == p.party
}

func (p *Player) checkLeader() error {
	switch {
	case p.party == nil:
		return nil
	case p.party.members[0] != p:
		return errNotLeader
	case len(p.party.members) >= maxPartySize:
		return errPartyFull
	}
	return nil
}

// beginInvitation invites the mobile that the client has named, or else gives a cursor.
func (p *Player) beginInvitation(serial uo.Serial) error {
	if serial != 0 {
		return p.invite(p.mobileInSight(serial))
	}
	if err := p.checkLeader(); err != nil {
		return err
	}
	p.tell("Whom will you invite to your party?")
	p.askTarget(uo.TargetKindObject, uo.TargetIntentNeutral, func(t target) error { return p.invite(t.mobile) })
	return nil
}

func (p *Player) invite(m *mobile) error {
	if err := p.checkLeader(); err != nil {
		return err
	}
	switch {
	case m == nil || m.player == nil || m == p.mobile:
		return refusal("Only another player can be invited.")
	case m.player.party != nil:
		return refusal(m.name + " is already in a party.")
	case m.player.invitation != nil:
		return refusal(m.name + " has an invitation to answer already.")
	}
	guest := m.player
	guest.invitation = &invitation{from: p, expiry: p.world.sched.After(invitationLifetime, guest.declineInvitation)}
	guest.send(&uo.PartyInvitation{Leader: p.serial})
	guest.tell("%s invites you to a party. Type /accept or /decline.", p.name)
	p.tell("You have invited %s.", guest.name)
	return nil
}

// takeInvitation returns who invited the player, if anyone did who is still in play.
func (p *Player) takeInvitation() *Player {
	invitation := p.invitation
	if invitation == nil {
		return nil
	}
	invitation.expiry.Stop()
	p.invitation = nil
	if !invitation.from.inPlay() {
		return nil
	}
	return invitation.from
}

func (p *Player) declineInvitation() {
	if host := p.takeInvitation(); host != nil {
		host.tell("%s does not join your party.", p.name)
	}
}

func (p *Player) acceptInvitation(leader uo.Serial) error {
	host := p.takeInvitation()
	switch {
	case host == nil || host.serial != leader:
		return refusal("You have no invitation to that party.")
	case p.party != nil:
		return refusal("You are already in a party.")
	case host.checkLeader() != nil:
		return refusal("That party can take nobody more now.")
	}
	host.party = cmp.Or(host.party, &party{members: []*Player{host}})
	p.party = host.party
	p.party.members = append(p.party.members, p)
	p.party.send(&uo.PartyMemberList{Members: p.party.serials()})
	for _, member := range p.party.members {
		member.tell("%s has joined the party.", p.name)
		if member != p {
			member.seeStatus(p.mobile)
			p.seeStatus(member.mobile)
		}
	}
	return nil
}

func (g *party) serials() (serials []uo.Serial) {
	for _, member := range g.members {
		serials = append(serials, member.serial)
	}
	return serials
}

func (g *party) member(serial uo.Serial) *Player {
	if i := slices.Index(g.serials(), serial); i >= 0 {
		return g.members[i]
	}
	return nil
}

func (g *party) send(m wire.Message) {
	var b broadcast
	for _, member := range g.members {
		member.socket.Send(b.packet(member, m))
	}
}

// removeFromParty takes out the player themselves or, for the leader, anyone. For serial 0 it gives a cursor.
func (p *Player) removeFromParty(serial uo.Serial) error {
	if p.party == nil {
		return errNoParty
	}
	switch member := p.party.member(serial); {
	case member != p && p.party.members[0] != p:
		return errNotLeader
	case serial == 0:
		p.askTarget(uo.TargetKindObject, uo.TargetIntentNeutral, func(t target) error {
			if t.mobile == nil {
				return errNoMember
			}
			return p.removeFromParty(t.mobile.serial)
		})
	case member == nil:
		return errNoMember
	default:
		member.leaveParty()
	}
	return nil
}

// leaveParty disbands the party if the player leads it, or if only one would remain.
func (p *Player) leaveParty() {
	g := p.party
	if g == nil {
		return
	}
	leaving := []*Player{p}
	if g.members[0] == p || len(g.members) == 2 {
		leaving = slices.Clone(g.members)
	}
	for _, member := range leaving {
		g.members = without(g.members, member)
		member.party = nil
		member.send(&uo.PartyMemberRemoved{Removed: member.serial})
		member.tell("You are no longer in a party.")
	}
	g.send(&uo.PartyMemberRemoved{Removed: p.serial, Members: g.serials()})
}

// partyLine checks and cleans what the player says in their party's chat.
func (p *Player) partyLine(text string) (string, error) {
	if p.party == nil {
		return "", errNoParty
	}
	if err := p.checkMute(); err != nil {
		return "", err
	}
	return cleanText(text)
}

func (p *Player) speakToParty(text string) error {
	text, err := p.partyLine(text)
	if text != "" {
		p.party.send(&uo.PartyPublicMessage{Serial: p.serial, Text: text})
	}
	return err
}

func (p *Player) speakToMember(serial uo.Serial, text string) error {
	text, err := p.partyLine(text)
	if text == "" {
		return err
	}
	member := p.party.member(serial)
	if member == nil {
		return errNoMember
	}
	member.send(&uo.PartyPrivateMessage{Serial: p.serial, Text: text})
	return nil
}

func (p *Player) letPartyLoot(allowed bool) {
	p.partyMayLoot = allowed
	if allowed {
		p.tell("Your party may take from your corpse.")
	} else {
		p.tell("Your party may not take from your corpse.")
	}
}

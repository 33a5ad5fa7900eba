// Package guild holds the rules of LEGO Universe's guilds. It has no sockets and
// no SQL: a [Manager] commits each change to a [Store], and only then tells the players
// through an [Outbox].
package guild

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/lu"
)

// An ID identifies a guild, and is never used again. 0 is none.
type ID = lu.ObjectID

// A Guild is what a Store keeps of one.
type Guild struct {
	ID      ID
	Name    string
	Founded time.Time
	Members []Member // in the order in which they joined
}

// A Member is a character in a guild.
type Member struct {
	ID     lu.ObjectID
	Name   string
	Rank   lu.GuildRank
	Joined time.Time
}

// A Change to a guild's members is made whole or not at all.
type Change struct {
	Put    []Member // newcomers, and members with another rank
	Remove []Member
}

// ErrNameTaken is a Store's refusal of a second guild of one name, in any case.
var ErrNameTaken = errors.New("the guild's name is taken")

// A Store is the only record of who is in which guild. Characters may be renamed
// or deleted in it at any time. A guild is deleted with its last member.
type Store interface {
	// Guild returns nil if there is no such guild.
	Guild(ctx context.Context, id ID) (*Guild, error)
	// GuildOf returns nil if the character is in no guild.
	GuildOf(ctx context.Context, character lu.ObjectID) (*Guild, error)
	// FindCharacter returns the character that a typed name means, or 0.
	FindCharacter(ctx context.Context, name string) (lu.ObjectID, error)
	// Found makes a guild of one member.
	Found(ctx context.Context, name string, leader Member) (ID, error)
	// Commit changes a guild's members.
	Commit(ctx context.Context, id ID, change Change) error
}

// member finds a member by id. A nil guild has none.
func (g *Guild) member(id lu.ObjectID) (Member, bool) {
	return g.find(func(m Member) bool { return m.ID == id })
}

// named tries the exact spelling first, since two old names may count as the same.
func (g *Guild) named(name string) (Member, bool) {
	if m, found := g.find(func(m Member) bool { return m.Name == name }); found {
		return m, true
	}
	return g.find(func(m Member) bool { return names.Equal(m.Name, name) })
}

func (g *Guild) find(match func(Member) bool) (Member, bool) {
	if g != nil {
		if i := slices.IndexFunc(g.Members, match); i >= 0 {
			return g.Members[i], true
		}
	}
	return Member{}, false
}

// listed returns the members by rank, and within a rank the longest-serving first.
// That is also the order of succession.
func (g *Guild) listed() []Member {
	members := slices.Clone(g.Members)
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(a.Rank, b.Rank) })
	return members
}

// successor returns who takes over if the guild, once leaver is gone, has members
// but no leader.
func (g *Guild) successor(leaver lu.ObjectID) (Member, bool) {
	for _, m := range g.listed() {
		if m.ID != leaver {
			return m.as(lu.GuildRankLeader), m.Rank != lu.GuildRankLeader
		}
	}
	return Member{}, false
}

func (g *Guild) apply(change Change) {
	for _, put := range change.Put {
		if i := slices.IndexFunc(g.Members, put.is); i >= 0 {
			g.Members[i] = put
		} else {
			g.Members = append(g.Members, put)
		}
	}
	for _, gone := range change.Remove {
		g.Members = slices.DeleteFunc(g.Members, gone.is)
	}
}

func (m Member) is(other Member) bool { return m.ID == other.ID }

func (m Member) as(rank lu.GuildRank) Member {
	m.Rank = rank
	return m
}

// manages reports whether m may invite. The lower a rank's number, the higher it is.
func (m Member) manages() bool { return m.Rank == lu.GuildRankLeader || m.Rank == lu.GuildRankOfficer }

// commands reports whether m may kick, demote or appoint a member of that rank.
func (m Member) commands(rank lu.GuildRank) bool { return m.manages() && m.Rank < rank }

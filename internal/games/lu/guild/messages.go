package guild

import (
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Notices that several actions give.
const (
	noGuild     = "You are not in a guild."
	noMember    = "Your guild has no member of that name."
	storeFailed = "The server could not do that for your guild. Try again later."
)

const dateLayout = "01/02/2006"

// notify sends a line from the system.
func (gm *Manager) notify(to lu.ObjectID, text string) {
	m := lu.NewGeneralChatMessage()
	m.Text = text
	gm.out.Send(to, m)
}

// broadcast sends m to a guild's online members.
func (gm *Manager) broadcast(guild ID, m wire.Message, except ...lu.ObjectID) {
	for _, p := range gm.byGuild[guild] {
		if !slices.Contains(except, p.id) {
			gm.out.Send(p.id, m)
		}
	}
}

// refresh sends the online members the whole list: the client has no working
// packet for a change of rank.
func (gm *Manager) refresh(g *Guild, except ...lu.ObjectID) {
	rows := gm.rows(g)
	for _, m := range g.Members {
		if gm.players[m.ID] != nil && !slices.Contains(except, m.ID) {
			gm.out.Send(m.ID, describe(g, rows, m))
		}
	}
}

func (gm *Manager) rows(g *Guild) []lu.GuildMember {
	rows := make([]lu.GuildMember, len(g.Members))
	for i, m := range g.listed() {
		rows[i] = lu.GuildMember{Rank: m.Rank, PlayerID: m.ID, Name: m.Name}
		if p := gm.players[m.ID]; p != nil {
			rows[i].Online, rows[i].Zone = true, p.zone
		}
	}
	return rows
}

func describe(g *Guild, rows []lu.GuildMember, to Member) *lu.GuildData {
	return &lu.GuildData{
		GuildName: g.Name, Members: rows,
		JoinDate: to.Joined.UTC().Format(dateLayout), FoundDate: g.Founded.UTC().Format(dateLayout),
	}
}

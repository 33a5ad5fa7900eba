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
func (h *Hall) notify(to lu.ObjectID, text string) {
	m := lu.NewGeneralChatMessage()
	m.Text = text
	h.out.Send(to, m)
}

// tell sends m to a guild's online members.
func (h *Hall) tell(guild ID, m wire.Message, except ...lu.ObjectID) {
	for _, p := range h.byGuild[guild] {
		if !slices.Contains(except, p.id) {
			h.out.Send(p.id, m)
		}
	}
}

// refresh sends the online members the whole list: the client has no working
// packet for a change of rank.
func (h *Hall) refresh(g *Guild, except ...lu.ObjectID) {
	rows := h.rows(g)
	for _, m := range g.Members {
		if h.players[m.ID] != nil && !slices.Contains(except, m.ID) {
			h.out.Send(m.ID, describe(g, rows, m))
		}
	}
}

func (h *Hall) rows(g *Guild) []lu.GuildMember {
	rows := make([]lu.GuildMember, len(g.Members))
	for i, m := range g.listed() {
		rows[i] = lu.GuildMember{Rank: m.Rank, PlayerID: m.ID, Name: m.Name}
		if p := h.players[m.ID]; p != nil {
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

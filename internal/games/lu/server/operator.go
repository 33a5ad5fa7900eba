package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

var errKicked = errors.New("disconnected by the operator")

func formatID(id lu.ObjectID) string { return strconv.FormatUint(uint64(id), 10) }

// parseID returns 0, which is nobody's, for what is no id.
func parseID(text string) lu.ObjectID {
	id, _ := strconv.ParseUint(text, 10, 63) // One too large gives the largest, which is nobody's either.
	return lu.ObjectID(id)
}

func (ch *character) describe(account string) host.Player {
	p := host.Player{ID: formatID(ch.id), Name: ch.name, Account: account, Area: zones[ch.place.Map].name}
	if at := ch.place.Position; ch.place.Map != 0 {
		p.Position = &host.Position{X: at.X, Y: at.Y, Z: at.Z}
	}
	return p
}

// Players implements [host.Service].
func (s *Server) Players() (players []host.Player) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.players {
		seen := p.describe(p.session.Account().Name)
		if p.instance != nil && p.instance.zone.Instance > 1 {
			seen.Detail = fmt.Sprint("instance ", p.instance.zone.Instance)
		}
		players = append(players, seen)
	}
	return players
}

// Kick implements [host.Service].
func (s *Server) Kick(id string) (name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.players[parseID(id)]
	if p == nil {
		return "", host.ErrNoPlayer
	}
	_, err = p.disconnect("The operator has disconnected you.")
	return p.name, err
}

// disconnect returns what is closed once the player is out of the world.
func (p *player) disconnect(why string) (gone <-chan struct{}, _ error) {
	c := p.server.connections[p.account]
	if c == nil || c.player != p || c.stage == leaving {
		return nil, host.ErrInTransit
	}
	p.notice(why)
	c.dismiss(lu.DisconnectReasonKicked, errKicked)
	return c.done, nil
}

// Broadcast implements [host.Broadcaster].
func (s *Server) Broadcast(text string) { s.locked(func() { s.announce(text) }) }

func (s *Server) announce(text string) {
	m := &lu.LocalizedAnnouncementServerToSingleClient{Title: "Announcement", Body: text, ShowAnnouncement: true, ShowInChat: true}
	for _, p := range s.players {
		p.tell(m)
	}
}

// Characters implements [host.CharacterKeeper].
func (s *Server) Characters(ctx context.Context) (all []host.Player, err error) {
	err = s.storage.Each(ctx, func(row *sql.Rows) error {
		var ch character
		var account string
		err := row.Scan(&ch.id, &ch.name, &account, asJSON{&ch.place})
		all = append(all, ch.describe(account))
		return err
	}, "SELECT c.id, c.name, a.name, place FROM lu_characters c JOIN accounts a ON a.id = account")
	return all, err
}

// SendToStart implements [host.CharacterKeeper].
func (s *Server) SendToStart(ctx context.Context, id string) (name string, err error) {
	who, start := parseID(id), place{Map: firstMap, LastMap: firstMap}
	start.Position, start.Rotation = startOf(firstMap)
	gone, err := s.recall(who, start.Position)
	if err != nil {
		return "", err
	}
	if gone != nil {
		select {
		case <-gone:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}

	s.disk.Lock()
	defer s.disk.Unlock()
	if err := s.flush(ctx, func(ch *character) bool { return ch.id == who }); err != nil { // Or the old place would follow.
		return "", err
	}
	err = s.storage.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		return tx.QueryRowContext(ctx, "UPDATE lu_characters SET place = ? WHERE id = ? RETURNING name", asJSON{start}, who).Scan(&name)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return "", host.ErrNoPlayer
	}
	return name, err
}

// recall teleports a player who stands in the first map. One who is elsewhere, or
// is stuck loading, is disconnected: only their own goroutine can change their zone.
func (s *Server) recall(id lu.ObjectID, start lu.Vec3) (gone <-chan struct{}, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.players[id]
	switch {
	case p == nil:
		return nil, nil
	case p.place.Map == firstMap && p.inSight():
		p.teleport(start)
		p.notice("The operator has sent you back to the start.")
		return nil, nil
	}
	return p.disconnect("The operator has sent you back to the start. Log in again.")
}

type guildListing struct {
	ID      lu.ObjectID     `json:"id,string"`
	Name    string          `json:"name"`
	Founded time.Time       `json:"founded"`
	Members []memberListing `json:"members"`
}

type memberListing struct {
	ID     lu.ObjectID `json:"id,string"`
	Name   string      `json:"name"`
	Rank   string      `json:"rank"`
	Joined time.Time   `json:"joined"`
}

func (s *Server) listGuilds(r *http.Request) (any, error) {
	guilds := []guildListing{}
	err := s.storage.Each(r.Context(), func(row *sql.Rows) error {
		var g guildListing
		var m memberListing
		var rank lu.GuildRank
		var founded, joined int64
		err := row.Scan(&g.ID, &g.Name, &founded, &m.ID, &m.Name, &rank, &joined)
		g.Founded, m.Joined, m.Rank = time.Unix(founded, 0).UTC(), time.Unix(joined, 0).UTC(), rank.String()
		if len(guilds) == 0 || guilds[len(guilds)-1].ID != g.ID {
			guilds = append(guilds, g)
		}
		last := &guilds[len(guilds)-1]
		last.Members = append(last.Members, m)
		return err
	}, `SELECT g.id, g.name, g.founded, c.id, c.name, m.rank, m.joined
		FROM lu_guilds g JOIN lu_guild_members m ON m.guild = g.id JOIN lu_characters c ON c.id = m.character
		ORDER BY g.name, m.rank, m.seniority`)
	return guilds, err
}

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int { return len(s.Players()) }

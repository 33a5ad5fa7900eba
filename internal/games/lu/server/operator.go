package server

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/server/db"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var errKicked = errors.New("disconnected by the operator")

// Routes implements [host.Service].
func (s *Server) Routes(api host.Router) {
	api.Handle("GET /api/lu/guilds", httpapi.Action(s.listGuilds))
	api.Handle("GET /api/lu/zones", httpapi.Action(s.listInstances))
	api.Handle("GET /api/lu/zones/{map}/{instance}/objects", httpapi.Action(s.listObjects))
	api.Handle("GET /api/lu/bug-reports", httpapi.Action(s.listBugReports))
	api.Handle("DELETE /api/lu/bug-reports/{id}", httpapi.Action(s.deleteBugReport))
}

func formatID(id lu.ObjectID) string { return strconv.FormatUint(uint64(id), 10) }

// parseID returns an id that is nobody's for what is no id.
func parseID(text string) lu.ObjectID {
	id, _ := strconv.ParseUint(text, 10, 63)
	return lu.ObjectID(id)
}

func describe(id lu.ObjectID, name, account string, place world.Place) host.Player {
	p := host.Player{ID: formatID(id), Name: name, Account: account}
	if place.Map == 0 {
		return p
	}
	p.Area = world.MapName(place.Map)
	if at := place.Position; !place.Arriving {
		p.Position = &host.Position{X: at.X, Y: at.Y, Z: at.Z}
	}
	return p
}

// Players implements [host.Service].
func (s *Server) Players() (players []host.Player) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.online {
		var status world.Status
		if p.player != nil {
			status = p.player.Status()
		}
		place := world.Place{Map: status.Zone.Map, Position: status.Position}
		if place.Map == 0 {
			place = world.Place{Map: p.headingFor, Arriving: true}
		}
		listed := describe(p.id, p.name, p.session.Account().Name, place)
		if status.Zone.Instance > 1 {
			listed.Detail = fmt.Sprint("instance ", status.Zone.Instance)
		}
		players = append(players, listed)
	}
	return players
}

// PlayerCount implements [host.Service].
func (s *Server) PlayerCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.online)
}

// Kick implements [host.Service].
func (s *Server) Kick(id string) (name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.online[parseID(id)]
	if p == nil {
		return "", host.ErrNoPlayer
	}
	_, err = p.disconnect("The operator has disconnected you.")
	return p.name, err
}

// disconnect returns a channel that is closed once the player has left. Server.mu is held.
func (p *presence) disconnect(why string) (gone <-chan struct{}, _ error) {
	c := p.connection
	if c == nil {
		return nil, host.ErrInTransit
	}
	c.sendNow(world.Notice(why))
	c.dismiss(lu.DisconnectReasonKicked, errKicked)
	return c.done, nil
}

// Broadcast implements [host.Broadcaster].
func (s *Server) Broadcast(text string) {
	s.sendToAll(func(player lu.ObjectID) wire.Message {
		return &lu.LocalizedAnnouncementServerToSingleClient{
			Subject: player, Title: "Announcement", Body: text, ShowAnnouncement: true, ShowInChat: true,
		}
	})
}

// Characters implements [host.CharacterKeeper].
func (s *Server) Characters(ctx context.Context) (all []host.Player, err error) {
	rows, err := s.storage.read.AllCharacters(ctx)
	for _, row := range rows {
		var place world.Place
		err = errors.Join(err, fromJSON(row.Place, &place))
		all = append(all, describe(lu.ObjectID(row.ID), row.Name, row.Account, place))
	}
	return all, err
}

// SendToStart implements [host.CharacterKeeper].
func (s *Server) SendToStart(ctx context.Context, id string) (name string, err error) {
	who, start := parseID(id), s.world.Start()
	name, err = s.storage.read.NameOf(ctx, int64(who))
	if errors.Is(err, sql.ErrNoRows) {
		return "", host.ErrNoPlayer
	}
	if err := cmp.Or(err, s.storage.Fault()); err != nil {
		return "", err
	}
	gone, err := s.recall(who)
	if err != nil {
		return "", err
	}
	if gone != nil {
		<-gone // The place at which the player left must be in the journal first.
	}
	s.env.Journal.Append(journal.Entry{Write: func(ctx context.Context, tx *store.Tx) error {
		return db.New(tx).SetPlace(ctx, db.SetPlaceParams{Place: toJSON(start), ID: int64(who)})
	}})
	_ = s.env.Journal.Flush() // It has happened, and the journal tries again if the disk fails.
	return name, nil
}

// recall teleports a player who stands in the first zone. One who is elsewhere, or is stuck
// loading, is disconnected: only a client that still answers could follow a transfer.
func (s *Server) recall(id lu.ObjectID) (gone <-chan struct{}, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.online[id]
	switch {
	case p == nil:
		return nil, nil
	case p.player != nil && p.player.SendToStart():
		p.connection.sendNow(world.Notice("The operator has sent you back to the start."))
		return nil, nil
	}
	return p.disconnect("The operator has sent you back to the start. Log in again.")
}

func (s *Server) listInstances(*http.Request) (any, error) {
	if s.world == nil {
		return []world.InstanceStatus{}, nil
	}
	return s.world.Instances(), nil
}

func (s *Server) listObjects(r *http.Request) (any, error) {
	mapID, mapErr := strconv.ParseUint(r.PathValue("map"), 10, 16)
	number, numberErr := strconv.ParseUint(r.PathValue("instance"), 10, 16)
	if mapErr == nil && numberErr == nil && s.world != nil {
		if objects, running := s.world.Objects(uint16(mapID), uint16(number)); running {
			return objects, nil
		}
	}
	return nil, httpapi.Errorf(http.StatusNotFound, "no instance %.20q of zone %.20q is running",
		r.PathValue("instance"), r.PathValue("map"))
}

type guildListing struct {
	ID      int64           `json:"id,string"`
	Name    string          `json:"name"`
	Founded time.Time       `json:"founded"`
	Members []memberListing `json:"members"`
}

type memberListing struct {
	ID     int64     `json:"id,string"`
	Name   string    `json:"name"`
	Rank   string    `json:"rank"`
	Joined time.Time `json:"joined"`
}

func (s *Server) listGuilds(r *http.Request) (any, error) {
	guilds := []guildListing{}
	rows, err := s.storage.read.AllGuildMembers(r.Context())
	for _, row := range rows {
		if len(guilds) == 0 || guilds[len(guilds)-1].ID != row.Guild {
			guilds = append(guilds,
				guildListing{ID: row.Guild, Name: row.GuildName, Founded: time.Unix(row.Founded, 0).UTC()})
		}
		last := &guilds[len(guilds)-1]
		last.Members = append(last.Members, memberListing{
			ID: row.ID, Name: row.Name, Rank: lu.GuildRank(row.Rank).String(), Joined: time.Unix(row.Joined, 0).UTC(),
		})
	}
	return guilds, err
}

package server

import (
	"context"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// maxHeld is how many messages from other zones wait for a player who is loading one. Past that
// the oldest goes: the client asks for its guild afresh when it arrives.
const maxHeld = 64

// A presence is a character that is online. It lasts through transfers, each of which brings a
// new connection and a new [world.Player].
type presence struct {
	id        lu.ObjectID
	name      string
	session   *account.Session
	character *world.Character // the world's, while there is a player

	// Server.mu guards these.
	connection *connection   // nil between two zones, as is player
	player     *world.Player // also while the zone loads
	arrived    bool          // The client has loaded the zone.
	headingFor uint16        // the map, between two zones
	guild      lu.Social
	held       []wire.Message // until it has arrived
}

// deliver sends a message now, or when the client has loaded its zone. Server.mu is held.
func (p *presence) deliver(m wire.Message) {
	if p.arrived {
		p.connection.sendNow(m)
		return
	}
	p.held = append(p.held[max(len(p.held)+1-maxHeld, 0):], m)
}

// sendToAll sends each player who stands in a zone the message that is made for them.
func (s *Server) sendToAll(message func(player lu.ObjectID) wire.Message) {
	s.locked(func() {
		for _, p := range s.online {
			if p.arrived {
				p.connection.sendNow(message(p.id))
			}
		}
	})
}

// play brings one of the account's characters online.
func (c *connection) play(id lu.ObjectID) error {
	own, err := c.ownCharacters()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(own, func(ch *world.Character) bool { return ch.ID == id })
	if i < 0 {
		c.dismiss(lu.DisconnectReasonCharacterNotFound, errNotOwned)
		return errNotOwned
	}
	s, ch := c.server, own[i]
	ch.Progress.LastLogin = s.env.Clock.Now().Unix()
	c.presence = &presence{id: id, name: ch.Name, session: c.login.session, character: ch, headingFor: ch.Place.Map}
	s.locked(func() { s.online[id] = c.presence })
	c.login.visitLog.Do(func() {
		c.conn.Log.Info("joined", "account", c.login.session.Account().Name, "character",
			ch.Name)
	})
	if c.hasLoaded { // No server is known to have a client load a second zone on one connection.
		c.sendOn()
		return nil
	}
	return c.loadZone()
}

// loadZone has the client load the zone that its character is in, or is heading for.
func (c *connection) loadZone() error {
	s, p := c.server, c.presence
	c.player, c.stage, c.hasLoaded = s.world.Enter(p.character, c), loading, true
	s.locked(func() {
		p.connection, p.player = c, c.player
		c.player.SetGuild(p.guild.GuildID, p.guild.GuildName)
	})
	zone := c.player.Status().Zone
	s.company.Enter(p.id, zone, companyClient{c})
	// Without the guild's answer the player would be shown in none, so a failure ends the connection.
	err := s.guilds.Enter(context.Background(), p.id, p.name, zone)
	if err != nil {
		c.dismiss(lu.DisconnectReasonSaveFailed, err)
	}
	return err
}

func (c *connection) enterZone(*lu.LevelLoadComplete) error {
	if err := c.player.Appear(); err != nil {
		c.dismiss(lu.DisconnectReasonKicked, err)
		return err
	}
	c.stage = playing
	c.server.locked(func() {
		p := c.presence
		p.arrived = true
		for _, m := range p.held {
			c.sendNow(m)
		}
		p.held = nil
	})
	return nil
}

// leaveZone ends the visit of the connection's player, if there is one.
func (c *connection) leaveZone() {
	if c.player == nil {
		return
	}
	c.player.Leave()
	c.player = nil
	s, p := c.server, c.presence
	s.locked(func() {
		p.connection, p.player, p.arrived, p.headingFor = nil, nil, false, p.character.Place.Map
		s.unflushed[c.login.account] = true
	})
}

// sendOn has the client come back on a new connection, for the zone that its character is heading
// for. It is told so once that is stored, or a crash could have the player land twice.
func (c *connection) sendOn() {
	s := c.server
	c.leaveZone()
	s.locked(func() { c.login.traveler = c.presence.id })
	c.stage, c.arriveBy = leaving, time.Now().Add(s.options.TransferTimeout)
	c.conn.ExpectWithin(s.options.TransferTimeout)
	var m lu.TransferToWorld
	m.Host, m.Port = c.worldAddress()
	c.Send(s.encode(&m))
}

// handOver waits for the connection that follows a transfer, and gives it the presence, so that
// the character stays online.
func (c *connection) handOver() {
	ended := make(chan struct{})
	defer c.login.session.OnEnd(func(error) { close(ended) })()
	select {
	case next := <-c.successor:
		if next.login == c.login {
			next.presence, c.presence = c.presence, nil // It waits for c.done before it looks.
		}
	case <-time.After(time.Until(c.arriveBy)):
	case <-ended:
	case <-c.server.closing:
	}
}

// logOut takes the connection's character, if it has one, offline.
func (c *connection) logOut(reason error) {
	s, p := c.server, c.presence
	if p == nil {
		return
	}
	c.leaveZone()
	c.presence, c.stage = nil, selecting
	s.locked(func() { delete(s.online, p.id) })
	c.login.visitLog.Do(func() { c.conn.Log.Info("left", "character", p.name, "reason", reason) })
	s.company.Exit(p.id)
	s.guilds.Exit(p.id)
}

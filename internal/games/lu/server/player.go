package server

import (
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A player is a character that is online. It outlives a connection that ends in a
// transfer.
type player struct {
	*character
	server  *Server
	session *account.Session
	social  lu.Social
	held    []wire.Message // from their guild, until they have loaded the zone
	visit
}

// A visit is what lasts as long as a stay in one zone. Between two it is zero.
type visit struct {
	conn      *transport.UDPConn
	instance  *instance
	networkID lu.NetworkID // 0 until the client has loaded the zone

	frame   lu.Frame
	trail   trail
	gravity float32
	jetpack bool
	landing bool // by rocket, and the client has not yet said that it is done
	dead    bool
	dropped int64 // coins that lie about for this player
	choice  choice
	launch  launch
	offer   *offer
	sold    []item      // the buyback bag, oldest first
	rocket  lu.ObjectID // the item that they hold at a launchpad, if any
}

func (p *player) inSight() bool { return p.networkID != 0 }

// send sends a message, unless the player is between zones.
func (p *player) send(m wire.Message) {
	if p.conn != nil {
		p.conn.Send(p.server.encode(m))
	}
}

// tell sends a game message about the player to their own client, if that has
// been shown the player.
func (p *player) tell(m lu.GameMessage) {
	if p.inSight() {
		m.SetSubject(p.id)
		p.send(m)
	}
}

// perform sends a game message about the player to all in the instance.
func (p *player) perform(m lu.GameMessage) {
	m.SetSubject(p.id)
	p.instance.broadcast(m, nil)
}

func (p *player) notice(text string) { p.send(notice(text)) }

// gmLevel is civilian for one who has ceased to be an admin.
func (p *player) gmLevel() lu.GMLevel {
	if !p.session.Account().Admin {
		return lu.GMLevelCivilian
	}
	return p.progress.GMLevel
}

package server

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An instance is one copy of a zone, with the players who can meet in it.
type instance struct {
	server *Server
	zone   lu.Zone
	seats  int       // that are taken, by those who are still loading too
	seen   []*player // those who have loaded, in the order in which they did
	rounds rounds
}

// takeSeat finds room in the first instance of a map that has any, or makes one.
func (s *Server) takeSeat(mapID uint16) *instance {
	all := s.instances[mapID]
	i := slices.IndexFunc(all, func(in *instance) bool { return in.seats < s.options.InstanceSize })
	if i < 0 {
		i = len(all)
		all = append(all, &instance{server: s, rounds: newRounds(), zone: lu.Zone{Map: mapID, Instance: uint16(i + 1)}})
		s.instances[mapID] = all
	}
	all[i].seats++
	return all[i]
}

// hasObject reports whether the id is that of something here that is no player.
func (in *instance) hasObject(id lu.ObjectID) bool {
	return id == zoneControlID || in.object(id) != nil
}

// player returns the one with the id, or nil unless they can be seen here.
func (in *instance) player(id lu.ObjectID) *player {
	if p := in.server.players[id]; p != nil && p.instance == in && p.inSight() {
		return p
	}
	return nil
}

// broadcast sends a message to all who are here but one, who may be nil.
func (in *instance) broadcast(m wire.Message, except *player) {
	packet := in.server.encode(m)
	for _, p := range in.seen {
		if p != except {
			p.conn.Send(packet)
		}
	}
}

func (in *instance) freeNetworkID() lu.NetworkID {
	taken := make(map[lu.NetworkID]bool, len(in.seen))
	for _, p := range in.seen {
		taken[p.networkID] = true
	}
	id := zoneControlNetworkID + 1
	for taken[id] {
		id++
	}
	return id
}

// appear shows the player and those who are here to each other.
func (p *player) appear() {
	in := p.instance
	p.networkID, p.trail.told = in.freeNetworkID(), in.rounds.moves
	in.seen = append(in.seen, p)
	p.send(zoneControl())
	in.broadcast(p.construction(), nil)
	for _, other := range in.seen {
		if other != p {
			p.send(other.construction())
		}
	}
	p.showObjects()
}

// leaveInstance ends the player's visit, if there is one.
func (p *player) leaveInstance() {
	in := p.instance
	if in == nil {
		return
	}
	p.cancelTrade(p)
	if p.inSight() {
		in.seen = slices.DeleteFunc(in.seen, func(other *player) bool { return other == p })
		in.broadcast(&lu.ReplicaDestruction{NetworkID: p.networkID}, nil)
	}
	in.seats--
	p.visit = visit{}
	p.progress.LastLogout = time.Now().Unix()
	p.changed(progressPart)
}

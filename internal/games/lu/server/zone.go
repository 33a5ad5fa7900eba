package server

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// loadZone has the client load the zone that its character is in, or heading for.
func (c *connection) loadZone() error {
	p := c.player
	p.visit = visit{conn: c.conn, instance: c.takeSeat(p.place.Map), gravity: 1}
	p.frame = lu.Frame{Position: p.place.Position, Rotation: p.place.Rotation, OnGround: true}
	p.place.Instance = p.instance.zone.Instance
	c.stage = loading
	c.send(&lu.LoadStaticZone{Zone: p.instance.zone, Checksum: zones[p.place.Map].checksum, Position: p.place.Position})
	return c.enterHall()
}

func (c *connection) enterZone(*lu.LevelLoadComplete) error {
	p := c.player
	p.landing = p.progress.Rocket != "" && landsBetween(p.place.LastMap, p.place.Map)
	if p.place.LastMap != p.place.Map { // Or a crash would have the player land twice.
		p.place.LastMap = p.place.Map
		p.keep(placePart)
	}
	c.stage = playing
	c.send(p.creation())
	p.appear()
	p.tell(&lu.ServerDoneLoadingAllObjects{})
	p.sendHeld()
	return nil
}

func (c *connection) playerLoaded(*lu.PlayerLoaded) error {
	p := c.player
	p.landing = false
	p.tell(&lu.PlayerReady{})
	p.send(&lu.PlayerReady{Subject: zoneControlID})
	p.tell(&lu.RestoreToPostLoadStats{})
	p.tellCheckpoint()
	return nil
}

// headFor puts the character where it will arrive in a map.
func (p *player) headFor(mapID uint16) {
	p.place.Map = mapID
	p.place.Position, p.place.Rotation = startOf(mapID)
	objects := p.server.objects[mapID]
	if i := slices.IndexFunc(objects, p.server.isLaunchpad); i >= 0 && mapID != firstMap { // An admin has stood there.
		p.place.Position = objects[i].placement.Position
	}
	if checkpoint, ok := p.progress.Checkpoints[mapID]; ok {
		p.place.Position = checkpoint
	}
}

// transfer sends the player to another zone, by way of a new connection. They land
// there if they have a rocket.
func (c *connection) transfer(mapID uint16) {
	p := c.player
	p.leaveInstance()
	p.headFor(mapID)
	p.keep(placePart | progressPart)

	c.stage, c.login.traveler, c.arriveBy = leaving, p.id, time.Now().Add(c.options.TransferTimeout)
	c.conn.ExpectWithin(c.options.TransferTimeout)
	var m lu.TransferToWorld
	m.Host, m.Port = c.worldAddress()
	c.send(&m)
}

// handOver waits for the connection that follows a transfer, and gives it the
// player, who so stays online.
func (c *connection) handOver() {
	var next *connection
	banned := make(chan struct{})
	defer c.login.session.OnEnd(func(error) { close(banned) })()
	c.unlocked(func() {
		select {
		case next = <-c.successor:
		case <-time.After(time.Until(c.arriveBy)):
		case <-banned:
		case <-c.closing:
		}
	})
	if next != nil && next.login == c.login {
		next.player, c.player = c.player, nil
	}
}

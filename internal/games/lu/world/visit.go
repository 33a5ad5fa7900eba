package world

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// loadingImmunity keeps enemies from hurting a player who still sees the loading screen.
const loadingImmunity = 30 * time.Second

// Enter gives a character a seat in its zone, and has the client load that. The world has
// the character until the player leaves. Enter may read the zone's files, so its caller
// should hold no lock.
func (w *World) Enter(ch *Character, client Client) *Player {
	if w.zones[ch.Place.Map] == nil { // It is new, or its zone came with other files.
		ch.Place = Place{Map: firstMap, LastMap: ch.Place.LastMap, Arriving: true}
	}
	if ch.Missions == nil {
		ch.Missions = make(map[int32]MissionRecord)
	}
	z := w.zones[ch.Place.Map]()
	if w.isStranded(ch, z) && !client.IsAdmin() {
		ch.Place = w.Start()
		z = w.zones[firstMap]()
	}
	w.loadDestinations(z)
	in := w.takeSeat(z)
	p := &Player{Character: ch, world: w, instance: in, client: client, gravity: 1}
	p.casting = casting{readyAt: make(map[int32]time.Time), paid: make(map[int32]int)}

	in.mu.Lock()
	defer in.mu.Unlock()
	in.end.Stop()
	in.players = append(in.players, p)
	if in.control == nil {
		in.populate()
	}
	at := lu.Placement{Position: ch.Place.Position, Rotation: ch.Place.Rotation}
	if ch.Place.Arriving || at.Position.Y < z.floor {
		at = p.entrance(ch.Place.Landing)
	}
	p.Place = Place{Map: z.id, LastMap: ch.Place.LastMap, Instance: in.id.Instance}
	p.standAt(lu.Frame{Position: at.Position, Rotation: at.Rotation, OnGround: true})
	p.restoreVitals()
	p.send(&lu.LoadStaticZone{Zone: in.id, Checksum: z.checksum, Position: at.Position})
	return p
}

// isStranded reports whether the character needs an entrance to its zone, and none is known.
func (w *World) isStranded(ch *Character, z *zone) bool {
	needsEntrance := ch.Place.Arriving || ch.Place.Position.Y < z.floor
	return needsEntrance && !w.hasEntrance(ch, z, ch.Place.Landing)
}

func (w *World) hasEntrance(ch *Character, z *zone, landing string) bool {
	_, hasSpawn := w.spawnOf(z)
	_, hasLanding := z.landings[landing]
	_, hasCheckpoint := ch.Progress.Checkpoints[z.id]
	return hasSpawn || hasLanding || hasCheckpoint
}

// entrance returns where the player arrives in their zone. A zone of which nothing is known
// is entered at its origin, which only an admin can bring about.
func (p *Player) entrance(landing string) lu.Placement {
	z := p.instance.zone
	if at, found := z.landings[landing]; found {
		return at
	}
	at, _ := p.world.spawnOf(z)
	if checkpoint, found := p.Progress.Checkpoints[z.id]; found {
		at.Position = checkpoint
	}
	return at
}

// spawnOf returns where newcomers stand in a zone, if that is known. Where no level says
// so, an admin has shown a safe place by standing there to place a launchpad.
func (w *World) spawnOf(z *zone) (at lu.Placement, known bool) {
	if z.hasSpawn {
		return z.spawn, true
	}
	if z.id != firstMap {
		if pad, found := find(w.placedIn(z.id), func(o PlacedObject) bool { return w.isLaunchpad(o.LOT) }); found {
			return pad.Placement, true
		}
	}
	if at, found := knownSpawns[z.id]; found {
		return at, true
	}
	return lu.Placement{Rotation: upright}, false
}

// Appear is for when the client has loaded the zone. It shows the player and all that is
// there to each other.
func (p *Player) Appear() error {
	in := p.instance
	in.mu.Lock()
	defer in.mu.Unlock()
	id, free := in.networkIDs.take(nil)
	if !free {
		return fmt.Errorf("zone %d has no room for another object", in.id.Map)
	}
	p.landing = p.Progress.Rocket != "" && landsBetween(p.Place.LastMap, p.Place.Map)
	p.Place.LastMap, p.unsaved = p.Place.Map, true
	p.networkID, p.moves.sentUpTo = id, in.moves.count
	p.immuneUntil = in.timers.Now().Add(loadingImmunity)
	in.present = append(in.present, p)
	in.asker = p
	defer func() { in.asker = nil }()

	p.sendNow(p.creation())
	p.show(in.control)
	in.broadcast(p.construction(), nil)
	for _, other := range in.present {
		if other != p {
			p.sendNow(other.construction())
		}
	}
	p.showZone()
	p.tell(&lu.ServerDoneLoadingAllObjects{})
	return nil
}

func (p *Player) playerLoaded(*lu.PlayerLoaded) error {
	p.landing, p.immuneUntil = false, time.Time{}
	p.tell(&lu.PlayerReady{})
	p.send(&lu.PlayerReady{Subject: zoneControlID})
	p.tell(&lu.RestoreToPostLoadStats{})
	if at, found := p.Progress.Checkpoints[p.Place.Map]; found {
		p.tellCheckpoint(lu.Placement{Position: at, Rotation: upright})
	}
	p.tellSkills(nil) // The client forgets those that come before this message.
	p.crossVolumes(p.frame.Position, p.frame.Position)
	p.payAchievements()
	// These two bags are shown only in windows, which a logout or a crash has closed.
	return errors.Join(p.returnModules(), p.emptyBag(lu.BagDonation, lu.BagBricks))
}

// Leave ends the visit, if that has not happened yet, and has the character saved.
func (p *Player) Leave() {
	p.whileHere(func() {
		p.Place.Arriving = p.dead // They would otherwise come back in whatever killed them.
		p.leave()
	})
}

// travel ends the visit, and sends the player to a zone's entrance, or to the landing of
// that name. It must be the last thing that a rule does with the player.
func (p *Player) travel(mapID uint16, landing string) {
	p.Place = Place{Map: mapID, LastMap: p.Place.LastMap, Arriving: true, Landing: landing}
	p.leave()
	p.client.Transfer()
}

func (p *Player) leave() {
	in := p.instance
	p.cancelTrade()
	p.stopBuilding(lu.FailReasonCanceledEarly)
	p.leaveVolumes()
	isSelf := func(other *Player) bool { return other == p }
	in.players, in.present = slices.DeleteFunc(in.players, isSelf), slices.DeleteFunc(in.present, isSelf)
	if p.isPresent() {
		in.broadcast(&lu.ReplicaDestruction{NetworkID: p.networkID}, nil)
		in.networkIDs.release(p.networkID)
	}
	p.networkID, p.left = 0, true

	p.Progress.LastLogout, p.Progress.Vitals = in.timers.Now().Unix(), p.vitalsToKeep()
	p.store(Change{Characters: []CharacterChange{p.takeChange(p.Items)}})
	p.world.freeSeat(in)
	if len(in.players) == 0 {
		in.end.Reset(emptyLife)
	}
}

// Start returns the place where new characters begin. It may read the zone's files.
func (w *World) Start() Place {
	at, _ := w.spawnOf(w.zones[firstMap]())
	return Place{Map: firstMap, LastMap: firstMap, Position: at.Position, Rotation: at.Rotation}
}

// SendToStart teleports a player who stands in the first zone to its spawn. It reports
// false, and does nothing, for any other.
func (p *Player) SendToStart() (sent bool) {
	p.whileHere(func() {
		sent = p.isPresent() && p.Place.Map == firstMap
		if sent {
			start, _ := p.world.spawnOf(p.instance.zone)
			p.teleport(start.Position)
		}
	})
	return sent
}

package world

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Unlimited is the [Login.MaxInView] of a client that is shown everyone.
const Unlimited = math.MaxInt

const shortIDs = worlds.LastShortID - worlds.FirstShortID + 1

// A view is what one user's client has been told of the others.
type view struct {
	subscriptions map[*room]window
	drones        map[*user]drone
	limit         int // of drones, as the client asked

	idTaken [shortIDs]bool
	lastID  int // the index given out last
}

// A window is where a user looks into a room, and how far from it they are.
type window struct {
	point    worlds.Place
	distance int16 // in centimetres, less 100
}

// A drone is another user's avatar, as this viewer last heard of it.
type drone struct {
	id    worlds.ObjID
	room  *room
	place worlds.Place
}

// A moveKind is how a user came to a place.
type moveKind uint8

const (
	walked moveKind = iota
	teleported
)

func newView(limit int) view {
	return view{
		subscriptions: make(map[*room]window), drones: make(map[*user]drone), limit: limit, lastID: shortIDs - 1,
	}
}

// takeID returns a free short id or, when all are in view, the long one.
func (v *view) takeID(name string) worlds.ObjID {
	for range shortIDs {
		v.lastID = (v.lastID + 1) % shortIDs
		if !v.idTaken[v.lastID] {
			v.idTaken[v.lastID] = true
			return worlds.ObjID{Short: uint8(worlds.FirstShortID + v.lastID)}
		}
	}
	return longID(name)
}

// idOf returns the shortest id by which the client knows a user.
func (v *view) idOf(u *user) worlds.ObjID {
	if d, shown := v.drones[u]; shown {
		return d.id
	}
	return longID(u.name)
}

// distanceTo measures, in centimetres, to a user in a room that u subscribes to.
func (u *user) distanceTo(other *user) float64 {
	through := window{u.place, -100}
	if other.room != u.room {
		through = u.subscriptions[other.room]
	}
	a, b := through.point, other.place
	dx, dy, dz := float64(a.X)-float64(b.X), float64(a.Y)-float64(b.Y), float64(a.Z)-float64(b.Z)
	return float64(through.distance) + 100 + math.Sqrt(dx*dx+dy*dy+dz*dz)
}

// An update gathers what one viewer is to be told, by type, so that each type
// can share frames. The order of the fields is that of sending: an id is free
// before it is registered again, and registered before it is used.
type update struct {
	gone       []wire.Message
	names      []wire.Message
	arrivals   []wire.Message
	hops       []wire.Message
	longMoves  []wire.Message
	shortMoves []wire.Message
	properties []byte

	frames []byte            // scratch
	steps  []worlds.ShortLoc // Short moves are most of all packets, so their memory is reused.
}

// track brings a viewer's drone of a user up to date: it makes, moves or removes
// it. No packet about a drone is made anywhere else, and tracking twice is harmless.
func (up *update) track(viewer, u *user, how moveKind) {
	d, shown := viewer.drones[u]
	_, subscribed := viewer.subscriptions[u.room]
	switch visible := subscribed && u != viewer; {
	case !visible:
		up.hide(viewer, u)
	case shown:
		up.move(d, u, how)
		viewer.drones[u] = drone{d.id, u.room, u.place}
	case len(viewer.drones) < viewer.limit:
		up.show(viewer, u)
	}
}

// rank shows a viewer who has a limit the nearest users, and hides the others.
func (up *update) rank(viewer *user) {
	if viewer.limit == Unlimited {
		return
	}
	type candidate struct {
		*user
		distance float64
	}
	var candidates []candidate
	for r := range viewer.subscriptions {
		for u := range r.occupants {
			if u != viewer {
				candidates = append(candidates, candidate{u, viewer.distanceTo(u)})
			}
		}
	}
	nearest := min(viewer.limit, len(candidates))
	if nearest < len(candidates) {
		slices.SortFunc(candidates, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.account, b.account))
		})
	}
	for _, c := range candidates[nearest:] {
		up.hide(viewer, c.user)
	}
	for _, c := range candidates[:nearest] {
		up.track(viewer, c.user, walked)
	}
}

func (up *update) show(viewer, u *user) {
	d := drone{viewer.takeID(u.name), u.room, u.place}
	viewer.drones[u] = d
	if d.id.Short != worlds.LongID {
		up.names = append(up.names, &worlds.RegObjID{ObjID: serverID, Name: u.name, ShortID: int8(d.id.Short)})
	}
	up.arrivals = append(up.arrivals, &worlds.ApprActr{ObjID: d.id, Room: u.room.number, Place: u.place})
	up.properties = appendProperties(up.properties, d.id, public(u.properties))
}

func (up *update) hide(viewer, u *user) {
	d, shown := viewer.drones[u]
	if !shown {
		return
	}
	delete(viewer.drones, u)
	if d.id.Short != worlds.LongID {
		viewer.idTaken[d.id.Short-worlds.FirstShortID] = false
	}
	up.gone = append(up.gone, &worlds.Disappr{ObjID: d.id})
}

func (up *update) move(d drone, u *user, how moveKind) {
	from, to := d.place, u.place
	dx, dxFits := step(from.X, to.X)
	dy, dyFits := step(from.Y, to.Y)
	turn, turnFits := step(from.Direction, to.Direction)
	switch {
	case d.room == u.room && from == to:
	case how == teleported:
		up.hops = append(up.hops, &worlds.Teleport{ObjID: d.id, Room: u.room.number, Entry: 1, Place: to})
	case d.room != u.room:
		up.hops = append(up.hops, &worlds.RoomChng{ObjID: d.id, Room: u.room.number, Place: to})
	case dxFits && dyFits && turnFits && from.Z == to.Z:
		up.steps = append(up.steps, worlds.ShortLoc{ObjID: d.id, Dx: dx, Dy: dy, Turn: turn})
		up.shortMoves = append(up.shortMoves, &up.steps[len(up.steps)-1])
	default:
		up.longMoves = append(up.longMoves, &worlds.LongLoc{ObjID: d.id, Place: to})
	}
}

func step(from, to int16) (delta int8, fits bool) {
	exact := int(to) - int(from)
	return int8(exact), int(int8(exact)) == exact
}

// send empties the update into a viewer's queue, by one of the user's two ways to send.
func (up *update) send(send func(packet []byte)) {
	up.frames = up.frames[:0]
	up.drainCombined(&up.gone)
	up.drain(&up.names)
	up.drainCombined(&up.arrivals)
	up.drain(&up.hops)
	up.drainCombined(&up.longMoves)
	up.drainCombined(&up.shortMoves)
	if len(up.frames) > 0 {
		up.frames = append(up.frames, up.properties...)
		send(up.frames)
	}
	up.properties, up.steps = up.properties[:0], up.steps[:0]
}

func (up *update) drain(packets *[]wire.Message) {
	for _, m := range *packets {
		up.frames, _ = appendFrame(up.frames, m)
	}
	*packets = (*packets)[:0]
}

func (up *update) drainCombined(packets *[]wire.Message) {
	up.frames = appendCombined(up.frames, *packets)
	*packets = (*packets)[:0]
}

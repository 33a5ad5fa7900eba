package world

import (
	"container/list"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

const (
	// maxRoomName is in bytes, and is what the answer's frame can hold.
	maxRoomName = 249
	// keptRequests is how many of the numbers that a user has asked for stay
	// theirs without a subscription.
	keptRequests = 64
)

var (
	errRoomName       = errors.New("a room's name must have 1 to 249 bytes")
	errRedirectedName = errors.New("with --worlds-room-port, a room's name must have at most 243 bytes")
	errNoNumbers      = errors.New("all room numbers are in use")
	errUnknownRoom    = errors.New("no room has that number")
	errManyRooms      = errors.New("too many subscriptions; see --worlds-max-subscriptions")
)

// A room is only a name with a number. Its walls are in the client.
type room struct {
	name   string
	number worlds.Room

	holds     int           // subscriptions, occupants and recent requests
	idle      *list.Element // its place among the idle rooms, while nothing holds it
	*activity               // nil while nothing holds it
}

// An activity is the part of a room that is needed only while the room is in use.
type activity struct {
	occupants set[*user]
	viewers   set[*user]
	movers    set[*user] // since the last batch

	dirty     bool // the viewers are owed a batch
	batch     *sched.Timer
	nextBatch time.Time // at the earliest
}

// A directory numbers rooms. A number is given to another name only when all are
// taken, and never while it is held, so asking for names cannot use them up.
type directory struct {
	byName   map[string]*room
	byNumber map[worlds.Room]*room
	idle     list.List // of *room, longest idle first
}

func newDirectory() *directory {
	return &directory{byName: make(map[string]*room), byNumber: make(map[worlds.Room]*room)}
}

// holdNamed returns the room of that name, held.
func (d *directory) holdNamed(name string) (*room, error) {
	if name == "" || wire.ModifiedUTF8.Units(name) > maxRoomName {
		return nil, errRoomName
	}
	r := d.byName[name]
	if r == nil {
		r = &room{name: name, number: worlds.Room(len(d.byNumber) + 1)}
		if len(d.byNumber) == math.MaxUint16 {
			if d.idle.Len() == 0 {
				return nil, errNoNumbers
			}
			oldest := d.idle.Remove(d.idle.Front()).(*room)
			delete(d.byName, oldest.name)
			r.number = oldest.number
		}
		d.byName[name], d.byNumber[r.number] = r, r
	}
	d.hold(r)
	return r, nil
}

func (d *directory) hold(r *room) {
	r.holds++
	if r.holds > 1 {
		return
	}
	if r.idle != nil {
		d.idle.Remove(r.idle)
	}
	r.idle = nil
	r.activity = &activity{occupants: make(set[*user]), viewers: make(set[*user]), movers: make(set[*user])}
}

func (d *directory) release(r *room) {
	r.holds--
	if r.holds == 0 {
		r.batch.Stop()
		r.idle, r.activity = d.idle.PushBack(r), nil
	}
}

func (w *World) answerRoomRequest(s *Session, name string) error {
	u := s.user
	r, err := w.rooms.holdNamed(name)
	if err != nil {
		return err // The only other answer, room 0, has the client ask without end.
	}
	if len(u.asked) == keptRequests {
		w.rooms.release(u.asked[0])
		u.asked = slices.Delete(u.asked, 0, 1)
	}
	u.asked = append(u.asked, r)
	var answer wire.Message = &worlds.RoomID{ObjID: selfID, RoomName: name, Room: r.number}
	if to := s.roomPort; to.IsValid() {
		answer = &worlds.RedirID{ObjID: selfID, RoomName: name, Room: r.number, IP: to.Addr(), Port: to.Port()}
	}
	packet, fits := appendFrame(nil, answer)
	if !fits {
		return errRedirectedName
	}
	s.client.Send(packet)
	return nil
}

func (w *World) subscribe(u *user, m *worlds.Subscrib) error {
	r := w.rooms.byNumber[m.Room]
	if r == nil {
		return errUnknownRoom
	}
	if _, again := u.subscriptions[r]; !again {
		if len(u.subscriptions) >= w.options.MaxSubscriptions {
			return errManyRooms
		}
		w.rooms.hold(r)
		r.viewers[u] = struct{}{}
	}
	u.subscriptions[r] = window{worlds.Place{X: m.X, Y: m.Y, Z: m.Z}, m.Distance}
	w.update.rank(u)
	for occupant := range r.occupants {
		w.update.track(u, occupant, walked)
	}
	w.update.send(u.send)
	// A bot on the room port may wait for an answer, even about an empty room.
	if values := w.values.byRoom[r.name]; len(values) > 0 || u.latest().onRoomPort {
		u.latest().sendAboutRoom(r.name, propertyAnswer(longID(r.name), values))
	}
	return nil
}

func (w *World) setDistance(u *user, m *worlds.SubDist) {
	r := w.rooms.byNumber[m.Room]
	if through, subscribed := u.subscriptions[r]; subscribed {
		through.distance = m.Distance
		u.subscriptions[r] = through
		if u.limit != Unlimited {
			w.scheduleBatch(r)
		}
	}
}

func (w *World) unsubscribe(u *user, r *room) {
	if _, subscribed := u.subscriptions[r]; !subscribed {
		return
	}
	delete(u.subscriptions, r)
	delete(r.viewers, u)
	for occupant := range r.occupants {
		w.update.track(u, occupant, walked)
	}
	w.update.rank(u)
	w.update.send(u.send)
	w.rooms.release(r)
}

// relocate puts a user in a room, or in none, and tells the viewers at once. It
// returns about the most that one of them can have been sent.
func (w *World) relocate(u *user, to *room, place worlds.Place, how moveKind) (cost int) {
	from := u.room
	u.room, u.place = to, place
	if from != nil {
		delete(from.occupants, u)
		delete(from.movers, u)
		defer w.rooms.release(from)
	}
	if to != nil {
		w.rooms.hold(to)
		to.occupants[u] = struct{}{}
	}
	for _, r := range []*room{from, to} {
		if r == nil {
			continue
		}
		for viewer := range r.viewers {
			w.update.track(viewer, u, how)
			w.update.send(viewer.sendSoon)
		}
		w.scheduleBatch(r) // The nearest may now be others.
	}
	const appearanceSize = 48 // about that of a RegObjID and an ApprActr
	return appearanceSize + u.properties.size()
}

// walk moves a user within their room. The viewers hear of it in the next batch.
func (w *World) walk(u *user, place worlds.Place) {
	if u.room != nil && place != u.place {
		u.place = place
		u.room.movers[u] = struct{}{}
		w.scheduleBatch(u.room)
	}
}

// scheduleBatch has the viewers told of the room's moves: at once if the room was quiet,
// and otherwise when its move period has passed.
func (w *World) scheduleBatch(r *room) {
	r.dirty = true
	if r.batch == nil {
		r.batch = w.sched.NewTimer(func() { w.sendBatch(r) })
	}
	if !r.batch.Pending() {
		r.batch.Reset(max(r.nextBatch.Sub(w.sched.Now()), 0))
	}
}

// sendBatch adds a random part to the period. Rooms that began together must drift apart,
// or chat would wait behind the writes to all of them.
func (w *World) sendBatch(r *room) {
	period := w.options.MovePeriod
	jitter := time.Duration(w.sched.Rand.Int64N(int64(period/4) + 1))
	r.nextBatch = w.sched.Now().Add(period + jitter)
	w.flush(r)
}

// flush sends a room's viewers the batch that they are owed, if any.
func (w *World) flush(r *room) {
	if !r.dirty {
		return
	}
	r.dirty = false
	movers := slices.Collect(maps.Keys(r.movers))
	clear(r.movers)
	for viewer := range r.viewers {
		w.update.rank(viewer)
		for _, mover := range movers {
			w.update.track(viewer, mover, walked)
		}
		w.update.send(viewer.sendSoon)
	}
}

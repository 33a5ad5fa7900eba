package server

import (
	"errors"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Moves are most of the traffic, and a newer one makes an older pointless. So they go
// out in rounds, each with the latest of everyone who has moved. A quiet instance has
// a round for every move. A busy one gathers them, and a server or a client that falls
// behind skips some rather than lagging ever more.
const (
	// roundGap is the longest wait for a round. The moves that fifty players make in it
	// fit one datagram.
	roundGap  = 70 * time.Millisecond
	roundCost = 49 // datagrams, at most, however large the instance is
	// promptBurst is how many datagrams a quiet instance may cause at once.
	promptBurst = 1000
	// A client is behind with this many bytes unacknowledged, and more for each player.
	behindAt, behindPerPlayer = 16 << 10, 512
)

var errNotANumber = errors.New("a coordinate is no finite number")

// rounds are an instance's.
type rounds struct {
	budget  *rate.Limiter // datagrams
	planned bool
	moves   uint64                   // so far; it numbers them
	shown   *lu.ReplicaSerialization // reused for each move, since it takes 2 KB
}

func newRounds() rounds {
	return rounds{budget: rate.NewLimiter(rate.Every(roundGap/roundCost), promptBurst), shown: lu.NewReplicaSerialization()}
}

// A trail is one player's part in the rounds.
type trail struct {
	latest []byte // their last move, encoded
	number uint64 // of that move
	told   uint64 // they have been sent the others' up to this number
}

func (c *connection) move(m *lu.PositionUpdate) error {
	f := &m.Frame
	rotation := lu.Vec3{X: f.Rotation.X, Y: f.Rotation.Y, Z: f.Rotation.Z}
	if !finite(f.Position, rotation, lu.Vec3{X: f.Rotation.W}, f.Velocity.Value, f.AngularVelocity.Value,
		f.Platform.Value.Position, f.Platform.Value.Velocity.Value) {
		return errNotANumber
	}
	p, in := c.player, c.player.instance
	p.standAt(*f)
	shown := in.rounds.shown
	shown.NetworkID, shown.Player.Physics.Motion = p.networkID, wire.Some(lu.Motion{Frame: *f})
	in.rounds.moves++
	p.trail.latest, p.trail.number = c.encode(shown), in.rounds.moves

	if !in.rounds.planned {
		if wait := in.rounds.budget.ReserveN(time.Now(), min(len(in.seen)-1, roundCost)).Delay(); wait > 0 {
			in.planRound(wait)
		} else {
			in.runRound()
		}
	}
	return nil
}

// teleport moves the player, in their own client and for the others at once.
func (p *player) teleport(to lu.Vec3) {
	m := lu.NewTeleport()
	m.Position, m.IgnoreY = to, to.Y == 0
	p.tell(m)
	p.standAt(lu.Frame{Position: to, Rotation: p.frame.Rotation})
	p.trail.number = 0 // An unsent move would take them back.
	p.update(lu.Player{Physics: lu.ControllablePhysics{Motion: wire.Some(lu.Motion{Frame: p.frame, Teleport: true})}}, p)
}

func (p *player) standAt(frame lu.Frame) {
	p.frame = frame
	p.place.Position, p.place.Rotation = frame.Position, frame.Rotation
	p.changed(placePart)
}

func (in *instance) planRound(wait time.Duration) {
	in.rounds.planned = true
	time.AfterFunc(wait, func() { in.server.locked(in.runRound) })
}

func (in *instance) runRound() {
	in.rounds.planned = false
	news := make([][]byte, 0, roundCost)
	for _, p := range in.seen {
		news = news[:0]
		for _, other := range in.seen {
			if other.trail.number > p.trail.told && other != p {
				news = append(news, other.trail.latest)
			}
		}
		if len(news) == 0 || p.conn.Backlog() < behindAt+behindPerPlayer*len(in.seen) {
			p.conn.Send(news...)
			p.trail.told = in.rounds.moves
		} else if !in.rounds.planned {
			in.planRound(roundGap)
		}
	}
}

func finite(vectors ...lu.Vec3) bool {
	var sum float64 // It has room for any float32s.
	for _, v := range vectors {
		sum += float64(v.X) + float64(v.Y) + float64(v.Z)
	}
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

package world

import (
	"errors"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Moves are most of the traffic, and a newer one makes an older pointless. So they go out
// in batches, each with the latest of everyone who has moved. A quiet instance sends a batch
// for every move. A busy one gathers them, for longer as the server's load grows, and a client that
// falls behind skips some.
const (
	// batchGap is the longest wait for a batch. The moves that fifty players make in it fit
	// one datagram.
	batchGap = 70 * time.Millisecond
	// batchCost is the most datagrams that a batch counts as, however large the instance is.
	batchCost = 49
	// promptBurst is how many datagrams a quiet instance may cause at once.
	promptBurst = 1000
	// A client is behind with this many bytes unacknowledged, and more for each player.
	behindAt, behindPerPlayer = 16 << 10, 512
)

var errNotANumber = errors.New("a coordinate is no finite number")

// A moveBatcher sends the moves of one instance's players.
type moveBatcher struct {
	budget  *rate.Limiter // of datagrams
	timer   *sched.Timer
	count   uint64                   // of all moves so far, which numbers them
	message *lu.ReplicaSerialization // reused for each move, since it is large
}

func newMoveBatcher(in *instance) moveBatcher {
	return moveBatcher{
		budget:  rate.NewLimiter(rate.Every(batchGap/batchCost), promptBurst),
		timer:   in.timers.NewTimer(in.sendMoves),
		message: lu.NewReplicaSerialization(),
	}
}

// A moveState is one player's part in the batches.
type moveState struct {
	latest   []byte // their last move, encoded
	number   uint64 // of that move
	sentUpTo uint64 // they have been sent the others' moves up to this number
}

// move takes the client's word for where its player is. Bouncers and rails move players in
// ways that the server cannot follow.
func (p *Player) move(m *lu.PositionUpdate) error {
	f := &m.Frame
	rotation := lu.Vec3{X: f.Rotation.X, Y: f.Rotation.Y, Z: f.Rotation.Z}
	if !geometry.Finite(f.Position, rotation, lu.Vec3{X: f.Rotation.W}, f.Velocity.Value, f.AngularVelocity.Value,
		f.Platform.Value.Position, f.Platform.Value.Velocity.Value) {
		return errNotANumber
	}
	from := p.frame.Position
	p.standAt(*f)
	p.shareMove()
	p.look()
	p.followMove(from, f.Position)
	return nil
}

func (p *Player) standAt(frame lu.Frame) {
	p.frame = frame
	p.Place.Position, p.Place.Rotation, p.unsaved = frame.Position, frame.Rotation, true
}

func (p *Player) shareMove() {
	in, batcher := p.instance, &p.instance.moves
	batcher.message.NetworkID = p.networkID
	batcher.message.Player.Physics.Motion = wire.Some(lu.Motion{Frame: p.frame})
	batcher.count++
	p.moves.latest, p.moves.number = in.encode(batcher.message), batcher.count
	if batcher.timer.Pending() {
		return
	}
	now := in.timers.Now()
	cost := math.Ceil(float64(min(len(in.present)-1, batchCost)) * in.world.load())
	if wait := batcher.budget.ReserveN(now, int(cost)).DelayFrom(now); wait > 0 {
		batcher.timer.Reset(wait)
	} else {
		in.sendMoves()
	}
}

// load returns how much of its cost a batch is charged, from 0 to 1.
func (w *World) load() float64 {
	if w.config.Load == nil {
		return 1
	}
	return min(w.config.Load(), 1)
}

func (in *instance) sendMoves() {
	news := make([][]byte, 0, batchCost)
	for _, p := range in.present {
		news = news[:0]
		for _, other := range in.present {
			if other.moves.number > p.moves.sentUpTo && other != p {
				news = append(news, other.moves.latest)
			}
		}
		switch {
		case len(news) == 0:
		case p.client.Backlog() < behindAt+behindPerPlayer*len(in.present):
			p.client.SendNow(news...)
			p.moves.sentUpTo = in.moves.count
		case !in.moves.timer.Pending():
			in.moves.timer.Reset(batchGap)
		}
	}
}

// teleport moves the player, in their own client and for the others at once.
func (p *Player) teleport(to lu.Vec3) {
	m := lu.NewTeleport()
	m.Position, m.IgnoreY = to, to.Y == 0
	p.tell(m)
	p.expectJump()
	p.standAt(lu.Frame{Position: to, Rotation: p.frame.Rotation})
	p.moves.number = 0 // A move that is not yet sent would take them back.
	p.update(lu.Player{Physics: lu.ControllablePhysics{Motion: wire.Some(lu.Motion{Frame: p.frame, Teleport: true})}}, p)
	p.look()
}

package server_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestAFloodOfMovesIsThinnedAndTheLastArrives(t *testing.T) {
	const moves = 5000
	w := start(t, unthrottled)
	root, ann := w.meet()
	for x := range moves {
		check(t, root.MoveTo(lu.Vec3{X: float32(x + 1)}))
	}
	seen := 0
	for last := float32(0); last < moves; seen++ {
		x := next[*lu.ReplicaSerialization](ann).Player.Physics.Motion.Value.Frame.Position.X
		equal(t, "the moves keep their order", x > last, true)
		last = x
	}
	equal(t, "some were skipped", seen < moves, true)

	// No move that was held back undoes a teleport.
	for range 100 {
		check(t, root.MoveTo(lu.Vec3{}))
	}
	root.do("teleport 1 2 3")
	check(t, ann.MoveTo(lu.Vec3{}))
	next[*lu.ReplicaSerialization](root) // So a round has passed.
	ann.drain()
	equal(t, "where Ann sees Root", ann.Players()[0].Position, lu.Vec3{X: 1, Y: 2, Z: 3})
}

// A line loses all that the client sends, and so its acknowledgements, while it is cut.
type line struct{ cut atomic.Bool }

func (l *line) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	return lineConn{conn, l}, err
}

type lineConn struct {
	net.Conn
	*line
}

func (c lineConn) Write(datagram []byte) (int, error) {
	if c.cut.Load() {
		return len(datagram), nil
	}
	return c.Conn.Write(datagram)
}

func TestAClientThatIsBehindIsSparedMoves(t *testing.T) {
	const moves = 400 // fewer than a quiet instance passes on at once
	w := start(t, unthrottled)
	root, _ := w.meet()
	var slow line
	var seen atomic.Int32
	ann, err := client.Dial(w.ctx, w.address, client.Config{Account: "Ann", Password: password, Dialer: &slow,
		OnMessage: func(_ *client.Client, m wire.Message) {
			if _, ok := m.(*lu.ReplicaSerialization); ok {
				seen.Add(1)
			}
		}})
	check(t, err)
	defer ann.Close()
	check(t, ann.Play(w.ctx, "Ann"))

	slow.cut.Store(true)
	for x := range moves {
		check(t, root.MoveTo(lu.Vec3{X: float32(x + 1)}))
	}
	root.drain()
	slow.cut.Store(false)
	check(t, ann.Until(w.ctx, func() bool { return ann.Players()[0].Position.X == moves }))
	equal(t, "most were skipped", seen.Load() < moves/2, true)
}

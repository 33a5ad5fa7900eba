package world

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A counter is a client that only notes the last packet it was given.
type counter struct {
	*connection
	packets int
	last    *byte
}

func (c *counter) Send(packet []byte)        { c.packets, c.last = c.packets+1, &packet[0] }
func (c *counter) SendSoon(packet []byte)    { c.Send(packet) }
func (c *counter) SendInOrder(packet []byte) { c.Send(packet) }

// crowd returns a walker and those who watch it, in a world with as many other things anywhere but near them.
func crowd(t testing.TB, watching, elsewhere int) (walker *tester, watchers []*counter) {
	s, random := newShard(t), rand.New(rand.NewPCG(1, 2))
	s.do(func() {
		for i := range elsewhere {
			far := Place{Point: terrain.Point{X: 200 + random.IntN(6900), Y: random.IntN(4096)}}
			if i%5 == 0 {
				s.newCreature(s.newCreatureSerial(), s.config.Content.Creature("Orc")).settleAt(far)
			} else {
				s.putOnGround(s.newItem(s.kinds.gold, 1), far)
			}
		}
	})
	for i := range watching + 1 {
		p := s.join(fmt.Sprint("P", i), at(i%10-5, i/10%10-5))
		c := &counter{connection: p.conn}
		p.client, p.socket = c, c
		if walker == nil {
			walker = p
		} else {
			watchers = append(watchers, c)
		}
	}
	return walker, watchers
}

// encodings counts the different packets that the clients were last given.
func encodings(clients []*counter) int {
	distinct := make(map[*byte]bool)
	for _, c := range clients {
		distinct[c.last] = true
	}
	return len(distinct)
}

// stepBack takes a step to or fro, with no turn and no wait.
func (p *tester) stepBack(request *uo.MovementRequest) {
	p.facing = (p.facing + 4).Facing()
	p.throttle.next, request.Direction = p.world.started, p.facing
	p.Handle(request)
}

func TestABroadcastIsEncodedOnce(t *testing.T) {
	walker, watchers := crowd(t, 20, 0)
	for what, act := range map[string]func(){
		"a step":          func() { walker.stepBack(new(uo.MovementRequest)) },
		"speech":          func() { walker.say("hello") },
		"an announcement": func() { walker.world.Announce("hello") },
		"an arrival":      func() { walker.jump(walker.Place) },
		"an item":         func() { walker.shard.lay("Apple", 1, at(0, 0)) },
	} {
		before := watchers[19].packets
		act()
		want(t, "whether "+what+" reached a watcher", watchers[19].packets > before, true)
		want(t, "encodings of "+what, encodings(watchers), 1)
	}
}

// BenchmarkStep takes a step from its decoded request to the compressed packets in everyone's queues.
// One in five of the things elsewhere is a creature, and the rest are items.
func BenchmarkStep(b *testing.B) {
	for _, c := range []struct{ watching, elsewhere int }{{10, 100}, {10, 100_000}, {300, 100}, {300, 100_000}} {
		b.Run(fmt.Sprintf("watching=%d/elsewhere=%d", c.watching, c.elsewhere), func(b *testing.B) {
			walker, watchers := crowd(b, c.watching, c.elsewhere)
			request, before := new(uo.MovementRequest), watchers[0].packets
			runtime.GC() // The garbage of the setting up must not be collected while the steps are timed.
			b.ReportAllocs()
			for b.Loop() {
				walker.stepBack(request)
			}
			want(b, "steps seen", watchers[0].packets-before, b.N)
		})
	}
}

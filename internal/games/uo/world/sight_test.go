package world

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// unthrottled carries out a request as if it were due.
func (c *fakeClient) unthrottled(direction uo.Direction) {
	c.throttle.next = time.Time{}
	c.request(direction, 0)
}

// A screen is what a client knows of the others, from its packets alone.
type screen map[uo.Serial]terrain.Point

func (s screen) update(t *rapid.T, c *fakeClient) {
	for _, m := range c.take(t) {
		switch m := m.(type) {
		case *uo.MobileIncoming:
			if m.Serial != c.character.Serial {
				s[m.Serial] = terrain.Point{X: int(m.X), Y: int(m.Y)}
			}
		case *uo.MobileMoving:
			if _, known := s[m.Serial]; !known {
				t.Fatalf("%s is told of a move by %d, whom it does not know", c.Name(), m.Serial)
			}
			s[m.Serial] = terrain.Point{X: int(m.X), Y: int(m.Y)}
		case *uo.RemoveEntity:
			delete(s, m.Serial)
		}
	}
}

func TestEveryScreenShowsExactlyThoseInRange(t *testing.T) {
	enginetest.Seed(t)
	w := New(terrain.Level())
	rapid.Check(t, func(t *rapid.T) {
		corner := rapid.SampledFrom([]terrain.Point{{}, {X: 7168 - 41, Y: 4096 - 41}}).Draw(t, "corner")
		// Most pairs start at the edge of each other's sight.
		offset := rapid.SampledFrom([]int{0, 1, 15, 16, 18, 19, 20, 37, 38, 40})
		somewhere := func() (x, y int) { return corner.X + offset.Draw(t, "x"), corner.Y + offset.Draw(t, "y") }
		var players [6]*fakeClient
		screens := make(map[*fakeClient]screen)
		defer func() {
			for p := range screens {
				p.Leave()
			}
			clear(w.unsaved)
		}()

		for range 100 {
			i := rapid.IntRange(0, len(players)-1).Draw(t, "player")
			switch p, action := players[i], rapid.IntRange(0, 11).Draw(t, "action"); {
			case p == nil:
				x, y := somewhere()
				players[i] = enter(t, w, i+1, x, y, Link{Version: wire.NewVersion(7, 0, uint16(30+i), 0)})
				screens[players[i]] = screen{}
			case action < 8:
				p.unthrottled(uo.Direction(action))
				p.unthrottled(uo.Direction(action))
			case action == 8:
				x, y := somewhere()
				p.order("[go %d %d", x, y)
			case action == 9:
				clear(screens[p])
				p.Handle(&uo.Resynchronize{})
			case action == 10:
				p.Handle(&uo.SetWarMode{WarMode: true})
			default:
				p.Leave()
				delete(screens, p)
				players[i] = nil
			}

			for p, got := range screens {
				got.update(t, p)
				want := screen{}
				for other := range screens {
					dx, dy := other.character.X-p.character.X, other.character.Y-p.character.Y
					if other != p && max(dx, -dx, dy, -dy) <= 18 {
						want[other.character.Serial] = other.character.Point
					}
				}
				if !maps.Equal(got, want) {
					t.Fatalf("%s at %v shows %v, want %v", p.Name(), p.character.Point, got, want)
				}
			}
		}
	})
}

// crowd returns a walker, those who watch it, and a world with others anywhere
// but near them.
func crowd(t failer, watching, elsewhere int) (walker *fakeClient, watchers []*fakeClient) {
	w, random := New(terrain.Level()), rand.New(rand.NewPCG(1, 2))
	walker = enter(t, w, 1, 100, 100, Link{})
	for i := range watching {
		watchers = append(watchers, enter(t, w, 2+i, 95+i%10, 95+i/10%10, Link{}))
	}
	for i := range elsewhere {
		enter(t, w, 2+watching+i, 200+random.IntN(6900), random.IntN(4096), Link{})
	}
	return walker, watchers
}

// encodings counts the different packets that the clients hold, and forgets them.
func encodings(clients []*fakeClient) int {
	distinct := make(map[*byte]bool)
	for _, c := range clients {
		for _, packet := range c.packets {
			distinct[&packet[0]] = true
		}
		c.packets = c.packets[:0]
	}
	return len(distinct)
}

func TestABroadcastIsEncodedOnce(t *testing.T) {
	walker, watchers := crowd(t, 50, 0)
	for _, c := range []struct {
		what string
		act  func()
		want int
	}{
		{"a step", func() { walker.unthrottled(walk) }, 1},
		{"speech", func() { walker.order("hello") }, 1},
		{"an announcement", func() { walker.order("[broadcast hello") }, 1},
		{"vanishing and appearing", func() { walker.order("[go 100 100") }, 2},
	} {
		encodings(watchers)
		c.act()
		if last := watchers[49]; len(last.packets) != c.want {
			t.Errorf("%s gave a watcher %d packets", c.what, len(last.packets))
		}
		if got := encodings(watchers); got != c.want {
			t.Errorf("%s was encoded %d times", c.what, got)
		}
	}
}

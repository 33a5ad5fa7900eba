package bot

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	client "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/protocol/uo"
)

// The pace of ClassicUO.
const (
	turnTime = 80 * time.Millisecond
	runTime  = 200 * time.Millisecond
	walkTime = 400 * time.Millisecond
)

const (
	// spotRadius keeps a group within earshot of each other, which is 15 tiles.
	spotRadius = 5
	// spotSpacing keeps it out of the next one's sight, which is 18.
	spotSpacing = 30
	// longestWay is as far as a character from an earlier run goes to its spot.
	longestWay = 400
	directions = 8
)

var (
	stepAnswer        = bot.Event{Name: "step", Missing: bot.NoAnswer}
	resynchronization = bot.Event{Name: "resynchronize", Missing: bot.NoAnswer}
)

// The keys of those events.
const (
	lastStep    = "the answer to a step"
	ownPosition = "its own position"
)

type tile struct{ x, y int }

func (t tile) distance(u tile) int { return max(t.x-u.x, u.x-t.x, t.y-u.y, u.y-t.y) }

func (t tile) beside(d uo.Direction) tile {
	dx, dy := d.Offset()
	return tile{t.x + dx, t.y + dy}
}

// towards returns the way that leads most directly to u.
func (t tile) towards(u tile) (d uo.Direction) {
	want := tile{t.x + cmp.Compare(u.x, t.x), t.y + cmp.Compare(u.y, t.y)}
	for d < directions-1 && t.beside(d) != want {
		d++
	}
	return d
}

// A place has no height, which a client without the map files does not know.
type place struct {
	tile
	facing uo.Direction
}

func placeOf(p client.Position) place { return place{tile{p.X, p.Y}, p.Direction.Facing()} }

// after returns where a press of a direction key leads, and how long that takes.
func (p place) after(d uo.Direction) (place, time.Duration) {
	switch {
	case p.facing != d.Facing():
		return place{p.tile, d.Facing()}, turnTime
	case d&uo.DirectionRunning != 0:
		return place{p.beside(d), p.facing}, runTime
	}
	return place{p.beside(d), p.facing}, walkTime
}

func (p place) String() string { return fmt.Sprintf("%d,%d facing %v", p.x, p.y, p.facing) }

// A town gives out its spots in the order in which groups come, since not every
// server starts a character in the city that it asks for.
type town struct {
	mu     sync.Mutex
	groups []int
}

func (t *town) orderOf(group int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.groups, group) {
		t.groups = append(t.groups, group)
	}
	return slices.Index(t.groups, group)
}

// spotOf returns the nth spot of a city: its inn, and then ring after ring.
func spotOf(inn tile, n int) tile {
	var at tile
	for leg, d := 2, uo.DirectionEast; n > 0; leg, d = leg+1, (d+2)%directions {
		for range min(leg/2, n) {
			at, n = at.beside(d), n-1
		}
	}
	return tile{inn.x + at.x*spotSpacing, inn.y + at.y*spotSpacing}
}

// nearestInn returns where characters start in the nearest city, or the tile itself if the server lists none.
func nearestInn(cities []uo.City, at tile) tile {
	if len(cities) == 0 {
		return at
	}
	innOf := func(c uo.City) tile { return tile{int(c.X), int(c.Y)} }
	return innOf(slices.MinFunc(cities, func(a, b uo.City) int { return at.distance(innOf(a)) - at.distance(innOf(b)) }))
}

// Settle runs to the group's spot by the nearest city. A bot that finds no way
// there stays by itself.
func (p *player) Settle(ctx context.Context) error {
	at, _ := p.position()
	p.spot = at.tile
	inn := nearestInn(p.Cities(), at.tile)
	if spot := spotOf(inn, p.fleet.towns.At(inn).orderOf(p.Group)); at.distance(spot) <= longestWay {
		p.spot = spot
	}
	const detours = 20
	giveUp := time.Now().Add(time.Duration(2*at.distance(p.spot)+detours) * runTime)
	for at.distance(p.spot) > spotRadius && time.Now().Before(giveUp) {
		next, err := p.step(ctx, time.Now(), p.travel)
		if err != nil {
			return err
		}
		time.Sleep(time.Until(next))
		if err := p.Await(ctx, lastStep); err != nil {
			return err
		}
		at, _ = p.position()
	}
	if at.distance(p.spot) > spotRadius {
		p.spot = at.tile
	}
	p.audience = p.fleet.spots.At(p.spot)
	p.Enter(p.audience)
	return nil
}

// position is for when no step awaits its answer.
func (p *player) position() (at place, blocked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.at = p.next // A step that was never answered counts as taken, as it does for the client.
	return p.at, p.blocked
}

// travel heads for the spot, and tries a few steps aside at a wall.
func (p *player) travel(at place, blocked bool) uo.Direction {
	if blocked {
		p.heading, p.stepsLeft = rand.N[uo.Direction](directions), 4
	}
	p.stepsLeft--
	if p.stepsLeft < 0 {
		p.heading = at.towards(p.spot)
	}
	return p.heading | uo.DirectionRunning
}

// wander keeps within the spot.
func (p *player) wander(at place, blocked bool) uo.Direction {
	p.stepsLeft--
	if blocked || p.stepsLeft <= 0 {
		p.heading, p.stepsLeft = rand.N[uo.Direction](directions), 4+rand.N(8)
	}
	if at.beside(p.heading).distance(p.spot) > spotRadius {
		p.heading = at.towards(p.spot)
	}
	return p.heading
}

// step turns or steps as choose says, and returns when the next is due. It first
// waits for the answer to the last, so the bot always knows where it should be.
func (p *player) step(ctx context.Context, due time.Time, choose func(at place, blocked bool) uo.Direction) (time.Time, error) {
	if err := p.Await(ctx, lastStep); err != nil {
		return due, err
	}
	at, blocked := p.position()
	d := choose(at, blocked)
	next, takes := at.after(d)
	p.mu.Lock()
	p.next = next
	p.trail.Add(next, due)
	p.mu.Unlock()

	p.Expect(stepAnswer, lastStep, due)
	p.Sent()
	err := p.Step(ctx, d)
	return time.Now().Add(takes), err
}

func (p *player) accepted() {
	p.mu.Lock()
	p.at, p.blocked = p.next, false
	p.mu.Unlock()
	p.Got(lastStep)
}

// refused takes a step that is turned back for a wall, which is no fault.
func (p *player) refused(at place) {
	p.mu.Lock()
	if p.trail != nil {
		p.moveTo(at, at.tile == p.at.tile)
		p.blocked = true
	}
	p.mu.Unlock()
	p.GotAs("step_refused", lastStep)
}

func (p *player) placed(serial uo.Serial, at place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trail != nil && serial == p.serial {
		p.moveTo(at, at == p.at || at == p.next)
		p.Got(ownPosition)
	}
}

// moveTo takes the server's word. The caller holds p.mu.
func (p *player) moveTo(at place, expected bool) {
	if !expected {
		p.Fault(bot.WrongPosition, "was put at %v, having walked to %v", at, p.at)
	}
	p.at, p.next = at, at
	p.trail.Add(at, time.Time{})
}

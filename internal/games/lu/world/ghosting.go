package world

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	// lookStep is how far a player goes before what they see is worked out again.
	lookStep = 8
	// A client that jumps about gets a look each lookGap, after lookBurst at once. Each may construct
	// hundreds of objects, while the instance's other players wait.
	lookGap, lookBurst = 200 * time.Millisecond, 20
	// leastLook is how far a player's look wakes enemies, however little they are shown.
	leastLook = 100
	// maxSight bounds the distances that the database gives, and so the cost of a look.
	maxSight = 2000
)

// A view is what one client has been shown of the objects. Ghosting, as the game calls it,
// shows most of them only while the player is near where they spawned.
type view struct {
	shown    []uint64   // a bit for each network id
	ghosted  []*object  // those of them that can go out of sight again; some may be gone
	lookedAt [2]lu.Vec3 // the player's place and viewpoint at the last look
	budget   *rate.Limiter
	nextLook *sched.Timer // set while the budget is spent

	inCutscene bool
	camera     lu.Vec3 // what counts as the player's place in a cutscene
}

func (p *Player) sees(o *object) bool {
	word := int(o.networkID / 64)
	return !o.gone && word < len(p.view.shown) && p.view.shown[word]&(1<<(o.networkID%64)) != 0
}

func (p *Player) show(o *object) {
	if p.sees(o) {
		return
	}
	for len(p.view.shown) <= int(o.networkID/64) {
		p.view.shown = append(p.view.shown, 0)
	}
	p.view.shown[o.networkID/64] |= 1 << (o.networkID % 64)
	p.sendShared(p.instance.encode(p.instance.construction(o)))
	if o.child != nil {
		p.show(o.child)
	}
}

func (p *Player) hide(o *object) {
	word, bit := int(o.networkID/64), uint64(1)<<(o.networkID%64)
	if word >= len(p.view.shown) || p.view.shown[word]&bit == 0 {
		return
	}
	if o.child != nil {
		p.hide(o.child)
	}
	p.view.shown[word] &^= bit
	p.sendShared(p.instance.encode(&lu.ReplicaDestruction{NetworkID: o.networkID}))
}

func (p *Player) viewpoint() lu.Vec3 {
	if p.view.inCutscene {
		return p.view.camera
	}
	return p.frame.Position
}

func (z *zone) sight() (show, hide float32) {
	show, hide = z.row.Sight()
	return min(show, maxSight), hide
}

// consider shows the player an object if they should see it, and wakes it if it is an enemy.
func (p *Player) consider(o *object) {
	if o.enemy != nil {
		p.instance.wakeIfNear(o, p)
	}
	if p.sees(o) || o.dead {
		return
	}
	if show, _ := p.instance.zone.sight(); o.ghosted && geometry.Distance(p.viewpoint(), o.at.Position) > show {
		return
	}
	if o.has(lu.ComponentSetCollectible) && p.hasCollected(o) {
		return
	}
	p.show(o)
	if o.ghosted {
		if len(p.view.ghosted) == cap(p.view.ghosted) { // One who stands still would otherwise gather the smashed for ever.
			p.view.ghosted = slices.DeleteFunc(p.view.ghosted, func(o *object) bool { return o.gone })
		}
		p.view.ghosted = append(p.view.ghosted, o)
	}
}

// showZone shows a player who has just arrived all that they can see.
func (p *Player) showZone() {
	p.view.budget = rate.NewLimiter(rate.Every(lookGap), lookBurst)
	for _, o := range p.instance.networkIDs.objects {
		if o != nil && o.parent == nil && !o.ghosted {
			p.consider(o)
		}
	}
	p.lookAround()
}

// look brings what the player sees up to date, if they or their camera have gone far enough.
func (p *Player) look() {
	v, timers := &p.view, p.instance.timers
	moved := max(geometry.Distance(p.frame.Position, v.lookedAt[0]), geometry.Distance(p.viewpoint(), v.lookedAt[1]))
	switch {
	case moved < lookStep || v.nextLook.Pending() || !p.isPresent():
	case v.budget.AllowN(timers.Now(), 1):
		p.lookAround()
	default:
		v.nextLook = timers.After(lookGap, p.look)
	}
}

func (p *Player) lookAround() {
	from := p.viewpoint()
	show, hide := p.instance.zone.sight()
	p.view.lookedAt = [2]lu.Vec3{p.frame.Position, from}
	p.view.ghosted = slices.DeleteFunc(p.view.ghosted, func(o *object) bool {
		if o.gone {
			return true
		}
		tooFar := min(geometry.Distance(from, o.at.Position), geometry.Distance(from, o.position())) > hide
		if tooFar {
			p.hide(o)
		}
		return tooFar
	})
	for o := range p.instance.grid.Near(from, max(show, leastLook)) {
		p.consider(o)
	}
}

func (p *Player) toggleViewpoint(m *lu.ToggleGhostReferenceOverride) error {
	p.view.inCutscene, p.view.camera = m.Override, p.frame.Position
	p.look()
	return nil
}

func (p *Player) setViewpoint(m *lu.SetGhostReferencePosition) error {
	if !geometry.Finite(m.Position) {
		return errNotANumber
	}
	p.view.camera = m.Position
	p.look()
	return nil
}

func (in *instance) isSeen(o *object) bool {
	return slices.ContainsFunc(in.present, func(p *Player) bool { return p.sees(o) })
}

// sendToViewers sends a message to all who have the object: those who were shown it,
// or everyone if it is a fixture.
func (in *instance) sendToViewers(o *object, m wire.Message) {
	var packet []byte
	for _, p := range in.present {
		if o.networkID == 0 || p.sees(o) {
			if packet == nil {
				packet = in.encode(m)
			}
			p.sendShared(packet)
		}
	}
}

// tellViewers is sendToViewers for a game message about the object.
func (in *instance) tellViewers(o *object, m lu.GameMessage) {
	m.SetSubject(o.id)
	in.sendToViewers(o, m)
}

package world

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	rocketLOT lu.LOT = 6416
	// classicRocket is the build of a rocket that was not put together by its owner.
	classicRocket = "1:14454;1:4714;1:4715;"
	// equipReach is how near to a launchpad a rocket must be taken out, to start a launch.
	equipReach = 13
)

var errNoLaunch = errors.New("the player has not set a rocket on this launchpad")

// A destination is where a launchpad leads.
type destination struct {
	mapID   uint16 // 0 if the pad names none
	landing string
}

// A launch waits for the client's animation to end.
type launch struct {
	pad, rocket lu.ObjectID
	to          destination
}

func (w *World) isLaunchpad(lot lu.LOT) bool {
	_, is := w.files.Launchpad(lot)
	return is
}

func (w *World) destinationOf(pad lu.LOT, config level.Config) destination {
	row, _ := w.files.Launchpad(pad)
	id := cmp.Or(max(config.Int("targetZone", 0), 0), max(row.TargetZone, 0), row.DefaultZone)
	if id < 0 || id > math.MaxUint16 {
		return destination{}
	}
	return destination{uint16(id), cmp.Or(config.Text("targetScene"), row.TargetScene)}
}

// loadDestinations reads the zones that a zone's launchpads lead to, so that using one
// never has to read files under a lock.
func (w *World) loadDestinations(z *zone) {
	load := func(to destination) {
		if load := w.zones[to.mapID]; load != nil {
			load()
		}
	}
	for _, to := range z.destinations {
		load(to)
	}
	for _, o := range w.placedIn(z.id) {
		load(w.destinationOf(o.LOT, level.Config{}))
	}
}

// checkDestination refuses a zone in which the player would arrive in mid-air.
func (p *Player) checkDestination(to destination) error {
	load := p.world.zones[to.mapID]
	if load == nil {
		return fmt.Errorf("it leads to zone %d, which this server does not have", to.mapID)
	}
	if !p.world.hasEntrance(p.Character, load(), to.landing) {
		return fmt.Errorf("no safe place to land is known in zone %d, until an admin puts a launchpad there", to.mapID)
	}
	return nil
}

func (p *Player) useLaunchpad(pad *object) {
	if rocket, owned := p.itemOf(rocketLOT); owned {
		p.setRocketOn(pad, rocket)
	} else {
		p.notice("You need a rocket to launch.")
		p.endInteraction(pad)
	}
}

// launchIfAtPad begins a launch, if the item is a rocket and a launchpad is at hand.
func (p *Player) launchIfAtPad(id lu.ObjectID) (atPad bool) {
	rocket, owned := p.item(id)
	if !owned || rocket.LOT != rocketLOT || p.dead {
		return false
	}
	pad := p.nearestLandmark(cdclient.LaunchpadType)
	if pad == nil || p.distanceTo(pad) > equipReach {
		return false
	}
	p.setRocketOn(pad, rocket)
	return true
}

func (p *Player) setRocketOn(pad *object, rocket Item) {
	if row, _ := p.world.files.Launchpad(pad.lot); row.HasPreconditions && !p.meets(row.Preconditions) {
		p.endInteraction(pad)
		return
	}
	to := p.world.destinationOf(pad.lot, pad.config)
	if err := p.checkDestination(to); err != nil {
		p.notice("This launchpad is closed: " + err.Error() + ".")
		p.endInteraction(pad)
		return
	}
	p.launch = launch{pad.id, rocket.ID, to}
	m := lu.NewFireEventClientSide()
	m.Subject, m.Args, m.Object, m.Sender = pad.id, "RocketEquipped", rocket.ID, p.ID
	p.send(m)
	p.instance.broadcast(&lu.ChangeObjectWorldState{Subject: rocket.ID, NewState: lu.WorldStateAttached}, nil)
	p.hold(rocket.ID)
}

// finishLaunch checks no distance, since the client may report the rocket's climb. The map
// that the client names is not used.
func (p *Player) finishLaunch(pad lu.ObjectID) error {
	rocket, owned := p.item(p.launch.rocket)
	if p.launch.pad != pad || !owned {
		return errNoLaunch
	}
	if fault := p.instance.journal.Fault(); fault != nil {
		p.notice("You cannot travel while the server cannot save.")
		return fault
	}
	p.Progress.Rocket = cmp.Or(p.Progress.Rocket, rocket.Parts) // SetLastCustomBuild may never come.
	p.count(lu.StatisticRocketsUsed, 1)
	p.travel(p.launch.to.mapID, p.launch.to.landing)
	return nil
}

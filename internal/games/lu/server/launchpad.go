package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	// classicRocket is the build of a new rocket.
	classicRocket = "1:14454;1:4714;1:4715;"
	// equipReach is how near to a launchpad a rocket must be taken out, to start a launch.
	equipReach = 13
)

var errNoLaunch = errors.New("the player has not set a rocket on this launchpad")

// A launch is one that waits for the client's animation to end.
type launch struct {
	pad, rocket lu.ObjectID
}

func (s *Server) isLaunchpad(o *object) bool {
	_, is := s.files.Launchpad(o.lot)
	return is
}

// destination returns the map that a launchpad leads to.
func (s *Server) destination(pad *object) (uint16, error) {
	row, _ := s.files.Launchpad(pad.lot)
	id := cmp.Or(max(row.TargetZone, 0), row.DefaultZone)
	if id < 0 || id > math.MaxUint16 || zones[uint16(id)].checksum == 0 {
		return 0, fmt.Errorf("it leads to zone %d, which this server does not have", id)
	}
	return uint16(id), nil
}

func (p *player) useLaunchpad(pad *object) {
	if rocket, owned := p.itemOf(rocketLOT); owned {
		p.setRocketOn(pad, rocket)
	} else {
		p.notice("You need a rocket to launch. An admin can give you one.")
	}
}

// launchIfAtPad begins a launch, if the item is a rocket and a launchpad is at hand.
func (p *player) launchIfAtPad(id lu.ObjectID) (atPad bool) {
	rocket, owned := p.item(id)
	if !owned || rocket.lot != rocketLOT || p.dead {
		return false
	}
	pad := p.nearest(p.server.isLaunchpad)
	if atPad = pad != nil && p.distanceTo(pad) <= equipReach; atPad {
		p.setRocketOn(pad, rocket)
	}
	return atPad
}

func (p *player) setRocketOn(pad *object, rocket item) {
	if _, err := p.server.destination(pad); err != nil {
		p.notice("This launchpad is closed: " + err.Error() + ".")
		return
	}
	p.launch = launch{pad.id, rocket.id}
	m := lu.NewFireEventClientSide()
	m.Subject, m.Args, m.Object, m.Sender = pad.id, "RocketEquipped", rocket.id, p.id
	p.send(m)
	p.instance.broadcast(&lu.ChangeObjectWorldState{Subject: rocket.id, NewState: lu.WorldStateAttached}, nil)
	p.holdRocket(rocket)
}

// fireEvent knows the one event that ends a launch. The map that it names is the
// client's word, and is not used.
func (c *connection) fireEvent(m *lu.FireEventServerSide) error {
	if m.Args != "ZonePlayer" {
		return nil // The others are for the game's scripts.
	}
	p := c.player
	pad, err := p.usable(m.Subject)
	if err != nil {
		return err
	}
	rocket, owned := p.item(p.launch.rocket)
	if p.launch.pad != pad.id || !owned {
		return errNoLaunch
	}
	mapID, err := c.destination(pad)
	if err == nil {
		p.progress.Rocket = cmp.Or(p.progress.Rocket, rocket.parts) // SetLastCustomBuild may never come.
		p.count(lu.StatisticRocketsUsed, 1)
		c.transfer(mapID)
	}
	return err
}

package server

import (
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/protocol/lu"
)

// reach is how far from an object a player may be to use it. No source gives the
// client's own, so this leaves room for a position that is on its way.
const reach = 25

var (
	errNoObject = errors.New("there is no such object in this zone")
	errDead     = errors.New("the player is dead")
)

// usable returns the object with the id, if the player can use it from where they are.
func (p *player) usable(id lu.ObjectID) (*object, error) {
	o := p.instance.object(id)
	switch {
	case o == nil:
		return nil, errNoObject
	case p.dead:
		return nil, errDead
	case p.distanceTo(o) > reach:
		return nil, fmt.Errorf("the object is %.0f units away, and can be used within %d", p.distanceTo(o), reach)
	}
	return o, nil
}

// use does all that the object is for, unless the player has picked from its menu.
func (c *connection) use(m *lu.RequestUse) error {
	p := c.player
	o, err := p.usable(m.Object)
	if err != nil {
		return err
	}
	if m.IsMultiInteractUse && m.MultiInteractType == 0 {
		return p.talkTo(o, int32(m.MultiInteractID))
	}
	if _, sells := c.files.Vendor(o.lot); sells {
		p.send(&lu.VendorOpenWindow{Subject: o.id})
		p.send(&lu.VendorStatusUpdate{Subject: o.id, Items: o.stock})
	}
	if c.isLaunchpad(o) {
		p.useLaunchpad(o)
	}
	if m.IsMultiInteractUse {
		return nil
	}
	return p.talkTo(o, anyMission)
}

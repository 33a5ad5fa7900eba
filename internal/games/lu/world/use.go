package world

import (
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

// reach is how far from an object a player may be to use it, unless its LOT says more. It
// leaves room for a position that is still on its way.
const reach = 25

var (
	errNoObject = errors.New("there is no such object in this zone")
	errDead     = errors.New("the player is dead")
)

func (p *Player) distanceTo(o *object) float32 {
	return geometry.Distance(p.frame.Position, o.position())
}

// usable returns the object with the id, if the player can use it from where they are.
func (p *Player) usable(id lu.ObjectID) (*object, error) {
	o := p.instance.objects[id]
	switch {
	case o == nil || o.dead:
		return nil, errNoObject
	case p.dead:
		return nil, errDead
	}
	row, _ := p.world.files.Object(o.lot)
	distance, most := p.distanceTo(o), max(reach, row.InteractionDistance)
	if o.child != nil { // A large quickbuild is built from its activator.
		distance = min(distance, p.distanceTo(o.child))
	}
	if distance > most {
		return nil, fmt.Errorf("the object is %.0f units away, and can be used within %.0f", distance, most)
	}
	return o, nil
}

// nearestLandmark returns the nearest object with a launchpad or a build border, or nil.
func (p *Player) nearestLandmark(kind cdclient.ComponentType) (found *object) {
	for _, o := range p.instance.landmarks {
		if p.world.files.Has(o.lot, kind) && (found == nil || p.distanceTo(o) <= p.distanceTo(found)) {
			found = o
		}
	}
	return found
}

// use does all that the object is for, unless the player has picked from its menu.
func (p *Player) use(m *lu.RequestUse) error {
	o, err := p.usable(m.Object)
	if err != nil {
		if refused := p.instance.objects[m.Object]; refused != nil {
			p.endInteraction(refused)
		}
		return err
	}
	if o.parent != nil {
		o = o.parent
	}
	if m.IsMultiInteractUse && m.MultiInteractType == 0 {
		p.talkTo(o, int32(m.MultiInteractID))
		return nil
	}
	if !p.meets(o.config.Text("CheckPrecondition")) {
		p.endInteraction(o)
		return nil
	}
	if o.build != nil && o.build.state != lu.RebuildStateCompleted {
		return p.startBuilding(o)
	}

	files := p.world.files
	if _, sells := files.Vendor(o.lot); sells {
		p.openShop(o)
	}
	if p.world.isLaunchpad(o.lot) {
		p.useLaunchpad(o)
	}
	if files.Has(o.lot, cdclient.BuildBorderType) {
		p.useBuildBorder(o)
	}
	if o.has(lu.ComponentSetSwitch) {
		p.pressSwitch(o)
	}
	p.instance.fire(o, onInteract, p)
	if !m.IsMultiInteractUse {
		p.talkTo(o, anyMission)
	}
	p.raise(event{kind: useTask, target: int32(o.lot)})
	if o.script.use != nil {
		return o.script.use(p, o)
	}
	return nil
}

// endInteraction frees a client that waits for its use of an object to end.
func (p *Player) endInteraction(o *object) {
	p.tell(&lu.TerminateInteraction{Terminator: o.id, Type: lu.TerminateTypeFromInteraction})
}

// fireEvent passes a client's event to the object's script, or ends a launch.
func (p *Player) fireEvent(m *lu.FireEventServerSide) error {
	if m.Args == "ZonePlayer" {
		return p.finishLaunch(m.Subject)
	}
	o := p.instance.objects[m.Subject]
	if o == nil || o.script.clientEvent == nil {
		return nil
	}
	return o.script.clientEvent(p, o, m)
}

package world

import (
	"errors"

	"github.com/retrowire/retrowire/protocol/lu"
)

// The states of a platform in [lu.PlatformResync].
const (
	platformMoving  = 2
	platformStopped = 12
)

// platformState tells a client what a platform does. The client moves it by itself, along
// the path in its own files.
func (o *object) platformState() *lu.PlatformResync {
	m := lu.NewPlatformResync()
	m.Subject, m.State, m.DesiredWaypointIndex, m.NextIndex = o.id, platformMoving, 1, 1
	m.StopAtDesiredWaypoint = o.script.isLift
	isUnbuilt := o.build != nil && o.build.state != lu.RebuildStateCompleted
	if isUnbuilt || o.script.isLift && !o.on {
		m.State, m.DesiredWaypointIndex, m.NextIndex, m.StopAtDesiredWaypoint = platformStopped, 0, 0, true
	}
	return m
}

func (p *Player) resyncPlatform(m *lu.RequestPlatformResync) error {
	o := p.instance.objects[m.Subject]
	if o == nil {
		return errors.New("a player is no platform")
	}
	p.sendNow(o.platformState())
	return nil
}

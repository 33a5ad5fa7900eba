package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// leastSwitchTime is how long a switch stays on, unless its config asks for longer.
const leastSwitchTime = time.Second

func (p *Player) pressSwitch(o *object) {
	in := p.instance
	if o.on || o.build != nil && o.build.state != lu.RebuildStateCompleted {
		return
	}
	turn := func(on bool, event string, by *Player) {
		o.on = on
		in.update(o, func(*lu.Components) {})
		in.fire(o, event, by)
	}
	turn(true, onActivated, p)
	in.timers.After(max(seconds(o.config.Float("switch_reset_time", 0)), leastSwitchTime), func() {
		if !o.gone {
			turn(false, onDeactivated, nil)
		}
	})
}

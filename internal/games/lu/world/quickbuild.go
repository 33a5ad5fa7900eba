package world

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// activatorLOT is the marker at which a player stands to build.
const activatorLOT lu.LOT = 6604

const (
	buildingActivity = 1
	builtEffect      = 507
	// A client plays an effect or an animation only if none of a higher priority is playing.
	builtEffectPriority, celebrationPriority = 0.4, 1.09
	// resetWarning is how long before it falls apart a finished quickbuild begins to blink.
	resetWarning = 4 * time.Second
	// usualPatience is how long unfinished work is kept, where the database does not say.
	usualPatience = 10 * time.Second
)

// A quickbuild is a heap of bricks that a player puts together with time and imagination.
type quickbuild struct {
	cdclient.Quickbuild // with the values of the object's config
	activatorAt         lu.Vec3

	state   lu.RebuildState
	builder *Player
	timer   *sched.Timer  // for the next step, whatever the state
	worked  time.Duration // before the stint under way
	since   time.Time     // of the last change of state
	paid    int32         // imagination
	warning bool
}

func (w *World) quickbuildOf(t *template) cdclient.Quickbuild {
	row, _ := w.files.Quickbuild(t.lot)
	row.CompleteTime = cmp.Or(max(t.config.Float("compTime", 0), 0), row.CompleteTime)
	row.ResetTime = t.config.Float("rebuild_reset_time", row.ResetTime)
	row.TimeBeforeSmash = t.config.Float("tmeSmsh", row.TimeBeforeSmash)
	row.Activity = t.config.Int("activityID", row.Activity)
	row.Imagination = max(row.Imagination, 0)
	return row
}

func (in *instance) setUpQuickbuild(o *object) {
	at := o.at
	if position, found := o.config.Vec3("rebuild_activators"); found {
		at.Position = position
	}
	o.build = &quickbuild{Quickbuild: in.world.quickbuildOf(o.template), activatorAt: at.Position}
	if t, err := in.world.newTemplate(in.zone, level.Object{LOT: activatorLOT, Placement: at}); err == nil {
		o.child = in.add(&object{template: t, id: in.newObjectID(), parent: o})
	}
}

func (in *instance) tearDownQuickbuild(o *object) {
	if o.build.builder != nil {
		o.build.builder.stopBuilding(lu.FailReasonBuildEnded)
	}
	o.build.timer.Stop()
	if o.child != nil {
		in.remove(o.child)
	}
}

// progress returns how long the quickbuild has been worked on.
func (b *quickbuild) progress(now time.Time) time.Duration {
	if b.state == lu.RebuildStateBuilding {
		return b.worked + now.Sub(b.since)
	}
	return b.worked
}

func (b *quickbuild) component(now time.Time) lu.Quickbuild {
	progress := lu.BuildProgress{
		State: b.state, AboutToReset: b.warning, HasActivator: b.state != lu.RebuildStateCompleted,
		TimeBuilt: float32(b.progress(now).Seconds()), ActivatorPosition: b.activatorAt, RepositionPlayer: true,
	}
	if b.state == lu.RebuildStateIncomplete {
		progress.TimeIdle = float32(now.Sub(b.since).Seconds())
	}
	builders := []lu.Participant{}
	if b.builder != nil {
		builders = append(builders, lu.Participant{Player: b.builder.ID})
	}
	return lu.Quickbuild{Builders: wire.Some(builders), Progress: wire.Some(progress)}
}

func (in *instance) showBuild(o *object) {
	in.update(o, func(c *lu.Components) { c.Quickbuild = o.build.component(in.timers.Now()) })
}

func (in *instance) setBuildState(o *object, state lu.RebuildState, by lu.ObjectID) {
	b, now := o.build, in.timers.Now()
	in.tellViewers(o, &lu.RebuildNotifyState{PrevState: b.state, State: state, Player: by})
	b.timer.Stop()
	b.worked, b.state, b.since = b.progress(now), state, now
	in.showBuild(o)
}

func (p *Player) setBuilding(o *object) {
	p.building = o
	activity := uint32(0)
	if o != nil {
		activity = buildingActivity
	}
	p.update(lu.Player{Character: lu.Character{Activity: wire.Some(activity)}}, nil)
}

func (p *Player) startBuilding(o *object) error {
	b := o.build
	if b.builder == p {
		return nil
	}
	if b.builder != nil {
		p.endInteraction(o)
		return errors.New("another player is building it")
	}
	p.stopBuilding(lu.FailReasonCanceledEarly)
	b.builder = p
	p.setBuilding(o)
	p.instance.setBuildState(o, lu.RebuildStateBuilding, p.ID)
	p.instance.tellViewers(o, &lu.EnableRebuild{Enable: true, User: p.ID})
	p.planBuildStep()
	return nil
}

// planBuildStep waits until the next point of imagination is due. The first is due at the start
// and the others at even steps, so that the last step ends the work.
func (p *Player) planBuildStep() {
	in, b := p.instance, p.building.build
	due := seconds(b.CompleteTime)
	if b.paid < b.Imagination {
		due = due / time.Duration(b.Imagination) * time.Duration(b.paid)
	}
	b.timer = in.timers.After(due-b.progress(in.timers.Now()), func() {
		switch {
		case b.paid >= b.Imagination:
			p.finishBuilding()
		case p.vitals.Imagination == 0:
			p.stopBuilding(lu.FailReasonOutOfImagination)
		case !p.canReach(p.building):
			p.stopBuilding(lu.FailReasonCanceledEarly)
		default:
			b.paid++
			p.restore(Vitals{Imagination: -1})
			p.planBuildStep()
		}
	})
}

func (p *Player) canReach(o *object) bool {
	_, err := p.usable(o.id)
	return err == nil
}

func (p *Player) cancelBuild(*lu.RebuildCancel) error {
	p.stopBuilding(lu.FailReasonCanceledEarly)
	return nil
}

// stopBuilding ends the player's work on a quickbuild, if any. What was done stays for a while.
func (p *Player) stopBuilding(reason lu.FailReason) {
	in, o := p.instance, p.building
	if o == nil {
		return
	}
	b := o.build
	b.builder = nil
	in.setBuildState(o, lu.RebuildStateIncomplete, p.ID)
	failure := &lu.EnableRebuild{Subject: o.id, Fail: true, FailReason: reason, Duration: float32(b.worked.Seconds()),
		User: p.ID}
	p.sendNow(failure)
	p.endInteraction(o)
	p.setBuilding(nil)
	b.timer = in.timers.After(cmp.Or(seconds(b.TimeBeforeSmash), usualPatience), func() {
		b.worked, b.paid = 0, 0
		in.setBuildState(o, lu.RebuildStateOpen, 0)
	})
}

func (p *Player) finishBuilding() {
	in, o := p.instance, p.building
	b := o.build
	b.builder = nil
	in.setBuildState(o, lu.RebuildStateCompleted, p.ID)
	effect := lu.NewPlayFXEffect()
	effect.EffectID, effect.EffectType, effect.Name = builtEffect, "create", "BrickFadeUpVisCompleteEffect"
	effect.Priority = builtEffectPriority
	in.tellViewers(o, effect)
	in.tellViewers(o, &lu.EnableRebuild{Success: true, Duration: b.ResetTime, User: p.ID})
	celebration := animation("rebuild-celebrate")
	celebration.Priority = celebrationPriority
	p.tellAll(celebration)
	p.endInteraction(o)
	p.setBuilding(nil)
	if o.child != nil {
		in.remove(o.child)
	}
	if o.has(lu.ComponentSetPlatform) {
		in.sendToViewers(o, o.platformState())
	}
	if life := seconds(b.ResetTime); life > 0 {
		b.timer = in.timers.After(life-resetWarning, func() {
			b.warning = true
			in.showBuild(o)
			b.timer = in.timers.After(min(life, resetWarning), func() { in.smash(o, nil) })
		})
	}

	p.rewardBuilder(o)
	in.fire(o, onBuilt, p)
	if o.script.built != nil {
		o.script.built(in, o)
	}
}

func (p *Player) rewardBuilder(o *object) {
	activity := o.build.Activity
	p.countAndTell(lu.StatisticQuickBuildsCompleted, 1)
	for _, member := range p.teammates() {
		member.raise(event{kind: buildTask, target: activity})
	}
	if flag := o.config.Int("quickbuild_single_build_player_flag", 0); flag > 0 {
		_ = p.setFlag(flag, true) // The player is told if the disk fails.
	}
	// Of an activity's rewards, a quickbuild earns the one with the lowest rating.
	best := cdclient.ActivityReward{Rating: math.MaxInt32}
	for _, reward := range p.world.files.ActivityRewards(activity) {
		if reward.Rating < best.Rating {
			best = reward
		}
	}
	p.dropLoot(o, best.LootMatrix, best.CoinsIndex, 1)
}

func animation(name string) *lu.PlayAnimation {
	m := lu.NewPlayAnimation()
	m.Animation = name
	return m
}

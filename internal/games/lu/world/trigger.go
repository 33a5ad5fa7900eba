package world

import (
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// The events of a trigger that are fired.
const (
	onCreate      = "OnCreate"
	onEnter       = "OnEnter"
	onExit        = "OnExit"
	onInteract    = "OnInteract"
	onDestroy     = "OnDestroy"
	onBuilt       = "OnRebuildComplete"
	onActivated   = "OnActivated"
	onDeactivated = "OnDectivated" // The game's files spell it so.
)

// Triggers can set each other off in a circle. These bound all that one event leads to.
const (
	maxTriggerDepth    = 8
	maxTriggerCommands = 1000
)

// A triggerRun is what one event has led to so far.
type triggerRun struct{ depth, commands int }

func (t *template) reactsTo(event string) bool {
	return t.trigger != nil && slices.ContainsFunc(t.trigger.Events, func(e level.Event) bool { return e.Name == event })
}

// commands returns those of all the events of the object's trigger.
func (t *template) commands() (all []level.Command) {
	if t.trigger != nil {
		for _, e := range t.trigger.Events {
			all = append(all, e.Commands...)
		}
	}
	return all
}

// fire carries out what an object's trigger does on an event, which the player has caused
// unless they are nil.
func (in *instance) fire(o *object, event string, by *Player) {
	run := &in.triggerRun
	if o.trigger == nil || o.trigger.Enabled == in.toggled[o.trigger] || run.depth == maxTriggerDepth {
		return
	}
	if run.depth == 0 {
		run.commands = 0
	}
	run.depth++
	defer func() { run.depth-- }()
	for _, e := range o.trigger.Events {
		for _, c := range e.Commands {
			if e.Name == event && run.commands < maxTriggerCommands {
				run.commands++
				in.runCommand(triggerCommand{Command: c, self: o, by: by})
			}
		}
	}
}

// A triggerCommand is a command that is being carried out.
type triggerCommand struct {
	level.Command
	self *object
	by   *Player
}

func (c triggerCommand) arg(i int) string {
	if i >= len(c.Args) {
		return ""
	}
	return strings.TrimSpace(c.Args[i])
}

// number returns 0 for an argument that is missing or is no number.
func (c triggerCommand) number(i int) float32 {
	n, err := strconv.ParseFloat(c.arg(i), 32)
	if err != nil || !geometry.Finite(lu.Vec3{X: float32(n)}) {
		return 0
	}
	return float32(n)
}

func (in *instance) objectsOf(c triggerCommand) []*object {
	switch c.Target {
	case "self":
		return []*object{c.self}
	case "zone":
		return []*object{in.control}
	case "objGroup":
		return in.group(c.TargetName)
	}
	return nil
}

func (in *instance) playersOf(c triggerCommand) []*Player {
	switch {
	case c.Target == "allPlayers":
		return slices.Clone(in.present)
	case c.by == nil:
	case c.Target == "target":
		return []*Player{c.by}
	case c.Target == "targetTeam":
		return c.by.teammates()
	}
	return nil
}

// A triggerAction is what one kind of command does to each of its targets.
type triggerAction struct {
	toPlayer  func(*Player, triggerCommand)
	toObject  func(*instance, *object, triggerCommand)
	toSpawner func(*instance, *spawner) // Its first argument names the spawner.
}

// actionOf returns the action of the command of that name, if it is known.
func actionOf(name string) (action triggerAction, known bool) {
	switch strings.ToLower(name) {
	case "updatemission":
		action.toPlayer = discoverByTrigger
	case "castskill":
		action.toPlayer = func(p *Player, c triggerCommand) { p.receiveSkill(int32(c.number(0)), c.self) }
	case "fireevent":
		action.toObject = fireScriptEvent
	case "setphysicsvolumeeffect":
		action.toObject = setForceByTrigger
	case "setphysicsvolumestatus":
		action.toObject = func(in *instance, o *object, c triggerCommand) { in.switchForce(o, c.arg(0) == "On") }
	case "toggletrigger":
		action.toObject = toggleTrigger
	case "destroyobj":
		action.toObject = func(in *instance, o *object, _ triggerCommand) { in.smash(o, nil) }
		action.toPlayer = func(p *Player, c triggerCommand) { p.die(lu.DeathCause{Killer: c.self.id}) }
	case "activatespawnernetwork":
		action.toSpawner = (*instance).activate
	case "deactivatespawnernetwork":
		action.toSpawner = (*instance).deactivate
	case "resetspawnernetwork":
		action.toSpawner = (*instance).reset
	case "destroyspawnernetworkobjects":
		action.toSpawner = (*instance).removeObjectsOf
	default:
		return action, false
	}
	return action, true
}

func (in *instance) runCommand(c triggerCommand) {
	action, _ := actionOf(c.Name)
	if action.toPlayer != nil {
		for _, p := range in.playersOf(c) {
			action.toPlayer(p, c)
		}
	}
	if action.toObject != nil {
		for _, o := range in.objectsOf(c) {
			action.toObject(in, o, c)
		}
	}
	if action.toSpawner != nil {
		in.eachSpawner(c.arg(0), func(s *spawner) { action.toSpawner(in, s) })
	}
}

// discovery returns the place that a command has its players discover, or "".
func discovery(c level.Command) string {
	command := triggerCommand{Command: c}
	if !strings.EqualFold(c.Name, "updateMission") || !strings.EqualFold(command.arg(0), "exploretask") {
		return ""
	}
	return command.arg(4)
}

func discoverByTrigger(p *Player, c triggerCommand) {
	if name := discovery(c.Command); name != "" {
		p.raise(event{kind: exploreTask, name: name})
	}
}

func fireScriptEvent(in *instance, o *object, c triggerCommand) {
	if o.script.event != nil {
		o.script.event(in, o, c.arg(0))
	}
}

func toggleTrigger(in *instance, o *object, c triggerCommand) {
	if o.trigger != nil {
		in.toggled[o.trigger] = o.trigger.Enabled != (c.number(0) != 0)
	}
}

func setForceByTrigger(in *instance, o *object, c triggerCommand) {
	for kind := range lu.ForceKindFriction + 1 {
		if !strings.EqualFold(c.arg(0), kind.String()) {
			continue
		}
		force := lu.Force{Kind: kind, Amount: c.number(1)}
		if len(c.Args) >= 5 {
			force.Direction = wire.Some(lu.Vec3{X: c.number(2), Y: c.number(3), Z: c.number(4)})
		}
		in.setForce(o, force)
	}
}

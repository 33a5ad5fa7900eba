package skill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A walker goes through one tree.
type walker struct {
	stream
	trees   *Trees
	choices Choices
	result  Result

	depth, steps int
	fault        error // the first
	lost         bool  // The place in the bits is no longer known, so nothing more is walked.
}

func (w *walker) run(c Cast) (Result, error) {
	if c.ofMove {
		w.afterMove(c)
	} else {
		w.walk(c.Behavior, c)
	}
	return w.result, cmp.Or(w.fault, w.err())
}

func (w *walker) stopped() bool { return w.lost || w.err() != nil }

func (w *walker) fail(behavior int32, err error) {
	if w.fault == nil && w.err() == nil {
		w.fault = fmt.Errorf("behaviour %d: %w", behavior, err)
	}
	w.lost = true
}

// walk visits a behaviour and its children. The id 0 stands for none.
func (w *walker) walk(behavior int32, c Cast) {
	if behavior <= 0 || w.stopped() {
		return
	}
	w.steps++
	n, found := w.trees.nodes[behavior]
	layout := layoutOf(n.Template)
	switch {
	case w.depth == MaxDepth || w.steps > MaxSteps:
		w.fail(behavior, fmt.Errorf("the tree is more than %d deep, or takes more than %d steps", MaxDepth, MaxSteps))
	case !found:
		w.fail(behavior, errors.New("the game's database lacks it"))
	case layout == nil:
		w.fail(behavior, fmt.Errorf("template %d: %w", n.Template, ErrUnknown))
	default:
		w.depth++
		layout(w, n, c)
		w.depth--
	}
}

// add notes an effect on the cast's target, unless the bits that led to it were wrong.
func (w *walker) add(c Cast, e Effect) {
	if !w.stopped() {
		e.Target, e.Duration, e.Reach = cmp.Or(c.Target, c.Caster), c.duration, c.reach
		w.result.Effects = append(w.result.Effects, e)
	}
}

// later notes that the cast goes on at a behaviour.
func (w *walker) later(behavior int32, c Cast, p Pending) {
	if !w.stopped() {
		c.Behavior = behavior
		p.Cast, p.Times = c, max(p.Times, 1)
		w.result.Pending = append(w.result.Pending, p)
	}
}

func (w *walker) newID() lu.ObjectID {
	if w.choices.NewID == nil {
		return 0
	}
	return w.choices.NewID()
}

func (w *walker) handle() uint32 { return w.u32("handle", uint32(w.newID())) }

func mostTargets(n node) int {
	if most := int(n.int("max targets")); most > 0 {
		return min(most, MaxTargets)
	}
	return MaxTargets
}

// chooseTargets returns those whom a caster that is writing hits with an arc or an area.
func (w *walker) chooseTargets(n node, c Cast) []lu.ObjectID {
	switch {
	case w.choices.Targets != nil:
		targets := w.choices.Targets(c.reach)
		return targets[:min(len(targets), mostTargets(n))]
	case c.Target != 0:
		return []lu.ObjectID{c.Target}
	}
	return nil
}

// eachTarget passes a list of targets, and then the node's action for each.
func (w *walker) eachTarget(n node, c Cast, chosen []lu.ObjectID) {
	count := w.u32("targets", uint32(len(chosen)))
	if int64(count) > int64(mostTargets(n)) {
		w.fail(n.ID, fmt.Errorf("it has %d targets, and takes at most %d", count, mostTargets(n)))
		return
	}
	targets := make([]lu.ObjectID, count)
	copy(targets, chosen)
	for i := range targets {
		targets[i] = w.id("target", targets[i])
	}
	for i, target := range targets {
		if target == 0 {
			continue
		}
		before := w.result
		c.Target = target
		w.walk(n.int("action"), c)
		if slices.Contains(targets[:i], target) {
			w.result = before // Naming a target twice must not hurt it twice.
		}
	}
}

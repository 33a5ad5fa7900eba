package skill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A layout passes the bits of one template, and walks the children that they choose.
type layout func(*walker, node, Cast)

// layoutOf returns nil for a template that is not known.
func layoutOf(template int32) layout {
	switch template {
	case 1:
		return (*walker).attack
	case 2:
		return (*walker).arc
	case 3:
		return (*walker).inTurn
	case 4:
		return (*walker).projectiles
	case 5, 11, 13, 15, 22, 27, 30, 32, 34, 57:
		return (*walker).leaf
	case 6:
		return (*walker).byMovement
	case 7:
		return (*walker).area
	case 12:
		return (*walker).overTime
	case 14, 16, 45, 62:
		return (*walker).oneChild
	case 17:
		return (*walker).knockback
	case 18, 43:
		return (*walker).delay
	case 29:
		return (*walker).either
	case 38:
		return (*walker).chain
	case 40, 56:
		return (*walker).move
	case 41:
		return (*walker).interrupt
	case 44:
		return (*walker).byCharge
	case 52:
		return (*walker).enemySkill
	case 54:
		return (*walker).verify
	case 0, 8, 9, 20, 23, 25, 26, 31, 33, 36, 37, 39, 46, 47, 49, 55, 58, 60:
		return func(*walker, node, Cast) {} // These take no bits, and only clients act on them here.
	}
	return nil
}

// leaf notes the effect of a template that has no children.
func (w *walker) leaf(n node, c Cast) {
	amount := func(kind Kind, parameter string) {
		if n.int(parameter) != 0 {
			w.add(c, Effect{Kind: kind, Amount: n.int(parameter)})
		}
	}
	switch n.Template {
	case 5:
		amount(Heal, "health")
	case 11:
		amount(Absorb, "absorb_amount")
	case 13:
		amount(Imagination, "imagination")
	case 15:
		if n.is("stun_caster") {
			c.Target = c.Caster
		}
		if c.Target == c.Caster || !w.bit("stun_blocked", false) {
			w.add(c, Effect{Kind: Stun})
		}
	case 22:
		amount(Repair, "armor")
	case 27, 57:
		w.add(c, Effect{Kind: Spawn, LOT: lu.LOT(n.int("LOT_ID")), Amount: n.int("distance")})
	case 30:
		amount(MaxHealth, "life")
		amount(MaxArmor, "armor")
		amount(MaxImagination, "imag")
	case 32:
		w.add(c, Effect{Kind: Event, Name: n.Event})
	case 34:
		w.result.Failed = true
	}
}

func (w *walker) oneChild(n node, c Cast) {
	switch n.Template {
	case 14:
		c.Target, c.reach = c.Caster, 0
	case 16:
		c.duration = n.seconds("duration")
	}
	w.walk(n.int("action"), c)
}

func (w *walker) inTurn(n node, c Cast) {
	for _, k := range n.numbers() {
		w.walk(n.numbered(k), c)
	}
}

func (w *walker) enemySkill(n node, c Cast) {
	w.result.Busy = n.seconds("npc skill time")
	w.inTurn(n, c)
}

func (w *walker) arc(n node, c Cast) {
	c.reach += n.value("max range")
	if n.is("use_picked_target") && c.Target != 0 {
		w.walk(n.int("action"), c)
		return
	}
	targets := w.chooseTargets(n, c)
	hit := w.bit("hit", len(targets) > 0)
	switch {
	case n.is("check_env") && w.bit("arc_blocked", false):
		w.walk(n.int("blocked action"), c)
	case hit:
		w.eachTarget(n, c, targets)
	default:
		w.walk(n.int("miss action"), c)
	}
}

func (w *walker) area(n node, c Cast) {
	c.reach += n.value("radius")
	w.eachTarget(n, c, w.chooseTargets(n, c))
}

func (w *walker) projectiles(n node, c Cast) {
	c.Target = w.id("target", c.Target)
	c.reach += n.value("max_distance")
	if n.is("use_mouseposit") {
		for _, axis := range []string{"aim_x", "aim_y", "aim_z"} {
			w.f32(axis, 0)
		}
	}
	var onImpact Cast
	if skills := w.trees.db.ObjectSkills(lu.LOT(n.int("LOT_ID"))); len(skills) > 0 {
		onImpact, _ = w.trees.Cast(skills[0].Skill, c.Caster, c.Target)
	}
	for range n.count("spread_count") {
		id := w.id("projectile", w.newID())
		w.later(onImpact.Behavior, c, Pending{Carrier: ByProjectile, Projectile: id, Speed: n.value("projectile_speed")})
	}
}

// movementActions name the child for each way in which the caster may be moving.
var movementActions = map[uint32]string{
	2: "jump_action", 3: "falling_action", 4: "double_jump_action", 5: "falling_action", 6: "jetpack_action",
}

func (w *walker) byMovement(n node, c Cast) {
	if len(n.actions()) == 0 {
		return // There is nothing to choose, and the client writes nothing.
	}
	const onGround = 1
	child, found := n.lookup(movementActions[w.u32("movement", onGround)])
	if !found {
		child = n.value("ground_action")
	}
	w.walk(whole(child), c)
}

// overTime repeats a whole skill, which its "action" names in place of a behaviour.
func (w *walker) overTime(n node, c Cast) {
	if repeated, found := w.trees.Cast(n.int("action"), c.Caster, c.Target); found {
		w.later(repeated.Behavior, c, Pending{Carrier: ByServer, Times: n.count("num_intervals"), Delay: n.seconds("delay")})
	}
}

func (w *walker) knockback(node, Cast) { w.bit("knockback_blocked", false) }

// delay also serves for a charge, which waits until the player lets go.
func (w *walker) delay(n node, c Cast) {
	wait := cmp.Or(n.seconds("delay"), n.seconds("max_duration"))
	w.later(n.int("action"), c, Pending{Carrier: BySync, Handle: w.handle(), Times: n.count("num_intervals"), Delay: wait})
}

func (w *walker) either(n node, c Cast) {
	var state bool
	if n.value("imagination") > 0 || !n.is("isEnemyFaction") {
		state = w.bit("switch", n.value("target_has_buff") <= 0) // No object here ever has a buff.
	} else {
		state = c.IsEnemy == nil || c.IsEnemy(c.Target)
	}
	w.walk(n.int("action_"+strconv.FormatBool(state)), c)
}

func (w *walker) chain(n node, c Cast) {
	link := w.u32("link", 1)
	if !slices.Contains(n.numbers(), int(link)) {
		w.fail(n.ID, fmt.Errorf("its chain has no link %d", link))
	}
	w.walk(n.numbered(int(link)), c)
}

// byCharge takes the first child whose threshold the charge does not pass, or else the last.
func (w *walker) byCharge(n node, c Cast) {
	charge := w.f32("charge", 0)
	var child int32
	for _, k := range n.numbers() {
		child = n.numbered(k)
		if charge <= n.value("value "+strconv.Itoa(k)) {
			break
		}
	}
	w.walk(child, c)
}

// move is a lunge or a leap. A sync tells what it ran into.
func (w *walker) move(n node, c Cast) {
	const lunge = 40
	if n.Template == lunge && !n.is("hit_action") && !n.is("hit_action_enemy") && !n.is("hit_action_faction") {
		return
	}
	c.ofMove = true
	wait := cmp.Or(n.seconds("duration"), time.Duration(max(n.int("timeout_ms"), 0))*time.Millisecond)
	w.later(n.ID, c, Pending{Carrier: BySync, Handle: w.handle(), Delay: wait})
}

func (w *walker) afterMove(c Cast) {
	n := w.trees.nodes[c.Behavior]
	chosen := cmp.Or(n.int("hit_action_enemy"), n.int("hit_action"), n.int("ground_action"))
	child := int32(w.u32("behavior", uint32(chosen)))
	c.Target, c.ofMove = w.id("target", c.Target), false
	if child != 0 && !slices.Contains(n.actions(), child) { // Otherwise a client could cast any behaviour.
		w.fail(n.ID, fmt.Errorf("behaviour %d is no child of it", child))
	}
	w.walk(child, c)
}

func (w *walker) interrupt(n node, c Cast) {
	if onTarget, said := n.lookup("target"); said && onTarget == 0 {
		c.Target = c.Caster
	}
	if c.Target != c.Caster && w.bit("interrupt_immune", false) {
		return
	}
	if !n.is("interrupt_block") && w.bit("interrupt_blocked", false) {
		return
	}
	if !w.bit("ends_effects", false) {
		return
	}
	for range maxListItems {
		if !w.bit("more", false) {
			return
		}
		w.u32("effect", 0)
	}
	w.fail(n.ID, errors.New("its list of effects does not end"))
}

// verify is written only by servers. What its values mean is unconfirmed.
func (w *walker) verify(n node, c Cast) {
	w.bit("verified", true)
	w.u32("verify_handle", 1)
	w.bit("verify_blocking", false)
	w.bit("verify_charging", false)
	w.walk(n.int("action"), c)
}

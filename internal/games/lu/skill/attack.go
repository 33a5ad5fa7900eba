package skill

import (
	"errors"

	"github.com/retrowire/retrowire/wire"
)

// The outcomes of an attack, which choose its child.
const (
	hurt = iota + 1
	stoppedByArmor
	noEffect
)

var outcomeActions = map[uint8]string{hurt: "on_success", stoppedByArmor: "on_fail_armor", noEffect: "on_fail_immune"}

// attack starts at a whole byte, with the size in bits of all that belongs to it.
func (w *walker) attack(n node, c Cast) {
	if w.writing() {
		w.writeAttack(n, c)
		return
	}
	w.r.Align()
	size := int(w.r.U16LE("attack_size"))
	if size == 0 {
		return
	}
	end := w.r.Pos() + size
	before := w.result
	w.strike(n, c)
	if w.r.Pos() > end {
		w.result = before
		w.fail(n.ID, errors.New("the attack is longer than it says"))
		return
	}
	w.r.Skip(end-w.r.Pos(), "attack")
	if errors.Is(w.fault, ErrUnknown) {
		w.lost = false // The size leads past the child that could not be read.
	}
}

func (w *walker) writeAttack(n node, c Cast) {
	// The body starts at a whole byte too, so it can be written apart in order to measure it.
	outer, body := w.w, wire.NewWriter(nil, wire.Context{})
	w.w = body
	w.strike(n, c)
	w.w = outer
	size := body.Pos()
	data, err := body.Finish()
	if err != nil {
		w.fail(n.ID, err)
		return
	}
	outer.Align()
	outer.UintLE(uint64(size), 16, "attack_size")
	outer.Bits(wire.Bits{Data: data, Len: size}, "attack")
}

func (w *walker) strike(n node, c Cast) {
	least := max(n.int("min damage"), 1)
	most := max(n.int("max damage"), least)
	blow := Blow{Health: most}
	if w.choices.Strike != nil {
		blow = w.choices.Strike(c.Target, most)
	}

	if w.bit("blocked", false) {
		w.walk(n.int("on_fail_blocked"), c)
		return
	}
	if w.bit("immune", blow.Immune) {
		w.walk(n.int("on_fail_immune"), c)
		return
	}
	if w.bit("damaged", true) {
		damage := int64(w.u32("armor_damage", uint32(blow.Armor))) + int64(w.u32("health_damage", uint32(blow.Health)))
		w.bit("died", blow.Died)
		if w.writing() {
			damage = int64(most) // The blow leaves out what was absorbed, and what exceeded the target's health.
		}
		if c.Target != 0 {
			w.add(c, Effect{Kind: Damage, Amount: int32(min(max(damage, int64(least)), int64(most)))})
		}
	}
	outcome := uint8(hurt)
	if blow.Health == 0 {
		outcome = stoppedByArmor
	}
	w.walk(n.int(outcomeActions[w.u8("outcome", outcome)]), c)
}

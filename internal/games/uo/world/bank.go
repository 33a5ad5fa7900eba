package world

import (
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	bankerRange   = 12
	maxWithdrawal = 5000
)

// addressBanker answers the keywords of the bank. They are common words, so with no banker near it says nothing.
func (p *Player) addressBanker(s speech) error {
	if !s.has(keywordWithdraw) && !s.has(keywordBalance) && !s.has(keywordBank) {
		return nil
	}
	banker := p.nearest(bankerRange, (*mobile).isBanker)
	if banker == nil {
		return nil
	}
	if err := p.checkDepositor(banker); err != nil {
		return err
	}
	switch {
	case s.has(keywordWithdraw):
		return p.withdraw(banker, s.number())
	case s.has(keywordBalance):
		banker.sayTo(p, "Your balance is %d gold.", p.wornOn(uo.LayerBank).amountOf(p.world.kinds.gold))
		return nil
	}
	return p.openBank(banker)
}

// number returns the first number in the speech, which may have commas between its thousands, or 0.
func (s speech) number() int {
	for _, word := range s.words() {
		if n, err := strconv.Atoi(strings.ReplaceAll(word, ",", "")); err == nil {
			return n
		}
	}
	return 0
}

func (p *Player) checkDepositor(banker *mobile) error {
	switch {
	case p.dead():
		return errDead
	case !within(bankerRange, p.Place, banker.Place):
		return errTooFar
	case p.character.criminal.Pending():
		return refusal("The bank does no business with criminals.")
	}
	return nil
}

func (p *Player) openBank(banker *mobile) error {
	if err := p.checkDepositor(banker); err != nil {
		return err
	}
	box := p.wornOn(uo.LayerBank)
	p.bankOpen = true
	p.seeItem(box)
	p.open(box)
	return nil
}

func (p *Player) withdraw(banker *mobile, amount int) error {
	w, box := p.world, p.wornOn(uo.LayerBank)
	switch {
	case amount < 1 || amount > maxWithdrawal:
		banker.sayTo(p, `Name an amount from 1 to %d, as in "withdraw 500".`, maxWithdrawal)
		return nil
	case box.amountOf(w.kinds.gold) < amount:
		banker.sayTo(p, "You do not have that much gold with us.")
		return nil
	}
	if err := w.mayChange(); err != nil {
		return err
	}
	gold := w.newItem(w.kinds.gold, amount)
	if err := w.store(gold, p.backpack()); err != nil {
		w.destroy(gold)
		return refusal("Your backpack cannot hold that much.")
	}
	w.consume(box, w.kinds.gold, amount)
	p.hear(coinSound)
	banker.sayTo(p, "Here is your %d gold.", amount)
	return nil
}

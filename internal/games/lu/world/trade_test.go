package world

import (
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
)

func TestARequestToTradeEnds(t *testing.T) {
	for name, end := range map[string]func(invitee *tester){
		"by itself":      func(invitee *tester) { invitee.g.wait(tradeInviteLife) },
		"by a refusal":   func(invitee *tester) { invitee.do(new(lu.ClientTradeCancel)) },
		"by a departure": func(invitee *tester) { invitee.Leave() },
	} {
		g := newGame(t, nil)
		ann, bob := g.join(field), g.join(field)
		ann.do(&lu.ClientTradeRequest{Invitee: bob.ID})
		end(bob)
		equal(t, name+": cancels that the inviter gets", len(got[*lu.ServerTradeCancel](ann)), 1)
		_ = bob.try(&lu.ClientTradeRequest{Invitee: ann.ID}) // It is out of turn after a departure.
		equal(t, name+": a late answer begins a trade", ann.offer != nil, false)
	}
}

package app_test

import (
	"errors"
	"testing"

	zhelperclient "github.com/retrowire/retrowire/client/zhelper"
	boards "github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestAKickFindsThePlayerAndNotTheSlotAndALockKeepsThemOut(t *testing.T) {
	s := serve(t, "zhelper")
	dial := func(name string) (*zhelperclient.Client, error) {
		return zhelperclient.Dial(t.Context(), s.address("zhelper"), zhelperclient.Config{Name: name})
	}
	board := func() boards.Board { return get[[]boards.Board](s, boards.Route)[0] }
	link, err := dial("Link")
	check(t, err)
	p := s.open("zhelper")
	press(p, "Kick: Link")
	check(t, link.Close())
	testutil.Eventually(t, "Link has left", func() bool { return len(board().Players) == 0 })
	eve, err := dial("Eve")
	check(t, err)
	p.Press("Kick")
	p.WaitText(".toasts", "has nobody")
	if players := board().Players; len(players) != 1 || eve.Slot() != link.Slot() {
		t.Fatalf("the board has %+v", players)
	}

	kick(p, "Eve")
	p.Click(panel("Board default") + ".switch")
	p.WaitText(".toasts", "Locked default")
	if _, err := dial("Eve"); !errors.Is(err, zhelperclient.ErrFull) {
		t.Errorf("the kicked player got %v", err)
	}
	press(p, "Remove player: Eve")
	p.Press("Remove")
	p.WaitText(".toasts", "Removed Eve")
	p.Click(panel("Board default") + ".switch + .switch")
	testutil.EventuallyEqual(t, func() []any { return []any{board().Open, board().Away} }, []any{true, []string{"Link"}})
}

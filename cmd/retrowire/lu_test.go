//go:build unix

package main

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	minifig "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestLUCoinsTooltipsAndTheRocketSurviveKill9(t *testing.T) {
	t.Parallel()
	const rocket = "1:14454;1:4714;1:4715;"
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	data := t.TempDir()
	add := exec.CommandContext(ctx, "retrowire", "account", "add", "ann", "--admin", "--password-stdin", "--data", data)
	add.Stdin = strings.NewReader("sesame-1\n")
	check(t, add.Run())

	var s *server
	var c *minifig.Client
	boot := func() {
		s = startServer(t, data)
		session, err := minifig.Dial(ctx, s.ready["lu"], minifig.Config{Account: "ann", Password: "sesame-1"})
		check(t, err)
		t.Cleanup(func() { _ = session.Close() })
		c = session
	}
	crash := func() {
		check(t, s.Process.Kill())
		_ = s.Wait()
		boot()
		check(t, c.Play(ctx, "Ann"))
	}
	want := func(when, coins string, lands bool) {
		t.Helper()
		for _, attribute := range []string{`cc="` + coins + `"`, `ttip="16777216"`, `lcbp="` + rocket + `"`} {
			if !strings.Contains(c.CharacterXML(), " "+attribute) {
				t.Errorf("%s, want %s in %s", when, attribute, c.CharacterXML())
			}
		}
		if c.Zone().Map != 1100 || (c.Self().Rocket == rocket) != lands {
			t.Errorf("%s, the player is in %v as %+v", when, c.Zone(), c.Self())
		}
	}
	pickUp := func() {
		check(t, c.Command("dropcoins 25"))
		_, err := minifig.Expect[*lu.SetCurrency](ctx, c, func() error { return c.Send(&lu.PickupCurrency{Currency: 25}) })
		check(t, err)
	}

	boot()
	_, err := c.Create(ctx, "Ann", lu.Look{})
	check(t, err)
	crash()
	check(t, c.Send(&lu.SetTooltipFlag{Flag: true, Tooltip: 24}))
	check(t, c.Send(&lu.SetLastCustomBuild{TokenizedLOTList: rocket}))
	pickUp()
	crash()
	_, err = minifig.Expect[*lu.PlayerReady](ctx, c, func() error { return c.Command("launch 1100") })
	check(t, err)
	want("after a launch", "25", true)
	check(t, c.BackToSelection(ctx))
	check(t, c.Play(ctx, "Ann"))
	want("after a logout", "25", false)

	there := lu.Vec3{X: 1, Y: 2, Z: 3}
	check(t, c.MoveTo(there))
	awaitSavedAt(t, data, "lu", host.Position(there))
	pickUp()
	crash()
	want("after a crash", "50", false)
	if at := c.Self().Position; at != there {
		t.Errorf("after a crash the player is at %v", at)
	}
}

package app_test

import (
	"testing"

	"github.com/spf13/pflag"

	luclient "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
)

func TestTheMapOfAnLUZoneShowsItsObjectsAndEnemies(t *testing.T) {
	s := serveWith(t, t.TempDir(), func(a *app.App) {
		flags := new(pflag.FlagSet)
		a.Flags(flags)
		check(t, flags.Set("lu-files", miniature.Folder(t)))
	}, "lu")
	c := s.playLU("Ann", luclient.Config{})
	p := s.open("lu")
	p.WaitFor(`.scene .zone-mark.giver[title="Mission giver, LOT 20002"]`)
	p.Wait("document.querySelectorAll('.scene .zone-mark.smashable').length === 2")
	p.WaitGone(".scene .zone-mark.enemy") // It is too far away to be on the map.
	p.Screenshot("lu-zone")

	near := miniature.Lair
	near.X -= 40
	check(t, c.MoveTo(near))
	p.WaitFor(`.scene .zone-mark.enemy[title="Enemy, LOT 20007, health 3"]`)
}

package app_test

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest/install"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestTheUOPageShowsTheLandCreaturesAndBelongings(t *testing.T) {
	testutil.SkipIfShort(t)
	files := t.TempDir()
	check(t, install.Write(files, 8))
	s := serveWith(t, t.TempDir(), func(a *app.App) {
		flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
		a.Flags(flags)
		check(t, flags.Set("uo-files", files))
	}, "uo")
	s.playUO(newLines())
	s.StartBots(quiet)

	p := s.open("uo")
	p.WaitFor(`.scene:not(:first-child) .creature[title="the banker"]`)
	const isGreen = "(([red, green, blue]) => green > red + blue)"
	p.Wait(isGreen+"(document.querySelector(%s).getContext('2d').getImageData(400, 300, 1, 1).data)", ".surface .land")
	p.Screenshot("uo-land")

	press(p, "Items: Ann")
	p.WaitText("dialog .belongings .belongings", "gold coin × 1,000")
	p.Screenshot("uo-belongings")
}

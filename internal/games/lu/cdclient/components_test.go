package cdclient_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestComponentsFollowFromLOTAndConfig(t *testing.T) {
	var registry []cdclient.Component
	for lot, types := range map[lu.LOT][]cdclient.ComponentType{
		10: {2, 73, 16, 3, 35, 31}, 11: {1, 5, 7, 9, 17, 60, 67}, 12: {3, 71, 2, 999}, 14: {1, 26, 11, 42}, 15: {3, 42},
		16: {3, 2}, 2365: {2},
	} {
		for _, kind := range types {
			registry = append(registry, cdclient.Component{LOT: lot, Type: kind})
		}
	}
	d := cdclient.New(cdclient.Tables{ComponentsRegistry: registry}, nil)
	zone := &level.Zone{Paths: []level.Path{{Name: "lift", Kind: level.PlatformPath}, {Name: "stroll", Kind: level.WalkPath}}}
	for _, c := range []struct {
		lot          lu.LOT
		config, want string
	}{
		{10, "", "simple_physics|vendor|render|trigger"},
		{11, "", "controllable_physics|destroyable|inventory|script|skills|combat_ai|trigger"},
		{12, "", "LOT 12 has a component that retrowire cannot write: racing control (71), unknown (999)"},
		{13, "", "the game's database has no LOT 13"},
		{14, "", "controllable_physics|pet|trigger"},
		{15, "", "LOT 15 has a component that retrowire cannot write: B3 behaviors (42)"},
		{2365, "", "script|trigger"},
		{16, "markedAsPhantom=7:1 renderDisabled=7:1", "phantom|trigger"},
		{16, "markedAsPhantom=7:0 custom_script_server=0: attached_path=0:stroll", "simple_physics|render|trigger"},
		{16, "custom_script_client=0:a.lua is_smashable=1:1", "simple_physics|script|render|smashable|trigger"},
		{16, "attached_path=0:lift", "simple_physics|render|platform|trigger"},
	} {
		set, err := d.ComponentSet(c.lot, level.NewConfig(strings.Fields(c.config)...), zone)
		got := set.String()
		if err != nil {
			got = fmt.Sprint(err)
		}
		if got != c.want {
			t.Errorf("LOT %d with %q: got %q, want %q", c.lot, c.config, got, c.want)
		}
	}
}

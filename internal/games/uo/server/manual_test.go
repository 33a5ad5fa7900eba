package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheManualsExampleOfContentLoads(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/hosting/uo-content.md")
	check(t, err)
	_, example, _ := strings.Cut(string(page), "```toml")
	example, _, _ = strings.Cut(example, "```")
	options := DefaultOptions()
	options.Content = t.TempDir()
	check(t, os.WriteFile(filepath.Join(options.Content, "example.toml"), []byte(example), 0o600))

	config, err := options.loadConfig()
	check(t, err)
	blade, smith := config.Content.Item("Moonblade"), config.Content.Creature("Blacksmith").Shop.Items
	if blade.Weapon.Damage.Max != 34 || blade.Weapon.Speed != 58 || smith[len(smith)-1] != blade {
		t.Errorf("the moonblade is %+v", blade.Weapon)
	}
	if orc := config.Content.Creature("Orc"); orc.Gold.Min != 100 || orc.Hits.Min != 58 {
		t.Errorf("the orc is %+v", orc)
	}
}

package install

import (
	"testing"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestTheShardReadsTheInstallation(t *testing.T) {
	testutil.SkipIfShort(t)
	dir := t.TempDir()
	if err := Write(dir, 4); err != nil {
		t.Fatal(err)
	}
	atlas, err := terrain.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	if doors := content.Default().Doors(atlas); len(doors) != 3 {
		t.Errorf("the house has the doors %+v", doors)
	}
	if top, _ := atlas[0].Ground(1511, 1660); top.Z != 30 || atlas[0].Radar() == nil {
		t.Errorf("the hill's top is %v, and the radar %v", top, atlas[0].Radar())
	}
	if katana := atlas.Tile(0x13ff); katana.Name != "katana" || !katana.Is(terrain.Wearable) {
		t.Errorf("the katana is %+v", katana)
	}
}

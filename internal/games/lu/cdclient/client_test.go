package cdclient_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestPackedAndLooseClientsGiveTheSameZone(t *testing.T) {
	want, err := miniature.Database().LoadZone(miniature.FirstWorld)
	if err != nil || len(want.Problems) > 0 || len(want.Objects) == 0 || len(want.Triggers) != 1 {
		t.Fatalf("from memory: %+v, %v", want, err)
	}
	for _, dir := range []string{miniature.Client().Loose(t), miniature.Client().Packed(t)} {
		d, err := cdclient.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := d.LoadZone(miniature.FirstWorld); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("from %s: got %+v, %v", dir, got, err)
		}
	}
}

func TestLoadZoneLeavesOutWhatIsNotTheServers(t *testing.T) {
	features := func(events ...string) (found []string) {
		zone, err := miniature.Database().LoadZone(miniature.FirstWorld, events...)
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(zone.Objects, func(o level.Object) bool { return o.Config.Has("loadOnClientOnly") }) {
			t.Error("an object of the client's alone is kept")
		}
		for _, o := range zone.Objects {
			found = append(found, o.Config.List("gatingOnFeature")...)
		}
		return found
	}
	if got := features(); !slices.Equal(got, []string{"old"}) {
		t.Errorf("the objects of the features %q are kept", got)
	}
	if got := features("future"); !slices.Equal(got, []string{"old", "future"}) {
		t.Errorf("with an event, the objects of the features %q are kept", got)
	}
	if _, err := miniature.Database().LoadZone(7); err == nil || !strings.Contains(err.Error(), "no zone 7") {
		t.Errorf("an unknown zone gives %v", err)
	}
}

func TestNamesAreTheSameHoweverTheListsWereSaved(t *testing.T) {
	for _, list := range []string{
		"A\n\nCé\n", "A\r\n\r\nCé", "A\r\rCé\r", "\ufeffA \n\nCé\n", "A\n\nC\xe9\n", "\xff\xfeA\x00\n\x00\n\x00C\x00\xe9\x00",
	} {
		files := miniature.Client()
		files["names/minifigname_first.txt"] = []byte(list)
		names, err := cdclient.New(cdclient.Tables{}, files).LoadNames()
		if err != nil {
			t.Fatal(err)
		}
		for line, want := range []string{"APlateFox", "", "CéPlateFox", ""} {
			if got, found := names.Join(uint32(line), 1, 0); got != want || found != (want != "") {
				t.Errorf("line %d of %q gives %q, %t", line, list, got, found)
			}
		}
	}
}

func TestChosenClothes(t *testing.T) {
	d := miniature.Database()
	shirt, _ := d.Shirt(1, 2)
	pants, _ := d.Pants(1)
	if _, found := d.Shirt(1, 1); found || shirt != miniature.BlueShirt || pants != miniature.BluePants {
		t.Errorf("got the shirt %d and the pants %d; a shirt that does not exist is found: %t", shirt, pants, found)
	}
}

func TestNumbersInAColumn(t *testing.T) {
	if got := cdclient.Numbers[lu.LOT](" 4, -1;7,,place 99999999999 8\r\n"); !slices.Equal(got, []lu.LOT{4, -1, 7, 8}) {
		t.Errorf("got %v", got)
	}
}

func BenchmarkLoadZone(b *testing.B) {
	d, err := cdclient.Load(miniature.Large(20_000).Loose(b))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if zone, err := d.LoadZone(miniature.SecondWorld); err != nil || len(zone.Objects) < 10_000 {
			b.Fatal(err)
		}
	}
}

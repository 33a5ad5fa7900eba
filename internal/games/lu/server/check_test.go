package server_test

import (
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/server"
)

func checkFolder(t *testing.T, dir string) (string, error) {
	options := server.DefaultOptions()
	options.Files = dir
	var report strings.Builder
	err := server.New(options).Check(t.Context(), &report)
	return report.String(), err
}

// DarkflameServer computes the same two checksums from these files.
func TestCheckReportsEachZoneOfTheMiniature(t *testing.T) {
	report, err := checkFolder(t, miniature.Client().Packed(t))
	check(t, err)
	equal(t, "the report", report, `Database: 11 missions or achievements, 16 skill behaviours.
Names: 2 first, 2 middle and 2 last.
Zone 1000: 6 of 6 missions can be finished.
  checksum: 00860010, but client 1.10.64 has 20B8087C
  read: 14 spawners, 4 fixed objects, 2 paths, 1 trigger; 0 bytes left over
Zone 1100: 1 of 2 missions can be finished.
  checksum: 0036000C, but client 1.10.64 has 49525511
  read: 3 spawners, 1 fixed object, 0 paths, 0 triggers; 0 bytes left over
  left out: 1 of LOT 20019 with the components [racing control (71)]
In all: 2 zones, of which 0 would open empty; 7 of their 8 missions can be finished.
`)
}

func TestCheckNamesDamageButNoneOfTheGamesText(t *testing.T) {
	tables, files := miniature.Tables(), miniature.Client()
	tables.ZoneTable = append(tables.ZoneTable, cdclient.Zone{Map: 1200, File: "gone\x1b[2J.luz"})
	miniature.AddBehavior(&tables, 99, miniature.Values{"Secret": 1})
	files[assets.Database] = cdclienttest.Encode(cdclienttest.Untyped(tables))
	files["maps/01_Mini/Ship/Deck.lutriggers"] = []byte(
		`<triggers><trigger id="1"><event id="OnEnter"><command id="Secret" args="Secret"/></event></trigger></triggers>`)
	files["maps/01_Mini/Ship/Hull.lvl"] = append(miniature.EncodeUnchunked(44, 3,
		filewire.Object{LOT: int32(miniature.Rock), Config: "custom_script_server=0:Secret.lua"},
		filewire.Object{LOT: 176, Config: "spawntemplate=1:99999\nspawner_name=0:Secret"}), 1, 2, 3)
	delete(files, "maps/01_Mini/Garden/Garden.lvl")
	delete(files, "names/minifigname_last.txt")

	report, err := checkFolder(t, files.Loose(t))
	check(t, err)
	for _, want := range []string{
		"unknown behaviours: 1 of template 99", "Names: names/minifigname_last.txt: file does not exist", "3 bytes left over",
		"left out: 1 of LOT 99999 not in the database", "unknown scripts: 1 of LOT 20018", "unknown trigger commands: 1",
		"checksum: cannot be computed", "not read: 1 scene, ", "Garden.lvl: file does not exist",
		"Zone 1200 would open empty: ", "3 zones, of which 1 would open empty",
	} {
		if !strings.Contains(report, want) || strings.Contains(report, "Secret") || strings.Contains(report, "\x1b") {
			t.Fatalf("want %q, and neither the game's text nor an escape, in\n%s", want, report)
		}
	}
}

func TestCheckFailsWhereTheStartWould(t *testing.T) {
	if _, err := checkFolder(t, t.TempDir()); err == nil || !strings.Contains(err.Error(), "--lu-files: there is no cdclient.fdb") {
		t.Errorf("an empty folder gives %v", err)
	}
}

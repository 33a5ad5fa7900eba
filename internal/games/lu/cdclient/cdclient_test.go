package cdclient_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
)

type table = cdclienttest.Table

// sample has every kind of value, columns in an order of their own, columns and a table
// that nobody reads, and optional columns left out.
func sample() []table {
	type i = int32
	type f = float32
	t := func(name, columns string, rows ...[]any) table {
		return table{Name: name, Columns: strings.Fields(columns), Rows: rows}
	}
	return []table{
		t("ComponentsRegistry", "id component_type component_id",
			[]any{i(100), i(2), i(9)}, []any{i(100), i(16), i(1)}, []any{i(100), i(73), i(2)},
			[]any{i(104), i(67), i(3)}, []any{i(201), i(11), i(4)}),
		t("Emotes", "id animationName", []any{i(1), "wave"}),
		t("ItemComponent", "id equipLocation baseValue itemType itemInfo isBOP stackSize currencyLOT altCurrencyCost",
			[]any{i(4), "chest", i(250), i(15), int64(-1), true, i(999), nil, i(-3)}),
		t("LootMatrix", "LootMatrixIndex LootTableIndex percent minToDrop maxToDrop", []any{i(5), i(6), f(1), i(1), i(2)}),
		t("LootTable", "itemid LootTableIndex id sortPriority", []any{i(201), i(6), i(77), i(8)}),
		t("MissionNPCComponent", "id missionID offersMission acceptsMission", []any{i(2), i(30), true, false}),
		t("MissionTasks", "id taskType target targetValue", []any{i(30), i(4), i(104), i(1)}, []any{i(30), i(0), i(7), i(5)}),
		t("Missions", "id reward_currency prereqMissionID", []any{i(30), int64(1 << 40), "28|29"}, []any{i(31), nil, nil}),
		t("RocketLaunchpadControlComponent", "id targetZone defaultZoneID targetScene", []any{i(3), i(1100), i(1000), "Café"}),
		t("VendorComponent", "id buyScalar sellScalar LootMatrixIndex", []any{i(1), f(1.5), f(0.1), i(5)}),
		t("WorldConfig", "WorldConfigID vendor_buy_multiplier coins_lost_on_death_max", []any{i(1), f(0.25), i(10000)}),
		t("ZoneTable", "zoneID zoneName PlayerLoseCoinsOnDeath", []any{i(1100), "a.luz", true}),
	}
}

func write(t *testing.T, name string) (dir string) {
	dir = t.TempDir()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(path, cdclienttest.Encode(sample()), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLookups(t *testing.T) {
	d, err := cdclient.Load(write(t, "cdclient.fdb"))
	if err != nil {
		t.Fatal(err)
	}
	row := func(row any, found bool) any {
		if !found {
			return nil
		}
		return row
	}
	for _, c := range [][2]any{
		{d.Components(100), []cdclient.Component{{100, 2, 9}, {100, 16, 1}, {100, 73, 2}}},
		{row(d.Item(201)), cdclient.Item{
			ID: 4, BaseValue: 250, Type: 15, StackSize: 999, AltCurrencyCost: -3, EquipLocation: "chest", BindOnPickup: true,
		}},
		{row(d.Item(100)), nil},
		{row(d.Vendor(100)), cdclient.Vendor{ID: 1, BuyScalar: 1.5, SellScalar: 0.1, LootMatrix: 5}},
		{d.LootMatrix(5), []cdclient.LootMatrix{{Index: 5, LootTable: 6, MinToDrop: 1, MaxToDrop: 2, Chance: 1}}},
		{d.LootTable(6), []cdclient.Loot{{Item: 201, LootTable: 6, SortPriority: 8}}},
		{d.MissionsOf(100), []cdclient.MissionNPC{{2, 30, true, false}}},
		{row(d.Mission(30)), cdclient.Mission{ID: 30, Prerequisites: "28|29", RewardCoins: 1 << 40}},
		{row(d.Mission(31)), cdclient.Mission{ID: 31}},
		{d.Tasks(30), []cdclient.MissionTask{
			{Mission: 30, Type: 4, Target: 104, TargetValue: 1}, {Mission: 30, Target: 7, TargetValue: 5},
		}},
		{row(d.Launchpad(104)), cdclient.Launchpad{ID: 3, TargetZone: 1100, DefaultZone: 1000, TargetScene: "Café"}},
		{d.WorldConfig(), cdclient.WorldConfig{VendorBuyMultiplier: 0.25, CoinsLostMax: 10000}},
		{row(d.Zone(1100)), cdclient.Zone{Map: 1100, File: "a.luz", LoseCoinsOnDeath: new(true)}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("got %+v, want %+v", c[0], c[1])
		}
	}
}

func TestFindsTheFile(t *testing.T) {
	for _, dir := range []string{
		write(t, "CDClient.FDB"), write(t, "Res/cdclient.fdb"), write(t, "CLIENT/res/CDCLIENT.fdb"),
		filepath.Join(write(t, "copy.fdb"), "copy.fdb"), cdclienttest.Folder(t, cdclient.Tables{}),
	} {
		if _, err := cdclient.Load(dir); err != nil {
			t.Error(err)
		}
	}
	for dir, want := range map[string]string{
		write(t, "res"):                     "there is no cdclient.fdb in ",
		write(t, "cdclient.fdb/inner"):      "cdclient.fdb is not a file",
		filepath.Join(t.TempDir(), "wrong"): "wrong",
	} {
		if _, err := cdclient.Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	changed := func(name string, change func(*table)) []byte {
		tables := sample()
		change(&tables[slices.IndexFunc(tables, func(t table) bool { return t.Name == name })])
		return cdclienttest.Encode(tables)
	}
	vendor := func(column int, value any) []byte {
		return changed("VendorComponent", func(t *table) { t.Rows[0][column] = value })
	}
	// The mark is the last cell of its row, and the row's count, pointer and link follow it.
	marked := func(change func(data []byte, mark int)) []byte {
		data := vendor(3, int32(0x4b52414d))
		change(data, bytes.Index(data, []byte("MARK")))
		return data
	}
	for want, data := range map[string][]byte{
		"there is no table Missions":                      changed("Missions", func(t *table) { t.Name = "Quests" }),
		`table "LootTable": there is no column itemid`:    changed("LootTable", func(t *table) { t.Columns[0] = "item" }),
		"row 1 has 2 values for 3 columns":                changed("ZoneTable", func(t *table) { t.Rows[0] = t.Rows[0][:2] }),
		"column zoneName: expected text, found a number":  changed("ZoneTable", func(t *table) { t.Rows[0][1] = true }),
		"column buyScalar: expected a number, found text": vendor(1, "1"),
		"column sellScalar: expected a number, found NaN": vendor(2, float32(math.NaN())),
		"expected an integer, found the float 1.5":        vendor(3, float32(1.5)),
		"column LootMatrixIndex: 4294967296 is out of":    vendor(3, int64(1<<32)),
		"a value is of the unknown type 2":                marked(func(data []byte, mark int) { data[mark-4] = 2 }),
		`"VendorComponent": a pointer loops back to the r`: marked(func(data []byte, mark int) {
			binary.LittleEndian.PutUint32(data[mark+16:], uint32(mark+12))
		}),
		"or is no FDB file":              []byte("SQLite format 3\x00"),
		"the same bytes again and again": manyTablesOfOneName(),
	} {
		if _, err := cdclient.Parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func manyTablesOfOneName() []byte {
	data := cdclienttest.Encode([]table{{Name: strings.Repeat("a", 1000)}})
	data = append(data, bytes.Repeat(data[len(data)-8:], 999)...)
	binary.LittleEndian.PutUint32(data, 1000)
	return data
}

func TestEveryShorterFileIsCutShort(t *testing.T) {
	data := cdclienttest.Encode(sample())
	for n := range data {
		if _, err := cdclient.Parse(data[:n]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("%d of %d bytes: got %v", n, len(data), err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(cdclienttest.Encode(sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		tables, err := cdclient.Parse(data)
		if err != nil {
			return
		}
		again, err := cdclient.Parse(cdclienttest.Encode(cdclienttest.Untyped(tables)))
		if err != nil || !reflect.DeepEqual(cdclient.New(again, nil).Components(100), cdclient.New(tables, nil).Components(100)) {
			t.Fatalf("written anew, %+v is read as %+v, %v", tables, again, err)
		}
	})
}

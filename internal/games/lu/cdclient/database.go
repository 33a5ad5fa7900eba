// Package cdclient reads cdclient.fdb, the database in a LEGO Universe client's
// folder. It has been tried on files that the tests write, and on no real one.
package cdclient

import "github.com/retrowire/retrowire/protocol/lu"

// A Database looks rows up. It never changes, and what it returns must not be changed.
type Database struct {
	config      WorldConfig
	components  index[lu.LOT, Component]
	carried     index[int32, Carried]
	items       index[int32, Item]
	vendors     index[int32, Vendor]
	matrices    index[int32, LootMatrix]
	loot        index[int32, Loot]
	missionNPCs index[int32, MissionNPC]
	missions    index[int32, Mission]
	tasks       index[int32, MissionTask]
	launchpads  index[int32, Launchpad]
	zones       index[int32, Zone]
}

// New indexes the tables.
func New(t Tables) *Database {
	config, _ := first(t.WorldConfig)
	return &Database{
		config:      config,
		components:  by(t.ComponentsRegistry, func(r Component) lu.LOT { return r.LOT }),
		carried:     by(t.InventoryComponent, func(r Carried) int32 { return r.ID }),
		items:       by(t.ItemComponent, func(r Item) int32 { return r.ID }),
		vendors:     by(t.VendorComponent, func(r Vendor) int32 { return r.ID }),
		matrices:    by(t.LootMatrix, func(r LootMatrix) int32 { return r.Index }),
		loot:        by(t.LootTable, func(r Loot) int32 { return r.LootTable }),
		missionNPCs: by(t.MissionNPCComponent, func(r MissionNPC) int32 { return r.ID }),
		missions:    by(t.Missions, func(r Mission) int32 { return r.ID }),
		tasks:       by(t.MissionTasks, func(r MissionTask) int32 { return r.Mission }),
		launchpads:  by(t.RocketLaunchpadControlComponent, func(r Launchpad) int32 { return r.ID }),
		zones:       by(t.ZoneTable, func(r Zone) int32 { return r.Map }),
	}
}

// WorldConfig returns the numbers of the whole game.
func (d *Database) WorldConfig() WorldConfig { return d.config }

// Components returns all of a LOT's, and none if it is unknown.
func (d *Database) Components(lot lu.LOT) []Component { return d.components[lot] }

// Item returns a LOT's item component.
func (d *Database) Item(lot lu.LOT) (Item, bool) { return first(rowsOf(d, lot, ItemType, d.items)) }

// Carried returns the items that objects of a LOT start with.
func (d *Database) Carried(lot lu.LOT) []Carried { return rowsOf(d, lot, InventoryType, d.carried) }

// Vendor returns a LOT's vendor component.
func (d *Database) Vendor(lot lu.LOT) (Vendor, bool) {
	return first(rowsOf(d, lot, VendorType, d.vendors))
}

// Launchpad returns a LOT's launchpad component.
func (d *Database) Launchpad(lot lu.LOT) (Launchpad, bool) {
	return first(rowsOf(d, lot, LaunchpadType, d.launchpads))
}

// MissionsOf returns the missions that a LOT offers or accepts.
func (d *Database) MissionsOf(lot lu.LOT) []MissionNPC {
	return rowsOf(d, lot, MissionNPCType, d.missionNPCs)
}

// LootMatrix returns the rows of a matrix.
func (d *Database) LootMatrix(index int32) []LootMatrix { return d.matrices[index] }

// LootTable returns the items of a loot table.
func (d *Database) LootTable(index int32) []Loot { return d.loot[index] }

// Mission returns the mission of that id.
func (d *Database) Mission(id int32) (Mission, bool) { return first(d.missions[id]) }

// Tasks returns a mission's tasks, in order.
func (d *Database) Tasks(mission int32) []MissionTask { return d.tasks[mission] }

// Zone returns the row of a map.
func (d *Database) Zone(id uint16) (Zone, bool) { return first(d.zones[int32(id)]) }

type index[Key comparable, Row any] map[Key][]Row

func by[Key comparable, Row any](rows []Row, key func(Row) Key) index[Key, Row] {
	found := make(index[Key, Row])
	for _, row := range rows {
		found[key(row)] = append(found[key(row)], row)
	}
	return found
}

// rowsOf returns the rows of a LOT's component, from the table of its type.
func rowsOf[Row any](d *Database, lot lu.LOT, kind ComponentType, table index[int32, Row]) []Row {
	for _, c := range d.components[lot] {
		if c.Type == kind {
			return table[c.ID]
		}
	}
	return nil
}

func first[Row any](rows []Row) (row Row, found bool) {
	if len(rows) == 0 {
		return row, false
	}
	return rows[0], true
}

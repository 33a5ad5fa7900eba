package cdclient

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A Zone is a map.
type Zone struct {
	Map              int32   `fdb:"zoneID"`
	File             string  `fdb:"zoneName"`
	LoseCoinsOnDeath *bool   `fdb:"PlayerLoseCoinsOnDeath,optional"` // nil if the database does not say
	Control          lu.LOT  `fdb:"zoneControlTemplate,optional"`
	Script           int32   `fdb:"scriptID,optional"`
	GhostDistance    float32 `fdb:"ghostdistance,optional"`
	GhostMargin      float32 `fdb:"ghostdistance_min,optional"`
}

// DefaultControlLOT is the LOT of the control object in zones that name no other.
const DefaultControlLOT lu.LOT = 2365

// ControlLOT returns the LOT of the object that stands for the zone.
func (z Zone) ControlLOT() lu.LOT {
	if z.Control <= 0 {
		return DefaultControlLOT
	}
	return z.Control
}

// Sight returns within what distance a player is shown an object, and beyond what distance
// it is taken away again.
func (z Zone) Sight() (show, hide float32) {
	orUsual := func(distance float32) float32 {
		if distance <= 0 {
			return 100
		}
		return distance
	}
	return orUsual(z.GhostDistance), orUsual(z.GhostDistance) + orUsual(z.GhostMargin)
}

// Zone returns the row of a map.
func (d *Database) Zone(id uint16) (Zone, bool) { return first(d.zones[int32(id)]) }

// Zones returns the rows of all maps.
func (d *Database) Zones() []Zone { return d.tables.ZoneTable }

// A Feature is a part of the game that some version of the client released.
type Feature struct {
	Name    string `fdb:"featureName"`
	Major   int32  `fdb:"major"`
	Current int32  `fdb:"current"`
	Minor   int32  `fdb:"minor"`
}

// released reports whether client 1.10.64 has the feature.
func (f Feature) released() bool {
	return slices.Compare([]int32{f.Major, f.Current, f.Minor}, []int32{1, 10, 64}) <= 0
}

var errNoFolder = errors.New("the database was not loaded from a client's folder")

// LoadZone reads a map's files. Of the levels' objects it leaves out those that a server has
// no part in: the client's own, those of features that are off, and the zone's control.
// The events are the features that the server turns on at login.
func (d *Database) LoadZone(id uint16, events ...string) (*level.Zone, error) {
	zone, err := d.loadLevels(id)
	if err != nil {
		return nil, err
	}
	row, _ := d.Zone(id)
	// The clone lets go of the room that the client's scenery took, which is most of a zone.
	zone.Objects = slices.Clone(slices.DeleteFunc(zone.Objects, func(o level.Object) bool {
		feature := o.Config.Text("gatingOnFeature")
		isOff := feature != "" && !slices.Contains(events, feature) &&
			!slices.ContainsFunc(d.features[feature], Feature.released)
		return isOff || o.LOT == row.ControlLOT() || o.Config.Bool("loadOnClientOnly", false)
	}))
	return zone, nil
}

func (d *Database) loadLevels(id uint16) (*level.Zone, error) {
	row, found := d.Zone(id)
	switch {
	case !found:
		return nil, fmt.Errorf("the game's database has no zone %d", id)
	case d.files == nil:
		return nil, errNoFolder
	}
	return level.Load(d.files, "maps/"+row.File)
}

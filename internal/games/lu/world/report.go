package world

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A ZoneReport says what was understood of a zone's files. It holds none of the game's text.
type ZoneReport struct {
	Map           uint16
	KnownChecksum uint32      // of the last client's files, or 0
	Err           error       // why the zone is empty, if it is
	Level         *level.Zone // nil if there is none; it has the checksum, and what could not be read

	Fixtures, Spawners int
	// These count objects by their LOT.
	LeftOut          map[lu.LOT]int // They cannot be sent, since the database lacks the LOT or we lack a layout.
	UnknownScripts   map[lu.LOT]int // They are there, but do nothing of their own.
	ShapelessVolumes map[lu.LOT]int // Entering them does nothing.
	UnknownCommands  int            // of triggers

	// Missions counts those that are offered in the zone. Only [World.Check] fills in these two.
	Missions, Finishable int
}

func newZoneReport(id uint16) ZoneReport {
	return ZoneReport{
		Map: id, KnownChecksum: knownMaps[id].checksum,
		LeftOut: make(map[lu.LOT]int), UnknownScripts: make(map[lu.LOT]int), ShapelessVolumes: make(map[lu.LOT]int),
	}
}

// log tells the operator of a zone that was loaded with something amiss.
func (r *ZoneReport) log(log *slog.Logger) {
	if found := r.Level.Checksum; found != 0 && r.KnownChecksum != 0 && found != r.KnownChecksum {
		log.Warn("a zone's files are not those of client 1.10.64, so players need the same ones",
			"zone", r.Map, "checksum", fmt.Sprintf("%08X", found), "known", fmt.Sprintf("%08X", r.KnownChecksum))
	}
	if len(r.Level.Problems) > 0 {
		log.Warn("parts of a zone's files cannot be read, and are left out", "zone", r.Map,
			"err", errors.Join(r.Level.Problems[:min(len(r.Level.Problems), 3)]...))
	}
	if len(r.LeftOut) > 0 {
		log.Warn("some kinds of object are left out of a zone; serve --check lists them", "zone", r.Map, "kinds",
			len(r.LeftOut))
	}
}

// Check loads every zone that the database gives a file, and reports on each, in order.
func (w *World) Check() (reports []ZoneReport) {
	var zones []*zone
	for _, id := range w.Maps() {
		if z := w.zones[id](); z.row.File != "" {
			zones = append(zones, z)
		}
	}
	finishable := w.findFinishable(zones)
	for _, z := range zones {
		report := z.report
		for id := range w.offeredIn(z) {
			report.Missions++
			if finishable[id] {
				report.Finishable++
			}
		}
		reports = append(reports, report)
	}
	return reports
}

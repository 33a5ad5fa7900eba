package world

import (
	"log/slog"
	"runtime"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/lu"
)

const largeZone = 20_000 // level objects

// A deafClient is sent everything, and keeps nothing.
type deafClient struct{ Client }

func (deafClient) Send([]byte) {}

// largeWorlds returns the configs of two worlds whose second zone is large. One has the made-up
// client's mix of objects. In the other each is a spawner, which is the most that a zone can cost.
func largeWorlds() map[string]Config {
	files := cdclient.New(miniature.Tables(), miniature.Large(largeZone))
	mixed := Config{
		Limits: Limits{InstanceSize: 1}, Files: files, Journal: newDisk(),
		LoadZone: func(id uint16) (*level.Zone, error) { return files.LoadZone(id) },
		Sched:    sched.Config{Clock: sched.NewManualClock(), Log: slog.New(slog.DiscardHandler)},
	}
	spawners := mixed
	spawners.LoadZone = func(id uint16) (*level.Zone, error) {
		zone, err := files.LoadZone(id)
		if id != miniature.SecondWorld || err != nil {
			return zone, err
		}
		crate := level.NewConfig("spawntemplate=1:20003")
		for i := range largeZone {
			o := zone.Objects[i%len(zone.Objects)]
			o.ID, o.LOT, o.Config = lu.ObjectID(i), level.SpawnerLOT, o.Config.Over(crate)
			if i == len(zone.Objects) {
				zone.Objects = append(zone.Objects, o)
			}
			zone.Objects[i] = o
		}
		return zone, nil
	}
	return map[string]Config{"mixed": mixed, "spawners": spawners}
}

func enterLargeZone(w *World) {
	w.Enter(&Character{Place: Place{Map: miniature.SecondWorld, Arriving: true}}, deafClient{})
}

// BenchmarkLoadLargeZone times all from the files' bytes to a populated instance.
func BenchmarkLoadLargeZone(b *testing.B) {
	for name, config := range largeWorlds() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				enterLargeZone(New(config))
			}
		})
	}
}

// mibOfFurtherInstance returns the memory that each instance after the first keeps in use.
func mibOfFurtherInstance(config Config, instances int) float64 {
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	w := New(config)
	enterLargeZone(w)
	before := inUse()
	for range instances {
		enterLargeZone(w)
	}
	defer runtime.KeepAlive(w)
	return (inUse() - before) / float64(instances)
}

func BenchmarkFurtherInstance(b *testing.B) {
	for name, config := range largeWorlds() {
		b.Run(name, func(b *testing.B) {
			var mib float64
			for b.Loop() {
				mib = mibOfFurtherInstance(config, 10)
			}
			b.ReportMetric(mib, "MiB/instance")
			b.ReportMetric(0, "ns/op")
		})
	}
}

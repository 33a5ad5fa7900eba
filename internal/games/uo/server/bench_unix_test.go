//go:build unix

package server

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/server/db"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/uo"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveHeapMiB() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

// populate saves creatures and items all over the map. Half of the items lie on the ground, and each of those is
// a bag that holds one of the others.
func populate(b *testing.B, dir string, creatures, items int) {
	random, c := rand.New(rand.NewPCG(1, 2)), content.Default()
	anywhere := func() world.Place {
		return world.Place{Point: terrain.Point{X: random.IntN(7168), Y: random.IntN(4096)}}
	}
	change := &world.Change{Records: world.Records{Serials: world.Serials{Creature: 0x800_0000, Item: 0x4000_0000}}}
	for range creatures {
		change.Serials.Creature++
		kind := c.Creature([]string{"Orc", "Cow", "Dragon", "Skeleton"}[random.IntN(4)])
		change.Creatures = append(change.Creatures,
			world.CreatureRecord{
				Serial: change.Serials.Creature, Kind: kind.Name, Body: kind.Bodies[0], Place: anywhere(),
			})
	}
	add := func(kind *content.Item, parent uo.Serial, at world.Place) uo.Serial {
		change.Serials.Item++
		change.Items = append(change.Items,
			world.ItemRecord{
				Serial: change.Serials.Item, Kind: kind.Name, Graphic: kind.Graphic, Amount: 1, Parent: parent,
				Place: at,
			})
		return change.Serials.Item
	}
	for range items / 2 {
		add(c.Item("Katana"), add(c.Item("Bag"), 0, anywhere()), world.Place{})
	}
	h := servertest.Start(b, dir, New(DefaultOptions()), Migrations())
	check(b, h.Env.Journal.Do(func(ctx context.Context, tx *store.Tx) error {
		return writeChange(ctx, db.New(tx), change)
	}))
	h.Stop()
}

// BenchmarkStart opens a data folder and listens, with the embedded content. Its baseline is an empty world.
// It then reports the heap that the world holds, and the share of a core that it takes with no player.
func BenchmarkStart(b *testing.B) {
	const idleTime = 5 * time.Second
	for _, size := range []struct{ creatures, items int }{{0, 0}, {25_000, 100_000}} {
		b.Run(fmt.Sprintf("creatures=%d/items=%d", size.creatures, size.items), func(b *testing.B) {
			dir := b.TempDir()
			populate(b, dir, size.creatures, size.items)
			var starting time.Duration
			for b.Loop() {
				began := cpuTime(b)
				h := servertest.Start(b, dir, New(DefaultOptions()), Migrations())
				starting += cpuTime(b) - began
				b.StopTimer()
				h.Stop()
				b.StartTimer()
			}
			b.ReportMetric(float64(starting.Milliseconds())/float64(b.N), "cpu-ms/op")

			heap, s := liveHeapMiB(), New(DefaultOptions())
			servertest.Start(b, dir, s, Migrations())
			b.ReportMetric(liveHeapMiB()-heap, "heap-MiB")
			if got := len(s.world.Creatures()); got != size.creatures {
				b.Fatalf("the world has %d creatures", got)
			}
			began := cpuTime(b)
			time.Sleep(idleTime)
			b.ReportMetric(100*(cpuTime(b)-began).Seconds()/idleTime.Seconds(), "idle-%core")
		})
	}
}

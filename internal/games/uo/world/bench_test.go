package world

import (
	"fmt"
	"runtime"
	"testing"
)

// BenchmarkStep takes a step from its decoded request to the compressed packets
// in everyone's queues.
func BenchmarkStep(b *testing.B) {
	for _, c := range []struct{ watching, elsewhere int }{{10, 100}, {10, 10_000}, {300, 100}, {300, 10_000}} {
		b.Run(fmt.Sprintf("watching=%d/elsewhere=%d", c.watching, c.elsewhere), func(b *testing.B) {
			walker, watchers := crowd(b, c.watching, c.elsewhere)
			everyone := append(watchers, walker)
			runtime.GC() // Or the setting up would be collected on the clock.
			b.ReportAllocs()
			for b.Loop() {
				walker.character.Facing = (walker.character.Facing + 4) % 8 // To and fro, with no turns.
				walker.unthrottled(walker.character.Facing)
				for _, c := range everyone {
					c.packets = c.packets[:0]
				}
			}
			walker.unthrottled(walker.character.Facing)
			b.ReportMetric(float64(encodings(watchers)), "encodings/broadcast")
		})
	}
}

// BenchmarkFindWatchers sets the index beside a search of all players.
func BenchmarkFindWatchers(b *testing.B) {
	for _, elsewhere := range []int{100, 10_000} {
		walker, watchers := crowd(b, 10, elsewhere)
		var all []*Player
		for _, p := range walker.world.players {
			all = append(all, p)
		}
		for _, method := range []string{"index", "search"} {
			b.Run(fmt.Sprintf("%s/elsewhere=%d", method, elsewhere), func(b *testing.B) {
				for b.Loop() {
					found := 0
					if method == "index" {
						for range walker.watchers() {
							found++
						}
					} else {
						for _, p := range all {
							if p != walker.Player && p.character.Distance(walker.character.Point) <= sightRange {
								found++
							}
						}
					}
					if found != len(watchers) {
						b.Fatalf("found %d", found)
					}
				}
			})
		}
	}
}

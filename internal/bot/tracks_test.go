package bot

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAMoveThatIsLateIsNoWrongPosition(t *testing.T) {
	const halfAMinute = 150 // moves
	for told, faults := range map[int]int{1: 0, -1: 1} {
		synctest.Test(t, func(t *testing.T) {
			game := fakeGame{before: func(p *fakePlayer) {
				if p.requests > 1 {
					return
				}
				var tracks Tracks[string, int]
				trail := tracks.Follow(p.Bot, "runner", 0)
				for at := range halfAMinute {
					trail.Add(at+1, time.Now())
				}
				tracks.Saw(p.Bot, "runner", told)
			}}
			report := game.run(t.Context(), func(o *Options) { o.Count = 1 })
			if len(report.Faults) != faults {
				t.Errorf("told of position %d, the bot found the faults %+v", told, report.Faults)
			}
		})
	}
}

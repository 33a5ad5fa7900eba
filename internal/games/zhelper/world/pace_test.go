package world

import (
	"fmt"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// flood has each client send all that the pace allows for a while, and returns how much that was.
func (b *testBoard) flood(d time.Duration, clients ...*tracker) []int {
	sent := make([]int, len(clients))
	const step = 10 * time.Millisecond
	for range d / step {
		for i, c := range clients {
			for c.Delay() == 0 {
				check(b.t, c.Handle(&zhelper.SetOverworldIcon{Screen: uint8(sent[i] % zhelper.Screens), Icon: 1}))
				sent[i]++
			}
		}
		b.clock.Advance(step)
	}
	return sent
}

func TestFloodersShareThePaceAndLeaveOthersUndelayed(t *testing.T) {
	const length = 10 * time.Second
	for _, count := range []int{1, 2, 7} {
		b := newTestBoard(t)
		quiet := b.zhelper("Quiet")
		var flooders []*tracker
		for i := range count {
			flooders = append(flooders, b.zhelper(fmt.Sprint("F", i)))
		}
		share := int(length/updateGap) / count
		for _, sent := range b.flood(length, flooders...) {
			if sent < share || sent > share+paceBurst+2 {
				t.Errorf("one of %d flooders sent %d updates, and its share is %d", count, sent, share)
			}
		}
		if delay := quiet.Delay(); delay != 0 {
			t.Errorf("beside %d flooders, another player waits %v", count, delay)
		}
	}
}

func TestNeitherMoreClientsNorANewNameGainsAShare(t *testing.T) {
	b := newTestBoard(t)
	first, second := b.zhelper("Eve"), b.zhelper("Eve")
	for first.Delay() == 0 {
		check(t, first.Handle(&zhelper.SetOverworldIcon{}))
	}
	if second.Delay() == 0 {
		t.Error("the player's second client need not wait")
	}
	first.Leave()
	second.Leave()
	if b.zhelper("Eva").Delay() == 0 {
		t.Error("a new name need not wait")
	}
}

func TestPagesAloneAreNotPaced(t *testing.T) {
	p := newTestBoard(t).play("Ann")
	for screen := range uint8(zhelper.Screens) {
		p.mark(cellAt("screen", screen), one)
	}
	if delay := p.Delay(); delay != 0 {
		t.Errorf("it waits %v", delay)
	}
}

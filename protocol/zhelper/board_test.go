package zhelper_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

func TestASyncRebuildsAnyBoard(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	board := zhelper.NewBoard()
	for range 20000 {
		update := []byte{byte(101 + random.IntN(15)), 0, 0, 0, 0, 0, 0}
		for i := 2; i < len(update); i++ {
			update[i] = byte(random.IntN(1 << random.IntN(9))) // Often small enough to be valid.
		}
		m, err := zhelper.Decode(update, wire.Context{From: wire.Client})
		if err != nil {
			t.Fatal(err)
		}
		before := board
		if err := board.Apply(m); err != nil && (!errors.Is(err, wire.ErrRange) || board != before) {
			t.Fatalf("% x gave %v; it must be a range error that changes nothing", update, err)
		}
	}
	board.Players[3] = zhelper.Player{Color: 1, Name: "Link"}
	board.Locations[3].Screen = 7
	board.AutoPalettes[8] = [4]uint8{1, 2, 3, 4}

	var rebuilt zhelper.Board
	for _, packet := range board.Sync() {
		if err := rebuilt.Apply(packet); err != nil || packet.GetSender() != zhelper.Nobody {
			t.Fatalf("%s from %d: %v", packet.WireInfo().Name, packet.GetSender(), err)
		}
	}
	if rebuilt != board {
		t.Error("the sync left something out")
	}
	if err := board.Apply(zhelper.NewReset()); err != nil || board != zhelper.NewBoard() {
		t.Errorf("a reset left something behind, or gave %v", err)
	}
}

func TestOneBadLocationSpoilsNoOther(t *testing.T) {
	positions := zhelper.NewPlayerPositions() // An area of 0 is out of range.
	positions.Locations[1] = zhelper.Location{Screen: 119, Area: zhelper.AreaOverworld, Map: 9, Room: 5}
	board := zhelper.NewBoard()
	err := board.Apply(positions)
	want := zhelper.Location{Screen: 119, Area: zhelper.AreaOverworld, Map: zhelper.None, Room: 5}
	if err != nil || board.Locations[1] != want || board.Locations[0].Area != zhelper.AreaNone {
		t.Errorf("got %v, %v", board.Locations, err)
	}
}

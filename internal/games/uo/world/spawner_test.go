package world

import (
	"fmt"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
	"github.com/retrowire/retrowire/protocol/uo"
)

// square returns tiles of one kind and height, from one corner to the other.
func square(kind, z, west, north, east, south int) (tiles []terraintest.Tile) {
	for x := west; x <= east; x++ {
		for y := north; y <= south; y++ {
			tiles = append(tiles, terraintest.Tile{X: x, Y: y, Z: z, Kind: kind})
		}
	}
	return tiles
}

func TestNothingSpawnsOnTheRoofAboveAWall(t *testing.T) {
	house := append(square(terraintest.Wall, 0, 3, -5, 8, 5), square(terraintest.Floor, 20, 3, -5, 8, 5)...)
	s := newShard(t, withStatics(house...),
		withTables(`spawners.Herd = { at = [66, 64, 0], creatures = ["Cow"], count = 30, range = 5 }`))
	s.join("Ann", at(0, 0))
	want(t, "cows", len(s.Creatures()), 30)
	for cow := range s.mobilesNear(at(0, 0), 10) {
		want(t, "a cow's height", cow.Z, 0)
	}
}

func TestASpawnerThatIsBlockedTriesAgain(t *testing.T) {
	s := newShard(t, withStatics(), withTables(fmt.Sprintf(`items.Table = { label = "table", graphic = %d }
		spawners.Stall = { at = [66, 64, 0], creatures = ["Cow"], range = 0, delay = 60 }`, terraintest.Table)))
	table := s.lay("Table", 1, at(2, 0))
	s.join("Ann", at(0, 0))
	s.wait(90 * time.Second)
	want(t, "cows while the table is there", len(s.Creatures()), 0)
	s.do(func() { s.destroy(table) })
	s.wait(time.Minute)
	want(t, "cows", len(s.Creatures()), 1)
}

func TestATraderWhosePlaceIsInTheSeaStandsNearerTheInn(t *testing.T) {
	s := newShard(t, withMap(square(terraintest.Water, 0, -20, 3, 20, 20), nil),
		withTables("cities.Britain = { at = [64, 64, 0], area = [0, 0, 99, 99] }"))
	s.join("Ann", at(0, 0))
	want(t, "townsfolk", len(s.Creatures()), 9)
}

func TestASeaCreatureKeepsToOpenWater(t *testing.T) {
	sea, pier := square(terraintest.Water, 0, 3, -9, 20, 9), square(terraintest.Floor, 1, 3, 0, 4, 0)
	s := newShard(t, withMap(sea, pier),
		withTables(`spawners.Deep = { at = [70, 64, 0], creatures = ["SeaSerpent"], count = 3, range = 8 }`))
	root := s.join("Root", at(0, 0)).sturdy()
	want(t, "serpents", len(s.Creatures()), 3)
	for range 60 {
		s.wait(time.Second)
		for m := range s.mobilesNear(at(0, 0), 30) {
			if m.creature != nil && (m.X < at(3, 0).X || m.X <= at(4, 0).X && m.Y == at(4, 0).Y) {
				t.Fatalf("a serpent is out of the water, at %v", m.Place)
			}
		}
	}
	want(t, "her hits, inland", root.level(hits), root.maximum(hits))
	root.jump(at(2, 2))
	s.waitUntil("one bit her on the shore", time.Minute, func() bool { return root.level(hits) < root.maximum(hits) })

	root.say("[add dolphin")
	root.pointTo(at(0, 0))
	root.wantTold("needs open water")
	root.say("[add dolphin")
	root.pointTo(at(9, 0))
	want(t, "creatures", len(s.Creatures()), 4)
}

func TestATreasureChestIsEmptiedAndReplaced(t *testing.T) {
	s := newShard(t,
		withTables(`spawners.Vault = { at = [65, 64, 0], items = ["TreasureChestLevel3"], range = 0, delay = 60 }`))
	ann := s.join("Ann", at(0, 0))
	chest := s.itemAt(at(1, 0))
	ann.grab(chest, 1)
	want(t, "why it cannot be lifted", last[*uo.LiftReject](ann).Reason, uo.LiftRefusalImmovable)
	ann.doubleClick(chest.serial)
	found := chest.amountOf(s.kinds.gold)
	wantBetween(t, "its gold", found, 180, 419)
	ann.move(ann.carried("Dagger"), chest.serial)
	want(t, "daggers, which it does not take", ann.has("Dagger"), 1)

	ann.grab(chest.contents[0], 100)
	ann.request(&uo.DropRequest{Serial: ann.wornOn(layerCursor).serial, X: anywhere, Y: anywhere, Container: ann.serial})
	s.wait(time.Hour)
	want(t, "what is left in it", chest.amountOf(s.kinds.gold), found-100)
	ann.move(chest.contents[0], ann.serial)
	want(t, "the empty chest is gone", chest.deleted, true)
	ann.checkScreen()
	s.wait(time.Minute)
	wantBetween(t, "the next one's gold", s.itemAt(at(1, 0)).amountOf(s.kinds.gold), 180, 419)
	s.crash()
	want(t, "her gold", ann.again().has("Gold"), 1000+found)
}

func TestATreasureChestThatAnAdminAddsIsKept(t *testing.T) {
	s := newShard(t)
	root := s.join("Root", at(0, 0))
	root.say("[add TreasureChestLevel1")
	root.pointTo(at(1, 0))
	s.crash()
	wantBetween(t, "its gold", s.itemAt(at(1, 0)).amountOf(s.kinds.gold), 30, 129)
}

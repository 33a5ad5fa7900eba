package world_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/protocol/worlds"
)

func limits(all, account int) func(*world.Options) {
	return func(o *world.Options) { o.MaxValues, o.MaxAccountValues = all, account }
}

// set gives a room a lasting value, and reports whether another had to go.
func (c *client) set(room string, id worlds.PropertyID, text string) (evicted bool) {
	c.t.Helper()
	p := worlds.Property{ID: id, Flags: worlds.PropertyFlagsDBStore, Value: text}
	_, err := c.Handle(&worlds.PropSet{ObjID: worlds.ObjID{Name: room}, Properties: []worlds.Property{p}})
	if err != nil && !errors.Is(err, world.ErrValueEvicted) {
		c.t.Fatal(err)
	}
	return err != nil
}

func (w *testWorld) expectValues(room, want string) {
	w.t.Helper()
	visitor := w.join("Visitor")
	visitor.do(&worlds.PropReq{ObjID: worlds.ObjID{Name: room}})
	visitor.expect("PropUpd" + want)
}

func TestAnAccountAtItsLimitLosesItsOwnOldestValue(t *testing.T) {
	w := newWorld(t, limits(10, 2))
	ann, bob := w.join("Ann"), w.join("Bob")
	bob.set(hall, 100, "b")
	evictions := []bool{ann.set(hall, 101, "a"), ann.set(hall, 102, "a"), ann.set(hall, 101, "again"),
		ann.set(hall, 103, "a")}
	if !slices.Equal(evictions, []bool{false, false, false, true}) {
		t.Errorf("the evictions were %v", evictions)
	}
	w.expectValues(hall, " 100=b 101=again 103=a")
}

func TestAFullWorldLosesItsOldestValue(t *testing.T) {
	w := newWorld(t, limits(2, 10))
	ann, bob := w.join("Ann"), w.join("Bob")
	ann.set(yard, 100, "a")
	ann.set(hall, 100, "a")
	bob.set(hall, 101, "b")
	w.expectValues(yard, "")
	w.expectValues(hall, " 100=a 101=b")
}

func TestALoweredLimitCostsOneValueForEachNewOne(t *testing.T) {
	var saved []world.Value
	for id := range worlds.PropertyID(3) {
		saved = append(saved, world.Value{Room: hall, Property: worlds.Property{ID: 100 + id, Value: "old"}})
	}
	w := newWorld(t, limits(1, 1), saved...)
	w.join("Ann").set(hall, 110, "new")
	w.expectValues(hall, " 101=old 102=old 110=new")
}

func TestWithALimitOfZeroValuesAreOnlyRelayed(t *testing.T) {
	w := newWorld(t, limits(0, 10))
	users := w.gather("Ann", "Bob")
	users[0].set(hall, 100, "a")
	users[1].expect("PropUpd 100=a")
	w.expectValues(hall, "")
}

func TestAnAdminClearsARoom(t *testing.T) {
	w := newWorld(t, nil)
	root, ann := w.join("Root"), w.join("Ann")
	ann.set(hall, 100, "a")
	ann.set(hall, 101, "a")
	ann.set(yard, 100, "a")
	root.do(toWorld("!clear"))
	root.expect("retrowire> Usage: !clear (ROOM) - forgets the shared values of this room, or of the one named")
	root.enterHall().do(toWorld("!clear"))
	root.expect("retrowire> Forgot 2 shared values of Town#Hall.")
	w.expectValues(hall, "")
	w.expectValues(yard, " 100=a")
	root.do(toWorld("!clear " + yard))
	w.expectValues(yard, "")
	if !slices.Equal(root.audits, []string{"clear|" + hall + "|", "clear|" + yard + "|"}) {
		t.Errorf("the admins' log has %q", root.audits)
	}
}

func TestTheChangesKeepACopyEqualAndTheLimitsHold(t *testing.T) {
	const limit, accountLimit = 12, 5
	w := newWorld(t, limits(limit, accountLimit))
	users := []*client{w.join("Ann"), w.join("Bob"), w.join("Cy")}
	random := rand.New(rand.NewPCG(1, 2))
	disk := make(map[world.ValueKey]world.Value)
	for step := range 2000 {
		user, room := users[random.IntN(len(users))], fmt.Sprint("Town#", random.IntN(4))
		switch random.IntN(40) {
		case 0:
			w.ClearRoom(room)
		case 1:
			w.ClearAuthor(user.account.ID)
		default:
			user.set(room, worlds.PropertyID(100+random.IntN(6)), fmt.Sprint(step))
		}
		if random.IntN(3) > 0 {
			continue
		}
		w.TakeChanges(func(changes world.Changes) {
			for _, key := range changes.Removed {
				delete(disk, key)
			}
			for _, v := range changes.Set {
				disk[world.ValueKey{Room: v.Room, ID: v.Property.ID}] = v
			}
		})
		wantByRoom, wantByAuthor := make(map[string]int), make(map[int64]int)
		for _, v := range disk {
			wantByRoom[v.Room]++
			wantByAuthor[v.Author]++
		}
		byRoom, byAuthor := w.CountValues()
		if !maps.Equal(byRoom, wantByRoom) || !maps.Equal(byAuthor, wantByAuthor) ||
			len(disk) > limit || byAuthor[user.account.ID] > accountLimit {
			t.Fatalf("at step %d the world has %v and %v, and the copy %v", step, byRoom, byAuthor, disk)
		}
	}
}

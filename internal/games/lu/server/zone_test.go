package server_test

import (
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
)

func TestEnteringAZone(t *testing.T) {
	w := start(t)
	w.join("Bob")
	ann := w.logIn("Ann")
	_, err := ann.Create(w.ctx, "Ann", lu.Look{})
	check(t, err)
	ann.drain()
	check(t, ann.Play(w.ctx, "Ann"))
	got := ann.expectNames(`LoadStaticZone CreateCharacter ReplicaConstruction ReplicaConstruction ReplicaConstruction
		ServerDoneLoadingAllObjects PlayerReady PlayerReady RestoreToPostLoadStats`)
	equal(t, "the zone", got[0].(*lu.LoadStaticZone), &lu.LoadStaticZone{
		Zone: lu.Zone{Map: 1000, Instance: 1}, Checksum: 0x20B8087C, Position: lu.Vec3{X: -626.58, Y: 613.35, Z: -28.64},
	})
	objects := only[*lu.ReplicaConstruction](got)
	equal(t, "the first object", objects[0].ObjectID, 70368744177662)
	equal(t, "the players", objects[1].Name+" "+objects[2].Name, "Ann Bob")
	equal(t, "who is ready", only[*lu.PlayerReady](got)[1].Subject, objects[0].ObjectID)
}

func TestATransferKeepsThePlayer(t *testing.T) {
	root, ann := start(t).meet()
	root.command("zone 1100")
	root.arrive()
	equal(t, "the zone", root.Zone(), lu.Zone{Map: 1100, Instance: 1})
	ann.expectNames("ReplicaDestruction")
	equal(t, "players left with Ann", len(ann.Players()), 0)
}

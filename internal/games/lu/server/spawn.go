package server

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/protocol/lu"
)

func (c *connection) spawnCommand(args string) error {
	lot, err := parseInt(args, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	p := c.player
	mapID := p.place.Map
	o, err := c.newObject(lu.LOT(lot), lu.Placement{Position: p.frame.Position, Rotation: p.frame.Rotation})
	if err != nil {
		return err
	}
	return c.transact(func(t *transaction) {
		if len(c.objects[mapID]) >= c.options.MaxObjects {
			t.refuse(fmt.Errorf("a zone holds at most %d objects; see --lu-max-objects", c.options.MaxObjects))
		}
		t.write(func(ctx context.Context, tx *store.Tx) error {
			const insert = "INSERT INTO lu_objects (map, lot, placement) VALUES (?, ?, ?) RETURNING number + ?"
			return tx.QueryRowContext(ctx, insert, mapID, o.lot, asJSON{o.placement}, objectIDs).Scan(&o.id)
		})
		t.then(func() {
			c.place(o, mapID)
			p.notice(fmt.Sprintf("Placed LOT %d as object %d.", o.lot, o.id))
		})
	})
}

func (c *connection) despawnCommand(args string) error {
	which, err := strconv.ParseUint(args, 10, 64)
	if args != "" && err != nil {
		return errUsage
	}
	p := c.player
	mapID := p.place.Map
	return c.transact(func(t *transaction) {
		o := p.nearest(func(o *object) bool { return args == "" || which == uint64(o.id) || which == uint64(o.lot) })
		if o == nil {
			t.refuse(errNoObject)
			return
		}
		t.write(func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.ExecContext(ctx, "DELETE FROM lu_objects WHERE number = ?", o.id-objectIDs)
			return err
		})
		t.then(func() {
			c.objects[mapID] = slices.DeleteFunc(c.objects[mapID], func(other *object) bool { return other == o })
			c.broadcastInMap(mapID, &lu.ReplicaDestruction{NetworkID: o.networkID})
			at := o.placement.Position
			p.notice(fmt.Sprintf("Removed LOT %d from %g %g %g.", o.lot, at.X, at.Y, at.Z))
		})
	})
}

// describeObject answers a developer's question about an object in the zone.
func (c *connection) describeObject(m *lu.RequestServerObjectInfo) error {
	p := c.player
	if p.gmLevel() < lu.GMLevelDeveloper {
		return fmt.Errorf("it needs GM level %d", lu.GMLevelDeveloper)
	}
	if target := p.instance.player(m.TargetForReport); target != nil {
		at := target.frame.Position
		p.notice(fmt.Sprintf("%d is the player %s, at %g %g %g, with %d coins.", target.id, target.name, at.X, at.Y, at.Z, target.coins))
	} else if o := p.instance.object(m.TargetForReport); o != nil {
		at := o.placement.Position
		p.notice(fmt.Sprintf("%d is of LOT %d, at %g %g %g.", o.id, o.lot, at.X, at.Y, at.Z))
	} else {
		p.notice(fmt.Sprintf("%d is nothing in this zone.", m.TargetForReport))
	}
	return nil
}

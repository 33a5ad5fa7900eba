package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"

	lulevel "github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	// objectIDs is added to an object's number in the table. The live game's began so.
	objectIDs lu.ObjectID = 0x0400_4000_0000_0000
	// objectNetworkIDs begin above those of the largest instance's players.
	objectNetworkIDs lu.NetworkID = 0x1000
)

// An object is what an admin has placed. It stands in every instance of its map, and
// never changes.
type object struct {
	id        lu.ObjectID
	lot       lu.LOT
	placement lu.Placement
	networkID lu.NetworkID
	set       lu.ComponentSet
	stock     []lu.StockItem
	packet    []byte // its construction
}

// newObject returns an object that is not yet placed, or why the LOT cannot be.
func (s *Server) newObject(lot lu.LOT, at lu.Placement) (*object, error) {
	if s.options.Files == "" {
		return nil, errNoFiles
	}
	set, err := s.files.ComponentSet(lot, lulevel.Config{}, nil)
	if err == nil && lot == lu.PlayerLOT {
		err = errors.New("that LOT is a player's")
	}
	return &object{lot: lot, placement: at, set: set, stock: s.drawStock(lot)}, err
}

// loadObjects places what has been saved. What this database does not allow stays
// saved, for a start with another.
func (s *Server) loadObjects(ctx context.Context) error {
	s.objects = make(map[uint16][]*object)
	leftOut := make(map[string]int)
	err := s.storage.Each(ctx, func(row *sql.Rows) error {
		var number lu.ObjectID
		var mapID uint16
		var lot lu.LOT
		var at lu.Placement
		if err := row.Scan(&number, &mapID, &lot, asJSON{&at}); err != nil {
			return err
		}
		if o, refusal := s.newObject(lot, at); refusal != nil {
			leftOut[refusal.Error()]++
		} else {
			o.id = objectIDs + number
			s.place(o, mapID)
		}
		return nil
	}, "SELECT number, map, lot, placement FROM lu_objects ORDER BY number")
	if err != nil {
		return fmt.Errorf("lu: cannot load the zones' objects: %w", err)
	}
	for reason, count := range leftOut {
		s.env.Log.Warn("saved objects are left out of their zones", "count", count, "reason", reason)
	}
	return nil
}

// place puts the object into a map, and shows it to those who are there.
func (s *Server) place(o *object, mapID uint16) {
	taken := make(map[lu.NetworkID]bool)
	for _, other := range s.objects[mapID] {
		taken[other.networkID] = true
	}
	for o.networkID = objectNetworkIDs; taken[o.networkID]; {
		o.networkID++
	}
	m := s.construction(o)
	o.packet = s.encode(m)
	s.objects[mapID] = append(s.objects[mapID], o)
	s.broadcastInMap(mapID, m)
}

func (s *Server) broadcastInMap(mapID uint16, m wire.Message) {
	for _, in := range s.instances[mapID] {
		in.broadcast(m, nil)
	}
}

// construction fills in every component; the object's set says which are sent.
func (s *Server) construction(o *object) *lu.ReplicaConstruction {
	var worn []lu.WornItem
	for _, it := range s.files.Carried(o.lot) {
		if it.Worn {
			worn = append(worn, lu.WornItem{ID: s.newPassingID(), LOT: it.Item, Count: wire.Some[uint32](1), Bound: true})
		}
	}
	standing := lu.Frame{Position: o.placement.Position, Rotation: o.placement.Rotation, OnGround: true}
	// There is no combat, so it is enough to be alive, and in no faction.
	alive := lu.Stats{Health: 1, MaxHealth: 1, ActualMaxHealth: 1}
	return &lu.ReplicaConstruction{
		NetworkID: o.networkID, ObjectID: o.id, LOT: o.lot, Family: wire.Some(lu.Family{}), ComponentSet: o.set,
		Components: lu.Components{
			ControllablePhysics: lu.ControllablePhysics{Motion: wire.Some(lu.Motion{Frame: standing})},
			SimplePhysics:       lu.SimplePhysics{MotionType: wire.Some(lu.MotionTypeFixed), Placement: wire.Some(o.placement)},
			Destroyable:         lu.Destroyable{Stats: wire.Some(alive)},
			Inventory:           lu.Inventory{Items: wire.Some(worn)},
			Vendor:              wire.Some(lu.Vendor{HasCoinItems: true, HasMultiCostItems: s.hasItemCosts(o.stock)}),
		},
	}
}

// showObjects sends the player what stands in their zone.
func (p *player) showObjects() {
	for _, o := range p.instance.objects() {
		p.conn.Send(o.packet)
	}
}

func (in *instance) objects() []*object { return in.server.objects[in.zone.Map] }

// object returns the one with the id, or nil unless it stands here.
func (in *instance) object(id lu.ObjectID) *object {
	if i := slices.IndexFunc(in.objects(), func(o *object) bool { return o.id == id }); i >= 0 {
		return in.objects()[i]
	}
	return nil
}

func (p *player) distanceTo(o *object) float64 {
	a, b := p.frame.Position, o.placement.Position
	return math.Hypot(math.Hypot(float64(a.X)-float64(b.X), float64(a.Y)-float64(b.Y)), float64(a.Z)-float64(b.Z))
}

// nearest returns the wanted object that is nearest, and of several the newest; or nil.
func (p *player) nearest(wanted func(*object) bool) (found *object) {
	for _, o := range p.instance.objects() {
		if wanted(o) && (found == nil || p.distanceTo(o) <= p.distanceTo(found)) {
			found = o
		}
	}
	return found
}

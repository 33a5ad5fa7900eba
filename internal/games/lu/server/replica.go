package server

import (
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// The object that stands for a zone. Its proper LOT and components are in the
// game's database; whether the client accepts these is unconfirmed.
const (
	zoneControlID        lu.ObjectID  = 0x3FFF_FFFF_FFFE
	zoneControlLOT       lu.LOT       = 2365
	zoneControlNetworkID lu.NetworkID = 1
)

const (
	playerFaction = 1 // unconfirmed
	jetpackEffect = 167
)

// passingIDs is where the ids of things that are never saved begin, well above those
// of characters and items.
const passingIDs lu.ObjectID = 0x1100_0000_0000_0000

func (s *Server) newPassingID() lu.ObjectID {
	s.lastPassing++
	return s.lastPassing
}

func zoneControl() *lu.ReplicaConstruction {
	return &lu.ReplicaConstruction{NetworkID: zoneControlNetworkID, ObjectID: zoneControlID, LOT: zoneControlLOT, Family: wire.Some(lu.Family{})}
}

// creation tells a client who its own player is.
func (p *player) creation() *lu.CreateCharacter {
	gm := int32(p.gmLevel())
	return &lu.CreateCharacter{Data: lu.LDFBlock{Entries: []lu.LDFEntry{
		{Key: "objid", Type: lu.LDFTypeObjectID, ObjectID: p.id},
		{Key: "template", Type: lu.LDFTypeInt32, Int32: lu.PlayerLOT},
		{Key: "name", Type: lu.LDFTypeText, Text: p.name},
		{Key: "gmlevel", Type: lu.LDFTypeInt32, Int32: gm},
		{Key: "chatmode", Type: lu.LDFTypeInt32, Int32: gm},
		{Key: "xmlData", Type: lu.LDFTypeByteText, Text: p.xml(p.gmLevel())},
	}}}
}

// construction shows the player to a client, their own or another's.
func (p *player) construction() *lu.ReplicaConstruction {
	m := &lu.ReplicaConstruction{
		NetworkID: p.networkID, ObjectID: p.id, LOT: lu.PlayerLOT, Name: p.name, Family: wire.Some(lu.Family{}),
		Player: lu.Player{
			Physics: lu.ControllablePhysics{
				StunImmunities: wire.Some([7]int32{}),
				Multipliers:    p.multipliers(),
				Magnet:         wire.Some(lu.Magnet{}),
				Bubble:         wire.Some(lu.BubbleChange{}),
				Motion:         wire.Some(lu.Motion{Frame: p.frame}),
			},
			Destroyable:    lu.Destroyable{Immunities: wire.Some([9]uint32{}), Stats: p.stats(), Threatened: wire.Some(false)},
			Possession:     wire.Some(lu.Possession{}),
			Level:          wire.Some[uint32](level),
			ForcedMovement: wire.Some(lu.ForcedMovement{}),
			Character:      p.characterComponent(),
			Inventory:      p.inventoryComponent(),
		},
	}
	if p.jetpack {
		m.Player.Physics.Jetpack = wire.Some(lu.Jetpack{Effect: jetpackEffect, BypassChecks: true})
	}
	if gm := p.gmLevel(); gm != lu.GMLevelCivilian {
		m.GMLevel, m.Player.Character.Status = wire.Some(gm), p.status()
	}
	return m
}

// update shows the components that are present to all who see the player but one,
// who may be nil.
func (p *player) update(changes lu.Player, except *player) {
	if p.inSight() {
		m := lu.NewReplicaSerialization()
		m.NetworkID, m.Player = p.networkID, changes
		p.instance.broadcast(m, except)
	}
}

func (p *player) characterComponent() lu.Character {
	look := &p.look
	c := lu.Character{
		HairColor: look.HairColor, HairStyle: look.HairStyle,
		ShirtColor: look.ShirtColor, PantsColor: look.PantsColor, ShirtStyle: look.ShirtStyle,
		Eyebrows: look.Eyebrows, Eyes: look.Eyes, Mouth: look.Mouth,
		AccountID:  uint64(p.account),
		LastLogout: uint64(p.progress.LastLogout),
		Score:      uint64(p.progress.Score),
		Statistics: p.progress.Statistics,
		Social:     wire.Optional[lu.Social]{Value: p.social, Present: p.social.GuildID != 0},
	}
	if p.landing {
		c.Transition, c.Rocket = lu.TransitionArriving, p.progress.Rocket
	}
	return c
}

func (p *player) multipliers() wire.Optional[lu.Multipliers] {
	return wire.Some(lu.Multipliers{Gravity: p.gravity, Speed: 1})
}

func (p *player) status() wire.Optional[lu.CharacterStatus] {
	return wire.Some(lu.CharacterStatus{GM: p.gmLevel() != lu.GMLevelCivilian, GMLevel: p.gmLevel()})
}

func (p *player) stats() wire.Optional[lu.Stats] {
	stats := lu.Stats{
		MaxHealth: maxHealth, ActualMaxHealth: maxHealth,
		MaxImagination: maxImagination, ActualMaxImagination: maxImagination,
		Factions: []int32{playerFaction}, Dead: p.dead,
	}
	if !p.dead {
		stats.Health, stats.Imagination = maxHealth, maxImagination
	}
	return wire.Some(stats)
}

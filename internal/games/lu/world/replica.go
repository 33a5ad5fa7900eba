package world

import (
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	playerFaction = 1 // unconfirmed
	jetpackEffect = 167
)

// creation tells a client who its own player is.
func (p *Player) creation() *lu.CreateCharacter {
	gm := int32(p.gmLevel())
	return &lu.CreateCharacter{Data: lu.LDFBlock{Entries: []lu.LDFEntry{
		{Key: "objid", Type: lu.LDFTypeObjectID, ObjectID: p.ID},
		{Key: "template", Type: lu.LDFTypeInt32, Int32: lu.PlayerLOT},
		{Key: "name", Type: lu.LDFTypeText, Text: p.Name},
		{Key: "gmlevel", Type: lu.LDFTypeInt32, Int32: gm},
		{Key: "chatmode", Type: lu.LDFTypeInt32, Int32: gm},
		{Key: "reputation", Type: lu.LDFTypeInt64, Int64: p.Progress.Reputation},
		{Key: "xmlData", Type: lu.LDFTypeByteText, Text: p.xml(p.gmLevel(), p.vitals, p.most)},
	}}}
}

// construction shows the player to a client, their own or another's.
func (p *Player) construction() *lu.ReplicaConstruction {
	m := &lu.ReplicaConstruction{
		NetworkID: p.networkID, ObjectID: p.ID, LOT: lu.PlayerLOT, Name: p.Name, Family: wire.Some(lu.Family{}),
		Player: lu.Player{
			Physics: lu.ControllablePhysics{
				StunImmunities: wire.Some([7]int32{}),
				Multipliers:    p.multipliers(),
				Magnet:         wire.Some(lu.Magnet{}),
				Bubble:         wire.Some(lu.BubbleChange{}),
				Motion:         wire.Some(lu.Motion{Frame: p.frame}),
			},
			Destroyable: lu.Destroyable{
				Immunities: wire.Some([9]uint32{}), Stats: p.stats(), Threatened: wire.Some(false),
			},
			Possession:     wire.Some(lu.Possession{}),
			Level:          wire.Some(uint32(p.Progress.level())),
			ForcedMovement: wire.Some(lu.ForcedMovement{}),
			Character:      p.characterComponent(),
			Inventory:      lu.Inventory{Items: wire.Some(p.gear.shown)},
		},
	}
	if p.jetpack {
		m.Player.Physics.Jetpack = wire.Some(lu.Jetpack{Effect: jetpackEffect, BypassChecks: true})
	}
	if gm := p.gmLevel(); gm != lu.GMLevelCivilian {
		m.GMLevel, m.Player.Character.Status = wire.Some(gm), p.gmStatus()
	}
	return m
}

// update shows the components that are present to all who see the player but one, who may
// be nil.
func (p *Player) update(changes lu.Player, except *Player) {
	if p.isPresent() {
		m := lu.NewReplicaSerialization()
		m.NetworkID, m.Player = p.networkID, changes
		p.instance.broadcast(m, except)
	}
}

func (p *Player) characterComponent() lu.Character {
	look := &p.Look
	c := lu.Character{
		HairColor: look.HairColor, HairStyle: look.HairStyle,
		ShirtColor: look.ShirtColor, PantsColor: look.PantsColor, ShirtStyle: look.ShirtStyle,
		Eyebrows: look.Eyebrows, Eyes: look.Eyes, Mouth: look.Mouth,
		AccountID:  uint64(p.Account),
		LastLogout: uint64(p.Progress.LastLogout),
		Score:      uint64(p.Progress.Score),
		Statistics: p.Progress.Statistics,
		Social:     wire.Optional[lu.Social]{Value: p.social, Present: p.social.GuildID != 0},
	}
	if p.building != nil {
		c.Activity = wire.Some[uint32](buildingActivity)
	}
	if p.landing {
		c.Transition, c.Rocket = lu.TransitionArriving, p.Progress.Rocket
	}
	return c
}

func (p *Player) multipliers() wire.Optional[lu.Multipliers] {
	return wire.Some(lu.Multipliers{Gravity: p.gravity, Speed: float32(firstSpeed+p.Progress.ExtraSpeed) / firstSpeed})
}

func (p *Player) gmStatus() wire.Optional[lu.CharacterStatus] {
	return wire.Some(lu.CharacterStatus{GM: p.gmLevel() != lu.GMLevelCivilian, GMLevel: p.gmLevel()})
}

func (p *Player) stats() wire.Optional[lu.Stats] {
	stats := statsOf(p.vitals, p.most)
	stats.Factions, stats.Dead = []int32{playerFaction}, p.dead
	return wire.Some(stats)
}

func statsOf(now, most Vitals) lu.Stats {
	return lu.Stats{
		Health: now.Health, MaxHealth: float32(most.Health), ActualMaxHealth: float32(most.Health),
		Armor: now.Armor, MaxArmor: float32(most.Armor), ActualMaxArmor: float32(most.Armor),
		Imagination: now.Imagination, MaxImagination: float32(most.Imagination),
		ActualMaxImagination: float32(most.Imagination),
	}
}

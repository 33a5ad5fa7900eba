package world

import (
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

// Records is what lasts of a world, or of a part of it. It shares nothing that the world goes on changing.
type Records struct {
	Characters []Character
	Creatures  []CreatureRecord
	Items      []ItemRecord
	Serials    Serials
}

// A Change is what one action did to the things that last. It must be stored whole or not at all.
type Change struct {
	Records
	DeletedCharacters, DeletedCreatures, DeletedItems []uo.Serial
	Moves                                             []Move
}

// A Move is the new place of a character about whom nothing else has changed.
type Move struct {
	Serial uo.Serial
	Place  Place
	Facing uo.Direction
}

// A Journal takes changes to the disk, in order. Its methods must not wait.
type Journal interface {
	// Append calls confirm once the change is stored, and before that delayed if the
	// disk refuses it for now. It calls both without the world's lock.
	Append(change *Change, confirm func(), delayed func(error))
	// Fault returns why nothing can be stored now, or nil.
	Fault() error
}

// A Character is all that lasts of a player, but for their items.
type Character struct {
	Serial     uo.Serial
	Account    int64
	Slot       int
	Name       string
	Look       Look
	Profession int
	// Outfitted is set once the character has been given its clothes and starting gear.
	Outfitted bool

	Stats      [statCount]uint8 // by uo.Stat
	StatLocks  [statCount]uo.StatLock
	Skills     [SkillCount]uint16 // in tenths of a point
	SkillLocks [SkillCount]uo.SkillLock

	Place  Place
	Facing uo.Direction
	// Stranded is the place to return to, while the server has no files for its map.
	Stranded *Place
	Dead     bool
	// Murders is the count at the time of the last one.
	Murders    int
	LastMurder time.Time

	// Notoriety and Speed are what an admin has set.
	Notoriety uo.Notoriety
	Speed     uo.SpeedMode
}

// A CreatureRecord is a creature that an admin has added, or that a player owns. Those of spawners do not last.
type CreatureRecord struct {
	Serial    uo.Serial
	Kind      string
	Body, Hue uint16
	Place     Place
	Owner     uo.Serial // 0 for none
}

// An ItemRecord is an item that a character has, or that lies on the ground.
type ItemRecord struct {
	Serial       uo.Serial
	Kind         string
	Graphic, Hue uint16
	Amount       int
	// Parent is the container or the wearer, or 0 on the ground. In a container, Place has the spot in pixels.
	Parent   uo.Serial
	Layer    uo.Layer
	Place    Place
	Fixed    bool
	Starting bool
	Details  *Details
}

// Details holds what only a few kinds of item have. It is replaced and never changed, so that records can share it.
type Details struct {
	Label   string         `json:"label,omitempty"`
	Cliloc  uo.Cliloc      `json:"-"`                // Only scenery has one, and that is not saved.
	Spells  uint64         `json:"spells,omitempty"` // of a book; the lowest bit is spell 1
	Mark    *MarkDetails   `json:"mark,omitempty"`   // of a rune
	Corpse  *CorpseDetails `json:"corpse,omitempty"`
	Mount   *MountDetails  `json:"mount,omitempty"`
	Spawner *SpawnDetails  `json:"spawner,omitempty"`
}

// MarkDetails is the place that a rune leads to.
type MarkDetails struct {
	Map uint8 `json:"map"`
	X   int   `json:"x"`
	Y   int   `json:"y"`
	Z   int   `json:"z"`
}

// CorpseDetails is what a corpse keeps of the one who died.
type CorpseDetails struct {
	Owner  uo.Serial    `json:"owner,omitempty"` // 0 for a creature
	Body   uint16       `json:"body"`
	Facing uo.Direction `json:"facing"`
	// Innocent is decided at death. It makes looting by a stranger a crime.
	Innocent bool `json:"innocent,omitempty"`
	// Worn lists what is drawn on the body, for as long as it is not taken. It is nil for an animal or a monster.
	Worn map[uo.Layer]uo.Serial `json:"worn"`
}

// MountDetails is the creature that a rider's mount turns back into.
type MountDetails struct {
	Kind string `json:"kind"`
	Body uint16 `json:"body"`
}

// SpawnDetails is what an admin asked of a spawner.
type SpawnDetails struct {
	Kind   string `json:"kind"`
	Count  int    `json:"count"`
	Radius int    `json:"radius"`
}

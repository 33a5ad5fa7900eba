package world

import (
	"maps"

	"github.com/retrowire/retrowire/protocol/lu"
)

// A Character is what is stored of one minifigure. While it is played, the lock of its
// instance guards it.
//
// Items, and the slices and maps in Progress and in a MissionRecord, are replaced and
// never changed in place. So a plain copy can be rolled back to, and can be handed to
// the journal's goroutine.
type Character struct {
	ID       lu.ObjectID
	Account  int64
	Name     string
	Look     lu.Look
	Coins    int64
	Items    []Item
	Missions map[int32]MissionRecord
	Place    Place
	Progress Progress
}

// A Place is where a character is.
type Place struct {
	Map      uint16      `json:"map"`      // 0 if it has never been played
	LastMap  uint16      `json:"last_map"` // where it last stood, which differs during a transfer
	Instance uint16      `json:"instance"`
	Position lu.Vec3     `json:"position"`
	Rotation lu.Rotation `json:"rotation"`
	// Arriving says that the character has no position yet, and will be put at the
	// zone's entrance. Landing names the one that its launchpad leads to, if any.
	Arriving bool   `json:"arriving,omitempty"`
	Landing  string `json:"landing,omitempty"`
}

// Progress is what a character has done.
type Progress struct {
	LastLogin  int64      `json:"last_login"` // Unix time, as is the next
	LastLogout int64      `json:"last_logout"`
	GMLevel    lu.GMLevel `json:"gm_level"`
	Score      int64      `json:"score"`
	Tooltips   uint64     `json:"tooltips"`
	Rocket     string     `json:"rocket"`
	Flags      []int32    `json:"flags"` // those that are set, in order
	// Statistics is indexed by [lu.Statistic], less 1.
	Statistics     [27]uint64                  `json:"statistics"`
	ZoneStatistics map[uint16]map[string]int64 `json:"zone_statistics"` // by map and name
	Checkpoints    map[uint16]lu.Vec3          `json:"checkpoints"`     // by map

	// These are what rewards have added to a new character.
	ExtraLevels      int32   `json:"extra_levels,omitempty"`
	ExtraHealth      int32   `json:"extra_health,omitempty"`
	ExtraImagination int32   `json:"extra_imagination,omitempty"`
	ExtraSlots       int32   `json:"extra_slots,omitempty"`
	ExtraSpeed       int32   `json:"extra_speed,omitempty"`
	Reputation       int64   `json:"reputation,omitempty"`
	Emotes           []int32 `json:"emotes,omitempty"`

	// Vitals is zero for a character that is to enter with all of them full.
	Vitals Vitals `json:"vitals,omitzero"`
}

// Vitals are health, armour and imagination, or the most of each that one can have.
type Vitals struct {
	Health      int32 `json:"health"`
	Armor       int32 `json:"armor"`
	Imagination int32 `json:"imagination"`
}

// What a new character has.
const (
	firstHealth = 4
	firstSlots  = 20
	firstSpeed  = 500
)

func (p *Progress) level() int32 { return 1 + p.ExtraLevels }

// with returns a copy of a map, which may be nil, with one value set.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	changed := make(map[K]V, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

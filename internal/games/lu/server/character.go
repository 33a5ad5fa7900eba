package server

import (
	"github.com/retrowire/retrowire/protocol/lu"
)

// A character is what is kept of one minifigure.
type character struct {
	id      lu.ObjectID
	account int64
	name    string
	look    lu.Look
	// Only a [transaction] changes these.
	coins    int64
	items    []item
	missions map[int32]record
	// Whoever changes these calls [player.changed] or [player.keep].
	place    place
	progress progress
}

// A place is where a character is. It is apart from the rest, since it changes
// all the time.
type place struct {
	Map uint16 `json:"map"` // 0 if it has never been played
	// LastMap is the one that it last stood in, and differs during a transfer.
	LastMap  uint16      `json:"last_map"`
	Instance uint16      `json:"instance"`
	Position lu.Vec3     `json:"position"`
	Rotation lu.Rotation `json:"rotation"`
}

// progress is what a character has done.
type progress struct {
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
}

// A part is a set of a character's parts that are saved some time after they change.
type part uint8

const (
	placePart part = 1 << iota
	progressPart
)

// What every character has, for want of the missions that would raise it.
const (
	level          = 1
	maxHealth      = 4
	maxImagination = 0
	runSpeed       = 500
)

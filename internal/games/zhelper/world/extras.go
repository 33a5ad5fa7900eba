package world

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

const (
	blockersPerLevel = 3
	notesPerPlayer   = 24
	maxNoteLength    = 200 // characters

	// timerCell holds, in milliseconds, the Unix time at which a running timer
	// read zero, or else minus what a stopped one reads.
	timerCell cell = "timer"
	raceCell  cell = "race"
	// maxMilliseconds is well within what JavaScript and its dates hold.
	maxMilliseconds = 1 << 45
)

// An extraKind is a kind of cell that ZHelper's protocol lacks, and that only pages see.
type extraKind struct {
	shape shape
	holds func(value) bool // besides 0
	// progress is true of what belongs to one player.
	progress bool
	// setting is true of what a reset leaves alone.
	setting bool
}

var (
	boxesByPlayer  = shape{zhelper.ItemBoxes, zhelper.MaxPlayers}
	levelsByPlayer = shape{zhelper.Dungeons, zhelper.MaxPlayers}
	roomsByPlayer  = shape{zhelper.Dungeons, zhelper.Rooms, zhelper.MaxPlayers}
)

// A page sets the time of a pick-up or a note itself, as it sets any cell. So the time is kept
// through an undo and while the page is offline, and can be corrected.
var extraKinds = map[string]extraKind{
	"box":           {shape: boxesByPlayer, holds: oneOf("have", "seen", "skipped"), progress: true},
	"box_time":      {shape: boxesByPlayer, holds: between(0, maxMilliseconds), progress: true},
	"triforce":      {shape: levelsByPlayer, holds: between(0, 1), progress: true},
	"triforce_time": {shape: levelsByPlayer, holds: between(0, maxMilliseconds), progress: true},
	"visited":       {shape: roomsByPlayer, holds: between(0, 1), progress: true},
	"note":          {shape: shape{zhelper.MaxPlayers, notesPerPlayer}, holds: isNote, progress: true},
	"note_time":     {shape: shape{notesPerPlayer, zhelper.MaxPlayers}, holds: between(0, maxMilliseconds), progress: true},
	"blocker": {
		shape: shape{zhelper.Dungeons, blockersPerLevel},
		holds: oneOf("bow", "recorder", "ladder", "key", "bombs", "meat", "rupees", "combat"),
	},
	"timer":    {holds: between(-maxMilliseconds, maxMilliseconds)},
	"quest":    {holds: oneOf("second", "mixed"), setting: true},
	"mirrored": {holds: between(0, 1), setting: true},
	"race":     {holds: between(0, 1), setting: true},
}

func oneOf(names ...string) func(value) bool {
	return func(v value) bool { return slices.Contains(names, v.text) }
}

func between(low, high int64) func(value) bool {
	return func(v value) bool { return v.text == "" && low <= v.number && v.number <= high }
}

func isNote(v value) bool {
	length := utf8.RuneCountInString(v.text)
	return length > 0 && length <= maxNoteLength && !strings.ContainsFunc(v.text, isUnshowable)
}

func checkExtra(c cell, v value) error {
	kind, known := extraKinds[c.kind()]
	if !known {
		return errNoCell(c)
	}
	if _, err := c.within(kind.shape); err != nil {
		return err
	}
	switch {
	case v == value{} || kind.holds(v):
		return nil
	case c.kind() == "note":
		return fmt.Errorf("a note is one line of text, of up to %d characters", maxNoteLength)
	}
	return errCannotHold(c, v)
}

func (c *Contents) settings() cellValues {
	settings := maps.Clone(c.extras)
	maps.DeleteFunc(settings, func(name cell, _ value) bool { return !extraKinds[name.kind()].setting })
	return settings
}

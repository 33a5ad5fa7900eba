package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// extras are the cells that ZHelper's protocol lacks, and that only pages see.
// Contents are copied freely, so a map is never changed once it is in them.
type extras map[cell]value

const (
	blockersPerLevel = 3
	notesPerPlayer   = 24
	maxNoteLength    = 200 // characters

	// timerCell holds, in milliseconds, the Unix time at which a running timer
	// read zero, or else minus what a stopped one reads.
	timerCell cell = "timer"
	// timeSuffix makes the kind that says what the timer read at a pick-up.
	timeSuffix = "_time"
	// maxMilliseconds is well within what JavaScript and its dates hold.
	maxMilliseconds = 1 << 45
)

// An extraKind is a kind of cell in [extras].
type extraKind struct {
	shape shape
	holds func(value) bool // besides 0
	// timed is the value that is a pick-up, if the kind has one.
	timed value
	// setting is true of what a reset leaves alone.
	setting bool
}

var (
	boxesByPlayer  = shape{zhelper.ItemBoxes, zhelper.MaxPlayers}
	levelsByPlayer = shape{zhelper.Dungeons, zhelper.MaxPlayers}
)

var extraKinds = map[string]extraKind{
	"box":           {shape: boxesByPlayer, holds: oneOf("have", "seen", "skipped"), timed: value{text: "have"}},
	"box_time":      {shape: boxesByPlayer, holds: between(0, maxMilliseconds)},
	"triforce":      {shape: levelsByPlayer, holds: between(0, 1), timed: value{number: 1}},
	"triforce_time": {shape: levelsByPlayer, holds: between(0, maxMilliseconds)},
	"blocker": {shape: shape{zhelper.Dungeons, blockersPerLevel},
		holds: oneOf("bow", "recorder", "ladder", "key", "bombs", "meat", "rupees", "combat")},
	"note":     {shape: shape{zhelper.MaxPlayers, notesPerPlayer}, holds: isNote},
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
	return v.text != "" && utf8.RuneCountInString(v.text) <= maxNoteLength && !strings.ContainsFunc(v.text, isUnshowable)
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

// clone never returns nil.
func (e extras) clone() extras {
	copied := make(extras, len(e))
	maps.Copy(copied, e)
	return copied
}

// with returns a copy that has these cells changed.
func (e extras) with(changed map[cell]value) extras {
	e = e.clone()
	maps.Copy(e, changed)
	maps.DeleteFunc(e, func(_ cell, v value) bool { return v == value{} })
	return e
}

func (e extras) settings() extras {
	e = e.clone()
	maps.DeleteFunc(e, func(c cell, _ value) bool { return !extraKinds[c.kind()].setting })
	return e
}

// effectsOf returns the cells that a mark changes: its own and, for the
// timeline, the one that says when it was picked up.
func (e extras) effectsOf(c cell, v value, now time.Time) map[cell]value {
	changed := map[cell]value{c: v}
	if kind := c.kind(); extraKinds[kind].timed != (value{}) {
		var when value
		if v == extraKinds[kind].timed {
			when.number = e.timerReading(now)
		}
		changed[cell(kind+timeSuffix)+c[len(kind):]] = when
	}
	return changed
}

func (e extras) timerReading(now time.Time) int64 {
	if timer := e[timerCell].number; timer > 0 {
		return max(now.UnixMilli()-timer, 0)
	}
	return -e[timerCell].number
}

// Package skill reads and writes the bits that a cast of a LEGO Universe skill carries. A
// skill is a tree of behaviours in the game's database. Its caster walks the tree and writes
// down each choice, and whoever reads the bits walks the same tree.
//
// The package changes nothing. It returns what a cast would do, and the caller decides
// whether the targets are near enough and on the right side.
package skill

import (
	"errors"
	"strings"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// BareHand is the skill that a player has without any item.
const BareHand = 1

// Limits on one walk, which no real tree is known to come near.
const (
	MaxDepth     = 64
	MaxSteps     = 4096
	MaxTargets   = 100 // of one arc or area
	maxRepeats   = 100 // of one delay, and of one volley's projectiles
	maxListItems = 100
)

// ErrUnknown is the error of a behaviour whose bits are not known.
var ErrUnknown = errors.New("its layout is not known")

// A Cast says where a walk starts.
type Cast struct {
	Behavior       int32 // the root, as the skill's row names it
	Caster, Target lu.ObjectID
	// IsEnemy reports whether the caster fights an object, which some trees ask without
	// sending the answer. If it is nil, every object is an enemy.
	IsEnemy func(lu.ObjectID) bool

	// A Pending cast carries these over from the walk that led to it.
	duration time.Duration
	reach    float32
	ofMove   bool // The bits first say which child of the move they are for.
}

// A Result is what one walk found.
type Result struct {
	Effects []Effect
	Pending []Pending
	// Busy is how long an enemy does nothing else.
	Busy time.Duration
	// Failed says that the skill was not cast after all, and so costs nothing.
	Failed bool
}

// A Kind says what an Effect does.
type Kind uint8

// The kinds of effect.
const (
	Damage         Kind = iota + 1 // Amount is within the attack's bounds.
	Heal                           // adds Amount to health
	Repair                         // adds Amount to armour
	Imagination                    // adds Amount, which may be negative
	MaxHealth                      // raises that maximum by Amount, for Duration or while an item is worn
	MaxArmor                       // likewise
	MaxImagination                 // likewise
	Absorb                         // The next Amount of damage is not taken, for Duration.
	Stun                           // for Duration
	Spawn                          // makes an object of LOT, Amount units ahead of the caster
	Event                          // tells the target's script Name
)

// An Effect is one thing that a cast does to one object.
type Effect struct {
	Kind     Kind
	Target   lu.ObjectID // the caster, if the cast has no target
	Amount   int32
	Duration time.Duration // 0 if the tree gives none
	// Reach is how far from the caster the tree lets the target be, or 0 if it does not say.
	Reach float32
	LOT   lu.LOT
	Name  string
}

// A Carrier says how the rest of a cast arrives.
type Carrier uint8

// The ways in which a cast goes on.
const (
	BySync       Carrier = iota + 1 // A SyncSkill with Handle carries its bits.
	ByProjectile                    // The impact of Projectile does, and names the target.
	ByServer                        // No message comes: the server writes the cast itself.
)

// A Pending is a part of a cast that happens later. Its Cast is read or written like any other.
type Pending struct {
	Carrier    Carrier
	Handle     uint32
	Projectile lu.ObjectID
	Times      int           // how often it happens, at least once
	Delay      time.Duration // before each time
	Speed      float32       // of a projectile
	Cast       Cast
}

// Choices are what a caster decides or knows while it writes. Each may be nil.
type Choices struct {
	// Targets returns those whom an arc or area of that reach hits. Without it, the
	// cast's own target is hit.
	Targets func(reach float32) []lu.ObjectID
	// Strike tells what that much damage would do to a target. Without it, all goes to health.
	Strike func(target lu.ObjectID, damage int32) Blow
	// NewID returns an id for a projectile, whose low half also serves as a handle.
	NewID func() lu.ObjectID
}

// A Blow is what an attack does to its target, as the other clients are to show it.
type Blow struct {
	Immune        bool
	Armor, Health int32
	Died          bool
}

// Read walks a tree by the bits that its caster wrote. With an error it still returns what
// was read before that, since the caster's own client has shown it.
func (t *Trees) Read(c Cast, bits []byte) (Result, error) {
	w := walker{trees: t, stream: stream{r: wire.NewReader(bits, wire.Context{})}}
	return w.run(c)
}

// Write walks a tree as its caster. After an error there are no bits to send.
func (t *Trees) Write(c Cast, choices Choices) ([]byte, Result, error) {
	w := walker{trees: t, stream: stream{w: wire.NewWriter(nil, wire.Context{})}, choices: choices}
	result, err := w.run(c)
	if err != nil {
		return nil, result, err
	}
	bits, err := w.w.Finish()
	return bits, result, err
}

// Describe is Read, and also returns each value that was read, by name.
func (t *Trees) Describe(c Cast, bits []byte) (string, Result, error) {
	w := walker{trees: t, stream: stream{r: wire.NewReader(bits, wire.Context{}), trace: new([]string)}}
	result, err := w.run(c)
	return strings.Join(*w.trace, " "), result, err
}

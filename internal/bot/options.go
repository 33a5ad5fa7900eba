package bot

import (
	"crypto/rand"
	"fmt"
	"math"
	"net"
	"time"
)

// Forever is the duration of a run that only its context ends.
const Forever = time.Duration(math.MaxInt64)

// Options say how many bots play where, and for how long.
type Options struct {
	// Addresses take the bots in turn.
	Addresses []string
	// Count and GroupSize are the script's own if 0.
	Count, GroupSize int
	// Name is followed by a number from 1. Names, if there are any, are used as they are in its
	// place, and there is one bot for each.
	Name  string
	Names []string
	// Password is that of all the bots. FallbackPassword, if it is set, is tried for one that is refused.
	Password, FallbackPassword string

	// Duration is counted from when all have logged in and settled.
	Duration time.Duration
	// Stay, unless 0, is about how long a bot plays before it logs out and in again.
	// Then one that is dropped comes back too.
	Stay time.Duration
	// ChatPeriod is about how long a bot is silent between two lines.
	ChatPeriod time.Duration
	// Adventure has the bots of a game with shops and creatures leave their spots, to shop, hunt or smash.
	Adventure bool
	// Files is the folder of the game's own client, for a game whose bots need that to fight.
	Files string
	// Timeout is how long the server has to answer. A login has three times that.
	Timeout time.Duration

	Dialer Dialer
	// OnProgress, if set, is called as each phase begins and then once a second, on
	// the goroutine of [Run].
	OnProgress func(Progress)
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options {
	return Options{
		Name:       "bot",
		Password:   NewPassword(),
		Duration:   30 * time.Second,
		ChatPeriod: 20 * time.Second,
		Timeout:    10 * time.Second,
		Dialer:     new(net.Dialer),
	}
}

// NewPassword returns a random password that every game takes.
func NewPassword() string {
	const longest = 16 // It has 80 bits.
	return rand.Text()[:longest]
}

func (o *Options) nameOf(index int) string {
	if len(o.Names) > 0 {
		return o.Names[index]
	}
	return fmt.Sprint(o.Name, index+1)
}

// A Phase is a part of a run.
type Phase string

// The phases, in their order.
const (
	LoggingIn Phase = "logging in"
	Settling  Phase = "settling"
	Playing   Phase = "playing"
	Checking  Phase = "checking"
)

// Progress tells how a run is going.
type Progress struct {
	Phase                Phase
	Elapsed              time.Duration // in this phase
	Online, Bots, Faults int
}

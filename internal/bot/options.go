package bot

import (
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
	// Count and Group are the script's own if 0.
	Count, Group int
	// Name is followed by a number from 1.
	Name, Password string

	// Duration is counted from when all have logged in and settled.
	Duration time.Duration
	// Stay, unless 0, is about how long a bot plays before it logs out and in again.
	// Then one that is dropped comes back too.
	Stay time.Duration
	// ChatPeriod is about how long a bot is silent between two lines.
	ChatPeriod time.Duration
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
		Password:   "retrowire-bot",
		Duration:   30 * time.Second,
		ChatPeriod: 20 * time.Second,
		Timeout:    10 * time.Second,
		Dialer:     new(net.Dialer),
	}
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

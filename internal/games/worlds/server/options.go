package server

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/games/worlds/world"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// Options are what the operator may change.
type Options struct {
	world.Options

	Port     int
	RoomPort int    // a second port to which clients are sent for their rooms, or 0 for none
	Files    string // a folder of world files, or ""

	QueueBytes int
	FloodLimit int // bytes a second that one user may have sent to another

	HelloTimeout   time.Duration // until the first request
	LoginTimeout   time.Duration // from there until the login, while a person types
	SilenceTimeout time.Duration // A client in a room speaks every 40 s.
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options {
	return Options{
		Options:        world.DefaultOptions(),
		Port:           worlds.DefaultPort,
		QueueBytes:     4 << 20,
		FloodLimit:     64 << 10,
		HelloTimeout:   30 * time.Second,
		LoginTimeout:   10 * time.Minute,
		SilenceTimeout: 3 * time.Minute,
	}
}

func (o *Options) check() error {
	if o.RoomPort != 0 && o.RoomPort == o.Port {
		return errors.New("--worlds-room-port must differ from --worlds-port")
	}
	return nil
}

// Flags implements [host.Service].
func (s *Server) Flags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(config.Port(&o.Port), "worlds-port", "port of the Worlds server")
	flags.Var(config.Port(&o.RoomPort), "worlds-room-port",
		"second port for the rooms, which bots written for the official servers need")
	flags.StringVar(&o.Greeting, "worlds-greeting", o.Greeting, "`text` that a Worlds user is sent at each login")
	flags.StringVar(&o.Files, "worlds-files", o.Files,
		"`folder` of world files that anyone may download from the console's port")
	flags.Var(config.Int(&o.MaxUsers, 1, 1_000_000), "worlds-max-users", "Worlds users at once; admins always get in")
	flags.Var(config.Int(&o.MaxSubscriptions, 16, 1024), "worlds-max-subscriptions",
		"rooms that one Worlds user may watch at once")
	flags.Var(config.Int(&o.MaxBuddies, 0, 10_000), "worlds-max-buddies", "buddies of one Worlds user")
	flags.Var(config.Int(&o.MaxProperties, 3, 256), "worlds-max-properties", "properties of one Worlds user")
	flags.Var(config.Int(&o.MaxValues, 0, 10_000_000), "worlds-max-state",
		"shared values that are kept, in all Worlds rooms; past that the oldest goes")
	flags.Var(config.Int(&o.MaxAccountValues, 0, 10_000_000), "worlds-max-account-state",
		"shared values that are kept of those one account has set; past that its oldest goes")
	flags.Var(config.Int(&o.QueueBytes, 64<<10, 1<<30), "worlds-queue-bytes",
		"unsent bytes past which a Worlds client is dropped")
	flags.Var(config.Int(&o.FloodLimit, 4<<10, 64<<20), "worlds-flood-limit",
		"bytes a second that one Worlds user may have sent to another; more must wait")
	flags.Var(config.Duration(&o.HelloTimeout, time.Second, time.Hour), "worlds-hello-timeout",
		"time that a Worlds client has to send its first request")
	flags.Var(config.Duration(&o.LoginTimeout, time.Second, time.Hour), "worlds-login-timeout",
		"time that a Worlds user then has to log in")
	flags.Var(config.Duration(&o.SilenceTimeout, time.Second, time.Hour), "worlds-silence-timeout",
		"silence after which a Worlds user is dropped")
	flags.Var(config.Duration(&o.MovePeriod, 0, time.Second), "worlds-move-period",
		"least time between two batches of Worlds moves")
}

package server

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/games/lu/guild"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/protocol/lu"
)

// Options are what the operator, or a test, may tune.
type Options struct {
	AuthPort, WorldPort int
	Files               string // a client's folder, or empty
	Guilds              guild.Settings
	world.Limits

	MaxConnections int // on each port
	MaxMessage     int // in bytes, as are the next three
	MaxHeld        int // by all the clients of a port
	QueueBytes     int
	FloodLimit     int // a second
	MaxBugReports  int // of one account

	JoinTimeout     time.Duration // from connecting to a login or a session key
	TransferTimeout time.Duration // until a player who is between zones counts as gone
	KeyLifetime     time.Duration // of a session key that no connection uses
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options {
	return Options{
		AuthPort:        lu.DefaultPort,
		WorldPort:       3000,
		Limits:          world.DefaultLimits(),
		Guilds:          guild.DefaultSettings(),
		MaxConnections:  4096,
		MaxMessage:      12 << 20, // The protocol's longest text takes 10 MiB.
		MaxHeld:         64 << 20,
		QueueBytes:      4 << 20,
		FloodLimit:      128 << 10,
		MaxBugReports:   100,
		JoinTimeout:     30 * time.Second,
		TransferTimeout: 30 * time.Second,
		KeyLifetime:     10 * time.Minute,
	}
}

// Flags implements [host.Service].
func (s *Server) Flags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(config.Port(&o.AuthPort), "lu-port",
		"port at which LEGO Universe clients log in; an unchanged client knows no other")
	flags.Var(config.Port(&o.WorldPort), "lu-world-port", "port of all LEGO Universe zones")
	flags.Var(config.Int(&o.InstanceSize, 1, 1000), "lu-instance-size",
		"players in one instance of a LEGO Universe zone")
	flags.StringVar(&o.Files, "lu-files", o.Files,
		"`folder` of a LEGO Universe client, packed or not, whose files fill the zones")
	flags.Var(config.Int(&o.Guilds.Size, 1, guild.MaxSize), "lu-guild-size", "members of one LEGO Universe guild")
	flags.Var(config.Duration(&o.Guilds.InviteLife, time.Second, 24*time.Hour), "lu-guild-invite-life",
		"time in which an invitation to a guild can be accepted")
	flags.StringSliceVar(&o.Guilds.DeniedWords, "lu-guild-deny", o.Guilds.DeniedWords,
		"`words`, between commas, that no new guild's name may have")
	flags.Var(config.Int(&o.MaxConnections, 1, 1_000_000), "lu-max-connections",
		"connections to each LEGO Universe port")
	flags.Var(config.Int(&o.MaxMessage, 1<<20, 64<<20), "lu-max-message",
		"bytes in one message, past which a LEGO Universe client is dropped")
	flags.Var(config.Int(&o.MaxHeld, 4<<20, 1<<30), "lu-max-held",
		"bytes of unfinished and unread messages on one LEGO Universe port, past which the client with the most is dropped")
	flags.Var(config.Int(&o.QueueBytes, 64<<10, 1<<30), "lu-queue-bytes",
		"unsent bytes past which a LEGO Universe client is dropped")
	flags.Var(config.Int(&o.FloodLimit, 16<<10, 64<<20), "lu-flood-limit",
		"bytes a second that are taken from one LEGO Universe client; more must wait")
	flags.Var(config.Int(&o.MaxText, 256, 30_000), "lu-max-text",
		"characters in a LEGO Universe chat line, rocket or bug report")
	flags.Var(config.Int(&o.MaxFlags, 1000, 100_000), "lu-max-flags",
		"flags that one LEGO Universe character may have set")
	flags.Var(config.Int(&o.MaxBugReports, 0, 100_000), "lu-max-bug-reports",
		"LEGO Universe bug reports that are kept of one account")
	flags.Var(config.Int(&o.MaxObjects, 0, 5000), "lu-max-objects",
		"objects that admins may place in one LEGO Universe zone")
	flags.Var(config.Duration(&o.JoinTimeout, time.Second, time.Hour), "lu-join-timeout",
		"time that a LEGO Universe client has to say who it is")
	flags.Var(config.Duration(&o.TransferTimeout, time.Second, time.Hour), "lu-transfer-timeout",
		"time after which a LEGO Universe player who is between zones counts as logged out")
}

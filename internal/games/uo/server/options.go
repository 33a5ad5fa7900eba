package server

import (
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/protocol/uo"
)

// Options are what the operator, or a test, may tune.
type Options struct {
	Port      int
	Files     string // the folder of the map files, if any
	MapSizes  terrain.Sizes
	Content   string // the folder of the operator's tables, if any
	ShardName string
	GainRate  int // multiplies how fast skills and stats rise

	QueueBytes int
	PacketRate int // a second, from one client

	JoinTimeout time.Duration
	// SilenceTimeout must outlast the minute between pings on the character screens.
	SilenceTimeout time.Duration
	KeyLifetime    time.Duration
	SavePeriod     time.Duration
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options {
	return Options{
		Port:           uo.DefaultPort,
		ShardName:      "retrowire",
		GainRate:       1,
		QueueBytes:     1 << 20,
		PacketRate:     1000,
		JoinTimeout:    30 * time.Second,
		SilenceTimeout: 150 * time.Second,
		KeyLifetime:    30 * time.Second,
		SavePeriod:     journal.SavePeriod,
	}
}

// Flags implements [host.Service].
func (s *Server) Flags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(config.Port(&o.Port), "uo-port", "port of the Ultima Online shard")
	flags.StringVar(&o.Files, "uo-files", o.Files,
		"`folder` of an Ultima Online installation, for its walls and heights; without it the world is level ground")
	flags.Var(&o.MapSizes, "uo-map-size", "`size` of an Ultima Online map that is not of the stock size, as 0=6144x4096")
	flags.StringVar(&o.Content, "uo-content", o.Content,
		"`folder` of more Ultima Online creatures, items and places: your own tables, or ModernUO's Distribution/Data")
	flags.Var(config.Int(&o.GainRate, 1, 1000), "uo-gain-rate",
		"how many times as fast Ultima Online's skills and stats rise")
	flags.StringVar(&o.ShardName, "uo-shard-name", o.ShardName, "`name` in Ultima Online's list of shards")
	flags.Var(config.Int(&o.QueueBytes, 64<<10, 1<<30), "uo-queue-bytes",
		"unsent bytes past which an Ultima Online client is dropped")
	flags.Var(config.Int(&o.PacketRate, 20, 1_000_000), "uo-packet-rate",
		"packets a second that are read from one Ultima Online client; a line of speech counts as ten")
	flags.Var(config.Duration(&o.JoinTimeout, time.Second, time.Hour), "uo-join-timeout",
		"time that an Ultima Online client has to log in")
	flags.Var(config.Duration(&o.SilenceTimeout, time.Second, 24*time.Hour), "uo-silence-timeout",
		"silence after which an Ultima Online client is dropped")
}

// CheckText refuses a name or a password that the login packets cannot hold.
func CheckText(text string) error {
	if len([]rune(text)) > 30 || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 }) {
		return errors.New("it takes up to 30 Latin-1 characters")
	}
	return nil
}

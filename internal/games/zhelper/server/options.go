package server

import (
	"net/netip"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// Options are what the operator, or a test, may tune.
type Options struct {
	Port   int  // of the default board; 0 for any that is free
	NoPort bool // the default board is for browsers alone
	// IsLocal picks the addresses from which ZHelper joins without being admitted.
	IsLocal func(netip.Addr) bool

	// WriteGap keeps packets in reads of their own. Whether ZHelper can separate
	// two that arrive in one of its frames, of about 18 ms, is unconfirmed.
	WriteGap   time.Duration
	QueueLimit int
	PacketRate int // packets a second from one ZHelper client
	PageRate   int // messages a second from one page
	// PageQueueLimit is in pieces of news, of which a mark may make several.
	PageQueueLimit int
	// MaxPages is for each of a board's two links, so that viewers cannot crowd out players.
	MaxPages int
	// MaxPageMessage is in bytes.
	MaxPageMessage int

	JoinTimeout time.Duration
	// SilenceTimeout applies only to a client that has answered a ping, since the
	// protocol does not require that.
	SilenceTimeout time.Duration

	PositionPeriod time.Duration
	PingPeriod     time.Duration // ZHelper's own is unconfirmed.
	SavePeriod     time.Duration
}

// DefaultOptions returns the options that the documentation describes.
func DefaultOptions() Options {
	return Options{
		Port:           zhelper.DefaultPort,
		IsLocal:        netip.Addr.IsLoopback,
		WriteGap:       25 * time.Millisecond,
		QueueLimit:     1000,
		PacketRate:     1000,
		PageRate:       100,
		PageQueueLimit: 4000,
		MaxPages:       200,
		MaxPageMessage: 4 << 10,
		JoinTimeout:    10 * time.Second,
		SilenceTimeout: time.Minute,
		PositionPeriod: 500 * time.Millisecond,
		PingPeriod:     5 * time.Second,
		SavePeriod:     journal.SavePeriod,
	}
}

func (o Options) defaultPort() int {
	if o.NoPort {
		return 0
	}
	return o.Port
}

// Flags implements [host.Service].
func (s *Server) Flags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(config.Port(&o.Port), "zhelper-port", "port of the default ZHelper board")
	flags.BoolVar(&o.NoPort, "zhelper-no-port", o.NoPort, "give the default board no port, so that only its links open it")
	flags.Var(config.Duration(&o.WriteGap, 0, 250*time.Millisecond), "zhelper-write-gap",
		"least time between two packets to one ZHelper client; 0 for none")
	flags.Var(config.Int(&o.QueueLimit, 200, 20000), "zhelper-queue-limit",
		"unsent packets past which a ZHelper client is dropped")
	flags.Var(config.Int(&o.PacketRate, 100, 1_000_000), "zhelper-packet-rate",
		"packets a second that are read from one ZHelper client")
	flags.Var(config.Int(&o.PageRate, 20, 10_000), "zhelper-page-rate",
		"messages a second past which a tracker's page is closed")
	flags.Var(config.Int(&o.PageQueueLimit, 2000, 100_000), "zhelper-page-queue-limit",
		"unsent updates past which a tracker's page is closed")
	flags.Var(config.Int(&o.MaxPages, zhelper.MaxPlayers, 10_000), "zhelper-max-pages",
		"pages in which one link of a board may be open")
	flags.Var(config.Int(&o.MaxPageMessage, 4<<10, 1<<20), "zhelper-max-page-message",
		"bytes in one message, past which a tracker's page is closed")
	flags.Var(config.Duration(&o.JoinTimeout, time.Second, time.Hour), "zhelper-join-timeout",
		"time that a ZHelper client has to send its handshake")
	flags.Var(config.Duration(&o.SilenceTimeout, 2*o.PingPeriod, time.Hour), "zhelper-silence-timeout",
		"silence after which a ZHelper client that has answered a ping is dropped")
}

package server

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/config"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// Options are what the operator, or a test, may tune.
type Options struct {
	Port int // of the default board

	// WriteGap keeps packets in reads of their own. Whether ZHelper can separate
	// two that arrive in one of its frames, of about 18 ms, is unconfirmed.
	WriteGap   time.Duration
	QueueLimit int

	JoinTimeout time.Duration
	// SilenceTimeout binds only a client that has answered a ping, since the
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
		WriteGap:       25 * time.Millisecond,
		QueueLimit:     1000,
		JoinTimeout:    10 * time.Second,
		SilenceTimeout: time.Minute,
		PositionPeriod: 500 * time.Millisecond,
		PingPeriod:     5 * time.Second,
		SavePeriod:     500 * time.Millisecond,
	}
}

// Flags implements [host.Service].
func (s *Server) Flags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(config.Port(&o.Port), "zhelper-port", "port of the default ZHelper board")
	flags.Var(config.Duration(&o.WriteGap, 0, 250*time.Millisecond), "zhelper-write-gap",
		"least time between two packets to one ZHelper client; 0 for none")
	flags.Var(config.Int(&o.QueueLimit, 200, 20000), "zhelper-queue-limit",
		"unsent packets past which a ZHelper client is dropped")
	flags.Var(config.Duration(&o.JoinTimeout, time.Second, time.Hour), "zhelper-join-timeout",
		"time that a ZHelper client has to send its handshake")
	flags.Var(config.Duration(&o.SilenceTimeout, 2*o.PingPeriod, time.Hour), "zhelper-silence-timeout",
		"silence after which a ZHelper client that has answered a ping is dropped")
}

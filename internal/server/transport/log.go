package transport

import (
	"context"
	"log/slog"
	"sync/atomic"

	"golang.org/x/time/rate"
)

// arrivalBurst is how many minutes' worth of info lines may come at once, as when a crowd logs in.
const arrivalBurst = 10

// LimitLog returns a log for lines that clients can cause, however often they come
// back. Each level has its own allowance, so that no flood hides an error.
func (n *Network) LimitLog(log *slog.Logger) *slog.Logger {
	allow := func(minutes int) *allowance {
		return &allowance{Limiter: rate.NewLimiter(rate.Limit(n.LogLimit)/60, minutes*n.LogLimit)}
	}
	return slog.New(limitedLog{log.Handler(), map[slog.Level]*allowance{
		slog.LevelInfo: allow(arrivalBurst), slog.LevelWarn: allow(1), slog.LevelError: allow(1),
	}})
}

type limitedLog struct {
	slog.Handler
	allowances map[slog.Level]*allowance
}

type allowance struct {
	*rate.Limiter
	dropped atomic.Int64 // since the last line
}

func (l limitedLog) Handle(ctx context.Context, line slog.Record) error {
	if a := l.allowances[line.Level]; a != nil {
		if !a.AllowN(line.Time, 1) {
			a.dropped.Add(1)
			return nil
		}
		if n := a.dropped.Swap(0); n > 0 {
			line = line.Clone()
			line.Add("lines_left_out", n)
		}
	}
	return l.Handler.Handle(ctx, line)
}

func (l limitedLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return limitedLog{l.Handler.WithAttrs(attrs), l.allowances}
}

func (l limitedLog) WithGroup(name string) slog.Handler {
	return limitedLog{l.Handler.WithGroup(name), l.allowances}
}

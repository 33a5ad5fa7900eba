package cli

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

// A recording is the flag --record, and its work. Without the flag it does nothing.
type recording struct {
	path    string
	watcher *tap.Watcher
	done    chan error
}

func addRecordFlag(flags *pflag.FlagSet) *recording {
	r := new(recording)
	flags.StringVar(&r.path, "record", "", "write all game traffic, passwords included, to this pcapng `file`")
	return r
}

// watch comes before any port is open, so that no traffic is missed.
func (r *recording) watch(t *tap.Tap) {
	if r.path != "" {
		r.watcher = t.Watch()
	}
}

// start comes once the ports are open, so that a command that fails to start leaves
// an earlier recording alone.
func (r *recording) start(log *slog.Logger) error {
	if r.watcher == nil {
		return nil
	}
	file, err := files.CreatePrivate(r.path)
	if err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	log.Warn("the recording holds passwords and addresses; share only what retrowire scrub makes of it", "file", r.path)
	r.done = make(chan error, 1)
	go func() {
		err := record.Write(file, r.watcher, func(bytes int) {
			log.Warn("the recording has a gap, since it is written too slowly", "bytes", bytes)
		})
		r.watcher.Close()
		if err = errors.Join(err, file.Close()); err != nil {
			log.Error("the recording has stopped, and the rest goes on", "err", err)
			err = fmt.Errorf("--record: %s is incomplete: %w", r.path, files.Cause(err))
		}
		r.done <- err
	}()
	return nil
}

// finish comes after the last connection has closed.
func (r *recording) finish() error {
	if r.done == nil {
		return nil
	}
	r.watcher.Close()
	return <-r.done
}

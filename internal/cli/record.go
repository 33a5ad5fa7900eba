package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/cli/output"
	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

// A recording is the flag --record, and its work. Without the flag it does nothing.
type recording struct {
	path    string
	watcher *tap.Watcher
	cancel  context.CancelFunc // ends the wait for a pipe's reader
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
// an earlier recording where it is.
func (r *recording) start(log *slog.Logger) error {
	if r.watcher == nil {
		return nil
	}
	open, err := r.prepare(log)
	if err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	log.Warn("the recording holds passwords and addresses; share only what retrowire scrub makes of it", "file", r.path)

	ctx, cancel := context.WithCancel(context.Background())
	r.cancel, r.done = cancel, make(chan error, 1)
	go func() {
		err := r.write(ctx, open, log)
		r.watcher.Close()
		if err != nil {
			log.Error("the recording has stopped, and the rest goes on", "err", err)
		}
		r.done <- err
	}()
	return nil
}

// An opener gives the file of a recording, and may wait for it until ctx ends.
type opener func(ctx context.Context) (io.WriteCloser, error)

// prepare makes the file at once, so that a bad path stops the start. A named pipe is left for
// later, since it cannot be opened before it has a reader.
func (r *recording) prepare(log *slog.Logger) (opener, error) {
	if info, err := os.Stat(r.path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return r.openPipe, nil
	}
	file, earlier, err := files.CreatePrivate(r.path)
	if earlier != "" {
		log.Info("moved the last recording aside", "file", earlier)
	}
	return func(context.Context) (io.WriteCloser, error) { return file, nil }, err
}

func (r *recording) openPipe(ctx context.Context) (io.WriteCloser, error) {
	var pipe *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		pipe, err = os.OpenFile(r.path, os.O_WRONLY, 0)
		opened <- err
	}()
	select {
	case err := <-opened:
		return pipe, err
	case <-ctx.Done():
		return nil, output.ErrStalled
	}
}

func (r *recording) write(ctx context.Context, open opener, log *slog.Logger) error {
	file, err := open(ctx)
	if err != nil {
		return err
	}
	err = record.Write(output.Interruptible(ctx, file), r.watcher, func(bytes int) {
		log.Warn("the recording has a gap, since it is written too slowly", "bytes", bytes)
	})
	if errors.Is(err, output.ErrStalled) { // On some systems, Close would wait for the write that hangs.
		return err
	}
	return errors.Join(err, file.Close())
}

// finish comes after the last connection has closed.
func (r *recording) finish() error {
	if r.done == nil {
		return nil
	}
	r.watcher.Close()
	r.cancel()
	if err := <-r.done; err != nil && !output.ReaderLost(err) {
		return fmt.Errorf("--record: %s is incomplete: %w", r.path, files.Cause(err))
	}
	return nil
}

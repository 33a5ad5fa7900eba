package output

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"syscall"
	"time"
)

// ErrStalled is why an [Interruptible] writer gives up.
var ErrStalled = errors.New("its reader has stopped reading")

// ReaderLost reports whether a write failed because its reader has stalled or gone, as head does
// when it has had enough. That is the reader's choice, and no failure of the program.
func ReaderLost(err error) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	if runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)) {
		return true
	}
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, ErrStalled)
}

// Interruptible returns a writer that waits for out as long as it takes, until ctx ends. From then
// on its writes may wait for one second in all, and after that they fail with [ErrStalled].
//
// A regular file is returned as it is, since it has no reader that could stall.
func Interruptible(ctx context.Context, out io.Writer) io.Writer {
	if file, ok := out.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return out
		}
	}
	return &interruptible{ctx: ctx, out: out, grace: gracePeriod}
}

type interruptible struct {
	ctx     context.Context
	out     io.Writer
	grace   time.Duration // what is left of it
	stalled bool
}

func (w *interruptible) Write(b []byte) (int, error) {
	if w.stalled {
		return 0, ErrStalled
	}
	// A write to standard output takes no deadline, so it runs on a goroutine that can be left behind.
	var n int
	data, done := bytes.Clone(b), make(chan error, 1)
	go func() {
		var err error
		n, err = w.out.Write(data)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-w.ctx.Done():
	}

	began := time.Now()
	select {
	case err := <-done:
		w.grace -= time.Since(began)
		return n, err
	case <-time.After(w.grace):
		w.stalled = true
		return 0, ErrStalled
	}
}

package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic"
)

// pasteAdvice keeps a command that waits at a terminal from seeming to hang.
const pasteAdvice = "Paste the input, and end it with Ctrl-D (on Windows, Ctrl-Z and Enter)."

// An input is a file or standard input that is read as it comes.
type input struct {
	cmd  *cobra.Command
	name string
	r    io.Reader
	// beforeRead, if set, is called whenever reading may have to wait.
	beforeRead func() error
	stop       func()
	// endsOnInterrupt says that Ctrl-C ends the input, and is not to end the command.
	endsOnInterrupt bool

	size, done int64 // of a plain file
	barDue     time.Time
	drawn      bool
	bar        *progressbar.ProgressBar
}

func openInput(cmd *cobra.Command, path string) (*input, error) {
	in := &input{cmd: cmd, name: "standard input", r: cmd.InOrStdin(), stop: func() {}}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, describeFileError(path, err)
		}
		in.name, in.r, in.stop = path, file, func() { _ = file.Close() }
	}
	if isTerminal(in.r) {
		cmd.PrintErrln(pasteAdvice)
	} else if isPipe(in.r) {
		in.endOnInterrupt()
	} else if file, ok := in.r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.size = info.Size()
		}
	}
	return in, nil
}

// isLive reports whether the input is a pipe or a terminal, whose rest may be long in coming.
func (in *input) isLive() bool { return in.endsOnInterrupt || isTerminal(in.r) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// endOnInterrupt makes Ctrl-C end a pipe rather than the program, so that all that
// tcpdump has written is still shown or summed up. A later one ends the program.
func (in *input) endOnInterrupt() {
	const grace = 500 * time.Millisecond // for the writer, which has had the Ctrl-C too, to finish
	in.endsOnInterrupt = true
	source, closeSource := in.r, in.stop
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, source)
		w.CloseWithError(err)
	}()
	interrupted, stop := signal.NotifyContext(in.cmd.Context(), os.Interrupt)
	context.AfterFunc(interrupted, func() {
		time.Sleep(grace)
		stop()
		_ = w.Close()
	})
	in.r, in.stop = r, func() {
		stop()
		closeSource()
	}
}

// showProgress draws a bar on a terminal, if the file turns out to take long.
func (in *input) showProgress() {
	if in.size > 0 && isTerminal(in.cmd.ErrOrStderr()) && os.Getenv("TERM") != "dumb" {
		in.barDue = time.Now().Add(250 * time.Millisecond)
	}
}

func (in *input) Read(b []byte) (int, error) {
	if in.beforeRead != nil {
		if err := in.beforeRead(); err != nil {
			return 0, err
		}
	}
	if in.bar == nil && !in.barDue.IsZero() && time.Now().After(in.barDue) {
		in.bar = progressbar.NewOptions64(in.size+1, // The file may grow, so the bar must not finish by itself.
			progressbar.OptionSetWriter(in.cmd.ErrOrStderr()), progressbar.OptionSetPredictTime(false),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetDescription("Reading"))
	}
	if in.bar != nil {
		_ = in.bar.Set64(min(in.done, in.size))
		in.drawn = true
	}
	n, err := in.r.Read(b)
	in.done += int64(n)
	return n, err
}

func (in *input) clearBar() {
	if in.drawn {
		_ = in.bar.Clear()
		in.drawn = false
	}
}

func (in *input) notify(n traffic.Notice) {
	in.clearBar()
	in.cmd.PrintErrln("retrowire:", n)
}

func (in *input) close() {
	in.clearBar()
	in.stop()
}

// blame puts the input's name before an error.
func (in *input) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", in.name, files.Cause(err))
}

func isPipe(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

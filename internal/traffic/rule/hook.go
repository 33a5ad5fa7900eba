package rule

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

var (
	// answerTimeout is how long a message waits for a hook.
	answerTimeout = time.Second
	// startTimeout is how long after its start a hook may still be loading.
	startTimeout = 3 * time.Second
)

const (
	// exitTimeout is how long a hook has to end by itself, once its input or output is closed.
	exitTimeout = time.Second
	// maxAnswer is the size of the longest line that a hook may write.
	maxAnswer = 64 << 20
)

// HookOptions say how a hook is run.
type HookOptions struct {
	// Options say how the hook's lines show a message.
	dynamic.Options
	Stderr io.Writer
	Log    *slog.Logger
}

// A Hook is a running program that gets a line of JSON for each message, and answers with an
// array of those to send in its place. It is safe for concurrent use, and gets one message at
// a time. Each kind of trouble with it is logged once.
type Hook struct {
	options  HookOptions
	requests chan []byte
	lines    chan []byte // closed when the hook's output is
	closing  chan struct{}
	kill     context.CancelFunc
	running  sync.WaitGroup

	reportSlow, reportNonsense sync.Once

	mu     sync.Mutex
	loaded time.Time // when startTimeout is over
	// behind is set while the hook owes an answer that came too late. Messages pass it by meanwhile.
	behind bool
	// answersNonsense is set once a line that is no array has turned out to be all of an answer,
	// and not a remark that the hook has printed before one.
	answersNonsense bool
}

// StartHook runs a command in the system's shell.
func StartHook(command string, o HookOptions) (*Hook, error) {
	o.Log = o.Log.With("hook", command)
	ctx, kill := context.WithCancel(context.Background())
	h := &Hook{
		options: o, kill: kill, loaded: time.Now().Add(startTimeout),
		requests: make(chan []byte, 1), lines: make(chan []byte, 16), closing: make(chan struct{}),
	}
	process := shellCommand(ctx, command)
	process.Stderr, process.WaitDelay = o.Stderr, exitTimeout
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	err := errors.Join(inputErr, outputErr)
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = output.Close() }) // A child of the hook may hold it open.
	h.running.Go(func() { h.write(input) })
	h.running.Go(func() { h.read(output, process) })
	return h, nil
}

// Close ends the hook's input, and the hook itself unless that does.
func (h *Hook) Close() {
	close(h.closing)
	defer time.AfterFunc(exitTimeout, h.kill).Stop()
	h.running.Wait()
	h.kill()
}

// write has a goroutine of its own, since a hook that does not read would block it.
func (h *Hook) write(input io.WriteCloser) {
	defer input.Close()
	for {
		select {
		case line := <-h.requests:
			_, _ = input.Write(line) // If the hook has ended, read reports that.
		case <-h.closing:
			return
		}
	}
}

func (h *Hook) read(output io.Reader, process *exec.Cmd) {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxAnswer)
	for lines.Scan() {
		select {
		case h.lines <- bytes.Clone(lines.Bytes()):
		case <-h.closing:
		}
	}
	expected := isClosed(h.closing)
	close(h.lines)
	defer time.AfterFunc(exitTimeout, h.kill).Stop()
	err := process.Wait()
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		err = fmt.Errorf("it wrote a line of over %d MiB", maxAnswer>>20)
	}
	if !expected {
		h.options.Log.Warn("the hook has ended, so messages pass without it", "status", describeExit(err))
	}
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func describeExit(err error) string {
	if err == nil {
		return "exit status 0"
	}
	return err.Error()
}

// Apply returns what is to be sent in the place of m. If the hook gives no answer that can be
// used, that is m as it is.
func (h *Hook) Apply(m *traffic.Message) []Answer {
	request := m.AppendJSON(nil, h.options.Options)
	if line := h.ask(append(request, '\n')); line != nil {
		answers, err := parseAnswers(line, m, request, h.options.Options)
		if err == nil {
			return answers
		}
		h.warnOfNonsense("message", m.Name, "err", err)
	}
	return []Answer{{m.Context(), m.Bytes}}
}

func (h *Hook) warnOfNonsense(details ...any) {
	h.reportNonsense.Do(func() {
		h.options.Log.Warn("the hook wrote a line that cannot be used; without an answer, a message passes unchanged", details...)
	})
}

// ask returns the hook's answer, which is a JSON array, or nil.
func (h *Hook) ask(request []byte) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	for range len(h.lines) { // Whatever has come unasked would be taken for the next answer.
		if line := <-h.lines; isArray(line) || h.answersNonsense {
			h.behind = false
		}
	}
	if h.behind || len(h.requests) > 0 {
		return nil
	}
	h.requests <- request
	return h.awaitAnswer()
}

func (h *Hook) awaitAnswer() []byte {
	timeout, remarked := time.NewTimer(max(answerTimeout, time.Until(h.loaded))), false
	defer timeout.Stop()
	for {
		select {
		case line, open := <-h.lines:
			if !open || isArray(line) {
				return line
			}
			h.warnOfNonsense("err", "it is not a JSON array; print anything else to standard error")
			if h.answersNonsense {
				return nil
			} else if !remarked {
				timeout.Reset(answerTimeout)
			}
			remarked = true
		case <-timeout.C:
			if remarked {
				h.answersNonsense = true
				return nil
			}
			h.behind = true
			h.reportSlow.Do(func() {
				h.options.Log.Warn("the hook is too slow, so messages pass unchanged until it answers; does it flush each line?",
					"limit", answerTimeout)
			})
			return nil
		}
	}
}

func isArray(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")) && json.Valid(line)
}

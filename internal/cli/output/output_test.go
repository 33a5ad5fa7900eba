package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAQueueThatIsNotReadDropsWholeLinesAndCountsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const written, lineSize = 3000, 1 << 10
		reader, writer := io.Pipe()
		queue, start := NewQueue(writer), time.Now()
		for i := range written {
			_, _ = fmt.Fprintf(queue, "%0*d\n", lineSize-1, i)
			synctest.Wait()
		}
		queue.Flush()
		if waited := time.Since(start); waited != gracePeriod {
			t.Errorf("the writes and the flush waited for %v", waited)
		}

		go func() {
			queue.Flush()
			_ = writer.Close()
		}()
		text, _ := io.ReadAll(reader)
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		const kept = 1 + maxQueued/lineSize // One was being written already.
		if len(lines) != kept+1 || !strings.HasSuffix(lines[kept], fmt.Sprint("lines_left_out=", written-kept)) {
			t.Fatalf("got %d lines, of which the last is %.200q", len(lines), lines[len(lines)-1])
		}
		for i, line := range lines[:kept] {
			if line != fmt.Sprintf("%0*d", lineSize-1, i) {
				t.Fatalf("line %d is out of its place", i)
			}
		}
	})
}

type slowWriter time.Duration

func (w slowWriter) Write(b []byte) (int, error) {
	time.Sleep(time.Duration(w))
	return len(b), nil
}

func TestASlowReaderIsWaitedForOnlyUntilTheProgramIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const eachWrite, stopAfter = 300 * time.Millisecond, time.Minute + time.Millisecond
		ctx, cancel := context.WithTimeout(t.Context(), stopAfter)
		defer cancel()
		out, start := Interruptible(ctx, slowWriter(eachWrite)), time.Now()
		var err error
		for err == nil {
			_, err = io.WriteString(out, "line\n")
		}
		if took := time.Since(start); !errors.Is(err, ErrStalled) || took != stopAfter+gracePeriod {
			t.Errorf("got %v after %v", err, took)
		}
		time.Sleep(eachWrite) // The write that was left behind ends.
	})
}

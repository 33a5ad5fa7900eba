package transport

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

// maxReadAhead is more than any client sends behind its login without waiting for the answer.
const maxReadAhead = 4 << 10

// A readAhead gives back what was read from a socket early, before it reads on.
type readAhead struct {
	io.ReadWriter
	early []byte
}

func (r *readAhead) Read(b []byte) (int, error) {
	if len(r.early) == 0 {
		r.early = nil
		return r.ReadWriter.Read(b)
	}
	n := copy(b, r.early)
	r.early = r.early[n:]
	return n, nil
}

// WatchWhile runs slow work, such as the check of a password, and ends the connection's context
// if the client hangs up meanwhile. Only a read notices that, so it reads on, and keeps what
// arrives for the next Receive. It is for the goroutine that serves the connection.
func (c *Conn) WatchWhile(work func()) {
	var watching sync.WaitGroup
	watching.Go(func() {
		for buffer := make([]byte, readSize); len(c.input.early) < maxReadAhead; {
			n, err := c.input.ReadWriter.Read(buffer)
			c.input.early = append(c.input.early, buffer[:n]...)
			if err != nil {
				if !errors.Is(err, os.ErrDeadlineExceeded) {
					c.Close(errHungUp)
				}
				return
			}
		}
	})
	defer func() {
		_ = c.socket.SetReadDeadline(time.Now())
		watching.Wait()
		_ = c.socket.SetReadDeadline(time.Time{})
		if c.ctx.Err() != nil { // The close may have set its own deadline just before that.
			c.interrupt()
		}
	}()
	work()
}

package raknet

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/raknet/internal/reliable"
	"github.com/retrowire/retrowire/raknet/internal/ring"
)

// A socket is a port with one goroutine that reads it, and one that writes for
// all its connections. So no sender waits for the network, and whatever is sent
// while the writer is busy shares a datagram.
type socket struct {
	port      port
	batchSize int
	start     time.Time    // of its clock
	writeTime atomic.Int64 // a [time.Duration]

	work struct {
		sync.Mutex // may be taken while a Conn's is held
		sync.Cond
		ready   ring.Queue[*Conn] // each at most once
		alarms  alarms
		timer   *time.Timer
		timerAt time.Duration // no later than the first alarm
		closed  bool
	}
}

func newSocket(p port, batchSize int) *socket {
	s := &socket{port: p, batchSize: batchSize, start: time.Now()}
	s.work.L, s.work.timerAt = &s.work.Mutex, reliable.Never
	return s
}

func (s *socket) newBatch(datagramSize int) []udpsock.Datagram {
	batch := make([]udpsock.Datagram, s.batchSize)
	for i := range batch {
		batch[i].Data = make([]byte, 0, datagramSize)
	}
	return batch
}

// After so many failed reads in a row the fault is the socket's, such as a network
// that is down, and to try again at once would take a whole core.
const (
	maxQuickRetries = 100
	readPause       = 10 * time.Millisecond
)

// read hands out datagrams until the port fails for good. An error number from the
// system is taken to be about one datagram, and goes to onError: on Windows one that
// is longer than the buffer, and elsewhere, on a connected socket, one that we sent
// and that was refused. Package net turns off Windows' reports of those
// (WSAECONNRESET, WSAENETRESET), but a caller's own socket may give them.
func (s *socket) read(size int, receive func(datagram []byte, from udpsock.Path), onError func(error)) error {
	batch := s.newBatch(size)
	for failures := 0; ; {
		n, err := s.port.ReceiveBatch(batch)
		if err == nil {
			failures = 0
			for _, d := range batch[:n] {
				receive(d.Data, d.Path)
			}
			continue
		}
		if _, passing := errors.AsType[syscall.Errno](err); !passing {
			return err
		}
		onError(err)
		failures++
		if failures > maxQuickRetries {
			time.Sleep(readPause)
		}
	}
}

// schedule has the writer flush a connection as soon as it can.
func (s *socket) schedule(c *Conn) {
	s.work.Lock()
	s.work.ready.Push(c)
	s.work.Unlock()
	s.work.Signal()
}

// setAlarm has the writer flush a connection when its own clock reads due.
func (s *socket) setAlarm(c *Conn, due time.Duration) {
	s.work.Lock()
	defer s.work.Unlock()
	s.work.alarms.set(&c.alarm, c.start.Sub(s.start)+due)
	s.setTimer()
}

func (s *socket) cancelAlarm(c *Conn) {
	s.work.Lock()
	defer s.work.Unlock()
	s.work.alarms.cancel(&c.alarm)
}

func (s *socket) setTimer() {
	w := &s.work
	if len(w.alarms) == 0 || w.alarms[0].at >= w.timerAt {
		return
	}
	w.timerAt = w.alarms[0].at
	if wait := w.timerAt - time.Since(s.start); w.timer == nil {
		w.timer = time.AfterFunc(wait, s.ringAlarms)
	} else {
		w.timer.Reset(wait)
	}
}

func (s *socket) ringAlarms() {
	now := time.Since(s.start)
	for c := s.nextAlarm(now); c != nil; c = s.nextAlarm(now) {
		c.alarmRang()
	}
}

// nextAlarm takes an alarm that is due or, if there is none, sets the timer for the next.
func (s *socket) nextAlarm(now time.Duration) *Conn {
	w := &s.work
	w.Lock()
	defer w.Unlock()
	if len(w.alarms) > 0 && w.alarms[0].at <= now {
		due := w.alarms[0]
		w.alarms.cancel(due)
		return due.conn
	}
	w.timerAt = reliable.Never
	s.setTimer()
	return nil
}

// flushAll is the writer. It returns once the socket is closed and has no work left.
func (s *socket) flushAll() {
	batch := s.newBatch(raknetwire.MaxRead)
	for s.awaitWork() {
		began := time.Since(s.start)
		n, finished := s.fill(batch)
		s.port.SendBatch(batch[:n])
		if finished != nil {
			finished.finish()
		}
		s.writeTime.Add(int64(time.Since(s.start) - began))
	}
}

// fill never waits for more datagrams. It stops early at a connection that has written its last.
func (s *socket) fill(batch []udpsock.Datagram) (filled int, finished *Conn) {
	for filled < len(batch) {
		c := s.nextReady()
		if c == nil {
			break
		}
		n, last := c.flush(batch[filled:])
		filled += n
		if last {
			return filled, c
		}
	}
	return filled, nil
}

func (s *socket) awaitWork() bool {
	s.work.Lock()
	defer s.work.Unlock()
	for s.work.ready.Len() == 0 && !s.work.closed {
		s.work.Wait()
	}
	return s.work.ready.Len() > 0
}

func (s *socket) nextReady() *Conn {
	s.work.Lock()
	defer s.work.Unlock()
	if s.work.ready.Len() == 0 {
		return nil
	}
	return s.work.ready.Pop()
}

// stopWriter is for when every connection has ended.
func (s *socket) stopWriter() {
	s.work.Lock()
	s.work.closed = true
	if s.work.timer != nil {
		s.work.timer.Stop()
	}
	s.work.Unlock()
	s.work.Signal()
}

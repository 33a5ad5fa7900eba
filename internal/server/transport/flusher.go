package transport

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// Writes are most of a busy server's work, and one costs the same whether it carries one packet or
// fifty. So the flusher times its writes of news. While they take a small share of the cores, each is
// made at once. Past that, clients wait their turn, and their news gathers meanwhile. So the wait is
// as long as the backlog, and the rest of the cores is left for requests and their answers.
const (
	// newsShare is the part of each core that writes may take before news waits.
	newsShare = 1.0 / 6
	// newsBurst is for how long an unused share is saved up.
	newsBurst = 40 * time.Millisecond
	// leastRest keeps the rounds long enough to be worth waking a thread for.
	leastRest = 2 * time.Millisecond

	// If a rest ends later than usualLateness, news loses latenessCost times the excess from its share.
	// That has a limit, since the whole machine may have been paused.
	usualLateness                  = 2 * time.Millisecond
	latenessCost, mostLatenessCost = 2, 40 * time.Millisecond

	// A write that seems quicker than leastWrite was left to a goroutine, as all are on Windows. One
	// that seems slower than mostWrite was interrupted.
	leastWrite, mostWrite = 4 * time.Microsecond, 100 * time.Microsecond

	// longRound is how many writes in a row a goroutine makes before it starts another to help.
	longRound = 128
	// shortRound is how many a client's own goroutine makes, before it goes back to its client.
	shortRound = 32
)

// An urgency is how soon a packet must be written.
type urgency uint8

const (
	none   urgency = iota
	news           // Nobody is waiting for it.
	answer         // It goes before all news.
)

// A flusher makes the writes of all TCP clients, and never waits for any of them. It has up
// to one goroutine for each core, and none while there is nothing to write.
type flusher struct {
	cores int

	mu             sync.Mutex // taken after a writer's
	answers, news  writerList
	workers        int
	paidUntil      time.Time     // when the share will have covered the news written so far
	unpaidAnswers  int           // written, and not yet counted against the share
	unpaidLateness time.Duration // the same for rests that have ended late
	resting        bool          // The share is spent, and news waits for the timer.
	restEnds       time.Time
	timer          *time.Timer
}

// add gives a writer a turn, in the place of any that it has. It wakes nobody if a batch is about to end.
func (f *flusher) add(w *writer, u urgency) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if u == answer {
		f.answers.moveToBack(w)
	} else {
		f.news.moveToBack(w)
	}
	if f.workers == 0 && f.hasWork() && w.batches.Load() == 0 {
		f.startWorker()
	}
}

func (f *flusher) hasWork() bool { return f.answers.first != nil || f.news.first != nil && !f.resting }

func (f *flusher) startWorker() {
	f.workers++
	go func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.work(math.MaxInt)
	}()
}

// batch runs a request, and then makes the writes on the caller's goroutine. To wake another thread for
// them would cost as much as a write. The count is that of the port's batches.
func (f *flusher) batch(count *atomic.Int32, request func()) {
	count.Add(1)
	defer func() {
		count.Add(-1)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.help(shortRound)
	}()
	request()
}

// help makes the caller a worker, if there is use for one more.
func (f *flusher) help(limit int) {
	if f.workers < f.cores && f.hasWork() {
		f.workers++
		f.work(limit)
	}
}

// buffers spares each of the short-lived workers an allocation.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// work writes until nothing is due. After limit writes it leaves the rest to another goroutine.
func (f *flusher) work(limit int) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for writes := 1; writes <= limit && f.hasWork(); writes++ {
		if writes%longRound == 0 && f.workers < f.cores {
			f.startWorker()
		}
		if w := f.answers.takeFirst(); w != nil {
			f.flush(w, buffer)
			f.unpaidAnswers = min(f.unpaidAnswers+1, longRound)
			continue
		}
		began := time.Now()
		f.flush(f.news.takeFirst(), buffer)
		f.charge(began, time.Since(began))
	}
	f.workers--
	if f.workers == 0 && f.hasWork() {
		f.startWorker()
	}
}

// flush lets go of the lock for the write.
func (f *flusher) flush(w *writer, buffer *[]byte) {
	f.mu.Unlock()
	defer f.mu.Lock()
	w.flush(buffer)
}

// charge counts a write of news against the share, and begins a rest if that is spent. Answers
// count too, since a server that makes many has less to spare. But each write of news pays for one
// at most, so that news keeps half of the share however many there are. Lateness is paid for in
// the same way, as up to three more writes, so news never stops.
func (f *flusher) charge(now time.Time, took time.Duration) {
	cost := time.Duration(float64(min(max(took, leastWrite), mostWrite)) / (newsShare * float64(f.cores)))
	forLateness := min(f.unpaidLateness, 3*cost)
	f.unpaidLateness -= forLateness
	if f.unpaidAnswers > 0 {
		f.unpaidAnswers--
		cost *= 2
	}
	debt := max(f.paidUntil.Sub(now), 0) + cost + forLateness
	f.paidUntil = now.Add(debt)
	if debt <= newsBurst || f.resting {
		return
	}
	rest := max(debt-newsBurst, leastRest)
	f.resting, f.restEnds = true, time.Now().Add(rest)
	if f.timer == nil {
		f.timer = time.AfterFunc(rest, f.endRest)
	} else {
		f.timer.Reset(rest)
	}
}

// endRest runs late if the cores are taken, as by a save, the garbage collector or another program. Requests have
// then been waiting too, so news stands back until they have caught up.
func (f *flusher) endRest() {
	f.mu.Lock()
	defer f.mu.Unlock()
	late := max(time.Since(f.restEnds)-usualLateness, 0)
	f.unpaidLateness = min(f.unpaidLateness+latenessCost*late, mostLatenessCost)
	f.resting = false
	f.help(math.MaxInt)
}

// A turn is a writer's place in a [writerList]. The flusher's lock guards it.
type turn struct {
	list           *writerList // nil if it is in none
	previous, next *writer
}

// A writerList is linked through its writers, so that a turn allocates nothing.
type writerList struct{ first, last *writer }

func (l *writerList) moveToBack(w *writer) {
	if w.turn.list != nil {
		w.turn.list.remove(w)
	}
	w.turn.list, w.turn.previous = l, l.last
	if l.last == nil {
		l.first = w
	} else {
		l.last.turn.next = w
	}
	l.last = w
}

// takeFirst returns nil if the list is empty.
func (l *writerList) takeFirst() *writer {
	w := l.first
	if w != nil {
		l.remove(w)
	}
	return w
}

func (l *writerList) remove(w *writer) {
	t := &w.turn
	if t.previous == nil {
		l.first = t.next
	} else {
		t.previous.turn.next = t.next
	}
	if t.next == nil {
		l.last = t.previous
	} else {
		t.next.turn.previous = t.previous
	}
	t.list, t.previous, t.next = nil, nil, nil
}

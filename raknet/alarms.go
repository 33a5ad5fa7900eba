package raknet

import (
	"container/heap"
	"time"
)

// An alarm is the time at which a connection next has work. The socket's lock guards it.
type alarm struct {
	conn  *Conn
	at    time.Duration // on the socket's clock
	index int           // in the heap, from 1; 0 while it is not set
}

// alarms is a heap with the earliest first. It lets all of a socket's connections share one timer.
type alarms []*alarm

func (h *alarms) set(a *alarm, at time.Duration) {
	a.at = at
	if a.index == 0 {
		heap.Push(h, a)
	} else {
		heap.Fix(h, a.index-1)
	}
}

func (h *alarms) cancel(a *alarm) {
	if a.index > 0 {
		heap.Remove(h, a.index-1)
	}
}

// The rest implements [heap.Interface].

func (h *alarms) Len() int           { return len(*h) }
func (h *alarms) Less(i, j int) bool { return (*h)[i].at < (*h)[j].at }

func (h *alarms) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i+1, j+1
}

func (h *alarms) Push(x any) {
	a := x.(*alarm)
	*h = append(*h, a)
	a.index = len(*h)
}

func (h *alarms) Pop() any {
	last := len(*h) - 1
	a := (*h)[last]
	(*h)[last], a.index = nil, 0
	*h = (*h)[:last]
	return a
}

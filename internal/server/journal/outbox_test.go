package journal_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/server/journal"
)

func TestAnOutboxKeepsOrderAroundItsHolds(t *testing.T) {
	var sent []string
	o := journal.NewOutbox(func(packet []byte) { sent = append(sent, string(packet)) }, 100, func() { t.Error("overflow") })
	o.Send([]byte("before"))
	first := o.Hold()
	o.Send([]byte("first"))
	second := o.Hold()
	o.Send([]byte("second"))
	third := o.Hold()
	o.Send([]byte("third"))

	second()
	want(t, "behind the first hold", sent, "before")
	first()
	want(t, "behind the third hold", sent, "before", "first", "second")
	third()
	o.Send([]byte("after"))
	want(t, "in the end", sent, "before", "first", "second", "third", "after")
}

func TestAnOutboxOverflowsOnlyByWhatItHoldsNow(t *testing.T) {
	overflows := 0
	o := journal.NewOutbox(func([]byte) {}, 10, func() { overflows++ })
	for range 5 {
		release := o.Hold()
		o.Send(make([]byte, 10))
		release()
	}
	o.Hold()
	o.Send(make([]byte, 10))
	o.Send(make([]byte, 1))
	if overflows != 1 {
		t.Errorf("%d overflows", overflows)
	}
}

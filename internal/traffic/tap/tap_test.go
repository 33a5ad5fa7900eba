package tap_test

import (
	"bytes"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/internal/traffic/tap/taptest"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func drain(w *tap.Watcher) (all []tap.Event, lost int) {
	w.Close()
	for events, n := w.Next(); events != nil; events, n = w.Next() {
		all, lost = append(all, events...), lost+n
	}
	return all, lost
}

func TestEachWatcherSeesWhatPassesWhileItWatches(t *testing.T) {
	var on tap.Tap
	pair := taptest.TCP(t, &on, "game")
	early := on.Watch()
	pair.Send(t, wire.Client, []byte("hello"))
	pair.Send(t, wire.Server, []byte("yes?"))
	late := on.Watch()
	earlyEvents, _ := drain(early)
	pair.Send(t, wire.Server, []byte("bye"))
	check(t, pair.Server.Close())
	lateEvents, _ := drain(late)

	same := func(a, b tap.Event) bool {
		return a.From == b.From && bytes.Equal(a.Data, b.Data) && a.Offset == b.Offset &&
			a.Past == b.Past && a.Passed == b.Passed && a.End == b.End &&
			a.Flow.Protocol == "game" && a.Flow.Client.String() == pair.Client.LocalAddr().String()
	}
	if !slices.EqualFunc(earlyEvents, []tap.Event{
		{From: wire.Client, Data: []byte("hello")},
		{From: wire.Server, Data: []byte("yes?")},
	}, same) {
		t.Errorf("the early watcher saw %+v", earlyEvents)
	}
	if !slices.EqualFunc(lateEvents, []tap.Event{
		{From: wire.Client, Data: []byte("hello"), Past: true, Passed: [2]int64{5, 4}},
		{From: wire.Server, Data: []byte("bye"), Offset: 4},
		{From: wire.Server, End: true},
	}, same) {
		t.Errorf("the late watcher saw %+v", lateEvents)
	}
}

func TestAWatcherThatDoesNotReadHoldsUpNothing(t *testing.T) {
	const megabytes = 40
	var on tap.Tap
	w, pair := on.Watch(), taptest.TCP(t, &on, "game")
	for range megabytes {
		pair.Send(t, wire.Server, make([]byte, 1<<20))
	}
	check(t, pair.Server.Close())
	events, lost := drain(w)
	if kept := len(events) - 1; kept != 32 || lost != (megabytes-kept)<<20 || !events[kept].End {
		t.Errorf("%d events were kept and %d bytes lost", len(events), lost)
	}
}

func TestWatchersAgreeOnTheTime(t *testing.T) {
	var on tap.Tap
	a, b := on.Watch(), on.Watch()
	taptest.TCP(t, &on, "game").Send(t, wire.Client, []byte("hello"))
	first, _ := drain(a)
	second, _ := drain(b)
	if first[0].Time.IsZero() || !first[0].Time.Equal(second[0].Time) {
		t.Errorf("one has %v, and the other %v", first[0].Time, second[0].Time)
	}
}

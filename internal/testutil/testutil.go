// Package testutil has what the tests of all packages share.
package testutil

import (
	"reflect"
	"testing"
	"time"
)

// Timeout is how long a test waits for something that must happen. It is long, since only a
// test that is about to fail waits it out.
const Timeout = 90 * time.Second

const pollPeriod = 5 * time.Millisecond

// Eventually returns once holds is true. After [Timeout] it fails the test with what, which
// completes "gave up waiting until".
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !poll(holds) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

// EventuallyEqual returns once get gives want, and fails the test after [Timeout].
func EventuallyEqual[T any](t testing.TB, get func() T, want T) {
	t.Helper()
	if !poll(func() bool { return reflect.DeepEqual(get(), want) }) {
		t.Fatalf("got %+v, want %+v", get(), want)
	}
}

func poll(holds func() bool) bool {
	for deadline := time.Now().Add(Timeout); !holds(); time.Sleep(pollPeriod) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// SkipIfShort skips a slow test under go test -short.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped under -short, since it is slow")
	}
}

package account

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const hashTime = 50 * time.Millisecond

// attempt returns how long a guess had to wait, in simulated time.
func attempt(t *testing.T, g *gate, from netip.Addr, right bool) (waited time.Duration) {
	start := time.Now()
	err := g.try(t.Context(), from, func() bool {
		waited = time.Since(start)
		time.Sleep(hashTime)
		return right
	})
	if err != nil {
		t.Error(err)
	}
	return waited
}

func defaultGate() *gate { return newGate(DefaultOptions().Hashers, DefaultOptions().FreeFailures) }

func failTenTimes(t *testing.T, g *gate, from netip.Addr) {
	t.Helper()
	for range 10 {
		equal(t, attempt(t, g, from, false), 0)
	}
}

func TestTenFailuresInAMinuteAreFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := defaultGate()
		for range 20 {
			equal(t, attempt(t, g, abroad, true), 0)
		}
		failTenTimes(t, g, abroad)
		equal(t, attempt(t, g, abroad, false), time.Second)
		equal(t, attempt(t, g, abroad, true), time.Second)
		equal(t, attempt(t, g, home, true), 0)

		time.Sleep(time.Minute)
		failTenTimes(t, g, abroad)
		time.Sleep(time.Minute)
		attempt(t, g, home, false)
		equal(t, len(g.addresses), 1) // The other is forgotten.
	})
}

func TestOneHouseholdIsOneAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := defaultGate()
		failTenTimes(t, g, netip.MustParseAddr("2001:db8::1"))
		failTenTimes(t, g, abroad)
		for address, want := range map[string]time.Duration{
			"2001:db8::2": time.Second, "2001:db8:0:1::1": 0, "::ffff:" + abroad.String(): time.Second,
		} {
			equal(t, attempt(t, g, netip.MustParseAddr(address), true), want)
		}
	})
}

func TestABurstOfGuessesHardlyHoldsUpOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := defaultGate()
		var burst sync.WaitGroup
		defer burst.Wait()
		for range 256 {
			burst.Go(func() { attempt(t, g, abroad, false) })
		}
		synctest.Wait()
		if waited := attempt(t, g, home, true); waited > 10*hashTime {
			t.Errorf("behind the burst, a login waited %v", waited)
		}
		time.Sleep(longestDelay) // The slowed guesses are now being hashed.
		equal(t, attempt(t, g, home, true), 0)
	})
}

func TestTwoPasswordsAreHashedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := defaultGate()
		ctx, hangUp := context.WithCancel(t.Context())
		var begun, givenUp atomic.Int32
		for range 50 {
			go func() {
				err := g.run(ctx, func() {
					begun.Add(1)
					<-t.Context().Done()
				})
				if err != nil {
					givenUp.Add(1)
				}
			}()
		}
		synctest.Wait()
		hangUp()
		synctest.Wait()
		equal(t, [2]int32{begun.Load(), givenUp.Load()}, [2]int32{2, 48})
	})
}

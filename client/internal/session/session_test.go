package session_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

func nothing() {}

func TestExpectCannotMissAQuickAnswer(t *testing.T) {
	s, answer := session.New(nothing), zhelper.NewPing()
	got, err := session.Expect[*zhelper.Ping](t.Context(), s, func() error {
		s.Deliver(zhelper.NewDisconnect(), nothing)
		s.Deliver(answer, nothing)
		s.End(errors.New("that was the last message"))
		s.Finish()
		return nil
	})
	if got != answer || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAMessageDoesNotAnswerARequestThatCameAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, result := session.New(nothing), make(chan error)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		s.Deliver(zhelper.NewPing(), func() {
			go func() {
				_, err := s.Await(ctx, func() error { return nil }, func(wire.Message) bool { return true })
				result <- err
			}()
			synctest.Wait()
		})
		if err := <-result; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestUntilTestsAgainAfterEachMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, messages := session.New(nothing), 0
		go func() {
			for range 3 {
				synctest.Wait()
				s.Deliver(zhelper.NewPing(), func() { messages++ })
			}
		}()
		if err := s.Until(t.Context(), func() bool { return messages == 3 }); err != nil {
			t.Error(err)
		}
	})
}

func TestWaitGivesTheFirstReasonUnlessTheOwnerClosed(t *testing.T) {
	lost := errors.New("lost")
	hangUps := 0
	broken, closed := session.New(func() { hangUps++ }), session.New(nothing)
	broken.End(lost)
	broken.Close()
	broken.Finish()
	closed.Close()
	closed.End(lost)
	closed.Finish()
	if !errors.Is(broken.Wait(), lost) || closed.Wait() != nil || hangUps == 0 {
		t.Errorf("got %v and %v, after %d hang-ups", broken.Wait(), closed.Wait(), hangUps)
	}
	if err := broken.Until(t.Context(), func() bool { return false }); !errors.Is(err, lost) {
		t.Errorf("Until gave %v", err)
	}
}

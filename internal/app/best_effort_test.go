package app

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// forbidden is a game whose port this user cannot have.
type forbidden struct{ host.Service }

func (forbidden) Listen(context.Context, *transport.Network, host.Router) error {
	return transport.ErrPortForbidden
}

func TestOnlyABestEffortGoesOnWithoutAForbiddenPort(t *testing.T) {
	for _, bestEffort := range []bool{false, true} {
		a := New()
		a.Network.RandomPorts, a.BestEffort = true, bestEffort
		other, left := &a.Games[0], &a.Games[1]
		left.Service = forbidden{left.Service}

		err := a.Start(t.Context(), t.TempDir(), []string{other.Name, left.Name}, slog.New(slog.DiscardHandler))
		if !bestEffort && !errors.Is(err, transport.ErrPortForbidden) {
			t.Errorf("asked for by name, the game gave %v", err)
		}
		if bestEffort && (err != nil || len(a.LeftOut) != 1 || len(other.Endpoints()) == 0 || len(left.Endpoints()) > 0) {
			t.Errorf("a best effort gave %v, and left out %v", err, a.LeftOut)
		}
		if err := a.Close(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

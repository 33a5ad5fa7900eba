package follow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/games/zhelper/world"
)

// gracePeriod is how long an emulator may fail before it counts as gone. A reading fails
// now and then, as when it meets the script in the middle of a write.
const gracePeriod = 2 * time.Second

// An emulator gives the game's memory.
type emulator interface {
	fmt.Stringer
	read(context.Context) (memory, error)
}

// A watcher finds a running emulator, and keeps track of where its game is.
type watcher struct {
	emulators []emulator
	now       func() time.Time

	current  emulator // nil while none runs
	lastRead time.Time
	memory   memory
	sighting world.Sighting
}

// poll brings the sighting up to date. An error says what each emulator lacks.
func (w *watcher) poll(ctx context.Context) error {
	if w.current != nil {
		if w.read(ctx, w.current) == nil || w.now().Sub(w.lastRead) < gracePeriod {
			return nil
		}
		w.current, w.memory, w.sighting = nil, nil, nowhere
	}
	var problems []string
	for _, e := range w.emulators {
		err := w.read(ctx, e)
		if err == nil {
			w.current = e
			return nil
		}
		problems = append(problems, fmt.Sprintf("%s: %v", e, err))
	}
	return errors.New(strings.Join(problems, ". Or "))
}

// read believes new memory only if a second reading agrees. One whose parts came from
// before and after the load of a saved state would open a map for a dungeon that does not exist.
func (w *watcher) read(ctx context.Context, e emulator) error {
	m, err := e.read(ctx)
	if err != nil {
		return err
	}
	w.lastRead = w.now()
	if maps.Equal(m, w.memory) {
		return nil
	}
	if again, err := e.read(ctx); err == nil && maps.Equal(m, again) {
		w.memory, w.sighting = m, m.sighting(w.sighting)
	}
	return nil
}

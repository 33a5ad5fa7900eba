package app

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/server/httpapi"
)

const (
	samplePeriod = 2 * time.Second
	keptSamples  = int(time.Hour/samplePeriod) + 1
)

// A sample has the counts of every running game, at one moment.
type sample struct {
	Number int                   `json:"number"` // from 1 up
	Time   time.Time             `json:"time"`
	Games  map[string]gameSample `json:"games"`
}

type gameSample struct {
	Players       int   `json:"players"`
	BytesReceived int64 `json:"bytes_received"`
	BytesSent     int64 `json:"bytes_sent"`
	Errors        int64 `json:"errors"`
}

// A history is the last hour, so that a page has something to draw when it opens.
type history struct {
	mu      sync.Mutex
	samples []sample // oldest first
	taken   int
}

func (h *history) add(games map[string]gameSample) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.taken++
	h.samples = append(h.samples, sample{h.taken, time.Now().UTC().Truncate(time.Millisecond), games})
	h.samples = h.samples[max(len(h.samples)-keptSamples, 0):]
}

func (h *history) list(r *http.Request) (any, error) {
	after, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("after"), "0"))
	if err != nil || after < 0 {
		return nil, httpapi.Errorf(http.StatusBadRequest, "after is the number of a sample, or 0")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(append([]sample{}, h.samples...), func(s sample) bool { return s.Number <= after }), nil
}

func (a *App) keepHistory(ctx context.Context) {
	for ticks := time.Tick(samplePeriod); ; {
		a.history.add(a.sample())
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

func (a *App) sample() map[string]gameSample {
	games := make(map[string]gameSample)
	for _, game := range a.running() {
		traffic := a.Network.Traffic(game.Name)
		s := gameSample{Players: game.PlayerCount(), BytesReceived: traffic.BytesReceived, BytesSent: traffic.BytesSent}
		for _, count := range traffic.Errors {
			s.Errors += count
		}
		games[game.Name] = s
	}
	return games
}

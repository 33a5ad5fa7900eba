package inspector

import (
	"context"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic"
)

func TestASearchStopsBetweenAnyTwoMessagesAndLosesNone(t *testing.T) {
	const messages = 2*blockMessages + 5
	h := &history{limit: captureLimit}
	var want []int
	for i := range messages {
		h.add(&traffic.Message{Connection: &traffic.Connection{ID: 1 + i%2, Protocol: payloads()}})
		if i%2 == 0 {
			want = append(want, i+1)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	s := &search{query: query{connection: 1}}
	if f := s.advance(ended, h, 3); f.next != 2 {
		t.Fatalf("with no time left, it has tried %d messages", f.next-1)
	}
	for range blockMessages + 9 {
		s.advance(ended, h, 3)
	}
	if f := s.advance(t.Context(), h, 3); !slices.Equal(f.ids, want) {
		t.Errorf("it has found %d messages, and not %d", len(f.ids), len(want))
	}
}

package inspector

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// trialBudget is how long an edit is tried before the answer tells how far that has come.
const trialBudget = 8 * time.Second

// maxTrialChanges is how many of the commonest a trial lists.
const maxTrialChanges = 50

// A trial says how an edited schema reads all the kept messages of its protocol.
type trial struct {
	Tried int `json:"tried"`
	// Unfinished says that the time ran out before the last message.
	Unfinished bool `json:"unfinished,omitempty"`
	// Before and After count the messages by their outcomes.
	Before  map[string]int `json:"before"`
	After   map[string]int `json:"after"`
	Changes []*trialChange `json:"changes"`
}

// A reading is a message's name, and its outcome: "decoded", "marked", "failed" or "unknown".
type reading struct {
	Message string `json:"message"`
	Outcome string `json:"outcome"`
}

// A trialChange is the messages that the edit reads otherwise in the same way.
type trialChange struct {
	Before reading `json:"before"`
	After  reading `json:"after"`
	Count  int     `json:"count"`
	First  int     `json:"first"` // the id of one
}

func readingOf(m *traffic.Message) reading {
	switch tree := m.Tree(); {
	case tree.Err != nil:
		return reading{m.Name, "failed"}
	case m.Name == dynamic.UnknownName:
		return reading{m.Name, "unknown"}
	case tree.Root.HoldsMark():
		return reading{m.Name, "marked"}
	}
	return reading{m.Name, "decoded"}
}

func (in *Inspector) try(r *http.Request) (any, error) {
	var edit schemaEdit
	if err := readWorkbenchRequest(r, &edit); err != nil {
		return nil, err
	}
	codec, err := in.codecFor(edit)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	ctx, cancel := context.WithTimeout(r.Context(), trialBudget)
	defer cancel()

	t := &trial{Before: map[string]int{}, After: map[string]int{}}
	changes := map[[2]reading]*trialChange{}
	edited := &traffic.Connection{Protocol: &traffic.Protocol{Codec: codec}}
	var scratch traffic.Scratch
	for id, m := range in.history.snapshot().all() {
		if m.Connection.Protocol.Name() != edit.Protocol {
			continue
		} else if ctx.Err() != nil {
			t.Unfinished = true
			break
		}
		before := readingOf(scratch.Load(m))
		again := scratch.Reread(m, edited)
		if before.Outcome == "unknown" {
			again.Bytes = firstMessage(&again)
		}
		after := readingOf(scratch.Load(&again))
		t.Tried++
		t.Before[before.Outcome]++
		t.After[after.Outcome]++
		if key := [2]reading{before, after}; before != after {
			changes[key] = cmp.Or(changes[key], &trialChange{Before: before, After: after, First: id})
			changes[key].Count++
		}
	}
	t.Changes = slices.AppendSeq([]*trialChange{}, maps.Values(changes))
	slices.SortFunc(t.Changes, func(a, b *trialChange) int { return cmp.Or(b.Count-a.Count, a.First-b.First) })
	t.Changes = t.Changes[:min(len(t.Changes), maxTrialChanges)]
	return t, nil
}

// firstMessage leaves out the bytes that an id of unknown size has taken from later messages.
func firstMessage(m *traffic.Message) []byte {
	for first := range m.Connection.Protocol.Codec.Split(m.Bytes, m.Context()) {
		return first
	}
	return m.Bytes
}

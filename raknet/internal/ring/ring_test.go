package ring

import (
	"math/rand/v2"
	"testing"
)

func TestQueueIsLikeASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var q Queue[int]
	var model []int
	for i := range 10_000 {
		if growing := i/500%2 == 0; len(model) == 0 || growing == (random.IntN(4) > 0) {
			q.Push(i)
			model = append(model, i)
		} else if got := q.Pop(); got != model[0] {
			t.Fatalf("step %d: popped %d, want %d", i, got, model[0])
		} else {
			model = model[1:]
		}
		q.Trim()
		if q.Len() != len(model) || len(model) == 0 && q.items != nil {
			t.Fatalf("step %d: %d items in room for %d, want %d", i, q.Len(), len(q.items), len(model))
		}
		if last := len(model) - 1; last >= 0 && *q.At(last) != model[last] {
			t.Fatalf("step %d: the last is %d, want %d", i, *q.At(last), model[last])
		}
	}
}

func TestAnEmptyQueueKeepsOnlyALittleRoom(t *testing.T) {
	for burst, want := range map[int]int{keptItems: keptItems, keptItems + 1: 0} {
		var q Queue[int]
		for i := range burst {
			q.Push(i)
		}
		for range burst {
			q.Pop()
		}
		if len(q.items) != want {
			t.Errorf("after %d items it kept room for %d", burst, len(q.items))
		}
	}
}

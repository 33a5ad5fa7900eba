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

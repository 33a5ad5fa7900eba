package diff

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// tokensOf makes a token of each word. Its first letter is its kind, and the others are its values.
func tokensOf(words []string) (tokens []token) {
	for _, word := range words {
		t := token{kind: uint64(word[0])}
		for i, letter := range []byte(word) {
			t.sum = t.sum<<8 | uint64(letter)
			t.traits[i%2] |= 1 << (letter % 64)
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"", "", ""},
		{"A B", "", "-A -B"},
		{"A B C", "A C", "A -B C"},
		{"A C", "A B C", "A +B C"},
		{"A B1 C", "A B2 C", "A B1>B2 C"},
		{"A B C", "A D C", "A -B +D C"},
		{"A B C D", "B C D A", "~A B C D"},
		{"A1 A2", "A2 A1", "~A1 A2"},
		{"A1 A2 A3", "A8 A9 A1", "+A8 +A9 A1 -A2 -A3"},
		{"A Bcde A", "A Bxyz Bcdf Buvw A", "A +Bxyz Bcde>Bcdf +Buvw A"},
	} {
		a, b := strings.Fields(c.a), strings.Fields(c.b)
		var got []string
		for _, e := range match(tokensOf(a), tokensOf(b)) {
			switch {
			case e.b == none:
				got = append(got, "-"+a[e.a])
			case e.a == none:
				got = append(got, "+"+b[e.b])
			case e.moved:
				got = append(got, "~"+a[e.a])
			case a[e.a] != b[e.b]:
				got = append(got, a[e.a]+">"+b[e.b])
			default:
				got = append(got, a[e.a])
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q against %q gave %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func checkEdits(t *testing.T, a, b []token, edits []edit) (same int) {
	t.Helper()
	nextA, lastB, seenB := 0, none, map[int]bool{}
	for _, e := range edits {
		if e.a != none {
			if e.a != nextA {
				t.Fatalf("index %d of a comes in the place of %d", e.a, nextA)
			}
			nextA++
		}
		if e.b == none {
			continue
		} else if seenB[e.b] || !e.moved && e.b < lastB {
			t.Fatalf("index %d of b comes twice, or out of order", e.b)
		}
		seenB[e.b] = true
		if !e.moved {
			lastB = e.b
		}
		switch {
		case e.a == none:
		case a[e.a].kind != b[e.b].kind || e.moved && a[e.a] != b[e.b]:
			t.Fatalf("%v is paired with %v", a[e.a], b[e.b])
		case a[e.a] == b[e.b] && !e.moved:
			same++
		}
	}
	if nextA != len(a) || len(seenB) != len(b) {
		t.Fatalf("the edits have %d of %d, and %d of %d", nextA, len(a), len(seenB), len(b))
	}
	return same
}

func TestMatchAccountsForEveryToken(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 400 {
		size, values := 12, 1+random.Uint64N(20)
		if round%100 == 0 {
			size, values = 6*maxCost, 3000
		}
		var sides [2][]token
		for i := range sides {
			for range random.IntN(size) {
				value := random.Uint64N(values)
				sides[i] = append(sides[i], token{value % 3, value, traits{value}})
			}
		}
		checkEdits(t, sides[0], sides[1], match(sides[0], sides[1]))
	}
}

func TestALongRunOnOneSideLeavesTheRestInStep(t *testing.T) {
	var a, b []token
	for i := range uint64(10 * maxCost) {
		b = append(b, token{sum: i})
		if i < maxCost || i >= 6*maxCost {
			a = append(a, token{sum: i})
		}
	}
	if same := checkEdits(t, a, b, match(a, b)); same != len(a) {
		t.Errorf("%d of %d are in step", same, len(a))
	}
}

func FuzzMatch(f *testing.F) {
	f.Add([]byte("abcabba"), []byte("cbabac"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var sides [2][]token
		for i, values := range [][]byte{first, second} {
			for _, v := range values {
				sides[i] = append(sides[i], token{uint64(v % 3), uint64(v), traits{uint64(v)}})
			}
		}
		checkEdits(t, sides[0], sides[1], match(sides[0], sides[1]))
	})
}

package names_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/server/names"
)

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"Sam", "sAM", true},
		{"Sam", "ſam", true},
		{"ΟΔΥΣΣΕΥΣ", "οδυσσευς", true},
		{"Straße", "STRASSE", true},
		{"Ren\u00e9", "Rene\u0301", true},
		{"Sam", "Ｓａｍ", true},
		{"René", "Rene", false},
		{"Sam", "S am", false},
	} {
		if got := names.Equal(test.a, test.b); got != test.want {
			t.Errorf("Equal(%q, %q) = %v", test.a, test.b, got)
		}
	}
}

package cdclient_test

import (
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

func unlocked(prerequisites string) bool {
	states := map[int32]lu.MissionState{1: lu.MissionStateComplete, 2: lu.MissionStateComplete, 3: lu.MissionStateActive}
	return cdclient.Mission{Prerequisites: prerequisites}.Unlocked(func(id int32) lu.MissionState { return states[id] })
}

func TestPrerequisites(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {"", " ", "0", "1", "1,2", " 1 & 2 ", "9|1", "1|9", "3:2", "1|9,9", "(9|1),2", "((1))"},
		false: {"3", "9", "1,9", "9,1", "9|3", "1:2", "9,9|1", "(1|9),9",
			"1|", "(1", "1)", "1 2", "1|x", "1|:", "1|4294967297", "1|1:", strings.Repeat("1,", 3000) + "1"},
	} {
		for _, text := range texts {
			if unlocked(text) != want {
				t.Errorf("%.40q is met: %t, want %t", text, !want, want)
			}
		}
	}
}

func FuzzPrerequisites(f *testing.F) {
	f.Add("(9|1),3:2")
	f.Fuzz(func(t *testing.T, text string) {
		if unlocked(text) && len(text) < 4000 && strings.ContainsAny(text, "0123456789") && !unlocked("9|("+text+")") {
			t.Fatalf("%q is met, but not in brackets", text)
		}
	})
}

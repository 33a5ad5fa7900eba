package inspector_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

// compared has a changed login, 500 equal steps, and a line of speech that B lacks.
func compared(t *testing.T) site {
	steps := slices.Repeat([]string{step}, 500)
	both := [2]*diff.Recording{{Name: "a.pcap"}, {Name: "b.pcap"}}
	for i, messages := range [][]string{
		slices.Concat([]string{login}, steps, []string{"03 03 3c623e"}),
		slices.Concat([]string{strings.TrimSuffix(login, "03") + "04"}, steps),
	} {
		f := &feed{handler: &traffic.Handler{Message: both[i].Add}, readers: map[int]*traffic.Reader{}}
		for _, hex := range messages {
			f.send(1, hex)
		}
	}
	return mount(t, inspector.ForComparison(diff.Compare(both[0], both[1], diff.Options{})))
}

func TestComparisonMasksSecretsAndRefusesOtherLines(t *testing.T) {
	s := compared(t)
	for route, shows := range map[string]bool{"lines?count=5": false, "lines/1": false, "lines/1?reveal=true": true} {
		if answer := s.text("comparison/" + route); strings.Contains(answer, "hunter2") != shows {
			t.Errorf("%s: %s", route, answer)
		}
	}
	for _, index := range []string{"0", "-1", "503", "x"} {
		if status, answer := s.call(http.MethodGet, "comparison/lines/"+index, ""); status != http.StatusNotFound {
			t.Errorf("line %s: %d %s", index, status, answer)
		}
	}
}

func TestComparisonPage(t *testing.T) {
	p := compared(t).open(inspector.ComparisonPage)
	p.waitAll(".counts .outcome", "1 different 1 missing 500 same")
	p.waitAll(".change code", "lane 3 lane 4")
	p.waitNoPassword()

	p.Press("Next difference")
	p.WaitText(".line.missing[aria-selected=true]", "<b>")
	p.WaitText(".both", "B has no such message.")

	p.Press("Only differences")
	p.waitAll(".rows .name", "Login Login Say")
	p.Press("Previous")
	p.WaitFor(".line.different[aria-selected=true]")
}

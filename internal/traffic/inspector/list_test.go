package inspector_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

func TestListSelects(t *testing.T) {
	s, f := growing(t, newToyInspector())
	for i := range 3000 { // Pings have odd ids, and count from 0.
		f.send(1+i%3, fmt.Sprintf("02 %08x", i))
		f.send(1, step)
	}
	for query, want := range map[string][]int{
		"count=3":                                        {5998, 5999, 6000},
		"count=3&start=0":                                {1, 2, 3},
		"count=3&start=1023":                             {1024, 1025, 1026},
		"count=3&start=999999":                           {5998, 5999, 6000},
		"count=3&around=2000":                            {1999, 2000, 2001},
		"count=3&around=2000&hide=toy.Step":              {1999, 2001, 2003},
		"count=3&start=0&connection=2":                   {3, 9, 15},
		"after=10&until=12":                              {11, 12},
		"after=12&until=10":                              nil,
		"hide=toy.Step,toy.Ping":                         nil,
		"count=1&hide=other.Step":                        {6000},
		"filter=" + url.QueryEscape("count in [5,2999]"): {11, 5999},
	} {
		if got := idsOf(s.list(query)); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", query, got, want)
		}
	}

	f.send(1, step)
	if l := s.list("until=5990&hide=toy.Ping"); l.End != 2995 || l.Later != 6 || l.Kept != 6001 {
		t.Errorf("paused: %d rows, %d later, %d kept", l.End, l.Later, l.Kept)
	}
	row := s.list("count=1").Rows[0]
	if got := fmt.Sprint(row.Time, row.Preview); got != "2001-02-03 04:05:12.001000[[running true] [facing 5] [x 500] [y 7]]" {
		t.Errorf("the last row is %s", got)
	}
}

func TestRingDropsTheOldestAndSaysHowMany(t *testing.T) {
	in := newToyInspector()
	in.SetLimit(512 << 10)
	s, f := growing(t, in)
	f.send(2, login)
	for range 3000 {
		f.send(1, ping)
	}
	before := s.list("filter=Ping&start=2900&count=1")
	for range 2000 {
		f.send(1, ping)
	}

	l := s.list("filter=Ping&start=0&count=1")
	if l.Dropped == 0 || l.Dropped+l.Kept != 5001 || l.Rows[0].ID != l.Dropped+1 || l.End-l.First != l.Kept {
		t.Errorf("after 5001 messages: %+v", l)
	}
	if after := s.list("filter=Ping&start=2900&count=1"); after.Rows[0].ID != before.Rows[0].ID {
		t.Errorf("position 2900 was message %d, and is now %d", before.Rows[0].ID, after.Rows[0].ID)
	}
	if sum := ask[inspector.Summary](s, "inspector"); len(sum.Kinds) != 1 || sum.Kinds[0].Count != l.Kept ||
		len(sum.Connections) != 1 {
		t.Errorf("the summary counts what is gone: %+v", sum)
	}
	if status, answer := s.call(http.MethodGet, "inspector/messages/1", ""); status != http.StatusNotFound {
		t.Errorf("a dropped message: %d %s", status, answer)
	}

	large := append([]byte{9}, make([]byte, 200<<10)...)
	for range 50 {
		f.sendBytes(1, large)
	}
	if l := s.list("count=0"); l.Kept > 6 {
		t.Errorf("it keeps %d messages of 200 KiB", l.Kept)
	}
}

func TestExportIsDecodesJSONLines(t *testing.T) {
	s := withMessages(t, ping, step, ping, step, step)
	want := `{"time":"2001-02-03T04:05:06.004Z","connection":1,"protocol":"toy","from":"client","message":"Step","size":5,` +
		`"fields":{"running":true,"facing":5,"x":500,"y":7}}` + "\n"
	if got := s.text("inspector/export?filter=Step&after=2&until=4"); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if got := strings.Count(s.text("inspector/export"), "\n"); got != 5 {
		t.Errorf("all of it is %d lines", got)
	}
}

func TestFilterCheckGivesCompletionsAndTheMistake(t *testing.T) {
	s := withMessages(t, step)
	a := ask[inspector.FilterCheck](s, "inspector/filter", map[string]string{"before": `text == "é" or Step.fa`, "after": " > 1"})
	if len(a.Completions) != 1 || a.Completions[0].Text != "facing" ||
		a.Completions[0].Doc != "Clockwise from north." || a.From != 20 {
		t.Errorf("completions: %+v", a)
	}
	if a.Mistake == nil || a.Mistake.From != 20 || a.Mistake.To != 22 {
		t.Errorf("mistake: %+v", a.Mistake)
	}
}

func TestFailureOfReadingIsANotice(t *testing.T) {
	in := newToyInspector()
	in.Read("cut.pcap", func(*traffic.Handler) error { return errors.New("it is cut short") })
	s := mount(t, in)
	for s.list("").Growing {
		continue
	}
	if sum := ask[inspector.Summary](s, "inspector"); len(sum.Notices) != 1 ||
		sum.Notices[0].Text != "it is cut short" || !sum.Notices[0].Lost {
		t.Errorf("notices: %+v", sum.Notices)
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := withMessages(t, step)
	for _, c := range []struct{ route, body, want string }{
		{"inspector/messages?start=-1", "", "start is a whole number"},
		{"inspector/messages?until=9223372036854775807", "", "until is a whole number"},
		{"inspector/messages?count=501", "", "count is at most 500"},
		{"inspector/messages?reveal=please", "", "reveal is true or false"},
		{"inspector/messages?hide=Step", "", "GAME.MESSAGE"},
		{"inspector/export?filter=facin", "", "facing"},
		{"inspector/messages/x", "", "there is no message x"},
		{"inspector/messages/1?reveal=please", "", "reveal is true or false"},
		{"workbench/schemas/quake", "", "there is no protocol"},
		{"workbench/decode", `{"from":"both"}`, "from is"},
		{"workbench/decode", `{"from":"client"}`, "give a protocol"},
		{"workbench/decode", `{"schema":""}`, "unknown field"},
	} {
		method := http.MethodGet
		if c.body != "" {
			method = http.MethodPost
		}
		if status, answer := s.call(method, c.route, c.body); status/100 != 4 || !strings.Contains(answer, c.want) {
			t.Errorf("%s %s: %d %s", c.route, c.body, status, answer)
		}
	}
}

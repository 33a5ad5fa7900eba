package filter

import (
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
)

// A moment is a message's time, or one that a filter gives. Its year is 0 if it has no date.
type moment struct {
	time.Time
	// end is the first time that a filter would have written differently. It is zero for a message's.
	end time.Time
}

const timeAdvice = `write a time as "03:44:25", "2026-12-30 03:44:25.5" or "2026-12-30T03:44:25Z"`

// sortableTime is a message's time as text, which is what contains and matches look at.
const sortableTime = "2006-01-02T15:04:05.000000000Z"

func timeOf(m *traffic.Message) value {
	if m.Time.IsZero() {
		return value{}
	}
	t := m.Time.UTC()
	return value{kinds: textual | temporal, text: strings.TrimPrefix(t.Format(sortableTime), "0000-01-01T"),
		moment: &moment{Time: t}}
}

// timeForms are the layouts that a filter may use, each with the size of its last unit.
var timeForms = []struct {
	layout              string
	years, months, days int
	clock               time.Duration
}{
	{layout: "2006", years: 1},
	{layout: "2006-01", months: 1},
	{layout: "2006-01-02", days: 1},
	{layout: "2006-01-02T15", clock: time.Hour},
	{layout: "2006-01-02T15:04", clock: time.Minute},
	{layout: "2006-01-02T15:04:05", clock: time.Second},
	{layout: "15:04", clock: time.Minute},
	{layout: "15:04:05", clock: time.Second},
}

// parseMoment reads a time as the inspector, decode's text or its JSON show one, or the
// start of any of those. Without a zone it is in UTC.
func parseMoment(text string) (*moment, bool) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, form := range timeForms {
		t, err := time.Parse(form.layout, text)
		if err != nil {
			t, err = time.Parse(form.layout+"Z07:00", text)
		}
		if err != nil {
			continue
		}
		unit := form.clock
		if _, fraction, ok := strings.Cut(text, "."); ok {
			for range len(fraction) - len(strings.TrimLeft(fraction, "0123456789")) {
				unit = max(unit/10, 1)
			}
		}
		return &moment{t, t.AddDate(form.years, form.months, form.days).Add(unit)}, true
	}
	return nil, false
}

// since returns how long after m a time is. If either has no date, only the clocks count.
func (m *moment) since(t time.Time) time.Duration {
	if t.Year() > 0 && m.Year() > 0 {
		return t.Sub(m.Time)
	}
	const day = 24 * time.Hour
	return t.Sub(t.Truncate(day)) - m.Sub(m.Truncate(day))
}

// covers reports whether a time is m, as far as m's digits go.
func (m *moment) covers(t time.Time) bool {
	return m.since(t) >= 0 && m.since(t) < max(m.end.Sub(m.Time), 1)
}

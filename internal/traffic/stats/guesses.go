package stats

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/guess"
)

// maxGuesses bounds the ids that get a guess, since misread bytes can have any number of them.
const maxGuesses = 256

// Guesses proposes a layout for each id that the schema lacks.
type Guesses struct {
	samples map[guess.Subject]*guess.Samples
	leftOut int // messages
}

// Add implements [Counter].
func (g *Guesses) Add(m *traffic.Message) {
	guess.Unknowns(m, func(subject guess.Subject, n *dynamic.Node) {
		if g.samples == nil {
			g.samples = map[guess.Subject]*guess.Samples{}
		}
		if g.samples[subject] == nil {
			if len(g.samples) == maxGuesses {
				g.leftOut++
				return
			}
			g.samples[subject] = &guess.Samples{Subject: subject}
		}
		g.samples[subject].Add(m.Connection.ID, n)
	})
}

// reports puts the commonest id first.
func (g *Guesses) reports() (reports []guess.Report) {
	for _, samples := range g.samples {
		reports = append(reports, samples.Report())
	}
	slices.SortFunc(reports, func(a, b guess.Report) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Protocol, b.Protocol), cmp.Compare(a.Name, b.Name))
	})
	return reports
}

// WriteText implements [Counter]. What it writes can be appended to the schema.
func (g *Guesses) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, report := range g.reports() {
		text.WriteString("\n" + report.Draft)
	}
	if g.samples == nil {
		text.WriteString("// No message has an unknown id.\n")
	} else if g.leftOut > 0 {
		fmt.Fprintf(&text, "\n// There are more than %d unknown ids. %d messages of the others are left out.\n",
			maxGuesses, g.leftOut)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteJSON implements [Counter].
func (g *Guesses) WriteJSON(w io.Writer) error { return writeLines(w, g.reports()) }

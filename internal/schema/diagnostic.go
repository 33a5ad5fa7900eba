package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// A Source is the text of one schema file.
type Source struct {
	Name string
	Text string
}

// A Pos is a run of bytes in a source.
type Pos struct {
	Source      *Source
	Offset, Len int
}

// Place returns the line and the column in characters, both from 1.
func (p Pos) Place() (line, column int) {
	before := p.Source.Text[:p.Offset]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[p.lineStart():]) + 1
}

func (p Pos) lineStart() int { return strings.LastIndexByte(p.Source.Text[:p.Offset], '\n') + 1 }

func (p Pos) String() string {
	line, column := p.Place()
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, line, column)
}

// A Diagnostic is one mistake in a schema.
type Diagnostic struct {
	Pos     Pos
	Message string // what is wrong
	Advice  string // what to do about it
}

// String shows the mistake under its source line.
func (d Diagnostic) String() string {
	const context = 100 // characters shown on either side, for files of one huge line
	line, _ := d.Pos.Place()
	before := []rune(printable(d.Pos.Source.Text[d.Pos.lineStart():d.Pos.Offset]))
	before = before[max(0, len(before)-context):]
	rest, _, _ := strings.Cut(d.Pos.Source.Text[d.Pos.Offset:], "\n")
	after := []rune(printable(rest))
	after = after[:min(len(after), context)]
	carets := max(1, min(len(after), utf8.RuneCountInString(rest[:min(d.Pos.Len, len(rest))])))
	return fmt.Sprintf("%s: %s\n%5d | %s%s\n      | %s%s\n      = %s\n",
		d.Pos, printable(d.Message), line, string(before), string(after),
		strings.Repeat(" ", len(before)), strings.Repeat("^", carets), printable(d.Advice))
}

// printable keeps a schema's text from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\t", "    "))
}

// Diagnostics is the error that lists a schema's mistakes.
type Diagnostics []Diagnostic

// maxDiagnostics is where a file is taken not to be a schema at all.
const maxDiagnostics = 200

func (ds Diagnostics) Error() string {
	var text strings.Builder
	for _, d := range ds {
		text.WriteString(d.String() + "\n")
	}
	switch len(ds) {
	case 1:
		return text.String() + "1 mistake"
	case maxDiagnostics:
		return text.String() + fmt.Sprintf("stopped after %d mistakes", len(ds))
	}
	return text.String() + fmt.Sprintf("%d mistakes", len(ds))
}

// Add notes a mistake, unless its place has one already.
func (ds *Diagnostics) Add(pos Pos, message, advice string) {
	if !ds.full() && !slices.ContainsFunc(*ds, func(d Diagnostic) bool { return d.Pos == pos }) {
		*ds = append(*ds, Diagnostic{pos, message, advice})
	}
}

func (ds Diagnostics) full() bool { return len(ds) == maxDiagnostics }

// Err returns the mistakes in the order of the source, or nil if there are none.
func (ds Diagnostics) Err() error {
	if len(ds) == 0 {
		return nil
	}
	slices.SortStableFunc(ds, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.Source.Name, b.Pos.Source.Name), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	return ds
}

// Join returns as one list the mistakes in errors that are nil or [Diagnostics].
func Join(errs ...error) error {
	var all Diagnostics
	for _, err := range errs {
		ds, _ := errors.AsType[Diagnostics](err)
		all = append(all, ds...)
	}
	return all.Err()
}

// Suggest returns "did you mean X?" if a candidate is a slip or two away from
// name, and otherwise the fallback.
func Suggest(name string, candidates []string, fallback string) string {
	const longestName, mostCandidates = 64, 1000 // distances are slow
	if len(name) > longestName {
		return fallback
	}
	best, bestDistance := "", 1+min(2, max(1, len(name)/3))
	folded, tried := fold(name), 0
	for _, candidate := range candidates {
		if gap := len(fold(candidate)) - len(folded); candidate == name || gap < -2 || gap > 2 {
			continue
		}
		tried++
		if tried > mostCandidates {
			break
		}
		distance := levenshtein.Distance(folded, fold(candidate), nil)
		if distance == 2 && sameLetters(folded, fold(candidate)) {
			distance = 1 // two letters swapped
		}
		closer := distance == bestDistance && best != "" && sameLetters(name, candidate)
		if distance < bestDistance || closer {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return fallback
	}
	return "did you mean " + best + "?"
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

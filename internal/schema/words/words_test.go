package words

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// The parser has no table of its words, so they are taken from its code: from the calls that ask
// for a word, and from the lists of them.
func TestTheListHasTheParsersWords(t *testing.T) {
	asks := regexp.MustCompile(`\.(accept|is|expect|oneOf|failAmong|chain)\([^()]*|\[\]string\{"[^\w"][^}]*|` +
		`\t"\w+": +"\w+ |(Words|Types|Names|Word) += .*`)
	quoted := regexp.MustCompile(`"([a-z][a-z0-9]*)"`)
	paths, _ := filepath.Glob("../*.go")
	var parsed []string
	for _, path := range paths {
		code, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, ask := range asks.FindAll(code, -1) {
			for _, word := range quoted.FindAllSubmatch(ask, -1) {
				parsed = append(parsed, string(word[1]))
			}
		}
	}
	// These are likely names of fields too, or mean something only in an example's value.
	uncoloured := []string{"rest", "true", "false", "absent"}
	choices := slices.Concat(slices.Collect(maps.Values(Choices))...)
	listed := slices.Concat(Names(Keywords), Names(Types), choices, uncoloured)
	slices.Sort(parsed)
	for _, word := range slices.Compact(slices.Clone(parsed)) {
		if !slices.Contains(listed, word) {
			t.Errorf("the list lacks %q; add it, and run go generate", word)
		}
	}
	for _, word := range Names(Keywords) {
		if !slices.Contains(parsed, word) {
			t.Errorf("the parser does not know %q", word)
		}
	}
}

package filter

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Completion is what may be typed next.
type Completion struct {
	Text string
	Kind string // "key", "message", "field" or "value"
	Doc  string
}

const maxCompletions = 50

var (
	typingValue = regexp.MustCompile(`([\w.\[\]]+)\s*(?:[=!]=|\s(?:not\s+)?in\s*\[(?:[^\]]*,)?)\s*(["']?\w*)$`)
	typingName  = regexp.MustCompile(`(?:([A-Za-z_][\w.\[\]]*)\.)?([A-Za-z_]\w*)?$`)
)

// Complete returns what may take the place of the end of a filter that is being
// typed, and the rune at which that end starts.
func (s Scope) Complete(typed string) (from int, found []Completion) {
	if len(typed) > MaxLength {
		return 0, nil
	}
	var part string
	if match := typingValue.FindStringSubmatch(typed); match != nil {
		part, found = match[2], s.values(match[1])
	} else if match := typingName.FindStringSubmatch(typed); strings.Count(typed, `"`)%2 == 0 {
		part, found = match[2], s.names(match[1])
	}
	sought := strings.ToLower(strings.TrimLeft(part, `"'`))
	place := func(c Completion) int { return strings.Index(strings.ToLower(strings.Trim(c.Text, `"`)), sought) }
	seen := map[string]bool{}
	found = slices.DeleteFunc(found, func(c Completion) bool {
		again := seen[c.Text]
		seen[c.Text] = true
		return again || place(c) < 0
	})
	slices.SortStableFunc(found, func(a, b Completion) int { return cmp.Compare(min(place(a), 1), min(place(b), 1)) })
	return utf8.RuneCountInString(typed) - len(part), found[:min(len(found), maxCompletions)]
}

func (s Scope) values(name string) (found []Completion) {
	if f, err := s.Field(name); err == nil {
		for _, word := range f.words {
			found = append(found, Completion{Text: strconv.Quote(word), Kind: "value"})
		}
	}
	return found
}

// names returns what can follow a path and a dot, or start a path.
func (s Scope) names(parent string) (found []Completion) {
	var members []member
	if parent == "" {
		for _, key := range s.keys() {
			found = append(found, Completion{key.name, "key", key.doc})
		}
		for _, p := range s.Protocols {
			for _, m := range p.Schema().Messages {
				found = append(found, Completion{m.Name, "message", m.Doc})
			}
		}
		members = s.topMembers("")
	} else {
		c := compiler{Scope: s, text: parent + "._"} // No field has that name, so the failure lists those that exist.
		if root := c.parse(); c.err == nil {
			only, path := s.qualifier(c.path(root))
			if r := s.resolve(only, path); r.failedAt == len(path)-1 {
				members = r.members
			}
		}
	}
	for _, m := range members {
		found = append(found, Completion{m.Name, "field", m.Doc})
	}
	return found
}

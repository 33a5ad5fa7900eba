package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// An Ignore is the messages and fields that a user leaves out. The zero Ignore leaves out none.
type Ignore struct {
	// paths are by their last names.
	paths   map[string][][]string
	filters []*filter.Filter
}

var dottedNames = regexp.MustCompile(`^[\s,]*\w+(\.\w+)*(\s*,\s*\w+(\.\w+)*)*[\s,]*$`)

// Add takes names with commas between them, each of a message, a field or Message.field. Any other text
// is a filter, which selects the messages to leave out. A failure is a [*filter.Error].
func (ig *Ignore) Add(scope filter.Scope, text string) error {
	if !dottedNames.MatchString(text) {
		return ig.addFilter(scope, text)
	}
	if ig.paths == nil {
		ig.paths = map[string][][]string{}
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if _, err := scope.Compile(name); err != nil { // A name by itself is a filter too.
			return err
		}
		path := strings.Split(strings.TrimPrefix(name, "fields."), ".")
		last := path[len(path)-1]
		ig.paths[last] = append(ig.paths[last], path)
	}
	return nil
}

var indexedName = regexp.MustCompile(`^\s*\w+(\.\w+|\[\d+\])+\s*$`)

func (ig *Ignore) addFilter(scope filter.Scope, text string) error {
	if indexedName.MatchString(text) { // As a filter it would leave out every message that has the item.
		from, to := strings.Index(text, "["), strings.Index(text, "]")+1
		return &filter.Error{Text: text, From: from, To: to, Message: "leave out the index: a field is ignored in every item"}
	}
	f, err := scope.Compile(text)
	if f != nil {
		ig.filters = append(ig.filters, f)
	}
	return err
}

func (ig *Ignore) selects(m *traffic.Message) bool {
	return slices.ContainsFunc(ig.filters, func(f *filter.Filter) bool { return f.Match(m) })
}

// covers takes a message's name, and then those of the fields down to one. A path may pass over
// any of them, such as the message that carries another.
func (ig *Ignore) covers(names []string) bool {
	return slices.ContainsFunc(ig.paths[names[len(names)-1]], func(path []string) bool {
		for _, name := range names {
			if len(path) > 0 && name == path[0] {
				path = path[1:]
			}
		}
		return len(path) == 0
	})
}

package inspector

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/guess"
	"github.com/retrowire/retrowire/wire"
)

// An unknownKind is an id that the schema lacks, as one side sends it.
type unknownKind struct {
	protocol string
	from     wire.Side
	state    string
	id       dynamic.ID
}

// maxUnknownKinds is how many of the commonest a summary lists.
const maxUnknownKinds = 100

type unknownCount struct {
	Protocol string `json:"protocol"`
	From     string `json:"from"`
	ID       string `json:"id"`
	Count    int    `json:"count"`
	// Filter selects the messages of this id.
	Filter string `json:"filter"`
}

func listUnknowns(kinds counts[unknownKind]) []unknownCount {
	list := []unknownCount{}
	for k, count := range kinds {
		list = append(list, unknownCount{k.protocol, k.from.String(), k.id.String(), count, k.filter()})
	}
	slices.SortFunc(list, func(a, b unknownCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.ID, b.ID), cmp.Compare(a.From, b.From), cmp.Compare(a.Protocol, b.Protocol))
	})
	return list[:min(len(list), maxUnknownKinds)]
}

// filter names each tag on the way to the id. Of tags that share a name, a message has only the last.
func (k unknownKind) filter() string {
	var ids []dynamic.ID
	for _, route := range k.id.Group.Routes {
		for _, step := range route.Steps {
			if route.From.Has(k.from) && !step.Member.Else {
				ids = append(ids, dynamic.ID{Group: step.Group, Tag: step.Member.Tag})
			}
		}
	}
	ids = append(ids, k.id)
	terms := []string{dynamic.UnknownName, fmt.Sprintf("from == %q", k.from)}
	if k.state != "" {
		terms = append(terms, fmt.Sprintf("state == %q", k.state))
	}
	for i, id := range ids {
		name := id.Group.Tag.Name
		if !slices.ContainsFunc(ids[i+1:], func(inner dynamic.ID) bool { return inner.Group.Tag.Name == name }) {
			terms = append(terms, dynamic.UnknownName+"."+name+" == "+id.Literal())
		}
	}
	return strings.Join(terms, " and ")
}

// A guessResult is a guess, and the file in which its message belongs.
type guessResult struct {
	guess.Report
	File string `json:"file"`
}

// subjectOf returns the first unknown id in a message. Its Protocol is nil if there is none.
func subjectOf(m *traffic.Message) (first guess.Subject) {
	guess.Unknowns(m, func(subject guess.Subject, _ *dynamic.Node) { first = cmp.Or(first, subject) })
	return first
}

// guess compares all the kept messages that have the same unknown id as one.
func (in *Inspector) guess(r *http.Request) (any, error) {
	now := in.history.snapshot()
	chosen, _, err := now.named(r)
	if err != nil {
		return nil, err
	}
	var scratch traffic.Scratch
	samples := guess.Samples{Subject: subjectOf(scratch.Load(chosen))}
	if samples.Protocol == nil {
		return nil, badRequest("this message has no unknown id")
	}
	for _, m := range now.all() {
		if m.Name != chosen.Name || m.From != chosen.From || m.Extras().ID != chosen.Extras().ID {
			continue
		}
		guess.Unknowns(scratch.Load(m), func(subject guess.Subject, n *dynamic.Node) {
			if subject == samples.Subject {
				samples.Add(m.Connection.ID, n)
			}
		})
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
	}
	return guessResult{samples.Report(), samples.ID.Group.Pos.Source.Name}, nil
}

// all yields every message with its id.
func (s snapshot) all() iter.Seq2[int, *traffic.Message] {
	return func(yield func(int, *traffic.Message) bool) {
		for _, b := range s.blocks {
			for i := range b.messages {
				if !yield(b.first+i, &b.messages[i]) {
					return
				}
			}
		}
	}
}

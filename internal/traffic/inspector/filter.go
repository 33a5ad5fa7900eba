package inspector

import (
	"errors"
	"net/http"
	"slices"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// A filterCheck is the answer about a filter that is being typed. Its places are in runes.
type filterCheck struct {
	// From is where the text starts that a completion replaces, up to the cursor.
	From        int          `json:"from"`
	Completions []completion `json:"completions"`
	Mistake     *mistake     `json:"mistake,omitempty"`
}

type completion struct {
	Text string `json:"text"`
	Kind string `json:"kind"`
	Doc  string `json:"doc,omitempty"`
}

type mistake struct {
	From    int    `json:"from"`
	To      int    `json:"to"`
	Message string `json:"message"`
}

func (in *Inspector) checkFilter(r *http.Request) (any, error) {
	var typed struct{ Before, After string } // The text on either side of the cursor.
	if err := httpapi.ReadJSON(r, &typed); err != nil {
		return nil, err
	}
	scope, err := in.scope(false)
	if err != nil {
		return nil, err
	}
	a := filterCheck{Completions: []completion{}}
	_, err = scope.Compile(typed.Before + typed.After)
	if e, ok := errors.AsType[*filter.Error](err); ok {
		a.Mistake = &mistake{e.From, e.To, e.Message}
	}
	var completions []filter.Completion
	a.From, completions = in.narrow(scope).Complete(typed.Before)
	for _, c := range completions {
		a.Completions = append(a.Completions, completion(c))
	}
	return a, nil
}

// narrow leaves out the games of which there are no messages, unless that is all.
func (in *Inspector) narrow(scope filter.Scope) filter.Scope {
	seen := map[string]bool{}
	in.history.mu.Lock()
	for k := range in.history.kinds {
		seen[k.protocol] = true
	}
	in.history.mu.Unlock()
	if len(seen) > 0 {
		scope.Protocols = slices.DeleteFunc(slices.Clone(scope.Protocols),
			func(p *traffic.Protocol) bool { return !seen[p.Name()] })
	}
	return scope
}
